"""`read_phonemes` once more, with tables and sums for its strings and loops, so that it can be traced."""

import itertools
import unicodedata

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.models.duration.phonemes import Phonemes, PhonemeTable
from helpers.special_tokens import EOS_ID
from helpers.text.english.phonemes import CONSONANTS, ONSET
from helpers.text.korean import sound_rules
from helpers.text.korean.phrase import Phrase
from helpers.text.korean.pronunciation import RULES
from helpers.text.language import Language
from helpers.text.symbols import LEADS, TAILS
from helpers.voice.export.sequences import running, shifted, totals

NONE = -1  # in place of a phoneme


class FrontEnd(nn.Module):
    """(symbols,) ids -> Phonemes, for a batch of one. The tables are made by asking the Language."""

    junctions: Tensor
    contexts: Tensor
    phonemes: Tensor
    onsets: Tensor
    vowels: Tensor
    rows: Tensor

    def __init__(self, table: PhonemeTable, pronounce: bool) -> None:
        super().__init__()
        language, self.silence = table.language, len(table.names) - 1
        self.space, self.stop, self.comma, self.question = map(language.symbols.index, " .,?")
        kinds = [language.features().get(name, "").split() for name in table.names]
        contexts, phonemes = phoneme_tables(language, table.names)
        tables = {
            "junctions": junction_table(language, pronounce),
            "contexts": contexts,
            "phonemes": phonemes,
            "onsets": onset_table(table.names, kinds),
            "vowels": torch.tensor(["vowel" in each for each in kinds]).long(),
            "rows": table.rows,
        }
        for name, values in tables.items():
            self.register_buffer(name, values)

    def forward(self, ids: Tensor) -> Phonemes:
        ids = functional.pad(ids, (1, 1), value=self.space)
        changed = self.junctions[ids[:-1], ids[1:]].long()
        ids = torch.where(changed[1:, 0] != ids[1:-1], changed[1:, 0], changed[:-1, 1])
        ids = functional.pad(ids[ids > EOS_ID], (1, 0), value=self.space)
        ids = functional.pad(ids, (0, 1), value=self.stop)  # the end counts as a mark

        is_letter = (ids < self.space).long()
        word = (is_letter * (1 - shifted(is_letter, 1))).cumsum(dim=0)  # a word's marks have its number too
        marks = (ids > self.space, ids == self.comma, ids == self.question)
        mark, comma, question = (totals(each.long(), word).clamp(max=1) for each in marks)

        slots = self.phonemes[self.contexts[shifted(ids, 1)], ids, shifted(ids, -1)].long()  # two to a symbol
        is_vowel = self.vowels[slots.clamp(min=0)] * (slots != NONE)
        nucleus = torch.stack([is_vowel[:, 0], is_vowel[:, 1] * (1 - is_vowel[:, 0])], dim=1)  # ㅢ is one
        # The silences take the places of those two, with a word number of their own.
        last = torch.arange(ids.size(0)) == ids.size(0) - 1
        edge = (torch.arange(ids.size(0)) == 0) | last
        slots = torch.stack([torch.where(edge, self.silence, slots[:, 0]), slots[:, 1]], dim=1)
        kept = (slots.flatten() != NONE).nonzero()[:, 0]
        names, nucleus, symbol = slots.flatten()[kept], nucleus.flatten()[kept], kept // 2
        word, spoken = torch.where(edge, 0, word)[symbol], 1 - edge.long()[symbol]

        starts, ends = ((word != shifted(word, step)).long() for step in (1, -1))
        starts_syllable = torch.maximum(starts, self.later_syllables(names, nucleus, word))
        count, syllables = running(starts_syllable, word), totals(starts_syllable, word)
        first, final = (count == 1).long(), (count == syllables).long()
        before = [final * each[symbol] for each in (mark, comma, question)]
        context = torch.stack([starts, ends, starts_syllable, first, final, *before, mark[symbol]], dim=1)
        context = (context * spoken[:, None]).float()
        return Phonemes(self.rows[names][None], context[None], symbol[None])

    def later_syllables(self, names: Tensor, nucleus: Tensor, word: Tensor) -> Tensor:
        """1 where the longest run of consonants that could begin a word begins, before a second vowel."""
        run, onsets = [torch.full_like(names, self.silence)] * 3, [nucleus]
        for length in (1, 2, 3):
            run = [*run[1:], shifted(names, 1 - length)]
            same_word = (shifted(word, -length) == word).long()
            onsets.append(self.onsets[run[0], run[1], run[2]].long() * shifted(nucleus, -length) * same_word)
        onset = torch.zeros_like(names)
        for length, fits in enumerate(onsets):
            longer = [shifted(each, step) for step, each in enumerate(onsets[length + 1 :], start=1)]
            onset = onset + fits * (sum(longer, torch.zeros_like(names)) == 0)
        return onset * (running(nucleus, word) - nucleus > 0)


def phoneme_tables(language: Language, names: list[str]) -> tuple[Tensor, Tensor]:
    """A symbol's two phonemes, by the kind of symbol before it, itself, and the one after it."""
    letters = [each if each in language.letters else "" for each in language.symbols]

    def phonemes(before: str, letter: str, after: str) -> tuple[int, ...]:
        found = itertools.chain(*language.syllables(before + letter + after)) if letter else ()
        return (*(names.index(name) for name, place in found if place == len(before)), NONE, NONE)[:2]

    effects = [tuple(phonemes(before, letter, "") for letter in letters) for before in letters]
    kinds = list(dict.fromkeys(effects))  # symbols that affect the next one alike
    table = [
        [[phonemes(letters[effects.index(kind)], letter, after) for after in letters] for letter in letters]
        for kind in kinds
    ]
    return torch.tensor(list(map(kinds.index, effects))), torch.tensor(table, dtype=torch.int32)


def onset_table(names: list[str], kinds: list[list[str]]) -> Tensor:
    """Whether three phonemes, of which the first two may be the silence, could begin a syllable."""
    table, blank = torch.zeros((len(names),) * 3, dtype=torch.uint8), len(names) - 1
    leads, glides = ([row for row, each in enumerate(kinds) if kind in each] for kind in ("lead", "glide"))
    runs: list[tuple[int, ...]] = [(each,) for each in leads + glides] + list(
        itertools.product(leads, glides)
    )
    consonants = [row for row, name in enumerate(names) if name in CONSONANTS and not leads]
    runs += [(each,) for each in consonants if names[each] != "ŋ"]
    for length in (2, 3):
        every = itertools.product(consonants, repeat=length)
        runs += [run for run in every if ONSET.fullmatch("".join(names[each] for each in run))]
    for run in runs:
        table[(blank,) * (3 - len(run)) + run] = 1
    return table


def junction_table(language: Language, pronounce: bool) -> Tensor:
    """What two neighbouring symbols become. Piper applies no sound rules, so Korean's commonest are here.

    Text that has been through `pronounce` has no pair left that they would change.
    """
    ids = torch.arange(len(language.symbols), dtype=torch.int32)
    table = torch.cartesian_prod(ids, ids).reshape(len(ids), len(ids), 2)
    for tail, lead in itertools.product(TAILS, LEADS) if pronounce and language.name == "ko" else ():
        phrase = Phrase(unicodedata.normalize("NFC", f"끄{tail}{lead}ᅦ"))
        for rule in (rule for rule in RULES if rule.__module__ == sound_rules.__name__):
            rule(phrase.junctions[0])
        said = unicodedata.normalize("NFD", str(phrase))[2:-1]
        before, after = (language.symbols.index(each) for each in (tail, lead))
        table[before, after] = torch.tensor([language.symbols.index(each) for each in said.rjust(2, "_")])
    return table
