"""The Operator, and what plugs into it: tasks, callbacks, schedules, losses and metrics."""

import lazy_loader

# Each name is imported on first use. __init__.pyi tells editors and type checkers the same.
# The speech losses and tasks live further down, beside their models; this index only points at them.
HOMES = {
    "models.duration.loss": ["DurationLoss"],
    "models.tacotron.loss": ["TacotronLoss"],
    "models.tasks.speech_metrics": ["distance_ratio", "dtw_distance"],
    "models.tasks.speech_task": ["DurationTask"],
    "models.tacotron.task": ["TextToSpeech"],
    "text.error_rate": ["character_error_rate"],
    "training.callbacks": ["EarlyStopping", "PrintProgress"],
    "training.checkpoints": ["Checkpoints", "read_checkpoint", "restore_checkpoint", "save_checkpoint"],
    "training.logs": ["TensorBoard"],
    "training.muon": ["Muon"],
    "training.operator": ["Callback", "Operator"],
    "training.schedules": ["warmup_decay"],
    "training.strategy.devices": ["choose_device", "to_device"],
    "training.task": ["Task"],
    "training.text_to_text": ["TextToText", "shift_right", "text_scores"],
    "training.strategy.micro_batches": ["share"],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("helpers", submod_attrs=HOMES)
