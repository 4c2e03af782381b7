"""The two promises: programs written against a release keep working, and what it stored opens whole.

scripts/pin_release.py wrote each fixtures/release_* folder, with that release's own code.
"""

import shutil
from pathlib import Path

import pytest
import torch

from helpers import Operator, SpeechDataset, Voice, preprocess, read_corpus, settings, train_voice
from helpers.audio import read_audio
from helpers.training import Muon, Task, restore_checkpoint
from helpers.voice import Recordings

pytestmark = pytest.mark.filterwarnings("ignore:the decoder hit its cap")
RELEASES = sorted((Path(__file__).parent / "fixtures").glob("release_*"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def test_a_cache_opens_and_is_reused(release, tmp_path):
    stored = SpeechDataset(release / "cache")[0]
    fresh = SpeechDataset(preprocess(settings.PRACTICE_CORPUS, tmp_path / "fresh", limit=1))[0]
    assert (stored.id, stored.transcript) == (fresh.id, fresh.transcript)
    torch.testing.assert_close(stored[1:4], fresh[1:4], atol=0.02, rtol=0)
    assert preprocess(settings.PRACTICE_CORPUS, release / "cache", limit=1).built == 0
    assert len(list((release / "cache").glob("manifest-*"))) == 1


@pytest.mark.parametrize("kind", ["tacotron", "duration"])
def test_a_run_speaks_scores_and_resumes_as_it_did(release, kind):
    expected, voice = torch.load(release / f"{kind}.pt"), Voice.load(release / kind, device="cpu")
    torch.testing.assert_close(voice.synthesize("안녕하세요?").mel, expected["mel"], atol=0.05, rtol=0)
    report = voice.evaluate()
    assert expected["scores"].keys() <= report.keys()
    for name in ("loss", "distance_ratio", "stopped", "length_ratio", "step"):
        assert report[name] == pytest.approx(expected["scores"][name], rel=0.01), name

    resumed = train_voice(out=release / kind, steps=5, validations=1, progress=False, device="cpu")
    assert resumed.history[0] == voice.history[0]
    assert resumed.history[-1]["train_loss"] == pytest.approx(expected["next"], rel=0.002)


def test_a_checkpoint_resumes_to_the_same_weights(release):
    class Copy(Task):
        def loss(self, model, batch, criterion):
            return criterion(model(batch), batch)

    model = torch.nn.Linear(10, 10)
    operator = Operator(model, Muon(model), torch.nn.MSELoss(), Copy(), device="cpu")
    assert restore_checkpoint(release / "checkpoint.pt", operator) == {"note": "kept"}
    operator.fit([torch.eye(10)], steps=5)
    torch.testing.assert_close(model.state_dict(), torch.load(release / "checkpoint_resumed.pt"))


def test_recordings_open_and_take_more(release):
    first, second, third = read_corpus(settings.PRACTICE_CORPUS)[:3]
    recordings = Recordings(release / "recordings")
    before = {text: path.read_bytes() for text, path in recordings.takes().items()}
    assert list(before) == [first.text, second.text]
    recordings.save(third.text, *read_audio(third.audio), english=third.english)
    assert all(recordings.takes()[text].read_bytes() == data for text, data in before.items())
    stored = [(each.text, each.english) for each in read_corpus(release / "recordings")]
    assert stored == [(each.text, each.english) for each in (first, second, third)]


def test_lines_that_a_release_could_not_read_stay_out_of_its_run(release, tmp_path):
    clips = read_corpus(settings.PRACTICE_CORPUS)[:40]
    lines = [
        (clips[-1].audio, "thank you"),
        (clips[-2].audio, "大學"),
        *((each.audio, each.text) for each in clips[:-2]),
    ]
    (folder := tmp_path / "corpus").mkdir()
    for number, (audio, text) in enumerate(lines):
        shutil.copy(audio, folder / f"{number:02}.ogg")
        (folder / f"{number:02}.txt").write_text(text, encoding="utf-8")
    corpus = read_corpus(folder)
    for steps in (5, 6):
        assert train_voice(corpus, release / "duration", steps=steps, progress=False).step == steps
