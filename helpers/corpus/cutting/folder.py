"""The folder that a cut is written to, and what may be replaced there.

A hidden record holds the hash of the recording, and of each file as it was written. It is stored first,
so even after a kill the same command can tell its own files from another corpus's, and from corrected ones.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from helpers.audio.writing import check_writable, encode_audio
from helpers.corpus.cutting.pauses import LongRecording
from helpers.corpus.cutting.report import LOG, Cut, Cuts
from helpers.corpus.recording.take_list import Row, encode_rows
from helpers.errors import InputError
from helpers.files import atomic_write, check_not_input, remove_abandoned, write_json, writing

RECORD, VERSION = ".cut.json", 1
TRANSCRIPT = "metadata.csv"


class CorpusFolder:
    """Refuses at once a folder that holds anything but an earlier cut of this recording."""

    def __init__(self, path: Path, recording: Path, script: Path | None) -> None:
        self.path, self._recording = path, recording
        self._inputs = [recording, script] if script else [recording]
        with writing(path):
            self._earlier_files()
        check_writable(path / _clip_name(1), 16_000)

    def write(self, sound: LongRecording, clips: list[Cut]) -> bool:
        """Returns whether the folder already held this cut with changes, which then stay."""
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in _contents(sound, clips)}
        with writing(self.path):
            earlier = self._earlier_files()  # again, since hours may have passed
            present = [name for name in earlier | hashes if (self.path / name).exists()]
            changed = [name for name in present if _hash_of(self.path / name) != earlier.get(name)]
            if hashes != earlier:
                if changed:
                    raise InputError(
                        f"{self.path / changed[0]} was changed after the last cut, "
                        "and this one would replace it; give a new folder"
                    )
                for name in [
                    TRANSCRIPT,
                    *present,
                ]:  # the transcript first, so that it never names another clip
                    (self.path / name).unlink(missing_ok=True)
            self._write_missing(sound, clips, hashes)
        return bool(changed)

    def write_log(self, cuts: Cuts) -> None:
        times = "".join(f"  {_clip_name(number)}  {clip}\n" for number, clip in enumerate(cuts.clips, 1))
        with writing(self.path / LOG), atomic_write(self.path / LOG) as file:
            file.write(f"{cuts.report()}\nClips:\n{times}".encode(errors="replace"))

    def _earlier_files(self) -> dict[str, str]:
        """The hash of each file that an earlier cut of this recording wrote here, or was about to."""
        name = self._recording.name
        refusal = f"{self.path} is not an empty folder, nor an earlier cut of {name}; give a new one"
        if self.path.exists() and not self.path.is_dir():
            raise InputError(refusal)
        if not any(each.is_file() and not each.name.startswith(".") for each in self.path.rglob("*")):
            return {}
        try:
            record = json.loads((self.path / RECORD).read_bytes())
            is_ours = record["version"] == VERSION and record["recording"] == _hash_of(self._recording)
            # By number, so that a record from elsewhere cannot name a file outside the folder.
            files = {_clip_name(number): each for number, each in enumerate(record["clips"], 1)}
            files[TRANSCRIPT] = record["transcript"]
        except (OSError, ValueError, KeyError, TypeError):
            is_ours = False
        if not is_ours:
            raise InputError(refusal)
        for name in [*files, LOG]:
            check_not_input(self.path / name, self._inputs)
        return files

    def _write_missing(self, sound: LongRecording, clips: list[Cut], hashes: dict[str, str]) -> None:
        """An error or Ctrl-C takes back what was written."""
        *clip_hashes, transcript = hashes.values()
        record = {"version": VERSION, "recording": _hash_of(self._recording)}
        with ExitStack() as undo:
            if not (self.path / RECORD).exists():
                undo.callback((self.path / RECORD).unlink, missing_ok=True)
            write_json(self.path / RECORD, record | {"clips": clip_hashes, "transcript": transcript})
            undo.callback(_remove_if_empty, self.path / "wavs")
            remove_abandoned(self.path)
            remove_abandoned(self.path / "wavs")
            for name, data in _contents(sound, clips):
                if not (self.path / name).exists():
                    undo.callback((self.path / name).unlink, missing_ok=True)
                    with atomic_write(self.path / name) as file:
                        file.write(data)
            undo.pop_all()


def _contents(sound: LongRecording, clips: list[Cut]) -> Iterator[tuple[str, bytes]]:
    """The transcript comes last: until it is there, the folder is no corpus."""
    rows = [Row(_clip_name(number), clip.text, "") for number, clip in enumerate(clips, 1)]
    for row, clip in zip(rows, clips, strict=True):
        yield row.file, encode_audio(sound.samples(clip.start, clip.end), sound.rate, "wav")
    yield TRANSCRIPT, encode_rows(rows)


def _clip_name(number: int) -> str:
    return f"wavs/{number:04}.wav"


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
