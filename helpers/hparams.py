"""Every setting, in one validated dataclass."""

import dataclasses
import difflib
import functools
import math
import numbers
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from helpers.errors import InputError

AUDIO_SETTINGS = (
    *("sample_rate", "n_fft", "hop_length", "win_length", "n_mels", "f_min", "f_max"),
    *("min_level_db", "ref_level_db", "max_abs_value", "peak", "trim_db"),
)
"""The settings that features depend on."""


__all__ = ["Hparams"]

# Far above any use in speech. They stop a slip of the finger, or a stranger's run, from filling the memory.
LARGEST = {
    "sample_rate": 192_000,
    "n_fft": 16_384,
    "n_mels": 1024,
    "max_abs_value": 1000,
    "griffin_lim_iterations": 10_000,
    "griffin_lim_power": 10,
    "reduction_factor": 100,
    "batch_size": 100_000,
}
MOST_VALUES_A_SECOND = 2_000_000  # in a linear spectrogram; the defaults give 44,000


@dataclass(frozen=True, kw_only=True, eq=False)
class Hparams:
    """Settings for audio, text and training. Frozen: `replace` makes a changed copy.

    A subclass may set other defaults: `class Narrow(Hparams): sample_rate = 16000`.
    """

    # From waveform to features
    sample_rate: int = 22050  # samples a second
    n_fft: int = 1024  # samples in each Fourier transform; gives n_fft / 2 + 1 frequency bins
    hop_length: int = 256  # samples from one frame to the next
    win_length: int = 1024  # samples under the Hann window
    n_mels: int = 80  # mel bands
    f_min: float = 0.0  # Hz at the bottom of the lowest band
    f_max: float | None = None  # Hz at the top of the highest; None is half the sample rate
    min_level_db: float = -80.0  # the floor: anything quieter is silence
    ref_level_db: float = 0.0  # the level that normalises to max_abs_value
    max_abs_value: float = 1.0
    peak: float = 0.95  # each clip is scaled so that its largest sample is this
    trim_db: float | None = 30.0  # cut the ends that lie this far below the loudest frame; None keeps them

    # From features to waveform
    griffin_lim_iterations: int = 32
    griffin_lim_power: float = 1.1  # magnitudes are raised to this first, which lessens the buzz

    # Text
    language: str = "ko"  # the name of a Language; the class itself works too
    pronounce: bool = False  # feed models the text as it sounds, not as it is spelled
    # Your own (written, read) pairs; a dict works too. A reading in [brackets] overrides the sound rules.
    replacements: tuple[tuple[str, str], ...] = ()

    # Training a voice
    speakers: tuple[str, ...] = ()  # the corpus's speakers to learn; train_voice fills in all of them
    reduction_factor: int = 5  # frames made by each decoder step
    attention: str = "additive"  # or "location"
    guided_attention: float = 1.0  # strength of the loss that favours a diagonal; 0 turns it off
    batch_size: int = 16
    learning_rate: float | None = None  # the schedule's peak; None takes the preset's

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, _typed(field, getattr(self, field.name)))
        _check_ranges(self)

    def __init_subclass__(cls) -> None:
        for name in vars(cls).keys() - NAMES:
            for meant in difflib.get_close_matches(name, NAMES, n=1, cutoff=0.85):
                warnings.warn(f"there is no setting {name!r}; did you mean {meant}?", stacklevel=2)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hparams) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(tuple(self.to_dict().values()))

    def __deepcopy__(self, memo: Any) -> "Hparams":
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A spawned worker cannot import a subclass that was written in a cell.
        if type(self).__module__ == "__main__" and tuple(self.to_dict()) == NAMES:
            return Hparams.from_dict, (self.to_dict(),)
        return super().__reduce_ex__(protocol)

    @property
    def n_bins(self) -> int:
        """Frequency bins in a linear spectrogram."""
        return self.n_fft // 2 + 1

    @property
    def frames_per_second(self) -> float:
        return self.sample_rate / self.hop_length

    @property
    def db_per_unit(self) -> float:
        """The decibels that a step of 1 in normalised features stands for."""
        return (self.ref_level_db - self.min_level_db) / self.max_abs_value

    def replace(self, **changes: Any) -> "Hparams":
        """A copy with some settings changed."""
        return Hparams.from_dict(self.to_dict() | changes)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, fit for JSON or a checkpoint."""
        return dataclasses.asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Hparams":
        """The inverse of `to_dict`. Settings left out keep their defaults."""
        names = [field.name for field in dataclasses.fields(cls)]
        for name in values:
            if name not in names:
                choices = difflib.get_close_matches(name, names) or names
                raise InputError(f"there is no setting {name!r}; try {', '.join(choices)}")
        return cls(**values)


NAMES = tuple(field.name for field in dataclasses.fields(Hparams))


def _with_class_defaults(init: Any) -> Any:
    """A dataclass fixes its defaults when it is defined, and would ignore those of a plain subclass."""

    @functools.wraps(init)
    def wrapper(self: Hparams, **values: Any) -> None:
        init(self, **{name: getattr(type(self), name) for name in NAMES} | values)

    return wrapper


Hparams.__init__ = _with_class_defaults(Hparams.__init__)  # type: ignore[method-assign]


def differences(there: Any, here: Any, names: Iterable[str] = ()) -> list[str]:
    """Compare two dataclasses of one kind, such as Hparams: in the named fields, or else in all."""
    return [
        f"{name} is {getattr(there, name)!r} there and {getattr(here, name)!r} here"
        for name in names or [field.name for field in dataclasses.fields(there)]
        if getattr(there, name) != getattr(here, name)
    ]


def _typed(field: dataclasses.Field, value: Any) -> Any:
    """`value` as the plain type of its field, so that equal settings are always stored alike."""
    if field.name == "replacements":
        return _pairs(value)
    if field.name == "speakers":
        names = (value,) if isinstance(value, str) else value
        if isinstance(names, tuple | list) and all(isinstance(name, str) for name in names):
            return tuple(dict.fromkeys(names))
        raise InputError(f"speakers must be a list of names, not {value!r}")
    if field.name == "language":
        value = getattr(value, "name", value)
    if value is None and field.type == float | None:
        return None
    if field.type in (bool, str):
        if type(value) is field.type:
            return value
        expected = "true or false" if field.type is bool else "text"
    elif field.type is int:
        if isinstance(value, numbers.Integral) and not isinstance(value, bool):
            return int(value)
        expected = "a whole number"
    else:
        if isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value):
            return float(value)
        expected = "a finite number"
    raise InputError(f"{field.name} must be {expected}, not {value!r}")


def _pairs(value: Any) -> tuple[tuple[str, str], ...]:
    items = value.items() if isinstance(value, Mapping) else value
    pairs = list(items) if isinstance(items, Iterable) else [items]
    for pair in pairs:
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        if not (is_pair and all(isinstance(part, str) for part in pair) and pair[0]):
            raise InputError(f"replacements must be (written, read) pairs of text, not {pair!r}")
    return tuple((written, read) for written, read in pairs)


def _check_ranges(hparams: Hparams) -> None:
    positive = (
        "sample_rate n_fft hop_length win_length n_mels max_abs_value peak trim_db griffin_lim_iterations "
        "griffin_lim_power reduction_factor batch_size learning_rate"
    )
    for name in positive.split():
        value = getattr(hparams, name)
        if value is not None and value <= 0:
            raise InputError(f"{name} must be above 0, not {value}")
        if value is not None and value > LARGEST.get(name, value):
            raise InputError(f"{name} must be at most {LARGEST[name]:,}, not {value:,}")

    shortest_hop = math.ceil(hparams.sample_rate * max(hparams.n_bins, 512) / MOST_VALUES_A_SECOND)
    nyquist = hparams.sample_rate / 2
    f_max = nyquist if hparams.f_max is None else hparams.f_max
    rules = [
        ("n_fft", hparams.n_fft % 2 == 0, "even"),
        ("win_length", hparams.win_length <= hparams.n_fft, f"at most n_fft ({hparams.n_fft})"),
        ("hop_length", hparams.hop_length < hparams.win_length, f"below win_length ({hparams.win_length})"),
        ("hop_length", hparams.hop_length >= shortest_hop, f"at least {shortest_hop} at this rate and n_fft"),
        ("n_mels", hparams.n_mels <= hparams.n_bins, f"at most the number of bins ({hparams.n_bins})"),
        ("f_max", 0 < f_max <= nyquist, f"above 0 and at most half of sample_rate ({nyquist:g})"),
        ("f_min", 0 <= hparams.f_min < f_max, f"at least 0 and below f_max ({f_max:g})"),
        ("min_level_db", -300 <= hparams.min_level_db < 0, "below 0 and at least -300"),
        ("ref_level_db", hparams.min_level_db < hparams.ref_level_db <= 300, "above min_level_db, up to 300"),
        ("peak", hparams.peak <= 1, "at most 1"),
        ("attention", hparams.attention in ("additive", "location"), "'additive' or 'location'"),
        ("guided_attention", hparams.guided_attention >= 0, "at least 0"),
    ]
    for name, holds, expected in rules:
        if not holds:
            raise InputError(f"{name} must be {expected}, not {getattr(hparams, name)!r}")
