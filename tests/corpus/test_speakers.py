import pickle

import pytest

from helpers import Hparams, SpeechDataset, collate_fn, preprocess, read_corpus, settings
from helpers.datasets import check_corpus
from helpers.errors import InputError
from helpers.training.strategy.micro_batches import split_batch

KOREAN = ["문을 열어요.", "비가 와요.", "물 좀 주세요.", "내일 만나요."]
ENGLISH = ["Open the door, please.", "It is raining.", "May I have some water?", "See you tomorrow."]
WHO = ["mina", "mina", "jun", "jun"]


def corpus(folder, paths, lines=None, texts=KOREAN):
    for number, path in enumerate(paths):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes((settings.PRACTICE_CORPUS / f"clips/{number + 1:04}.ogg").read_bytes())
    lines = lines or [f"{path}|{text}" for path, text in zip(paths, texts, strict=True)]
    (folder / "metadata.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


@pytest.mark.parametrize(("language", "texts"), [("ko", KOREAN), ("en", ENGLISH)])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("file|text|speaker", "{clip}|{text}|{who}"),
        ("Speaker ID,file,text", '{who},{clip},"{text}"'),
        ("파일\t화자\t문장", "{clip}\t{who}\t{text}"),
        ("", "{clip}|{who}|{text}"),
        ("", "{clip}|{text}|{who}"),
    ],
)
def test_a_speaker_column_is_found(tmp_path, header, row, language, texts):
    paths = [f"{number}.ogg" for number in range(4)]
    rows = [
        row.format(clip=clip, text=text, who=who) for clip, text, who in zip(paths, texts, WHO, strict=True)
    ]
    found = read_corpus(corpus(tmp_path, paths, [header, *rows]))
    assert [(each.text, each.speaker) for each in found] == list(zip(texts, WHO, strict=True))
    assert found.language == language


@pytest.mark.parametrize(
    ("first", "second", "speakers"),
    [
        ("mina/{}", "jun/{}", ["mina", "jun"]),
        ("wavs/p225/{}", "wavs/p226/{}", ["p225", "p226"]),
        ("train/민수/{}", "test/지아/{}", ["민수", "지아"]),
        ("19/198/19-198-000{}", "26/495/26-495-000{}", ["19", "26"]),
        ("talkA/kim-talkA-000{}", "talkB/kim-talkB-000{}", []),
        ("1/1_000{}", "2/2_000{}", []),
        ("train/{}", "test/{}", []),
        ("day1/{}", "2024-05-06/{}", []),
        ("{}", "extra/{}", []),
        ("en-US/3000000001_3000000300_Chat/{}", "en-US/0000000001_0300000050_General/{}", []),
        ("en-US/3000000001_3000000300_Chat/{}", "en-GB/my_prompts/{}", []),
        ("mina/3000000001_3000000300_Chat/{}", "jun/4000000001_4000000200_Service/{}", ["mina", "jun"]),
    ],
)
def test_folders_name_speakers_unless_they_are_only_parts(tmp_path, first, second, speakers):
    paths = [f"{each.format(number)}.ogg" for number, each in enumerate([first, first, second, second])]
    assert list(read_corpus(corpus(tmp_path, paths)).speakers) == speakers


def test_a_speakers_name_cannot_drive_a_terminal(tmp_path):
    paths, names = ["0.ogg", "1.ogg"], ["mi\x1b[2Jna", "j\u202eun\x9b"]
    rows = [f"{path}|{text}|{name}" for path, text, name in zip(paths, KOREAN, names, strict=False)]
    found = read_corpus(corpus(tmp_path, paths, ["file|text|speaker", *rows]))
    assert list(found.speakers) == [r"mi\x1b[2Jna", r"j\u202eun\x9b"]


def test_speakers_reach_the_report_and_batches_that_still_unpack(tmp_path):
    folder = corpus(tmp_path / "c", [f"{who}/{number}.ogg" for number, who in enumerate(WHO)])
    assert check_corpus(folder).facts()["speakers"] == "2: mina x2, jun x2"
    preprocess(folder, tmp_path / "cache", progress=False)
    batch = pickle.loads(pickle.dumps(collate_fn(SpeechDataset(tmp_path / "cache"))))
    assert (batch.speakers, split_batch(batch, 2)[1].speakers) == (WHO, WHO[2:])
    assert len(preprocess(folder, tmp_path / "cache", Hparams(speakers="jun"), progress=False)) == 2
    with pytest.raises(InputError, match="no speaker 'kim'; choose from 'mina', 'jun'"):
        check_corpus(folder, Hparams(speakers="kim"))


def test_the_script_decides_the_language_and_another_is_refused(tmp_path):
    folder = corpus(tmp_path, [f"{number}.ogg" for number in range(4)], texts=ENGLISH)
    assert preprocess(folder, tmp_path / "cache", progress=False).hparams.language == "en"
    with pytest.raises(InputError, match="give language='en'"):
        preprocess(folder, tmp_path / "cache", Hparams())
    with pytest.raises(InputError, match="give language='ko'"):
        check_corpus(settings.PRACTICE_CORPUS, Hparams(language="en"))


def test_the_real_corpora_have_one_speaker_each(real_data):
    found = [read_corpus(real_data / name) for name in ("kss", "pansori", "ljspeech")]
    assert [(each.language, each.speakers) for each in found] == [("ko", {}), ("ko", {}), ("en", {})]


def test_a_speakers_name_is_never_taken_for_the_text(tmp_path):
    with pytest.raises(InputError, match="none of text"):
        read_corpus(corpus(tmp_path, ["a.ogg", "b.ogg"], ["file,speaker", "a.ogg,mina", "b.ogg,jun"]))
