"""Scoring a model's text against references."""

from collections.abc import Sequence
from statistics import fmean

from sacrebleu.metrics import BLEU, CHRF

from helpers.errors import InputError
from helpers.training.progress import Metrics


def text_scores(hypotheses: Sequence[str], references: Sequence[str], *, tokenize: str = "13a") -> Metrics:
    """BLEU and chrF (0 to 100) and the share of exact matches, given one reference for each hypothesis.

    BLEU counts words. For a target language written without spaces, pass tokenize="char".
    """
    check_references(hypotheses, references)
    # sacreBLEU takes a list of reference *sets*, each as long as the hypotheses.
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
