"""Comparing a plan with the run that it would resume, and naming any difference with its cure."""

import dataclasses
from collections import Counter
from pathlib import Path

from helpers import settings
from helpers.corpus.records import Corpus
from helpers.errors import InputError
from helpers.hparams import differences
from helpers.voice.building import model_differences
from helpers.voice.plan import Plan
from helpers.voice.recipe import Recipe, clip_digests


def check_can_resume(saved: Recipe, plan: Plan, run: Path) -> None:
    """All that can be told before any features are made."""
    found = model_differences(saved, plan.model)
    if saved.seed != plan.seed:
        found.append(f"seed is {saved.seed} there and {plan.seed} here")
    if saved.init != plan.init:
        found.append("init differs: it began from " + ("other weights" if saved.init else "scratch"))
    if found:
        raise refusal(run, "; ".join(found), "Leave that out to carry on, or train into a new folder")
    check_same_clips(saved, plan.corpus, plan.limit, run)


def check_same_clips(saved: Recipe, corpus: Corpus, limit: int | None, run: Path) -> None:
    usable = clip_digests(
        each for each in corpus if each.speaker in (saved.hparams.speakers or [each.speaker])
    )
    there, here = Counter(saved.clip_digests), Counter(usable[:limit])
    if usable[:limit] == saved.clip_digests:
        return
    if (
        corpus.path == settings.practice_corpus(corpus.language).resolve()
        and saved.corpus != corpus.path.name
    ):
        cause = f"it trains on {saved.corpus!r}, and with no corpus named, the practice corpus is used"
        raise refusal(run, cause, "Name its corpus again")
    if not saved.clip_digests:
        return
    if usable[: saved.limit] == saved.clip_digests:
        cause, cure = f"limit is {saved.limit} there and {limit} here", "Leave the limit out"
    elif there == here:
        cause, cure = "its clips are in another order", "Put the transcript's lines back in their order"
    else:
        gone, new = (there - here).total(), (here - there).total()
        cause = f"{gone} of its {saved.clips} clips are gone or changed, and {new} are new"
        cure = f"Name {saved.corpus!r} as it was"
    raise refusal(run, f"the corpus differs: {cause}", f"{cure}, or {build_on(run)}")


def check_same_sound(saved: Recipe, asked: Recipe, run: Path) -> None:
    if saved.corpus_fingerprint != asked.corpus_fingerprint:
        cause = (
            "in the sound, text or order of its clips"
            if saved.clips == asked.clips
            else f"in size, with {saved.clips} usable clips there and {asked.clips} here"
        )
        raise refusal(
            run, f"the corpus differs {cause}", f"Name {saved.corpus!r} as it was, or {build_on(run)}"
        )


def check_ranks_agree(recipes: list[Recipe]) -> None:
    for rank, recipe in enumerate(recipes):
        # A corpus may have another name on each machine, and the fingerprint speaks for its clips.
        names = [
            each.name
            for each in dataclasses.fields(recipe)
            if each.name not in ("corpus", "held_out") and "digests" not in each.name
        ]
        if found := differences(recipes[0], recipe, names):
            raise InputError(f"process 0 (there) and process {rank} (here) disagree: {'; '.join(found)}")


def build_on(run: Path) -> str:
    return f"build on this voice in a new folder, with --init {settings.short_path(run)}"


def refusal(run: Path, cause: str, cure: str) -> InputError:
    return InputError(f"cannot resume {settings.short_path(run)}: {cause}. {cure}")
