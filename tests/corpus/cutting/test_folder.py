"""What a cut may replace, and what it leaves when it is stopped."""

import shutil

import pytest

from helpers.cli import main
from helpers.corpus.cutting import folder
from helpers.errors import InputError
from helpers.voice import cut_recording

from .readings import ENGLISH, texts

SAID = ENGLISH[:4]


@pytest.fixture
def again(toy):
    """Cuts one recording into one folder, along the sentences that it is given."""
    recording = toy.read(SAID)

    def cut(sentences=SAID, out=toy.folder / "corpus"):
        return cut_recording(recording, toy.write("\n".join(sentences)), out=out, progress=False)

    return cut


def files(path):
    return {
        each.relative_to(path).as_posix(): each.read_bytes() for each in path.rglob("*") if each.is_file()
    }


def before_each_clip(monkeypatch, action):
    encode = folder.encode_audio
    monkeypatch.setattr(folder, "encode_audio", lambda *args: action() or encode(*args))


def test_the_same_command_works_again_and_so_does_a_mended_script(again):
    out = again().path
    first = files(out)
    assert files(again().path) == first
    assert texts(again(SAID[1:])) == SAID[1:] and len(list((out / "wavs").iterdir())) == 3


@pytest.mark.parametrize("name", ["metadata.csv", "wavs/0002.wav"])
def test_a_correction_is_never_lost(again, name):
    out = again().path
    (out / name).write_bytes((out / name).read_bytes().replace(b"ducks", b"geese") + b"\n")
    corrected = (out / name).read_bytes()
    assert "are kept" in str(again())
    before = files(out)
    with pytest.raises(InputError, match="was changed after the last cut"):
        again(SAID[1:])
    assert files(out) == before and before[name] == corrected


def test_neither_another_corpus_nor_an_input_is_replaced(again, toy):
    out = again().path
    before = files(out)
    for recording in (toy.read(SAID, 0.9, "other.wav"), out / "wavs/0001.wav"):
        with pytest.raises(InputError, match="not an empty folder, nor an earlier cut"):
            cut_recording(recording, toy.folder / "script.txt", out=out)
    with pytest.raises(InputError, match="it is the input"):
        cut_recording(toy.folder / "long.wav", out / "metadata.csv", out=out)
    assert files(out) == before
    (out / ".cut.json").unlink()
    with pytest.raises(InputError, match="not an empty folder"):
        again()


def test_what_a_kill_leaves_does_not_block_the_rerun(again, toy, monkeypatch):
    out, killed = toy.folder / "corpus", []

    def copy_as_it_is():
        if out.exists():
            killed.append(shutil.copytree(out, toy.folder / f"killed-{len(killed)}"))

    with monkeypatch.context() as patch:
        before_each_clip(patch, copy_as_it_is)
        whole = files(again().path)
    assert len(killed) == len(SAID)
    (killed[-1] / "wavs/.0004.wav.0123abcd.partial").write_bytes(b"RIFF")
    for each in killed:
        assert files(again(out=each).path) | {"cuts.log": b""} == whole | {"cuts.log": b""}


@pytest.mark.parametrize(("error", "status"), [(KeyboardInterrupt(), 130), (OSError(28, "No space left"), 1)])
def test_an_interrupt_or_a_full_disk_leaves_nothing(toy, monkeypatch, capsys, error, status):
    out = toy.folder / "corpus"
    command = ["cut", str(toy.read(SAID)), "--out", str(out), str(toy.write("\n".join(SAID)))]

    def stop():
        if (out / "wavs/0002.wav").exists():
            raise error

    with monkeypatch.context() as patch:
        before_each_clip(patch, stop)
        assert main(command) == status and not list(out.iterdir())
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "4 clips" in printed.out and "listening: 100%" in printed.err
