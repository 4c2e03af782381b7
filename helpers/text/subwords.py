"""A vocabulary of word pieces learned from text, by SentencePiece."""

import io
from collections.abc import Iterable
from pathlib import Path

import sentencepiece

from helpers.errors import InputError
from helpers.files import PathLike, atomic_write
from helpers.special_tokens import BOS_ID, EOS_ID, PAD_ID

_UNKNOWN_ID = 3
_RESERVED = 4 + 256 + 1  # the ids above, one piece for each byte, and the space


class Subwords:
    """Text to piece ids and back. Characters unseen in training are spelled in bytes, so nothing is lost."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(model)

    @classmethod
    def train(cls, texts: Iterable[str], size: int = 4000) -> "Subwords":
        """Learn about `size` pieces: fewer if the text holds fewer, more if its characters need more."""
        texts = [text for text in texts if text.strip()]
        if not texts:
            raise InputError("a vocabulary needs some text to learn from, and got none")
        model = io.BytesIO()  # not a path: on Windows, SentencePiece cannot open one that holds Hangul
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            model_type="bpe",
            vocab_size=max(size, len(set("".join(texts))) + _RESERVED),
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            split_digits=True,
            normalization_rule_name="identity",  # the default, NFKC, turns ㅋ into another character
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 20,
            pad_id=PAD_ID,
            eos_id=EOS_ID,
            bos_id=BOS_ID,
            unk_id=_UNKNOWN_ID,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def encode(self, text: str) -> list[int]:
        """Piece ids, ending in EOS."""
        return [*self._processor.encode(text), EOS_ID]

    def decode(self, ids: Iterable[int]) -> str:
        """The text that `ids` spell, up to the first EOS."""
        pieces = [int(index) for index in ids]
        return self._processor.decode(pieces[: pieces.index(EOS_ID)] if EOS_ID in pieces else pieces)

    def pieces(self, ids: Iterable[int]) -> list[str]:
        """Each id's piece, with ▁ for a space."""
        return [self._processor.id_to_piece(int(index)) for index in ids]

    def save(self, path: PathLike) -> None:
        """Write a standard SentencePiece model file."""
        with atomic_write(Path(path).expanduser()) as file:
            file.write(self.model)

    @classmethod
    def load(cls, path: PathLike) -> "Subwords":
        try:
            return cls(Path(path).expanduser().read_bytes())
        except (OSError, RuntimeError) as error:
            raise InputError(f"{path} is missing, or is not a SentencePiece model") from error

    def __len__(self) -> int:
        return self._processor.get_piece_size()

    def __repr__(self) -> str:
        return f"Subwords({len(self)} pieces)"
