"""The task of an encoder and a decoder: one text in, another out."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from helpers.batch import PairBatch, Vocabulary, check_pair_lengths
from helpers.errors import InputError
from helpers.files import PathLike, atomic_write
from helpers.masks import length_mask
from helpers.seq2seq.encoder_decoder import EncoderDecoder
from helpers.seq2seq.search import Decoded, greedy_search
from helpers.special_tokens import BOS_ID, EOS_ID, PAD_ID
from helpers.training.progress import Metrics
from helpers.training.strategy.guards import evaluating
from helpers.training.strategy.micro_batches import share
from helpers.training.strategy.processes import is_rank_zero
from helpers.training.task import Task


def text_scores(hypotheses: Sequence[str], references: Sequence[str], *, tokenize: str = "13a") -> Metrics:
    """BLEU and chrF (0 to 100) and the share of exact matches, given one reference for each hypothesis.

    BLEU counts words. For a target language written without spaces, pass tokenize="char".
    """
    check_references(hypotheses, references)
    # sacreBLEU takes a list of reference *sets*, each as long as the hypotheses.
    from sacrebleu.metrics import BLEU, CHRF  # slow to import, and a voice has no need of it

    return {
        "bleu": BLEU(tokenize=tokenize, force=True).corpus_score(hypotheses, [references]).score,
        "chrf": CHRF().corpus_score(hypotheses, [references]).score,
        "exact_match": fmean(h.split() == r.split() for h, r in zip(hypotheses, references, strict=True)),
    }


def check_references(hypotheses: Sequence[str], references: Sequence[str]) -> None:
    """Refuse the shapes for which sacreBLEU would silently score only some sentences."""
    for name, texts in (("hypotheses", hypotheses), ("references", references)):
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError(f"{name} must be a flat list with one string for each sentence")
    if len(hypotheses) != len(references) or not hypotheses:
        raise InputError(
            f"got {len(hypotheses)} hypotheses and {len(references)} references; "
            "they must be as many, and at least one"
        )


Search = Callable[[EncoderDecoder, Tensor, Tensor, int], Decoded]
TRANSLATION_BATCH = 64


def shift_right(targets: Tensor) -> Tensor:
    """The decoder's input for teacher forcing: BOS, then the target without its last token."""
    return torch.cat([torch.full_like(targets[:, :1], BOS_ID), targets[:, :-1]], dim=1)


class TextToText(Task):
    """Trains by teacher forcing; validates free-running, on detokenised text.

    `search` decodes, `metric` scores hypotheses against references, and if `out_dir` is given,
    each validation writes hypotheses.txt and references.txt there.
    """

    def __init__(
        self,
        *,
        search: Search = greedy_search,
        metric: Callable[[Sequence[str], Sequence[str]], Metrics] = text_scores,
        max_steps: int | None = None,
        out_dir: PathLike | None = None,
    ) -> None:
        self.search, self.metric, self.max_steps, self.out_dir = search, metric, max_steps, out_dir
        self.hypotheses: list[str] = []  # from the latest validation
        self.references: list[str] = []

    def loss(self, model: EncoderDecoder, batch: PairBatch, criterion: Callable[..., Any]) -> Tensor:
        logits = model(batch.sources, batch.source_lengths, shift_right(batch.targets))
        tokens = length_mask(batch.target_lengths, batch.targets.size(1)).flatten().nonzero()[:, 0]
        loss = criterion(logits.flatten(0, 1).index_select(0, tokens), batch.targets.flatten()[tokens])
        return share("tokens") * loss

    def counts(self, model: Any, batch: PairBatch) -> dict[str, int]:
        return {"tokens": int(batch.target_lengths.sum())}

    def validate(self, model: Any, batches: Iterable[PairBatch], criterion: Callable[..., Any]) -> Metrics:
        losses, tokens, stopped, hypotheses, references = [], [], [], [], []
        for batch in batches:
            losses.append(self.loss(model, batch, criterion).item())
            tokens.append(int(batch.target_lengths.sum()))
            texts, ended = self._decode(model, batch.sources, batch.source_lengths, batch.vocabulary)
            hypotheses += texts
            references += batch.references
            stopped += ended
        self.hypotheses, self.references = hypotheses, references
        if self.out_dir is not None and is_rank_zero():
            write_lines(Path(self.out_dir).expanduser() / "hypotheses.txt", hypotheses)
            write_lines(Path(self.out_dir).expanduser() / "references.txt", references)
        return {
            "loss": fmean(losses, tokens),
            **self.metric(hypotheses, references),
            "stopped": fmean(stopped),
        }

    def translate(self, model: EncoderDecoder, texts: Sequence[str], vocabulary: Vocabulary) -> list[str]:
        """The model's output for each text. Warns of any that the cap cut short."""
        texts = [texts] if isinstance(texts, str) else texts
        encoded = [vocabulary.encode(text) for text in texts]
        outputs: list[tuple[str, bool]] = []
        check_pair_lengths([ids] for ids in encoded)
        device = next(model.parameters()).device
        with evaluating(model):
            for first in range(0, len(texts), TRANSLATION_BATCH):
                rows = [torch.tensor(ids) for ids in encoded[first : first + TRANSLATION_BATCH]]
                sources = pad_sequence(rows, batch_first=True, padding_value=PAD_ID).to(device)
                lengths = torch.tensor([len(row) for row in rows], device=device)
                outputs += zip(*self._decode(model, sources, lengths, vocabulary), strict=True)
        for text, (_, ended) in zip(texts, outputs, strict=True):
            if not ended:
                warnings.warn(f"the decoder hit its cap before it finished {text!r}", stacklevel=2)
        return [output for output, _ in outputs]

    def _decode(
        self, model: EncoderDecoder, sources: Tensor, lengths: Tensor, vocabulary: Vocabulary
    ) -> tuple[list[str], list[bool]]:
        # Each sentence has its own cap, so that a long neighbour in the batch buys it no more steps.
        caps = [self.max_steps or 4 * length + 10 for length in lengths.tolist()]
        decoded = self.search(model, sources, lengths, max(caps))
        rows = [row[:cap] for row, cap in zip(decoded.tokens.tolist(), caps, strict=True)]
        return [vocabulary.decode(row) for row in rows], [EOS_ID in row for row in rows]


def write_lines(path: Path, texts: Iterable[str]) -> None:
    """One text a line, even if a model puts a line break inside one."""
    with atomic_write(path) as file:
        file.write("".join(" ".join(text.splitlines()) + "\n" for text in texts).encode("utf-8"))
