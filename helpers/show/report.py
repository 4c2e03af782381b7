"""A corpus report, as tables and a figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from helpers.corpus.checking.report import CorpusReport
from helpers.show.style import BLUE, GREY, ORANGE, WIDTH, panels
from helpers.show.text import table


def corpus_report(report: CorpusReport, plots: bool = True, rows: int = 12) -> None:
    """Show what `check_corpus` found, with up to `rows` lines in each list of faults."""
    table(report.facts() | {"verdict": report.verdict})
    if plots and report.clips:
        with panels(3, (WIDTH, 2.8), width_ratios=(1, 1, 1.3)) as axes:
            _plot(report, *axes)
    if report.clips:
        table(report.describe_examples(), ("text", "will be spoken as"))
    _faults(report.describe_mismatches(), ("does not say its text", "reason"), rows)
    _faults([(skip.where, skip.reason) for skip in report.skipped], ("skipped", "reason"), rows)
    _faults(report.describe_outliers(), ("kept, but listen to it", "reason"), rows)


def _faults(items: Sequence[tuple[str, str]], headers: tuple[str, str], rows: int) -> None:
    rest = [(f"and {len(items) - rows:,} more", "print(report) lists them all")] if len(items) > rows else []
    if items:
        table([*items[:rows], *rest], headers)


def _plot(report: CorpusReport, clips: Axes, texts: Axes, both: Axes) -> None:
    clips.hist([clip.seconds for clip in report.clips], bins=20)
    clips.set(title="Clips", xlabel="length (s)", ylabel="utterances")
    syllables = [clip.syllables for clip in report.clips]
    step = 1 + (max(syllables) - min(syllables)) // 30
    texts.hist(syllables, bins=np.arange(min(syllables) - 0.5, max(syllables) + step, step).tolist())
    texts.set(title="Texts", xlabel="length (syllables)", ylabel="utterances")
    for axis in (clips.yaxis, texts.xaxis, texts.yaxis, both.xaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True))
    _speech_against_text(report, both)


def _speech_against_text(report: CorpusReport, ax: Axes) -> None:
    dots = {"color": BLUE, "marker": ".", "alpha": 0.35, "markeredgewidth": 0}
    crosses = {"color": ORANGE, "marker": "x", "label": "outlier"}
    for clips, style in ((report.clips, dots), (report.outliers, crosses)):
        if clips:
            ax.plot(*zip(*((c.syllables, c.speech_seconds) for c in clips), strict=True), ls="", **style)
    middle, slope = float(np.median([clip.syllables for clip in report.clips])), 1 / report.pace
    ax.axline((middle, middle * slope), slope=slope, color=GREY, linewidth=0.8, label="typical pace")
    ax.set(title="Speech against text", xlabel="text (syllables)", ylabel="speech (s)")
    ax.margins(y=0.2)  # room for the legend
    ax.legend(loc="upper left", ncols=2, fontsize=8, borderaxespad=0, columnspacing=1)
