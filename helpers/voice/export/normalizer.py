"""Korean text normalisation inside the graph, for clients that pass the text on as it is written."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.text.korean.amounts import CURRENCIES, UNITS
from helpers.text.korean.latin import LETTERS
from helpers.text.korean.letters import JAMO_NAMES
from helpers.text.symbols import LEADS, TAILS, VOWELS
from helpers.voice.export.numbers import Numbers
from helpers.voice.export.sequences import among, between, code_points, joined, runs, shifted, totals, windows
from helpers.voice.export.signs import MEANINGS, SIGNS, is_latin, resolve_signs

READINGS = SIGNS | CURRENCIES | JAMO_NAMES | LETTERS | {key.lower(): name for key, name in LETTERS.items()}
FIRST_SYLLABLE, ENDINGS = ord("가"), 1 + len(TAILS)  # a syllable may have no tail


class KoreanNormalizer(nn.Module):
    """(places,) code points -> those of jamo and punctuation: 23°C is 이십삼 도, and TV is 티브이."""

    written: Tensor
    read: Tensor
    units: Tensor
    unit_names: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.numbers = Numbers()
        tables = {
            "written": code_points(["", *READINGS, *MEANINGS]).T.long(),
            "read": code_points(["", *READINGS.values(), *MEANINGS.values()]),
            "units": code_points(["", *UNITS]).long(),
            "unit_names": code_points(["", *UNITS.values()]),
        }
        for name, table in tables.items():
            self.register_buffer(name, table)

    def forward(self, text: Tensor) -> Tensor:
        text = resolve_signs(compose(functional.pad(text, (1, 0), value=ord(" "))))
        reading = (text[:, None] == self.written).float().argmax(dim=1)
        unit, in_unit = self.find_units(text)
        unchanged = text * (reading == 0) * (1 - between(text, "0", "9"))
        words = torch.cat([unchanged[:, None], self.read[reading].long()], dim=1) * (1 - in_unit[:, None])
        return decompose(joined(torch.cat([self.numbers(text), self.unit_names[unit].long(), words], dim=1)))

    def find_units(self, text: Tensor) -> tuple[Tensor, Tensor]:
        """The row of the unit that begins at each place, just after a number; and 1 throughout each unit."""
        is_digit, is_letter = between(text, "0", "9"), is_latin(text) + among(text, "°μ")
        follows_number = shifted(is_digit, 1) + shifted(is_digit, 2) * shifted(among(text, " "), 1)
        word, width = runs(is_letter), self.units.size(1)
        letters = windows(text * is_letter, width) * (windows(word, width) == word[:, None])
        matches = (letters[:, None] != self.units).long().sum(dim=2) == 0
        unit = matches.float().argmax(dim=1) * follows_number * (totals(is_letter, word) <= width)
        return unit, (totals(unit, word) > 0).long()


def compose(text: Tensor) -> Tensor:
    """Jamo into syllables, by Unicode's arithmetic."""
    is_lead, is_vowel, is_tail = (between(text, each[0], each[-1]) for each in (LEADS, VOWELS, TAILS))
    starts = is_lead * shifted(is_vowel, -1)
    lead, vowel = text - ord(LEADS[0]), shifted(text, -1) - ord(VOWELS[0])
    tail = shifted(is_tail * (text - ord(TAILS[0]) + 1), -2)
    syllable = FIRST_SYLLABLE + (lead * len(VOWELS) + vowel) * ENDINGS + tail
    is_taken = shifted(starts, 1) + shifted(starts, 2) * is_tail
    return joined(torch.where(starts > 0, syllable, text) * (1 - is_taken))


def decompose(text: Tensor) -> Tensor:
    """Syllables into jamo."""
    is_syllable = between(text, "가", "힣")
    index = (text - FIRST_SYLLABLE) * is_syllable
    lead = ord(LEADS[0]) + index // ENDINGS // len(VOWELS)
    vowel = ord(VOWELS[0]) + index // ENDINGS % len(VOWELS)
    tail = (ord(TAILS[0]) - 1 + index % ENDINGS) * (index % ENDINGS > 0)
    return joined(torch.stack([torch.where(is_syllable > 0, lead, text), vowel * is_syllable, tail], dim=1))
