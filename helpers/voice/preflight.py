"""What is checked before a voice trains: the run that it resumes, the model, the folder and the clips."""

import dataclasses
import logging
import warnings

from helpers import settings
from helpers.corpus.checking.check import check_corpus
from helpers.corpus.checking.terminal import printable, some
from helpers.corpus.reading.reader import read_for
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError
from helpers.models.acoustic import AcousticModel, check_model
from helpers.models.speakers import tells_speakers_apart
from helpers.training.strategy.strategy import Strategy
from helpers.voice.outputs import check_sound_files
from helpers.voice.plan import Plan
from helpers.voice.resuming import check_can_resume
from helpers.voice.run_folder import RunFolder

OVERRIDE = "give --trust-pairs (in Python, trust_pairs=True)"


def check_plan(plan: Plan, folder: RunFolder, strategy: Strategy, trust_pairs: bool, progress: bool) -> None:
    """Every refusal that needs no features. None of them leaves a folder behind."""
    if plan.resumed:
        check_can_resume(plan.resumed.recipe, plan, folder.path)
    if (size := plan.model.hparams.batch_size) < strategy.world_size:
        raise InputError(
            f"batch_size is {size}, too few clips to share among {strategy.world_size} processes"
        )
    with strategy.evaluating(plan.model):
        check_model(plan.model)
    strategy.on_rank_zero(lambda: check_sound_files([folder.sample], plan.model.hparams.sample_rate))
    if not plan.resumed:  # a resumed run has the clips that were checked when it began
        strategy.on_rank_zero(lambda: check_clips(plan, trust_pairs, progress))


def check_clips(plan: Plan, trust_pairs: bool, progress: bool) -> None:
    """The verdict of `malsori check`, on just the clips that will be used."""
    corpus, hparams = read_for(plan.corpus, plan.model.hparams)
    wanted = count = min(plan.limit or len(corpus), len(corpus))
    while True:  # the limit counts usable clips, so each that is skipped lets another in
        report = check_corpus(dataclasses.replace(corpus, utterances=corpus[:count]), hparams)
        if len(report.clips) >= wanted or count >= len(corpus):
            break
        count = max(count + wanted - len(report.clips), count * wanted // max(len(report.clips), 1))
    if not trust_pairs:
        report.refuse_wrong_pairs(OVERRIDE)
    for caution in report.wrong_pairs + report.cautions:
        if progress:
            print(caution, flush=True)
        elif corpus.path != settings.practice_corpus(corpus.language).resolve():
            logging.getLogger(__name__).warning(caution)


def warn_of_speakers(model: AcousticModel, train: SpeechDataset) -> None:
    heard = list(dict.fromkeys(entry.speaker for entry in train.entries))
    if len(heard) > 1 and not tells_speakers_apart(model):
        pooled = f"the {len(heard)} speakers of the corpus ({printable(some(heard))})"
        warnings.warn(
            f"this model has one voice, so it pools {pooled}; name one as the speaker", stacklevel=4
        )
    elif unheard := [name for name in model.hparams.speakers if name not in heard]:
        warnings.warn(
            f"no clip of {printable(some(unheard))} is trained on; is the limit too low?", stacklevel=4
        )
