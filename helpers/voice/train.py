"""From a corpus to a trained voice, in one call."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch

from helpers import settings
from helpers.corpus.checking.terminal import some
from helpers.corpus.reading.reader import read_corpus, read_for
from helpers.corpus.recognizer import notify
from helpers.corpus.records import Corpus
from helpers.datasets.speech import SpeechDataset
from helpers.errors import InputError, check_whole
from helpers.files import PathLike
from helpers.models.acoustic import AcousticModel, check_model
from helpers.models.speakers import tells_speakers_apart
from helpers.models.vocoder.learned import fits_base_weights
from helpers.training.checkpoints import Checkpoints, restore_checkpoint
from helpers.training.logs import TensorBoard
from helpers.training.operator import Callback, Operator
from helpers.training.progress import Budget
from helpers.training.schedules import warmup_decay
from helpers.training.storage import unpacking
from helpers.training.strategy.strategy import Strategy
from helpers.voice import resuming
from helpers.voice.building import Model, Settings, build_model, first_weights, load_weights
from helpers.voice.data import held_out_batches, hold_out, prepare_dataset, settle_corpus, training_loader
from helpers.voice.recipe import Recipe, clip_digests, corpus_fingerprint, describe_model, weights_fingerprint
from helpers.voice.run_folder import RunFolder
from helpers.voice.speaking import Voice, check_seed
from helpers.voice.vocoding import AdaptVocoder, VocoderChoice, learned_vocoder

DEFAULT_MINUTES = 5.0


def train_voice(
    corpus: PathLike | Corpus | None = None,
    out: PathLike | None = None,
    model: Model | None = None,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    init: PathLike | None = None,
    preset: str | None = None,
    hparams: Settings = None,
    limit: int | None = None,
    cache: PathLike | None = None,
    device: str | torch.device | None = None,
    callbacks: Sequence[Callback] = (),
    validations: int = 5,
    progress: bool = True,
    precision: str = "float32",
    micro_batches: int = 1,
    tensorboard: bool = False,
    vocoder: VocoderChoice | None = None,
    speaker: str | None = None,
) -> Voice:
    """Train a voice into the folder `out`, or carry on with the one that is there.

    `model` is "tacotron" (the default), "duration", "flow", or an AcousticModel: a class, or one you built.
    `vocoder` is "learned", which the run adapts to the speaker, "griffin-lim", or a Vocoder of your own.
    `minutes` and `steps` are the run's totals. `init` names a run whose weights to start from.
    `hparams` is an Hparams, or a dict of changes. Settings left out are those of the run being
    resumed or fine-tuned; settings that contradict a resumed run are refused.
    The corpus's script decides the language. All its speakers are learned, or else just `speaker`.
    Under torchrun, every process makes this same call.
    """
    if out is None:
        raise InputError("train_voice needs a folder to train into: give out=")
    Budget(steps=steps, minutes=minutes, validations=validations)  # refuse a bad budget before any work
    strategy, folder = Strategy(device, precision, micro_batches), RunFolder(out)
    corpus = None if corpus is None else read_corpus(corpus)  # a wrong path must leave no folder behind
    source = None if init is None else strategy.on_rank_zero(RunFolder(init).read)
    began_from = weights_fingerprint(source.weights) if source else None

    with folder.claimed(strategy):
        saved = strategy.on_rank_zero(lambda: folder.read() if folder.has_checkpoint else None)
        if saved and not saved.can_resume:
            cause = "it is a saved voice, with no optimizer's state"
            raise resuming.refusal(folder.path, cause, f"You can {resuming.build_on(folder.path)}")
        corpus, hparams = settle_corpus(corpus, hparams, speaker, model, saved, source)
        seed = check_seed((saved.recipe.seed if saved else 0) if seed is None else seed)
        limit = (saved.recipe.limit if saved else None) if limit is None else check_whole("limit", limit)
        if minutes is None and steps is None:
            minutes, steps = (saved.recipe.minutes, saved.recipe.steps) if saved else (DEFAULT_MINUTES, None)
        torch.manual_seed(seed)
        model = build_model(model, hparams, preset, saved or source).to(strategy.device)
        unused: tuple[str, ...] = ()
        if saved:
            corpus, unused = resuming.without_unused(saved.recipe, corpus)
            began_from = began_from or saved.recipe.init
            resuming.check_can_resume(saved.recipe, model, seed, began_from, folder.path)
            resuming.check_same_clips(saved.recipe, corpus, limit, folder.path)
        elif source:
            resuming.check_can_init(source.recipe, model, init)
            load_weights(model, first_weights(model, source), init)
        corpus, _ = read_for(corpus, model.hparams)
        vocoder = vocoder or (saved.default_vocoder if saved else model.default_vocoder)
        adapts = vocoder == "learned" or bool(saved and saved.vocoder)
        learned = learned_vocoder(model.hparams, saved or source).to(strategy.device) if adapts else None
        voice = Voice(model, learned if vocoder == "learned" else vocoder)
        check_can_train(model, strategy)

        dataset = prepare_dataset(corpus, cache, model.hparams, limit, progress, strategy)
        train, held_out = hold_out(dataset)
        strategy.on_rank_zero(lambda: warn_of_speakers(model, train))
        recipe = Recipe(
            **describe_model(model),
            **describe_clips(corpus, dataset, unused),
            hparams=model.hparams,
            seed=seed,
            init=began_from,
            limit=limit,
            minutes=None if minutes is None else float(minutes),
            steps=None if steps is None else int(steps),
        )
        resuming.check_ranks_agree(strategy.gather(recipe))
        checkpoints = Checkpoints(folder.path, monitor=None, extra={"voice": recipe.to_dict()})
        own: list[Callback] = [checkpoints]
        if learned:
            own.insert(0, adaptation := AdaptVocoder(learned, train, seed, checkpoints.extra))
            if saved and saved.vocoder:
                with unpacking(saved.checkpoint):
                    adaptation.resume(saved.vocoder)
            elif (
                not (fits_base_weights(model.hparams) or (source and source.vocoder))
                and strategy.is_rank_zero
            ):
                notify(
                    "The vocoder's base weights need the default audio settings, so it trains from scratch."
                )
        own += [TensorBoard(folder.path / "tensorboard")] if tensorboard else []
        operator = Operator(
            model,
            model.configure_optimizer(fine_tuning=began_from is not None),
            callbacks=[*own, *callbacks],
            schedule=warmup_decay,
            device=strategy.device,
            precision=precision,
            micro_batches=micro_batches,
        )
        if saved:
            resuming.check_same_sound(saved.recipe, recipe, folder.path)
            with warnings.catch_warnings(action="ignore"):  # `folder.read` has told of any damage
                restore_checkpoint(folder.checkpoint, operator)
        strategy.on_rank_zero(lambda: folder.write_held_out(held_out))

        if Budget(steps=steps, minutes=minutes).spent(operator.progress) < 1:
            loader, batches = training_loader(train, seed), held_out_batches(list(held_out))
            operator.fit(loader, batches, steps=steps, minutes=minutes, validations=validations)
            strategy.broadcast(learned.state_dict().values() if learned else ())
        elif strategy.is_rank_zero:
            warnings.warn(
                f"{settings.short_path(folder.path)} has already trained for {operator.progress.step} steps "
                f"({operator.progress.seconds / 60:.1f} minutes), so nothing was trained. "
                "Raise the budget, or use a new folder",
                stacklevel=2,
            )
    return voice._of_run(folder, recipe, operator.progress)


def check_can_train(model: AcousticModel, strategy: Strategy) -> None:
    if (size := model.hparams.batch_size) < strategy.world_size:
        raise InputError(
            f"batch_size is {size}, too few clips to share among {strategy.world_size} processes"
        )
    with strategy.evaluating(model):
        check_model(model)


def warn_of_speakers(model: AcousticModel, train: SpeechDataset) -> None:
    heard = list(dict.fromkeys(entry.speaker for entry in train.entries))
    if len(heard) > 1 and not tells_speakers_apart(model):
        pooled = f"the {len(heard)} speakers of the corpus ({some(heard)})"
        warnings.warn(
            f"this model has one voice, so it pools {pooled}; name one as the speaker", stacklevel=5
        )
    elif unheard := [name for name in model.hparams.speakers if name not in heard]:
        warnings.warn(f"no clip of {some(unheard)} is trained on; is the limit too low?", stacklevel=5)


def describe_clips(corpus: Corpus, dataset: SpeechDataset, unused: tuple[str, ...]) -> dict[str, Any]:
    """A Recipe's fields for what it trains on."""
    used, skipped = {entry.id for entry in dataset.entries}, len(dataset.cache.skipped) - len(corpus.skipped)
    return {
        "corpus": corpus.path.name,
        "corpus_fingerprint": corpus_fingerprint(dataset),
        "clips": len(dataset),
        "speech_minutes": dataset.cache.seconds / 60,
        "synthetic": resuming.is_practice(corpus),
        "clip_digests": clip_digests(dataset.entries),
        "unused_digests": unused
        + clip_digests(each for each in corpus[: len(used) + skipped] if each.id not in used),
    }
