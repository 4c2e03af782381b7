"""A small Transformer that sounds out the words in no lexicon. scripts/train_spelling.py makes its weights.

This is the one file of helpers.text that needs torch and helpers.models, so it is imported on first use.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence

from helpers.errors import InputError
from helpers.seq2seq.embeddings import TokenEmbedding
from helpers.seq2seq.encoder_decoder import EncoderDecoder
from helpers.seq2seq.search import greedy_search
from helpers.seq2seq.transformer import TransformerDecoder, TransformerEncoder
from helpers.special_tokens import BOS_ID, EOS_ID, PAD_ID
from helpers.text.english.phonemes import LETTERS

WEIGHTS = Path(__file__).with_suffix(".pt")
FIRST_ID = BOS_ID + 1


class Characters:
    """A vocabulary with an id for each letter and each IPA symbol. It stands in for `Subwords`."""

    def encode(self, text: str) -> list[int]:
        return [*(FIRST_ID + LETTERS.index(character) for character in text), EOS_ID]

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(LETTERS[index - FIRST_ID] for index in ids if index >= FIRST_ID)

    def __len__(self) -> int:
        return FIRST_ID + len(LETTERS)


def new_model(size: int = 128) -> EncoderDecoder:
    # Two tables, since the letter "e" and the sound "e" have little in common.
    letters, sounds = TokenEmbedding(len(Characters()), size), TokenEmbedding(len(Characters()), size)
    return EncoderDecoder(TransformerEncoder(letters, layers=3), TransformerDecoder(sounds, layers=2))


@cache
def trained_model() -> EncoderDecoder:
    if not WEIGHTS.exists():
        raise InputError(
            f"a word is not in the lexicon, and {WEIGHTS.name} is missing: run scripts/train_spelling.py"
        )
    with torch.device("meta"):  # draws no random numbers, so a new word cannot change a seeded run
        model = new_model()
    model.load_state_dict(torch.load(WEIGHTS, weights_only=True), assign=True)
    return model.float().eval()


def sound_out(words: Sequence[str], model: EncoderDecoder | None = None) -> list[str]:
    """The phonemes of each of some lower-case words."""
    sources = [torch.tensor(Characters().encode(word), device="cpu") for word in words]
    lengths = torch.tensor([len(source) for source in sources], device="cpu")
    padded = pad_sequence(sources, batch_first=True, padding_value=PAD_ID)
    decoded = greedy_search(model or trained_model(), padded, lengths, max_steps=2 * padded.size(1) + 10)
    return [Characters().decode(row) for row in decoded.tokens.tolist()]
