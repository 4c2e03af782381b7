"""A voice's clips: chosen, prepared, split, and batched for training and for validation."""

from collections.abc import Mapping, Sequence

import torch
from torch.utils.data import DataLoader

from helpers import settings
from helpers.batch import Batch, Sample
from helpers.corpus.reading.reader import read_corpus
from helpers.corpus.records import Corpus
from helpers.datasets.cache.prepare import preprocess
from helpers.datasets.collate import collate_fn
from helpers.datasets.samplers import LengthBucketSampler
from helpers.datasets.speech import SpeechDataset
from helpers.datasets.split import split_dataset
from helpers.files import PathLike
from helpers.hparams import Hparams
from helpers.models.acoustic import AcousticModel
from helpers.text_files import check_speaker
from helpers.training.strategy.processes import Processes
from helpers.voice.building import Model, Settings, class_of, settle
from helpers.voice.run_folder import SavedVoice


def settle_corpus(
    corpus: Corpus | None,
    asked: Settings,
    speaker: str | None,
    model: Model | None,
    saved: SavedVoice | None,
    source: SavedVoice | None,
) -> tuple[Corpus, Settings]:
    """The corpus, and `asked` with its language and speakers, unless a model or a run has settled those."""
    built = model.hparams if isinstance(model, AcousticModel) else None
    earlier = built or (run.recipe.hparams if (run := saved or source) else None)
    base = earlier or class_of(model or "tacotron").default_hparams
    corpus = corpus or read_corpus(settings.practice_corpus(settle(asked, base).language))
    language = base.language if earlier or base.language != Hparams.language else corpus.language
    speakers = saved.recipe.hparams.speakers if saved else built.speakers if built else tuple(corpus.speakers)
    if speaker is not None:
        speakers = (check_speaker(speaker, corpus.speakers, corpus.path.name),)
    if asked is None or isinstance(asked, Mapping):
        return corpus, {"language": language, "speakers": speakers} | dict(asked or {})
    whole = settle(asked, base)
    return corpus, whole if whole.speakers and speaker is None else whole.replace(speakers=speakers)


def prepare_dataset(
    corpus: Corpus,
    cache: PathLike | None,
    hparams: Hparams,
    limit: int | None,
    progress: bool,
    processes: Processes,
) -> SpeechDataset:
    """Rank 0 goes first, so that processes which share its cache find the features there."""
    cache = settings.output_dir("cache") if cache is None else cache
    prepared = processes.on_rank_zero(lambda: preprocess(corpus, cache, hparams, limit, progress=progress))
    return SpeechDataset(
        prepared if processes.is_rank_zero else preprocess(corpus, cache, hparams, limit, progress=False)
    )


def hold_out(dataset: SpeechDataset) -> tuple[SpeechDataset, SpeechDataset]:
    """5% of the sentences: at least 20 (a third, of a tiny corpus), and about 100 at most."""
    sentences = len(set(dataset.texts))
    return split_dataset(dataset, min(0.05, 100 / sentences), at_least=max(2, min(20, sentences // 3)))


def training_loader(dataset: SpeechDataset, seed: int) -> DataLoader[Sample]:
    sampler = LengthBucketSampler(dataset.frame_counts, batch_size=dataset.hparams.batch_size, seed=seed)
    # With a generator of its own, the loader leaves dropout's random numbers alone, so resuming is exact.
    return DataLoader(dataset, batch_sampler=sampler, collate_fn=collate_fn, generator=torch.Generator())


def held_out_batches(samples: Sequence[Sample]) -> list[Batch]:
    sampler = LengthBucketSampler([len(sample.mel) for sample in samples], batch_size=32, shuffle=False)
    return [collate_fn([samples[index] for index in indices]) for indices in sampler]
