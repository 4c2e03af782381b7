import dataclasses
import io
import json
import os
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import torch

from helpers import AudioPreprocessing, Hparams, TextPreprocessing
from helpers.datasets import FeatureCache, Skipped, SpeechDataset, preprocess
from helpers.errors import InputError


@pytest.fixture
def corpus(tmp_path, tone_corpus):
    return tone_corpus(tmp_path / "내 문서" / "corpus")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "내 문서" / "말 소리"


@pytest.fixture(params=["fresh files", "settled files"])
def either_age(request, monkeypatch):
    """Run once as if the files had just been written, and once as if their signatures could be trusted."""
    monkeypatch.setattr(time, "time_ns", lambda: 0 if request.param == "fresh files" else 10**19)


def before_decoding(monkeypatch, action):
    """Call `action(clip)` whenever a clip is about to be decoded."""

    def read(sound, *arguments, read=soundfile.SoundFile.read, **options):
        action(Path(os.fsdecode(sound.name)))
        return read(sound, *arguments, **options)

    monkeypatch.setattr(soundfile.SoundFile, "read", read)


def edited(corpus, index, **changes):
    utterances = list(corpus)
    utterances[index] = dataclasses.replace(utterances[index], **changes)
    return dataclasses.replace(corpus, utterances=tuple(utterances))


def test_it_holds_the_trimmed_normalised_unpadded_features_and_the_ids(corpus, out):
    clip = corpus[0].audio
    soundfile.write(clip, np.pad(0.2 * soundfile.read(clip)[0], 5000), 22050)
    cache = preprocess(corpus, out)
    ap, entry = AudioPreprocessing(), cache.entries[0]
    expected = ap.features(ap.trim(ap.peak_normalize(ap.load(clip))))
    assert entry.frames == len(expected.mel) < len(ap.spectrogram(ap.load(clip)))
    torch.testing.assert_close(cache.load(entry.mel), expected.mel, atol=1e-3, rtol=0)
    torch.testing.assert_close(cache.load(entry.spec), expected.spec, atol=1e-3, rtol=0)
    assert list(entry.ids) == TextPreprocessing().text_to_sequence(corpus[0].text)
    assert (entry.audio, entry.english) == (clip, "a sound")
    assert np.load(out / entry.mel).dtype == np.float16
    assert os.fspath(cache) == str(out) and out.name not in repr(cache)


def test_a_second_call_builds_nothing(corpus, out, either_age):
    first, second = preprocess(corpus, out), preprocess(corpus, out)
    assert (first.built, first.reused, second.built, second.reused) == (6, 0, 0, 6)
    assert first.entries == second.entries


def test_torch_keeps_its_number_of_threads(corpus, out):
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        preprocess(corpus, out)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


@pytest.mark.parametrize(("age", "reopened"), [(1, {".json", ".wav"}), (3, {".json"})])
def test_only_a_clip_that_had_just_changed_is_read_again(corpus, out, monkeypatch, age, reopened):
    status = corpus[0].audio.stat()
    monkeypatch.setattr(time, "time_ns", lambda: max(status.st_mtime_ns, status.st_ctime_ns) + age * 10**9)
    preprocess(corpus, out, limit=1)
    opened, real_open = set(), Path.open
    monkeypatch.setattr(
        Path, "open", lambda path, *a, **k: opened.add(path.suffix) or real_open(path, *a, **k)
    )
    assert preprocess(corpus, out, limit=1).reused == 1
    assert opened - {".py", ".pt", ""} == reopened  # the code, weights and package versions that make ids


def test_a_changed_clip_is_rebuilt_even_with_its_old_size_and_date(corpus, out, either_age, write_tone):
    before = preprocess(corpus, out)
    clip = corpus[0].audio
    status = clip.stat()
    write_tone(clip.with_name("new.wav"), pitch=900)
    clip.with_name("new.wav").replace(clip)
    os.utime(clip, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = preprocess(corpus, out)
    assert clip.stat().st_size == status.st_size and after.built == 1
    assert not torch.equal(SpeechDataset(before)[0].mel, SpeechDataset(after)[0].mel)


def test_a_clip_that_changes_while_it_is_read_is_not_stored(corpus, out, monkeypatch, write_tone):
    before_decoding(monkeypatch, lambda clip: write_tone(clip, pitch=900, seconds=1))
    with pytest.raises(InputError, match="changed while it was being read"):
        preprocess(corpus, out)
    assert not list(out.rglob("*.npy"))


def test_a_changed_transcript_changes_the_ids_and_rebuilds_no_features(corpus, out):
    preprocess(corpus, out)
    assert preprocess(edited(corpus, 2, text="다른 말"), out).built == 0
    assert TextPreprocessing().sequence_to_text(SpeechDataset(out)[2].text) == "다른 말"


def test_variants_coexist(corpus, out):
    variants = [Hparams(), Hparams(n_mels=40), Hparams(replacements={"소리": "노래"})]
    assert [preprocess(corpus, out, hparams).built for hparams in variants] == [6, 6, 0]
    samples = [SpeechDataset(FeatureCache.open(out, hparams))[0] for hparams in variants]
    assert [sample.mel.shape[1] for sample in samples] == [80, 40, 80]
    assert samples[0].text.tolist() != samples[2].text.tolist()


CHANGES = {
    "features": {"sample_rate": 16000, "n_fft": 2048, "hop_length": 200, "win_length": 800, "n_mels": 40}
    | {"f_min": 50, "f_max": 8000, "min_level_db": -100, "ref_level_db": 20, "max_abs_value": 4}
    | {"peak": 0.5, "trim_db": None},
    "ids": {"pronounce": True, "replacements": {"소리": "노래"}},
    "nothing": {"griffin_lim_iterations": 5, "griffin_lim_power": 1, "reduction_factor": 2, "batch_size": 3}
    | {"attention": "location", "guided_attention": 0, "learning_rate": 0.1},
}


def test_each_setting_rebuilds_just_what_depends_on_it(corpus, out):
    assert {"language", "speakers"}.union(*CHANGES.values()) == set(Hparams().to_dict())
    first = preprocess(corpus, out, limit=1)
    for rebuilt, changes in CHANGES.items():
        for name, value in changes.items():
            cache = preprocess(corpus, out, Hparams(**{name: value}), limit=1)
            assert cache.built == (rebuilt == "features"), name
            assert (cache.manifest == first.manifest) == (rebuilt == "nothing"), name


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(0, 0))  # a real edit comes at least one clock tick after the write


@pytest.mark.parametrize("part", ["mel", "spec"])
@pytest.mark.parametrize(
    "damage", [os.remove, lambda path: os.truncate(path, 0), lambda path: os.truncate(path, 300), flip_a_bit]
)
def test_a_damaged_feature_file_is_noticed_and_rebuilt(corpus, out, either_age, part, damage):
    cache = preprocess(corpus, out, limit=2)
    name = getattr(cache.entries[1], part)
    whole = cache.load(name)
    damage(out / name)
    with pytest.raises(InputError, match="missing or damaged"):
        cache.load(name)
    assert preprocess(corpus, out, limit=2).built == 1
    assert torch.equal(cache.load(name), whole)


@pytest.mark.parametrize("content", [b"", b"\xff\x00", b"[1]", b'{"format": 1, "files": 3}'])
def test_a_damaged_manifest_or_memo_costs_no_features(corpus, out, either_age, content):
    first = preprocess(corpus, out)
    for file in out.rglob("*.json"):
        file.write_bytes(content)
    assert preprocess(corpus, out).built == 0
    assert FeatureCache.open(out).entries == first.entries


def test_limit_counts_usable_utterances_and_computes_no_more(corpus, out):
    corpus[1].audio.write_bytes(b"")
    cache = preprocess(edited(corpus, 2, text="☃"), out, limit=3)
    assert [entry.id for entry in cache] == ["0", "3", "4"]
    assert len(list(out.rglob("*.mel.npy"))) == 3
    assert len(preprocess(corpus, out, limit=100)) == 5


@pytest.mark.parametrize("limit", [0, -1, 2.5, "3", True])
def test_a_limit_that_is_not_a_count_is_refused(corpus, out, limit):
    with pytest.raises(InputError, match="limit must be"):
        preprocess(corpus, out, limit=limit)


def test_other_limits_and_corpora_disturb_nothing(corpus, out, tmp_path, tone_corpus, either_age):
    whole = preprocess(corpus, out)
    preprocess(corpus, out, limit=1)
    preprocess(tone_corpus(tmp_path / "other", pitch=500), out)
    assert [len(sample.mel) for sample in SpeechDataset(whole)] == [entry.frames for entry in whole]
    assert preprocess(corpus, out).built == 0


def test_unusable_clips_and_dropped_characters_are_told_by_name(corpus, out, capsys):
    corpus[0].audio.unlink()
    soundfile.write(corpus[1].audio, np.zeros(8000), 22050)
    soundfile.write(corpus[2].audio, np.full(8000, np.nan), 22050, subtype="FLOAT")
    soundfile.write(corpus[3].audio, np.linspace(-1, 1, 100), 22050)
    corpus = dataclasses.replace(edited(corpus, 4, text="눈 ☃"), skipped=(Skipped("list.txt:9", "no text"),))
    cache = preprocess(corpus, out)
    assert [(entry.id, entry.dropped) for entry in cache] == [("4", "☃"), ("5", "")]
    assert len(cache.skipped) == 5 and FeatureCache.open(out).skipped == cache.skipped
    told = capsys.readouterr().out
    assert all(word in told for word in ["list.txt:9", "0.wav", "1.wav", "2.wav", "3.wav", "4: '☃'"])


def test_without_progress_skips_are_logged_and_stdout_stays_empty(corpus, out, capsys, caplog):
    preprocess(edited(corpus, 0, text="?!"), out, progress=False)
    assert capsys.readouterr().out == "" and "list.txt:1" in caplog.text


def test_the_report_survives_a_console_that_cannot_show_it(corpus, out, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    preprocess(edited(corpus, 0, text="눈 ☃"), out)
    assert rb"\u2603" in console.buffer.getvalue()


def test_features_that_overflow_are_never_cached(corpus, out):
    with pytest.raises(InputError, match="no usable utterance.*not finite"):
        preprocess(corpus, out, Hparams(max_abs_value=1000, min_level_db=-0.1))
    assert not list(out.rglob("*.npy"))


def test_free_space_is_checked_before_any_work_and_only_for_new_work(corpus, out, monkeypatch):
    preprocess(corpus, out, limit=2)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(InputError, match="MB free"):
        preprocess(corpus, out)
    assert len(list(out.rglob("*.npy"))) == 4
    assert preprocess(corpus, out, limit=2).reused == 2


def test_work_done_before_an_interrupt_is_kept(corpus, out, monkeypatch):
    def interrupt_late(clip):
        if int(clip.stem) >= 4:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        before_decoding(patch, interrupt_late)
        preprocess(corpus, out)
    assert not list(out.rglob("*.partial"))
    assert preprocess(corpus, out).built == 2


def test_other_files_are_left_alone_and_ids_cannot_escape(corpus, out, tmp_path):
    out.mkdir()
    theirs = [out / name for name in ("manifest.json", "memo.json", "0.mel.npy", "notes.txt")]
    for file in theirs:
        file.write_bytes(b"mine")
    before = set(tmp_path.rglob("*"))
    cache = preprocess(edited(corpus, 0, id="../../x"), out)
    assert cache.entries[0].id == "../../x"
    assert all(file.read_bytes() == b"mine" for file in theirs)
    assert all(file.is_relative_to(out) for file in set(tmp_path.rglob("*")) - before)


def test_a_file_given_as_the_folder_is_refused(corpus):
    with pytest.raises(InputError, match="it is a file"):
        preprocess(corpus, corpus[0].audio)


def test_a_newer_manifest_is_not_overwritten(corpus, out):
    manifest = preprocess(corpus, out).manifest
    manifest.write_bytes(b'{"format": 2}')
    with pytest.raises(InputError, match="format 2.*update malsori"):
        preprocess(corpus, out)
    assert json.loads(manifest.read_bytes()) == {"format": 2}


def test_an_unchanged_manifest_is_not_written_again(corpus, out):
    first = preprocess(corpus := edited(corpus, 0, text="눈 ☃"), out)
    written = first.manifest.stat().st_ino
    assert preprocess(corpus, out).entries == first.entries and first.manifest.stat().st_ino == written


@pytest.mark.parametrize("ids", [[7], [], [999], None, "ab", [[1]]])
def test_ids_come_from_the_text_and_not_from_an_earlier_manifest(corpus, out, ids):
    first = preprocess(corpus, out)
    content = json.loads(first.manifest.read_bytes())
    content["utterances"][1]["ids"] = ids
    first.manifest.write_text(json.dumps(content), encoding="utf-8")
    assert preprocess(corpus, out).entries == first.entries == FeatureCache.open(out).entries


def test_real_speech_is_prepared_without_a_skip(real_data, out):
    cache = preprocess(real_data / "kss", out, Hparams(trim_db=None), limit=4)
    assert [entry.frames for entry in cache] == [304, 343, 152, 199] and not cache.skipped
