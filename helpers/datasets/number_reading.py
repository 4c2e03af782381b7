"""A text-to-text task that needs no download: reading prices, dates, times and the like aloud."""

import random
from collections.abc import Callable

from helpers.datasets.parallel import Pair
from helpers.errors import check_whole
from helpers.text.korean.normalization import normalize

MAX_PAIRS = 200_000


def _price(draw: random.Random) -> str:
    return f"{draw.randrange(1, 10 ** draw.randint(3, 7)):,}원"


def _date(draw: random.Random) -> str:
    return f"{draw.randint(1900, 2099)}년 {draw.randint(1, 12)}월 {draw.randint(1, 28)}일"


def _time(draw: random.Random) -> str:
    seconds = draw.choice(["", f" {draw.randint(1, 59)}초"])
    return f"{draw.choice(['오전', '오후'])} {draw.randint(1, 12)}시 {draw.randint(1, 59)}분{seconds}"


def _measure(draw: random.Random) -> str:
    return f"{draw.randint(1, 999)}.{draw.randint(1, 9)}{draw.choice(['km', 'kg', 'cm', '%'])}"


def _count(draw: random.Random) -> str:
    things = draw.sample(["사과 {}개", "학생 {}명", "고양이 {}마리", "커피 {}잔"], 2)
    return ", ".join(thing.format(draw.randint(1, 49)) for thing in things)


_KINDS: list[Callable[[random.Random], str]] = [_price, _date, _time, _measure, _count]


def number_pairs(count: int = 20_000, seed: int = 0) -> list[Pair]:
    """Pairs such as ("3시 15분", "세 시 십오 분"), with `normalize` as the teacher.

    No two sources hold the same digits in the same order, so however the pairs are split,
    the held-out values are new to the model.
    """
    check_whole("count", count, 1, MAX_PAIRS)
    draw = random.Random(seed)
    by_digits: dict[str, str] = {}
    while len(by_digits) < count:
        source = draw.choice(_KINDS)(draw)
        by_digits.setdefault("".join(filter(str.isdigit, source)), source)
    pairs = [Pair(source, normalize(source)) for source in by_digits.values()]
    draw.shuffle(pairs)  # kinds with few values run out early, and would otherwise crowd the start
    return pairs
