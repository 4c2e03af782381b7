"""An output replaces nothing but an earlier output of its own kind, or of its own voice."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from helpers import Voice
from helpers.errors import InputError
from helpers.files import atomic_write, remove_abandoned
from helpers.settings import ROOT

posix = pytest.mark.skipif(os.name == "nt", reason="needs links, or limits on resources")


@pytest.fixture(scope="module")
def voices(train_hum, tmp_path_factory):
    return [train_hum(None, tmp_path_factory.mktemp("run"), limit=6, seed=seed) for seed in (0, 1)]


@pytest.fixture
def voice(voices):
    return voices[0]


@pytest.fixture
def article(tmp_path):
    (tmp_path / "article.txt").write_text("하나.\n둘.\n", encoding="utf-8")
    return tmp_path / "article.txt"


def record(path):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.sin(np.arange(8000)) / 2, 16000)
    return path.read_bytes()


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_speech_replaces_speech_and_never_a_recording(voice, article, tmp_path, suffix):
    out, mine = tmp_path / f"out.{suffix}", tmp_path / f"mine.{suffix}"
    before = record(mine)
    for write in (lambda to: voice.say("가", out=to), lambda to: voice.read(article, to, progress=False)):
        write(out)
        write(out)
        with pytest.raises(InputError, match="such as a recording"):
            write(mine)
    assert mine.read_bytes() == before


def test_lines_are_not_spoken_over_a_corpus_nor_any_beside_its_clips(voice, article, tmp_path):
    before = record(tmp_path / "wavs" / "0002.wav")
    with pytest.raises(InputError, match="0002.wav"):
        voice.say_file(article, tmp_path / "wavs")
    assert [each.read_bytes() for each in (tmp_path / "wavs").iterdir()] == [before]
    assert voice.say_file(article, tmp_path / "new") == voice.say_file(article, tmp_path / "new")


@posix
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_replaced_under_another_name(voice, article, tmp_path, monkeypatch, link):
    monkeypatch.chdir(tmp_path)
    link(article, "0001.wav")
    with pytest.raises(InputError, match="is the input"):
        voice.read(article, f"../{tmp_path.name}/0001.wav")
    with pytest.raises(InputError, match="is the input"):
        voice.say_file(article, ".")
    assert article.samefile("0001.wav")


def test_a_runs_sample_does_not_replace_a_clip(train_hum, tmp_path):
    before = record(tmp_path / "sample.wav")
    with pytest.raises(InputError, match="sample.wav"):
        train_hum(None, tmp_path, limit=6)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_copy_is_replaced_by_the_same_voice_only(voices, train_hum, tmp_path):
    copy = tmp_path / "copy"
    train_hum(None, tmp_path / "run", limit=6).save(copy)
    further = train_hum(None, tmp_path / "run", steps=2)
    further.save(copy)
    for other in (voices[0], Voice(voices[1].model)):
        with pytest.raises(InputError, match="another voice"):
            other.save(copy)
    loaded = Voice.load(copy, type(further.model))
    assert (loaded.step, loaded.identity) == (2, further.identity)


def test_a_copy_from_before_identities_can_be_saved_again(tmp_path):

    copy = shutil.copytree(ROOT / "tests/fixtures/release_4db0f14/saved", tmp_path / "copy")
    Voice.load(copy).with_settings(griffin_lim_iterations=3).save(copy)
    assert Voice.load(copy).hparams.griffin_lim_iterations == 3


@posix
@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_a_full_disk_is_one_line_and_leaves_the_earlier_file(voice, article, tmp_path, suffix):
    import resource

    voice.read(article, out := tmp_path / f"out.{suffix}", progress=False)
    before, limits = out.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(InputError, match=f"^cannot write .*out.{suffix}: File too large$"):
            voice.read(article, out, progress=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert out.read_bytes() == before and set(tmp_path.iterdir()) == {article, out}


def test_the_next_output_clears_what_a_killed_writer_left(voice, tmp_path):
    code = (
        "import os, pathlib, sys; from helpers.files import atomic_write\n"
        "with atomic_write(pathlib.Path(sys.argv[1])): os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "book.mp3"], check=True)
    (tmp_path / ".notes.partial").touch()
    assert len(list(tmp_path.iterdir())) == 2
    voice.say("가", out=tmp_path / "a.wav")
    assert {each.name for each in tmp_path.iterdir()} == {"a.wav", ".notes.partial"}


def test_a_living_writer_keeps_its_partial_file(tmp_path):
    with atomic_write(tmp_path / "a") as file:
        file.write(b"whole")
        remove_abandoned(tmp_path)
    assert (tmp_path / "a").read_bytes() == b"whole"
