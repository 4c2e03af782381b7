"""Korean numbers in words, inside the graph. The tables are made by asking the rules that `say` uses."""

import re

import torch
from torch import Tensor, nn

from helpers.text.korean.counters import COUNTERS, PARTICLE, SHORT_COUNTERS, read_number
from helpers.text.korean.numerals import DIGITS, GROUPS, MAX_DIGITS, digit_by_digit, sino
from helpers.voice.export.sequences import (
    among,
    between,
    code_points,
    running,
    runs,
    shifted,
    totals,
    windows,
)
from helpers.voice.export.signs import POINT, RANGE

ATTACHED = "이가은는을를의에만과와로나랑인였야요다라면여으부까입예월째"  # these follow a number with no space
PARTICLE_STARTS = "".join(sorted(set(re.findall(r"[:|](\w)", PARTICLE))))
SMALL = 100  # below this, the counter decides how a number is read


class Numbers(nn.Module):
    """(places,) code points -> (places, width): what each digit adds to the words, and zeros elsewhere."""

    counters: Tensor
    is_short: Tensor
    counted: Tensor
    in_place: Tensor
    groups: Tensor
    one_by_one: Tensor

    def __init__(self) -> None:
        super().__init__()
        short = SHORT_COUNTERS.split()
        counters = [*sorted([*COUNTERS.split(), *short, "월", "째"], key=len, reverse=True), ""]
        counted = (read_number(str(value), "", counter) for counter in counters for value in range(SMALL))
        in_place = (sino(digit * 10**place) if digit else "" for place in range(4) for digit in range(10))
        tables = {
            "counters": code_points(counters).long(),
            "is_short": torch.tensor([each in short for each in counters]).long(),
            "counted": code_points(counted).reshape(len(counters), SMALL, -1),
            "in_place": code_points(in_place).reshape(4, 10, -1),
            "groups": code_points(group and f"{group} " for group in reversed(GROUPS)),
            "one_by_one": code_points(digit_by_digit("0123456789") + DIGITS).reshape(2, 10, 1),
        }
        for name, table in tables.items():
            self.register_buffer(name, table)

    def forward(self, text: Tensor) -> Tensor:
        is_digit = between(text, "0", "9")
        digit, number = (text - ord("0")) * is_digit, runs(is_digit)
        length = totals(is_digit, number)
        place = length - running(is_digit, number)  # 0 for the ones, 1 for the tens
        first, last = (is_digit * (1 - shifted(is_digit, step)) for step in (1, -1))

        is_fraction = totals(first * shifted(among(text, POINT), 1), number)
        is_code = torch.maximum(begins_with_zero(text, is_digit), (length > MAX_DIGITS).long())
        one_by_one = is_digit * torch.maximum(is_fraction, is_code)
        is_small = (is_digit - one_by_one) * (length <= 2)
        is_large = is_digit - one_by_one - is_small

        group = (1 - is_digit + first + (place % 4 == 3)).cumsum(dim=0)  # of four digits
        ends_group = (place % 4 == 0) * (totals(digit, group) > 0).long()
        is_bare = first * (place == 4) * (digit == 1)  # 만, never 일만
        is_ordinal = totals(
            first * shifted(among(text, "제"), 1) * shifted(among(text, " "), 2), number
        )  # 제3장 counts nothing
        counter = torch.where(is_ordinal > 0, len(self.counters) - 1, self.counter_after(text))
        space = torch.full_like(text[:, None], ord(" "))
        parts = [
            (space, first),
            (self.one_by_one[is_fraction, digit], one_by_one),
            (self.counted[counter, digit + 10 * shifted(digit, 1)], is_small * last),
            (self.in_place[place % 4, digit], is_large * (1 - is_bare)),
            (self.groups[place // 4 % len(GROUPS)], is_large * ends_group),
            (space, last * (1 - shifted(among(text, ATTACHED + RANGE), -1))),
        ]
        return torch.cat([words.long() * is_said[:, None] for words, is_said in parts], dim=1)

    def counter_after(self, text: Tensor) -> Tensor:
        """The row of the longest counter that follows each place, with or without a space."""
        ahead = windows(text, self.counters.size(1) + 2)
        ahead = torch.where(ahead[:, 1:2] == ord(" "), ahead[:, 2:], ahead[:, 1:-1])
        mismatches = ((ahead[:, None] != self.counters) * self.counters).sum(dim=2)
        # A counter of one syllable must end there: 3달 is "three months", but 3달러 is "three dollars".
        goes_on = between(ahead[:, 1], "가", "힣") - among(ahead[:, 1], PARTICLE_STARTS)
        return (mismatches + goes_on[:, None] * self.is_short == 0).float().argmax(dim=1)


def begins_with_zero(text: Tensor, is_digit: Tensor) -> Tensor:
    """1 throughout a code such as 007 or 02-123-4567. The 09 of 09시 is only padded."""
    in_chain = is_digit + among(text, "-")
    chain = runs(in_chain)
    leading_zero = among(text, "0") * (1 - shifted(in_chain, 1)) * shifted(is_digit, -1)
    return totals(leading_zero, chain) * (totals(is_digit, chain) > 2)
