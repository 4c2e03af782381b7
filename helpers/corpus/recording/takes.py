"""Moved to `helpers.audio.endpoints` and `helpers.corpus.sound`."""

from helpers.audio.endpoints import FRAME_SECONDS, STEADY_DB, crop_to_speech, frame_levels  # noqa: F401
from helpers.corpus.sound import check_take, take_warnings  # noqa: F401
