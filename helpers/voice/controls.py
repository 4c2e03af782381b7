"""Checking what a caller may set when a voice speaks: the speed, the pitch, the speaker and the seed."""

import numbers
from collections.abc import Mapping
from typing import Any

from helpers.errors import InputError, check_whole
from helpers.models.acoustic import AcousticModel
from helpers.models.speakers import Speaker, spoken_by, tells_speakers_apart
from helpers.text_files import check_speaker

CONTROL_RANGES = {
    "speed": (0.25, 4.0),
    "pitch": (-12.0, 12.0),
}  # two octaves of tempo, and one of F0, each way


def check_controls(
    model: AcousticModel, speed: float, pitch: float, speaker: Speaker | None
) -> dict[str, Any]:
    """The arguments for `model.generate`."""
    controls = {"speed": speed, "pitch": pitch}
    for name, (lowest, highest) in CONTROL_RANGES.items():
        if not (isinstance(controls[name], numbers.Real) and lowest <= controls[name] <= highest):
            raise InputError(
                f"{name} must be a number from {lowest:g} to {highest:g}, not {controls[name]!r}"
            )
    if not model.adjustable and (speed, pitch) != (1, 0):
        raise InputError(
            f"a {type(model).__name__} chooses its own speed and pitch; to set them, use --model duration"
        )
    return (controls if model.adjustable else {}) | choose_speaker(model, speaker)


def choose_speaker(model: AcousticModel, speaker: Speaker | None) -> dict[str, Any]:
    if speaker is None:
        return {}
    names = model.hparams.speakers
    for name in speaker if isinstance(speaker, Mapping) else [speaker]:
        check_speaker(name, names if len(names) == 1 or tells_speakers_apart(model) else (), "this voice")
    return spoken_by(model, [speaker])


def check_seed(seed: object) -> int:
    return check_whole("seed", seed, 0, 2**63 - 1)
