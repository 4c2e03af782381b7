import itertools

import pytest
import torch
from torch import nn

from helpers import EncoderDecoder
from helpers.errors import InputError
from helpers.models import (
    DotAttention,
    RecurrentDecoder,
    RecurrentEncoder,
    TokenEmbedding,
    TransformerDecoder,
    TransformerEncoder,
    beam_search,
    greedy_search,
)
from helpers.seq2seq.recurrent import Bidirectional
from helpers.text import BOS_ID, EOS_ID, PAD_ID

KINDS = ["gru", "lstm", "gru+attention", "lstm+attention", "transformer"]
SOURCES = torch.tensor([[4, 5, 1, 0, 0, 0], [5, 3, 4, 4, 3, 1], [1, 0, 0, 0, 0, 0]])
LENGTHS = torch.tensor([3, 6, 1])
INPUTS = torch.tensor([[2, 4, 5, 3], [2, 3, 3, 4], [2, 5, 4, 4]])


def build(kind, seed=0, tie=False):
    torch.manual_seed(seed)
    table = TokenEmbedding(6, 16)
    if kind == "transformer":
        return EncoderDecoder(TransformerEncoder(table), TransformerDecoder(table, tie_output=tie)).eval()
    cell, _, attends = kind.partition("+")
    decoder = RecurrentDecoder(
        table, 12, cell=cell, attention=DotAttention(12) if attends else None, tie_output=tie
    )
    return EncoderDecoder(RecurrentEncoder(table, 12, cell=cell), decoder).eval()


@pytest.mark.parametrize("kind", KINDS)
def test_a_sentence_gives_the_same_logits_alone_and_beside_a_long_one(kind):
    model = build(kind)
    alone = model(SOURCES[:1, :3], LENGTHS[:1], INPUTS[:1])
    torch.testing.assert_close(model(SOURCES, LENGTHS, INPUTS)[:1], alone)


@pytest.mark.parametrize("kind", KINDS)
def test_decoding_a_step_at_a_time_equals_teacher_forcing(kind):
    model = build(kind)
    memory, state, steps = model.encode(SOURCES, LENGTHS), None, []
    for token in INPUTS.split(1, dim=1):
        logits, state = model.decode(token, memory, state)
        steps.append(logits)
    torch.testing.assert_close(torch.cat(steps, dim=1), model(SOURCES, LENGTHS, INPUTS))


def test_bidirectional_equals_pytorchs_packed_layer():
    ours, theirs = Bidirectional(3, 8), nn.GRU(3, 4, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": value for name, value in ours.right_to_left.state_dict().items()}
    theirs.load_state_dict(ours.left_to_right.state_dict() | backwards)
    inputs = torch.randn(3, 6, 3)
    packed = nn.utils.rnn.pack_padded_sequence(inputs, LENGTHS, batch_first=True, enforce_sorted=False)
    expected, _ = nn.utils.rnn.pad_packed_sequence(theirs(packed)[0], batch_first=True)
    torch.testing.assert_close(ours(inputs, LENGTHS)[SOURCES != 0], expected[SOURCES != 0])


@pytest.mark.parametrize("kind", ["gru+attention", "transformer"])
def test_a_shared_table_is_one_tensor_after_a_move_a_save_and_a_load(kind, tmp_path):
    trained = build(kind, tie=True).to(torch.float64)
    torch.save(trained.state_dict(), tmp_path / "weights.pt")
    loaded = build(kind, seed=1, tie=True).to(torch.float64)
    loaded.load_state_dict(torch.load(tmp_path / "weights.pt", weights_only=True))
    for model in (trained, loaded):
        assert model.encoder.embedding.weight is model.decoder.embedding.weight is model.decoder.output.weight
    assert torch.equal(loaded.decoder.output.weight, trained.encoder.embedding.weight)


def test_a_shared_table_gets_gradient_from_both_sides():
    model = build("gru+attention")
    model(torch.tensor([[4]]), torch.tensor([1]), torch.tensor([[5]])).square().sum().backward()
    assert model.encoder.embedding.weight.grad.any(dim=1).tolist() == [False] * 4 + [True, True]


@pytest.mark.parametrize("kind", KINDS)
def test_a_beam_of_one_is_greedy(kind):
    model = build(kind)
    greedy, beam = (
        greedy_search(model, SOURCES, LENGTHS, 7),
        beam_search(model, SOURCES, LENGTHS, 7, beam_size=1),
    )
    assert torch.equal(greedy.tokens, beam.tokens) and torch.equal(greedy.stopped, beam.stopped)


@pytest.mark.parametrize("penalty", [0.0, 1.0, 2.0])
@pytest.mark.parametrize("kind", ["lstm+attention", "transformer"])
def test_a_beam_that_holds_everything_finds_what_brute_force_finds(kind, penalty):
    model = build(kind, seed=3)
    found = beam_search(model, SOURCES, LENGTHS, 3, beam_size=6**3, length_penalty=penalty)
    others = [token for token in range(6) if token != EOS_ID]
    endings = [[*start, EOS_ID] for size in range(3) for start in itertools.product(others, repeat=size)]
    for row in range(3):

        def rank(tokens, row=row):
            logits = model(SOURCES[row, None], LENGTHS[row, None], torch.tensor([[BOS_ID, *tokens[:-1]]]))
            return logits[0].log_softmax(1)[range(len(tokens)), tokens].sum() / len(tokens) ** penalty

        best = max(endings, key=rank)
        assert found.tokens[row].tolist() == best + [PAD_ID] * (found.tokens.size(1) - len(best))
    assert found.stopped.all()


@pytest.mark.parametrize("search", [greedy_search, beam_search])
def test_a_decoder_that_never_stops_is_capped_and_says_so(search):
    model = build("gru")
    model.decoder.output.bias.data[EOS_ID] = -1e4
    decoded = search(model, SOURCES, LENGTHS, 9)
    assert decoded.tokens.shape == (3, 9) and not decoded.stopped.any()


@pytest.mark.parametrize("search", [greedy_search, beam_search])
def test_any_modules_will_do(search):
    class Keep(nn.Module):
        def forward(self, sources, lengths):
            return {"ids": sources}

    class Copy(nn.Module):
        def forward(self, tokens, memory, state):
            position = torch.zeros_like(tokens) if state is None else state + 1
            return 20.0 * nn.functional.one_hot(memory["ids"].gather(1, position), 6), position

    assert torch.equal(search(EncoderDecoder(Keep(), Copy()), SOURCES, LENGTHS, 6).tokens, SOURCES)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda table: RecurrentEncoder(table, 8, cell="rnn"), "'gru' or 'lstm'"),
        (lambda table: RecurrentEncoder(table, 7), "even"),
        (lambda table: TransformerEncoder(table, heads=5), "multiple of heads"),
    ],
)
def test_impossible_shapes_are_refused(make, message):
    with pytest.raises(InputError, match=message):
        make(TokenEmbedding(6, 16))


def test_a_finished_sentence_is_not_lost_to_beams_that_loop_for_ever():
    chances = torch.tensor([[0, 1.0, 0, 0, 0]] * 2 + [[0, 0.4, 0, 0.6, 0]] + [[0, 0, 0, 0.5, 0.5]] * 2)
    looping = EncoderDecoder(lambda sources, _: sources, lambda tokens, *_: (chances[tokens].log(), None))
    found = beam_search(looping, SOURCES[:1], LENGTHS[:1], 4, beam_size=2)
    assert found.stopped.item() and found.tokens.tolist() == [[EOS_ID, PAD_ID, PAD_ID, PAD_ID]]
