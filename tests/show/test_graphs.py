import copy
import random
import shutil
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from PIL import Image
from torch import nn

from helpers import Hparams, show
from helpers.datasets import Batch
from helpers.errors import InputError
from helpers.models import (
    AcousticModel,
    DotAttention,
    DurationModel,
    EncoderDecoder,
    RecurrentDecoder,
    RecurrentEncoder,
    Tacotron,
    TokenEmbedding,
    TransformerDecoder,
    TransformerEncoder,
)
from helpers.show.style import description_of

pytestmark = pytest.mark.usefixtures("shown")
SVG = "{http://www.w3.org/2000/svg}"
PAIR = (torch.arange(14).view(2, 7), torch.tensor([7, 5]), torch.arange(12).view(2, 6))
VECTORS = torch.arange(24.0).view(2, 3, 4) / 12 - 1


class Written(nn.Module):
    """A model as a reader would write it in a cell: some layers and a forward function."""

    def __init__(self, run, **layers):
        super().__init__()
        self.run = run
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, inputs):
        return self.run(self, inputs)


def linears(*names):
    return {name: nn.Linear(4, 4) for name in names}


def translator(kind="gru", shared=True, tied=False):
    source = TokenEmbedding(20, 8)
    target = source if shared else TokenEmbedding(20, 8)
    if kind == "transformer":
        return EncoderDecoder(TransformerEncoder(source), TransformerDecoder(target, tie_output=tied))
    decoder = RecurrentDecoder(target, 12, cell=kind, attention=DotAttention(12), tie_output=tied)
    return EncoderDecoder(RecurrentEncoder(source, 12, cell=kind), decoder)


def speech(steps):
    return *PAIR[:2], torch.zeros(2, 5 * steps, 80), torch.tensor([5 * steps, 5])


class Drawn:
    """An SVG file read back: each node's text, and the lines between the nodes' first words."""

    def __init__(self, path):
        groups = list(ElementTree.parse(path).iter(f"{SVG}g"))
        self.nodes = {
            group.findtext(f"{SVG}title"): " ".join(
                " ".join(t.text for t in group.iter(f"{SVG}text")).split()
            )
            for group in groups
            if group.get("class") == "node"
        }
        self.arrows, self.links = set(), set()
        for group in groups:
            if group.get("class") == "edge":
                ends = tuple(self.nodes[end].split()[0] for end in group.findtext(f"{SVG}title").split("->"))
                is_dashed = group.find(f"{SVG}path").get("stroke-dasharray")
                (self.links if is_dashed else self.arrows).add(ends)

    def having(self, text):
        return [label for label in self.nodes.values() if text in label]


@pytest.fixture
def draw(tmp_path):
    if not shutil.which("dot"):
        pytest.skip("needs Graphviz's dot program")

    def draw(model, *inputs, **options):
        show.graph(model, *inputs, path=tmp_path / "model.svg", **options)
        return Drawn(tmp_path / "model.svg")

    return draw


@pytest.mark.parametrize("kind", ["gru", "lstm", "transformer"])
def test_a_shared_table_is_one_node_with_the_arrows_of_both_uses(draw, kind):
    drawn = draw(translator(kind), *PAIR)
    [table] = drawn.having("TokenEmbedding")
    assert table == "encoder.embedding decoder.embedding TokenEmbedding (2, 7, 8) or (2, 6, 8) ×2"
    assert {("sources", "encoder.embedding"), ("decoder_inputs", "encoder.embedding")} <= drawn.arrows
    assert not drawn.links and not drawn.having("never called")


@pytest.mark.parametrize("kind", ["gru", "transformer"])
def test_separate_tables_are_two_nodes_and_a_tied_weight_is_a_dashed_link(draw, kind):
    drawn = draw(translator(kind, shared=False, tied=True), *PAIR)
    assert len(drawn.having("TokenEmbedding")) == 2
    assert drawn.links == {("embedding", "output")}


def test_sharing_still_shows_between_closed_blocks(draw):
    assert draw(translator(), *PAIR, depth=1).links == {("encoder", "decoder")}
    assert not draw(translator(shared=False), *PAIR, depth=1).links


def test_depth_opens_one_level_at_a_time(draw):
    drawings = [draw(translator("transformer"), *PAIR, depth=depth) for depth in (0, 1, 2, 3, None)]
    sizes = [len(drawn.nodes) for drawn in drawings]
    assert sizes[0] == 5 and sizes[0] < sizes[1] < sizes[2] < sizes[3] == sizes[4]
    assert not drawings[-1].having("never called")


@pytest.mark.parametrize("attention", ["additive", "location"])
def test_tacotrons_loop_is_rolled_up_at_every_depth(draw, attention):
    model = Tacotron(Hparams(attention=attention))
    short, long = draw(model, *speech(3), depth=None), draw(model, *speech(7), depth=None)
    assert len(short.nodes) == len(long.nodes) and short.arrows == long.arrows
    assert ("cell", "cell") in long.arrows and long.having("GRUCell")[0].endswith("×7")
    assert not long.links and not long.having("never called") and not long.having("aten::")


def test_tacotron_fits_a_notebooks_column(draw, shown, tmp_path):
    draw(Tacotron(), *speech(4))
    (tmp_path / "inline.png").write_bytes(shown[0].data)
    with Image.open(tmp_path / "inline.png") as picture:
        assert picture.width <= 900 and picture.height <= 1000


def test_a_residual_is_a_join_and_constants_and_masks_are_left_out(draw):
    def run(model, x):
        return x + model.second(model.first(x * 2 + torch.ones(4)).masked_fill(x > 0, 0).relu())

    drawn = draw(Written(run, **linears("first", "second")), VECTORS)
    assert drawn.arrows == {
        ("inputs", "first"),
        ("first", "second"),
        ("second", "+"),
        ("inputs", "+"),
        ("+", "output"),
    }


def test_a_loop_that_assigns_into_a_tensor_keeps_its_arrows(draw):
    def run(model, x):
        outputs = torch.zeros(2, 3, 4)
        for step in range(3):
            outputs[:, step] = model.step(x[:, step])
        return model.last(outputs)

    drawn = draw(Written(run, **linears("step", "last")), VECTORS)
    assert drawn.arrows == {("inputs", "step"), ("step", "last"), ("last", "output")}


def test_one_dropout_in_two_places_is_no_loop(draw):
    model = Written(
        lambda m, x: m.drop(m.second(m.drop(m.first(x)))), drop=nn.Dropout(), **linears("first", "second")
    )
    assert len(draw(model, VECTORS).having("Dropout")) == 2


def test_an_unused_layer_a_lost_result_and_a_detach_can_be_seen(draw, shown):
    def run(model, x):
        model.lost(x)
        return model.second(model.first(x).detach())

    drawn = draw(Written(run, **linears("first", "second", "lost", "spare")), VECTORS)
    assert drawn.having("never called") == ["spare Linear never called"]
    assert {("first", "detach"), ("detach", "second"), ("inputs", "lost")} <= drawn.arrows
    assert "lost" not in {tail for tail, _ in drawn.arrows}
    assert "Blocks: lost, first, second. Never called: spare." in description_of(shown[0].data)


def test_inputs_may_be_keywords_and_containers_and_a_lone_layer_is_a_model(draw):
    @dataclass
    class Box:
        values: torch.Tensor
        name: str

    model = Written(lambda m, box: {"scores": m.first(box.values)}, **linears("first"))
    assert draw(model, inputs=Box(VECTORS, "a")).arrows == {("inputs.values", "first"), ("first", "scores")}
    assert draw(nn.Linear(4, 1), VECTORS).arrows == {("input", "Linear"), ("Linear", "output")}
    decoder, memory = translator().decoder, translator().encode(*PAIR[:2])
    assert ("memory.values", "attention") in draw(decoder, PAIR[2], memory, depth=1).arrows


def test_packed_sequences_are_followed(draw):
    def run(model, x):
        packed = nn.utils.rnn.pack_padded_sequence(x, [2, 3], batch_first=True, enforce_sorted=False)
        return nn.utils.rnn.pad_packed_sequence(model.rnn(packed)[0], batch_first=True)[0]

    assert draw(Written(run, rnn=nn.GRU(4, 4)), VECTORS).arrows == {("inputs", "rnn"), ("rnn", "output")}


@pytest.mark.parametrize("name", ["<b>&amp;\"'", "\\N\\G$x$", "말소리"])
def test_names_stay_text(draw, shown, name):
    model = Written(lambda m, x: getattr(m, name)(x), **linears(name))
    assert draw(model, VECTORS).having("Linear") == [f"{name} Linear (2, 3, 4)"]
    show.layers(model, VECTORS)
    assert name in shown[-1]["text/plain"] and "<b>" not in shown[-1]["text/html"]
    model(VECTORS).sum().backward()
    ax = Figure().add_subplot()
    show.gradient_flow(model, ax=ax)
    assert [(label.get_text(), label.get_parse_math()) for label in ax.get_yticklabels()] == [(name, False)]


@pytest.mark.parametrize("look", [show.graph, show.layers])
def test_looking_changes_nothing(look):
    def run(model, x):
        model.count += 1
        model.swapped = x.sum()
        model.remembered = model.norm(x.relu_())
        noise = torch.rand(1) + random.random() + np.random.rand()
        return model.frozen(model.remembered + noise) + model.table(torch.arange(3))

    model = Written(
        run, norm=nn.BatchNorm1d(3), frozen=nn.Linear(4, 4).eval(), table=nn.Embedding(3, 4, max_norm=0.1)
    )
    model.register_buffer("count", torch.zeros(()))
    model.register_buffer("swapped", torch.zeros(()))

    def state():
        modes = [module.training for module in model.modules()]
        generators = torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[1].tolist()
        return modes, generators, np.random.get_state()[2], sorted(vars(model))

    before, weights, inputs = state(), copy.deepcopy(model.state_dict()), VECTORS.clone()
    look(model, inputs)
    assert state() == before and torch.equal(inputs, VECTORS)
    torch.testing.assert_close(model.state_dict(), weights, rtol=0, atol=0)
    assert type(model.swapped) is type(model(inputs)) is type(torch.zeros(1)) is torch.Tensor


def test_drawing_between_forward_and_backward_spoils_nothing():
    model = Tacotron()
    loss = model(*speech(2)).specs.mean()
    show.graph(model, *speech(2))
    loss.backward()
    assert model.encoder.embedding.weight.grad.any()


def test_the_suffix_picks_the_format(draw, tmp_path):
    path = tmp_path / "내 문서" / "말 소리.PNG"
    show.graph(nn.Linear(4, 1), VECTORS, path=str(path))
    with Image.open(path) as picture:
        assert picture.format == "PNG"
    with pytest.raises(InputError, match="cannot write"):
        show.graph(nn.Linear(4, 1), VECTORS, path=path / "inside a file.svg")


def test_without_graphviz_the_reader_gets_the_table_and_the_command(shown, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    show.graph(translator(), *PAIR)
    assert "decoder.output" in shown[0]["text/plain"]
    printed = capsys.readouterr().out
    assert "install graphviz" in printed and "No file" not in printed
    show.graph(translator(), *PAIR, path=tmp_path / "model.svg")
    assert "No file was written: model.svg" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("model", "inputs", "options", "message"),
    [
        (nn.Linear, [VECTORS], {}, "nn.Module"),
        (nn.Linear(4, 1), [], {}, "pass the tensors"),
        (nn.Linear(4, 1), [VECTORS], {"depth": -1}, "depth"),
        (nn.Linear(4, 1), [VECTORS], {"path": "model.pdf"}, ".svg or .png"),
        (nn.LazyLinear(1), [VECTORS], {}, "call it once"),
        (nn.Sequential(nn.Linear(4, 5), nn.Linear(4, 1)), [VECTORS], {}, r"^1 \(Linear\) failed .*shapes"),
        (nn.Sequential(*(nn.Linear(4, 4) for _ in range(400))), [VECTORS], {}, "limit is 400"),
    ],
)
def test_bad_input_is_refused_in_one_line(model, inputs, options, message):
    with pytest.raises(InputError, match=message) as caught:
        show.graph(model, *inputs, **options)
    assert "\n" not in str(caught.value)


NARROW = Hparams(sample_rate=16000, n_fft=512, win_length=400, hop_length=160, n_mels=40)
BATCH = Batch(*PAIR[:2], torch.ones(2, 30, 40), torch.ones(2, 30, 257), torch.tensor([30, 25]), ["a", "b"])


class Mine(AcousticModel):
    def __init__(self, hparams):
        super().__init__(hparams)
        self.table, self.to_mel = nn.Embedding(74, 8), nn.Linear(8, hparams.n_mels)

    def loss(self, batch):
        self.last = self.to_mel(self.table(batch.texts)).mean(dim=1, keepdim=True)
        return (self.last - batch.mels).abs().mean()

    def speak(self, ids):
        return self.to_mel(self.table(ids))


class MineWithForward(Mine):
    def forward(self, ids):
        return self.speak(ids)

    def loss(self, batch):
        return (self(batch.texts).mean(dim=1, keepdim=True) - batch.mels).abs().mean()


@pytest.mark.parametrize("kind", [DurationModel, Tacotron, Mine, MineWithForward])
def test_an_acoustic_model_is_drawn_from_a_batch_or_from_nothing(draw, shown, kind):
    model = kind(NARROW)
    given, made_up = draw(model, BATCH), draw(model)
    assert given.arrows == made_up.arrows and given.having("(2, 30, 40)") and made_up.having(", 40)")
    assert not given.having("never called")
    show.layers(model)
    assert shown[-1]["text/plain"].split()[-1] == str(sum(each.numel() for each in model.parameters()))
    assert model.training and not hasattr(model, "last") and "forward" not in vars(model)


def test_the_duration_model_takes_tacotrons_inputs_and_its_encoder_is_joined_up(draw):
    drawn = draw(DurationModel(NARROW), *PAIR[:2], BATCH.mels, BATCH.mel_lengths)
    assert drawn.having("specs (2, 30, 257)") and ("embedding", "blocks.0") in drawn.arrows


def test_a_model_without_forward_is_drawn_through_loss_or_speak(draw):
    model = Mine(NARROW)
    assert {("batch.texts", "table"), ("table", "to_mel"), ("batch.mels", "−")} <= draw(model).arrows
    spoken = draw(model, torch.arange(5))
    assert spoken.arrows == {("ids", "table"), ("table", "to_mel"), ("to_mel", "output")}
    with pytest.raises(InputError, match="pass a Batch"):
        show.graph(model, "안녕")
