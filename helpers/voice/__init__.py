"""Gather recordings, train a voice, load it and speak, and evaluate it."""

import lazy_loader

# Each name is imported on first use. __init__.pyi tells editors and type checkers the same.
HOMES = {
    "corpus.checking.proofreading": ["listen_to_corpus"],
    "corpus.cutting.cut": ["cut_recording"],
    "corpus.recording.recordings": ["Recordings"],
    "voice.erasing": ["erase_voice"],
    "voice.speaking": ["Voice"],
    "voice.synthesis": ["Speech"],
    "voice.train": ["train_voice"],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("helpers", submod_attrs=HOMES)
