"""The names of an exported voice's files, and how to tell whose they are."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from helpers.errors import InputError
from helpers.text_files import quoted

VERSION = 2  # 1 had no tokens and no lexicon
UNNAMED, CONFIG_SUFFIX = "voice", ".onnx.json"
QUALITY = "medium"  # Piper's word for a voice at 22,050 Hz, and one of the four that NVDA's add-on accepts
LANGUAGES = {"ko": "ko_KR", "en": "en_US"}
LONGEST_NAME = 60


class ExportFiles(NamedTuple):
    """The files of one voice in a folder, which it may share with other voices."""

    folder: Path
    stem: str = UNNAMED

    @classmethod
    def named(cls, folder: Path, name: str | None, language: str) -> "ExportFiles":
        """With a name, as Piper's voices are: en_US-NAME-medium. Clients split that at its hyphens."""
        if name is None:
            return cls(folder)
        code = LANGUAGES[language]
        short = str(name).removeprefix(f"{code}-").removesuffix(f"-{QUALITY}").replace("-", "_")
        if not re.fullmatch(rf"\w{{1,{LONGEST_NAME}}}", short, re.ASCII):
            raise InputError(
                f"a voice's name is up to {LONGEST_NAME} Latin letters, digits and _, such as minsu; "
                f"{quoted(str(name))} is not"
            )
        return cls(folder, f"{code}-{short}-{QUALITY}")

    @classmethod
    def beside(cls, config: Path) -> "ExportFiles":
        return cls(config.parent, config.name.removesuffix(CONFIG_SUFFIX))

    @property
    def dataset(self) -> str:
        """Piper's word for the voice's name."""
        return self.stem if self.stem == UNNAMED else self.stem.split("-")[1]

    @property
    def graph(self) -> Path:
        return self.folder / f"{self.stem}.onnx"

    @property
    def config(self) -> Path:
        return self.folder / f"{self.stem}{CONFIG_SUFFIX}"

    @property
    def card(self) -> Path:
        return self._companion("MODEL_CARD.md")

    @property
    def tokens(self) -> Path:
        return self._companion("tokens.txt")

    @property
    def lexicon(self) -> Path:
        return self._companion("lexicon.txt")

    def _companion(self, name: str) -> Path:
        return self.folder / (name if self.stem == UNNAMED else f"{self.stem}.{name}")

    def identity(self) -> str | None:
        """Of the voice that was exported here, if any."""
        identity = self._ownership().get("identity")
        return identity if isinstance(identity, str) else None

    def written(self) -> list[Path]:
        """The files that the export wrote, with last the JSON that says so."""
        tables = [path for name, path in self._tables().items() if name in self._ownership()]
        return [self.graph, self.card, *tables, self.config]

    def check_unedited(self, **tables: bytes) -> None:
        """Refuse to replace tokens or a lexicon that are neither these nor what the last export wrote."""
        for name, path in self._tables().items():
            known = (digest(tables[name]), self._ownership().get(name))
            if path.exists() and digest(path.read_bytes()) not in known:
                raise InputError(f"{path} was changed, or was not written by an export; move it away first")

    def _tables(self) -> dict[str, Path]:
        return {"tokens": self.tokens, "lexicon": self.lexicon}

    def _ownership(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            match json.loads(self.config.read_bytes()):
                case {"malsori": dict(found)}:
                    return found
        return {}


def ownership(identity: str, tokens: bytes, lexicon: bytes) -> dict[str, Any]:
    """Our own part of the JSON."""
    digests = {"tokens": digest(tokens), "lexicon": digest(lexicon)}
    return {"malsori": {"version": VERSION, "identity": identity, **digests}}


def digest(data: bytes) -> str:
    """Whatever the line endings, which Git may change."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()
