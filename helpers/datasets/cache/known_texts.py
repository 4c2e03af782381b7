"""Symbol ids from the last manifest, reused for as long as the code that made them stays the same."""

import hashlib
import unicodedata
from contextlib import suppress
from importlib import metadata
from typing import Any

from helpers.hparams import Hparams
from helpers.settings import PACKAGE
from helpers.text.preprocessing import TextPreprocessing


def source_digest() -> str:
    """Changes with any edit to helpers/text, and with new weights for its spelling-to-sound model."""
    digest = hashlib.sha256()
    for path in sorted((PACKAGE / "text").rglob("*.p[yt]")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


_IMPORTED_SOURCE = source_digest()


def text_recipe(hparams: Hparams) -> str | None:
    """All that ids depend on besides text and settings. None if that cannot be known.

    After an edit during a session, there is no telling whether the old code or the new is running.
    Nor is there for a Language that was written elsewhere.
    """
    is_ours = type(TextPreprocessing(hparams).language).__module__.startswith("helpers.text.")
    if not is_ours or source_digest() != _IMPORTED_SOURCE:
        return None
    packages = ["gruut-lang-en", "hanja", *(["kiwipiepy", "kiwipiepy_model"] if hparams.pronounce else [])]
    if hparams.language == "en":
        packages = ["gruut-lang-en", "unicode-rbnf"]
    try:
        return " ".join([_IMPORTED_SOURCE, unicodedata.unidata_version, *map(metadata.version, packages)])
    except metadata.PackageNotFoundError:
        return None


class KnownTexts:
    """Encodes text, unless an earlier manifest with the same settings and recipe has its ids."""

    def __init__(self, hparams: Hparams, manifest: dict[str, Any]) -> None:
        self.recipe = text_recipe(hparams)
        self._text = TextPreprocessing(hparams)
        self._known: dict[str, tuple[tuple[int, ...], str]] = {}
        ids = set(range(len(self._text.symbols)))
        if self.recipe and manifest.get("text_recipe") == self.recipe:
            with suppress(KeyError, TypeError):  # a damaged manifest costs only time
                self._known = {
                    record["text"]: (tuple(record["ids"]), record["dropped"])
                    for record in manifest["utterances"]
                    if record["ids"] and ids.issuperset(record["ids"])
                }

    def encode(self, text: str) -> tuple[tuple[int, ...], str]:
        """The ids, and the characters that were dropped."""
        if text in self._known:
            return self._known[text]
        encoded = self._text.encode(text)
        return tuple(encoded.ids), encoded.dropped
