from decimal import Decimal

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from torch import nn

from helpers import show
from helpers.show.alt_text import describe_figure
from helpers.show.style import description_of, figure_to_png


def test_a_plot_carries_its_title_axes_and_trends_in_its_png():
    ax = Figure().add_subplot(title="Loss <b>", xlabel="step", ylabel="level (dB)")
    ax.plot([3, 1, 0.25], label="training")
    ax.plot([1, 5, 1], label="held out")
    assert description_of(figure_to_png(ax.figure)) == (
        "Line plot “Loss <b>”: level (dB) against step; training falls from 3 to 0.25, held out."
    )


def test_each_panel_is_described_with_the_labels_that_it_shares():
    figure = Figure()
    bars, dots = figure.subplots(1, 2, sharey=True)
    bars.bar(["one", "two"], [1, 2500])
    bars.set_ylabel("clips")
    dots.scatter([0], [1], label="outlier")
    dots.set_xlabel("syllables")
    assert describe_figure(figure) == (
        "Bar chart: clips; one is 1, two is 2,500. Scatter plot: clips against syllables; outlier."
    )


def test_a_figure_with_no_labels_has_no_description_until_it_is_given_one():
    figure = Figure()
    figure.add_subplot().plot([0, 1, 2])
    assert describe_figure(figure) == ""
    figure.set_label("A straight line.")
    assert describe_figure(figure) == "A straight line."


def test_the_displays_say_what_they_are(shown):
    model = nn.Sequential(nn.Linear(2, 2), nn.Linear(2, 2))
    model[1](torch.ones(2)).sum().backward()
    show.gradient_flow(model)
    show.spectrogram(torch.zeros(9, 513), title="Silence")
    gradients, spectrogram = map(describe_figure, shown)
    assert "each of 2 layers. Marked as faulty: 0 (" in gradients
    assert spectrogram == "Spectrogram “Silence”: frequency (Hz) against time (s); colour for dB."


@pytest.mark.parametrize(
    ("projection", "draw"),
    [
        (None, lambda ax: ax.plot([], [], label="empty")),
        (None, lambda ax: ax.plot(list("abc"), [1, np.nan, np.inf])),
        (None, lambda ax: ax.plot(np.arange(3).astype("datetime64[D]"), np.ma.masked_less([1, 2, 3], 2))),
        (None, lambda ax: ax.bar([], [])),
        (None, lambda ax: ax.barh(["a", "b"], np.array([Decimal(1), Decimal(2)]))),
        (None, lambda ax: ax.errorbar([1, 2, 3], [1, 2, 3], 1, label="a")),
        (None, lambda ax: ax.figure.colorbar(ax.pcolormesh(np.eye(3)))),
        (None, lambda ax: ax.twinx().hist(np.eye(3))),
        (None, lambda ax: ax.pie([1, 2], labels=["a", "b"])),
        ("polar", lambda ax: ax.bar([0, 1], [1, 2])),
        ("3d", lambda ax: (ax.plot([1, 2, 3], [1, 2, 3], [1, 2, 3]), ax.bar([0], [1]))),
    ],
)
def test_whatever_a_reader_plots_is_described(projection, draw):
    draw(ax := Figure().add_subplot(projection=projection))
    ax.set_title("Mine")
    assert "“Mine”" in describe_figure(ax.figure)
