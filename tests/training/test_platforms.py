"""CUDA and Windows, by stand-ins: neither is at hand."""

import pytest
import torch
from torch import nn

from helpers.errors import InputError
from helpers.training import choose_device
from helpers.training.launch import launch
from helpers.training.strategy.devices import check_precision, computing_in


def test_a_gpu_that_runs_no_kernel_gives_way_to_the_cpu_unless_it_was_asked_for(monkeypatch):
    def ones(size, device, real=torch.ones):
        if device.type == "cuda":
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device")
        return real(size)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    with pytest.warns(UserWarning, match="using the CPU.*too old"):
        assert choose_device().type == "cpu"
    with pytest.raises(InputError, match="'cuda'"):
        choose_device("cuda")


def test_imitated_bfloat16_does_not_count(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    with pytest.raises(InputError, match="use float16"):
        check_precision("bfloat16", torch.device("cuda"))


def test_under_bfloat16_a_recurrent_layer_is_out_of_autocasts_reach():
    class Watched(nn.GRU):
        def forward(self, inputs, hx):
            self.seen = torch.is_autocast_enabled("cpu"), inputs.dtype, hx.dtype
            return super().forward(inputs, hx)

    model = nn.ModuleList([nn.Linear(2, 2), Watched(2, 2)])
    with computing_in("bfloat16", model):
        narrow = model[0](torch.ones(1, 1, 2))
        after = model[0](model[1](narrow, hx=narrow)[0])
    assert model[1].seen == (False, torch.float32, torch.float32) and after.dtype == torch.bfloat16


def test_processes_meet_in_an_ascii_folder_when_the_temporary_one_is_hangul(tmp_path, monkeypatch):
    for name in ("김민수", "Public"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "김민수"))
    monkeypatch.setenv("PUBLIC", str(tmp_path / "Public"))
    assert (
        launch(1, ["-c", "import os; assert os.environ['MALSORI_STORE'].split(os.sep)[-3] == 'Public'"]) == 0
    )
