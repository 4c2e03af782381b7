"""Free-running decoding: from a source alone to the tokens that a model finds likely."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from helpers.errors import check_whole
from helpers.seq2seq.encoder_decoder import EncoderDecoder
from helpers.special_tokens import BOS_ID, EOS_ID, PAD_ID
from helpers.tensors import map_tensors, tensors_in


class Decoded(NamedTuple):
    tokens: Tensor  # (batch, steps): PAD after each row's EOS
    stopped: Tensor  # (batch,): False where the cap came before an EOS


@torch.no_grad()
def greedy_search(model: EncoderDecoder, sources: Tensor, lengths: Tensor, max_steps: int = 100) -> Decoded:
    """Take the likeliest token at each step, and feed it back in."""
    check_whole("max_steps", max_steps)
    memory, state = model.encode(sources, lengths), None
    token = torch.full_like(lengths, BOS_ID)
    stopped = torch.zeros_like(lengths, dtype=torch.bool)
    tokens = []
    for _ in range(max_steps):
        logits, state = model.decode(token[:, None], memory, state)
        token = logits[:, -1].argmax(dim=1).masked_fill(stopped, PAD_ID)
        tokens.append(token)
        stopped |= token == EOS_ID
        if stopped.all():
            break
    return Decoded(torch.stack(tokens, dim=1), stopped)


class Beam(NamedTuple):
    """The beginnings under way. Each sentence has `beam_size` neighbouring rows, the best first."""

    tokens: Tensor  # (rows, steps)
    scores: Tensor  # (rows,): log-probabilities
    sizes: Tensor  # (rows,): lengths, without BOS and padding
    stopped: Tensor  # (rows,)
    state: Any  # the decoder's
    batch_dims: list[int]  # for each tensor in the state


def extend_beam(model: EncoderDecoder, memory: Any, beam: Beam, beam_size: int, penalty: float) -> Beam:
    """Try every token after every row, and keep each sentence's best `beam_size`."""
    logits, state = model.decode(beam.tokens[:, -1:], memory, beam.state)
    log_probs = logits[:, -1].log_softmax(dim=1)
    log_probs[beam.stopped] = -torch.inf
    log_probs[beam.stopped, PAD_ID] = 0  # a finished row has one way on, and it is free

    scores, sizes = beam.scores[:, None] + log_probs, beam.sizes + ~beam.stopped
    parent, token = best_candidates(scores / sizes[:, None] ** penalty, beam_size)
    return Beam(
        tokens=torch.cat([beam.tokens[parent], token[:, None]], dim=1),
        scores=scores[parent, token],
        sizes=sizes[parent],
        stopped=beam.stopped[parent] | (token == EOS_ID) | scores[parent, token].isinf(),
        state=take_rows(state, parent, beam.batch_dims),
        batch_dims=beam.batch_dims,
    )


def best_candidates(ranks: Tensor, beam_size: int) -> tuple[Tensor, Tensor]:
    """(rows, vocabulary) -> the row and the token of each sentence's best `beam_size`, both (rows,)."""
    rows, vocabulary = ranks.shape
    best = ranks.view(rows // beam_size, -1).topk(beam_size).indices  # (batch, beam), best first
    first_row = torch.arange(0, rows, beam_size, device=ranks.device)
    return (first_row[:, None] + best // vocabulary).flatten(), (best % vocabulary).flatten()


def batch_dims(model: EncoderDecoder, sources: Tensor, lengths: Tensor) -> list[list[int]]:
    """For each tensor of the memory, and of the state: the dimension that grows with the batch.

    nn.GRU has it first in its output, if asked to, but always second in its hidden state.
    """
    shapes = []
    for rows in ([0], [0, 0]):
        memory = model.encode(sources[rows], lengths[rows])
        _, state = model.decode(torch.full_like(lengths[rows], BOS_ID)[:, None], memory, None)
        shapes.append([[torch.tensor(each.shape) for each in tensors_in(part)] for part in (memory, state)])
    return [[int((two - one).argmax()) for one, two in zip(*part)] for part in zip(*shapes)]  # noqa: B905


def take_rows(value: Any, rows: Tensor, dims: list[int]) -> Any:
    remaining = iter(dims)
    return map_tensors(lambda tensor: tensor.index_select(next(remaining), rows), value)


def first_beam(batch: int, beam_size: int, device: torch.device, dims: list[int]) -> Beam:
    zeros = torch.zeros(batch * beam_size, device=device)
    scores = torch.full_like(zeros, -torch.inf)
    scores[::beam_size] = 0  # a sentence's rows start alike, so only one of them may branch
    return Beam(torch.full((len(zeros), 1), BOS_ID, device=device), scores, zeros, zeros.bool(), None, dims)


@torch.no_grad()
def beam_search(
    model: EncoderDecoder,
    sources: Tensor,
    lengths: Tensor,
    max_steps: int = 100,
    *,
    beam_size: int = 5,
    length_penalty: float = 1.0,
) -> Decoded:
    """Keep the `beam_size` likeliest beginnings of each sentence, and return the best that ended.

    Every token lowers a log-probability, so short outputs would always win. Finished ones are
    therefore ranked by log-probability / length ** length_penalty.
    """
    check_whole("max_steps", max_steps)
    check_whole("beam_size", beam_size)
    batch, device = len(sources), sources.device
    first_row = torch.arange(batch, device=device) * beam_size
    memory_dims, state_dims = batch_dims(model, sources, lengths)
    sentence_of_row = torch.arange(batch * beam_size, device=device) // beam_size
    memory = take_rows(model.encode(sources, lengths), sentence_of_row, memory_dims)
    beam = first_beam(batch, beam_size, device, state_dims)
    winners, winning_rank = beam.tokens[first_row], torch.full((batch,), -torch.inf, device=device)

    for _ in range(max_steps):
        beam = extend_beam(model, memory, beam, beam_size, length_penalty)
        # A finished row can still be pushed out of the beam by one that never ends, so note the best now.
        ranks = (beam.scores / beam.sizes**length_penalty).where(beam.tokens[:, -1] == EOS_ID, -torch.inf)
        rank, row = ranks.view(batch, -1).max(dim=1)
        winners = beam.tokens[first_row + row].where((rank > winning_rank)[:, None], pad(winners, (0, 1)))
        winning_rank = torch.maximum(rank, winning_rank)
        if beam.stopped.all():
            break

    ended = winning_rank.isfinite()
    return Decoded(winners.where(ended[:, None], beam.tokens[first_row])[:, 1:], ended)
