"""A listening test for one pair of ears, in which the listener does not know what is playing."""

import math
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets
import numpy as np

from helpers.audio.files import as_samples
from helpers.errors import InputError
from helpers.hparams import Hparams
from helpers.show.notebook import DEFAULT_RATE, as_rate
from helpers.show.sound import players_bundle
from helpers.show.widgets.live import Bundle, facts, hint, line, show_live

DOUBLE_CLICK_SECONDS = 0.6  # systems allow up to half a second between the two clicks


def blind_test(clips: Mapping[str, Sequence[Any]], sample_rate: int | Hparams = DEFAULT_RATE) -> None:
    """Choose between two lists of clips, a pair at a time. The names are told only at the end."""
    lists = list(clips.values()) if isinstance(clips, Mapping) else []
    if len(lists) != 2 or not all(
        isinstance(each, Sequence) and 0 < len(each) == len(lists[0]) for each in lists
    ):
        raise InputError("blind_test needs a dict of two names, each with a list of clips of the same length")
    rate, shuffle = as_rate(sample_rate), random.SystemRandom().sample  # a seed would give the order away
    pairs = [{name: even_level(clips[name][row]) for name in clips} for row in range(len(lists[0]))]
    orders, chosen = [shuffle(list(clips), 2) for _ in pairs], list[str]()
    ballot = ipywidgets.HBox()
    result = ipywidgets.HTML().add_class("jp-RenderedHTMLCommon").add_class("malsori-result")

    def update() -> list[Bundle]:
        if (row := len(chosen)) < len(pairs):
            sounds = {letter: pairs[row][name] for letter, name in zip("AB", orders[row], strict=True)}
            parts = [
                line(f"Pair {row + 1} of {len(pairs)}. Which sounds more natural?"),
                players_bundle(sounds, rate),
            ]
        else:
            votes = {name: chosen.count(name) for name in clips}
            luck = line(
                f"Tossing a coin gives so uneven a result {by_chance(*votes.values()):.0%} of the time."
            )
            parts = [line("You preferred:"), facts(votes), luck]
        result.value = "".join(part["text/html"] for part in parts)
        # Each pair has buttons of its own, so a click that arrives late is no vote on the next.
        is_over = row == len(pairs)
        ballot.children = [
            ipywidgets.Button(description=f"{each} is better", disabled=is_over) for each in "AB"
        ]
        for button in ballot.children:
            button.on_click(choose)
        return parts

    def choose(button: ipywidgets.Button) -> None:
        if button.disabled:
            return
        chosen.append(orders[len(chosen)][ballot.children.index(button)])
        for each in ballot.children:
            each.disabled = True
        time.sleep(DOUBLE_CLICK_SECONDS)
        update()

    still = [*update(), hint("Run this cell in JupyterLab to take the test.")]
    show_live(ipywidgets.VBox([result, ballot]), still)


def even_level(clip: Any) -> np.ndarray:
    """Of two clips, listeners prefer the louder."""
    samples = as_samples(clip)
    return samples * (0.05 * math.sqrt(len(samples)) / (float(np.linalg.norm(samples)) + 1e-9))


def by_chance(first: int, second: int) -> float:
    """The two-sided sign test."""
    tosses = first + second
    return min(1.0, 2 * sum(math.comb(tosses, count) for count in range(min(first, second) + 1)) / 2**tosses)
