import base64
import inspect
import io
import re
import unicodedata
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pytest
import soundfile
import torch
from matplotlib.figure import Figure

from helpers import AudioPreprocessing, Hparams, settings, show
from helpers.errors import InputError
from helpers.show import style

AWKWARD = "안녕 \u1100\u1161\u11a8 ㅋ −1 $\\nonsense$ <b>"
TONE = 0.25 * torch.sin(2 * torch.pi * 2000 * torch.arange(22050) / 22050)


def cells(bundle):
    page = ElementTree.fromstring(bundle["text/html"])
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def test_a_table_takes_dicts_tuples_or_one_dict(shown):
    show.table([{"id": "a", "loss": torch.tensor(0.123456)}, {"id": "b", "steps": 123456}])
    show.table(zip("ab", [1.5, 22050.0], strict=True), headers=["id", "value"])
    show.table({"clips": 3})
    show.table([])
    assert [cells(bundle) for bundle in shown] == [
        [["id", "loss", "steps"], ["a", "0.1235", ""], ["b", "", "123456"]],
        [["id", "value"], ["a", "1.5"], ["b", "22050"]],
        [["clips", "3"]],
        [],
    ]


def test_text_in_a_table_stays_text(shown):
    show.table([(AWKWARD, "=1+1 \\(x\\)")], headers=["<i>", "\udcb0"])
    assert cells(shown[0]) == [["<i>", "\\udcb0"], [AWKWARD, "=1+1 \\(x\\)"]]
    assert AWKWARD in shown[0]["text/plain"]
    assert not re.search(r"\$[^<]*\$|\\\(", shown[0]["text/html"])


def test_source_is_the_code_on_disk(shown):
    show.source(style.canvas, AudioPreprocessing().trim, AudioPreprocessing.mel_filters)
    listing = shown[0]["text/markdown"]
    assert listing.startswith("```python\n# helpers/show/style.py\n")
    assert inspect.getsource(style.canvas) in listing
    assert "\ndef trim(self" in listing and "\ndef mel_filters(self" in listing
    with pytest.raises(InputError, match="no source"):
        show.source(len)


def test_an_expected_error_is_one_line_without_the_course_folder(capsys):
    with show.expect_error(ValueError):
        raise InputError(f"{settings.ROOT / 'a.wav'} is missing\nmore")
    assert capsys.readouterr().out == "InputError: a.wav is missing\n"


def test_no_error_or_another_error_fails():
    with pytest.raises(AssertionError, match="expected ValueError"), show.expect_error(ValueError):
        pass
    with pytest.raises(KeyError), show.expect_error(ValueError):
        raise KeyError("x")


@pytest.mark.parametrize("rate", [22050, 20000, 96000])
def test_players_are_small_and_keep_length_and_level(shown, rate):
    show.play({"<b>": TONE, "loud": TONE * 40}, rate)
    page = shown[0]["text/html"]
    assert "&lt;b&gt;" in page and len(page) < 25_000
    for data, level in zip(re.findall('base64,([^"]*)', page), (0.25, 1), strict=True):
        samples, played_rate = soundfile.read(io.BytesIO(base64.b64decode(data)))
        assert len(samples) / played_rate == pytest.approx(22050 / rate, abs=0.01)
        assert samples.std() * 2**0.5 == pytest.approx(level, rel=0.1)


def test_an_empty_clip_still_gets_a_player(shown):
    show.play(torch.zeros(0))
    assert shown[0]["text/plain"] == "[audio, 0.0 s]"


def test_hangul_and_dollar_signs_render_in_every_plot(shown):
    show.waveform(TONE, title=AWKWARD)
    show.spectrogram(torch.zeros(9, 80), title=AWKWARD)
    show.attention(torch.eye(2, requires_grad=True), [AWKWARD, " "], ["a", AWKWARD], title=AWKWARD)
    show.flow([AWKWARD, ("b", AWKWARD)], title=AWKWARD)
    assert [figure.axes[0].get_title("left") for figure in shown] == [AWKWARD] * 4


def test_plots_draw_on_the_callers_axes_without_the_style(shown):
    ax = Figure().add_subplot()
    before = dict(plt.rcParams)
    show.attention(np.full((3, 2), 0.5), inputs=[AWKWARD, "가"], title=AWKWARD, ax=ax)
    ax.figure.savefig(io.BytesIO())
    assert ax.images[0].get_array().shape == (2, 3)
    assert not shown and dict(plt.rcParams) == before


@pytest.mark.parametrize("hparams", [Hparams(), Hparams(n_mels=40, hop_length=128, f_max=8000)])
def test_a_tone_appears_at_its_time_and_frequency(shown, hparams):
    ap = AudioPreprocessing(hparams)
    mel = ap.melspectrogram(TONE)
    show.spectrogram(ap.spectrogram(TONE), hparams)
    show.spectrogram(mel, hparams)
    (linear, bar), (bands, _) = (figure.axes for figure in shown)
    assert linear.images[0].get_extent() == pytest.approx([0, 1, 0, 11025], abs=0.02)
    assert bar.get_ylabel() == "dB"
    ticks = {label.get_text(): label.get_position()[1] for label in bands.get_yticklabels()}
    assert ticks["2000"] == pytest.approx(mel[20].argmax().item(), abs=0.6)


def test_the_colour_range_is_fixed_unless_given(shown):
    show.spectrogram(torch.zeros(4, 513))
    show.spectrogram(torch.zeros(4, 513), normalized=True)
    show.spectrogram(torch.zeros(4, 513), limits=(-5, 5))
    assert [figure.axes[0].images[0].get_clim() for figure in shown] == [(-80, 40), (0, 1.5), (-5, 5)]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: show.spectrogram(torch.zeros(80, 9)), "transpose"),
        (lambda: show.spectrogram(torch.zeros(1, 9, 80)), "frames, bins"),
        (lambda: show.attention(torch.eye(3), inputs="ab"), "2 labels"),
        (lambda: show.play(torch.zeros(2, 99)), "mono"),
        (lambda: show.flow(["a"], highlight="b"), "cannot highlight"),
        (lambda: show.course_map(40), "chapter must be"),
    ],
)
def test_a_wrong_argument_is_explained(draw, message):
    with pytest.raises(InputError, match=message):
        draw()


def test_log_axes_are_labelled_without_mathtext():
    with plt.rc_context(style.plot_style()):
        ax = Figure().add_subplot()
        ax.loglog([1, 1000], [2, 5])
        style.figure_to_png(ax.figure)
    assert "100" in [label.get_text() for label in ax.get_xticklabels()]
    assert "3" in [label.get_text() for label in ax.get_yticklabels(minor=True)]


@pytest.mark.parametrize("rate", [16000, Hparams(sample_rate=16000)], ids=["number", "hparams"])
def test_a_rate_is_a_number_or_the_settings(shown, rate):
    show.play(torch.zeros(8000), rate)
    show.waveform(torch.zeros(8001), rate)
    assert shown[0]["text/plain"] == "[audio, 0.5 s]" and shown[1].axes[0].get_xlim() == (0, 0.5)


def test_an_alignment_is_labelled_for_a_reader_without_hangul(shown):
    labels = [*unicodedata.normalize("NFD", "옷 값"), "소리", "hi", "~"]
    show.attention(torch.eye(len(labels)), labels)
    ticks = [tick.get_text() for tick in shown[0].axes[0].get_yticklabels()]
    assert ticks == ["ㅇ", "o ㅗ", "t ㅅ", "␣", "g ㄱ", "a ㅏ", "p ㅄ", "sori 소리", "hi", "~"]
