"""From a corpus on disk to batches: readers, the feature cache, datasets and samplers."""

import lazy_loader

# Each name is imported on first use. __init__.pyi tells editors and type checkers the same.
HOMES = {
    "batch": ["Batch", "PairBatch", "Sample"],
    "corpus.checking.check": ["check_corpus"],
    "corpus.checking.report": ["CorpusReport"],
    "corpus.reading.reader": ["read_corpus"],
    "corpus.records": ["Corpus", "Skipped", "Utterance"],
    "datasets.cache.manifest": ["FeatureCache"],
    "datasets.cache.prepare": ["preprocess"],
    "datasets.collate": ["collate_fn"],
    "datasets.number_reading": ["number_pairs"],
    "datasets.pairs": ["PairDataset", "collate_pairs", "pair_loader"],
    "datasets.parallel": ["Pair", "read_parallel"],
    "datasets.samplers": ["LengthBucketSampler"],
    "datasets.speech": ["SpeechDataset", "SpeechStream"],
    "datasets.split": ["split_dataset", "split_indices"],
    "datasets.transforms": [
        "AddNoise",
        "Compose",
        "FrequencyMask",
        "RandomGain",
        "Standardize",
        "TimeMask",
        "phase_transforms",
    ],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("helpers", submod_attrs=HOMES)
