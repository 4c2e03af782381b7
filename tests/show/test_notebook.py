"""What `%load_ext helpers.show` does to a notebook."""

import base64
import io

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image


def test_a_notebook_reloads_edits_warns_of_assumed_settings_and_stops_at_an_input_error(tmp_path):
    """One test, since a kernel is slow to start."""
    silent = [
        "%load_ext helpers.show",
        "%load_ext helpers.show",
        "import os, pathlib; file = pathlib.Path('edited.py'); file.write_text('x = 1'); import edited",
        "file.write_text('x = 22'); os.utime(file, (2e9, 2e9))",
        "assert edited.x == 22",
        "import torch; from helpers import Hparams, show; x = torch.zeros(9, 80)",
    ]
    own_plot = [r"import matplotlib.pyplot as plt; plt.title(r'안녕 −1 $\nonsense$');"]
    told = [
        "hparams = Hparams(batch_size=4); show.play(x[0]); show.spectrogram(x)",
        "hparams = Hparams(sample_rate=16000); show.play(x[0], 22050); show.spectrogram(x, Hparams())",
    ]
    assuming = ["show.play(x[0])", "show.waveform(x[0])", "show.spectrogram(x)"]
    sources = [*silent, *own_plot, *told, *assuming, "Hparams(n_mels=0)", "1"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    with pytest.raises(CellExecutionError, match="InputError"):
        NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()

    assert not any(cell.outputs for cell in notebook.cells[: len(silent)])
    (plot,) = notebook.cells[len(silent)].outputs
    picture = Image.open(io.BytesIO(base64.b64decode(plot.data["image/png"])))
    assert picture.mode == "P" and "안녕" in picture.info["Description"]
    assert [cell.source for cell in notebook.cells if "assumed the default" in str(cell.outputs)] == assuming
    *_, failed, never_run = notebook.cells
    assert failed.outputs[0].traceback == ["InputError: n_mels must be above 0, not 0"]
    assert never_run.outputs == []
