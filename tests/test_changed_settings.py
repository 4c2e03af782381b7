"""Each speech chapter once more, quickly, as a reader who has changed its settings cell would run it:
in English, and with another sample rate, FFT size, mel count and batch size.

A cell that means to use other settings, such as a file's own rate, carries the tag `other-settings`.
"""

import base64
import io
import re

import nbformat
import pytest
import soundfile
from nbclient import NotebookClient

from helpers.settings import ROOT

RATE = 16000
IN_ENGLISH = {
    'LANGUAGE = "ko"': 'LANGUAGE = "en"',
    "default_corpus()": 'default_corpus("en")',
    "hparams = Hparams()": 'hparams = Hparams(language="en")',
}
IGNORED = "assumed the default"  # the displays' own warning has these words too
CHANGE = f"""
hparams = hparams.replace(
    sample_rate={RATE}, n_fft=512, win_length=400, hop_length=160, n_mels=40, batch_size=4
)


def _watch(kind, names):
    build = kind.__init__

    def watched(self, *args, **kwargs):
        build(self, *args, **kwargs)
        for name in names:
            if getattr(self.hparams, name) == getattr(Hparams, name):
                print(type(self).__name__, "{IGNORED}", name)

    kind.__init__ = functools.wraps(build)(watched)


import functools, helpers.models
_watch(helpers.AudioPreprocessing, ["sample_rate"])
_watch(helpers.models.AcousticModel, ["sample_rate", "batch_size"])
"""


def settings_cell(notebook):
    (cell,) = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    return cell


CHAPTERS = {path.stem: nbformat.read(path, 4) for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}
SPEECH = [name for name, each in CHAPTERS.items() if re.search("(?m)^hparams = ", settings_cell(each).source)]


def ignored_settings(notebook):
    """Run it with the change, and list the signs that a cell went by a default, with the cell's code."""
    for korean, english in IN_ENGLISH.items():
        settings_cell(notebook).source = settings_cell(notebook).source.replace(korean, english)
    place = notebook.cells.index(settings_cell(notebook)) + 1
    notebook.cells.insert(place, nbformat.v4.new_code_cell(CHANGE))
    notebook.cells.append(nbformat.v4.new_code_cell(f"assert hparams.sample_rate == {RATE}"))
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()
    for cell in notebook.cells:
        if {"other-settings", "exercise"}.isdisjoint(cell.metadata.get("tags", [])):
            signs = {sign for output in cell.get("outputs", []) for sign in signs_in(output)}
            yield from ((sign, cell.source) for sign in sorted(signs))


def signs_in(output):
    yield from (line for line in output.get("text", "").splitlines() if IGNORED in line)
    for sound in re.findall('data:audio/mpeg;base64,([^"]+)', output.get("data", {}).get("text/html", "")):
        if (rate := soundfile.info(io.BytesIO(base64.b64decode(sound))).samplerate) != RATE:
            yield f"a player runs at {rate} Hz"


@pytest.fixture(autouse=True)
def quick_and_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("MALSORI_QUICK", "1")
    for name in ("OUTPUT", "RECORDINGS"):
        monkeypatch.setenv(f"MALSORI_{name}", str(tmp_path / name.lower()))


@pytest.mark.parametrize("chapter", SPEECH)
def test_a_chapter_follows_its_settings_cell(chapter):
    assert list(ignored_settings(CHAPTERS[chapter])) == []


def test_only_the_chapter_without_speech_has_no_hparams():
    assert CHAPTERS.keys() - SPEECH == {"07_shared_embeddings"}


def test_each_way_of_ignoring_the_settings_is_noticed():
    start = "%load_ext helpers.show\nimport torch\nfrom helpers import *\nfrom helpers import models, show"
    right = ["show.play(torch.zeros(9), hparams)", "models.Tacotron(hparams);"]
    wrong = [
        "show.play(torch.zeros(9), 22050)",
        "show.waveform(torch.zeros(9))",
        "AudioPreprocessing();",
        "models.DurationModel(Hparams(sample_rate=16000));",
    ]
    cells = [nbformat.v4.new_code_cell(code) for code in [f"{start}\nhparams = Hparams()", *right, *wrong]]
    cells[0].metadata.tags = ["parameters"]
    assert [code for _, code in ignored_settings(nbformat.v4.new_notebook(cells=cells))] == wrong
