"""The programs in the README and the docs run, and their `malsori` command lines parse.

A page's programs run in order and share their names. They get small files wherever they say "yours".
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
import torch

from helpers import AudioPreprocessing, Operator, Voice, read_corpus, settings, show
from helpers.audio import read_audio
from helpers.cli.program import parse
from helpers.corpus.recognizer import Recognizer
from helpers.datasets import check_corpus
from helpers.settings import ROOT
from helpers.voice import Recordings
from helpers.voice.evaluation import judges

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CLIPS = 24  # in each corpus
MOST_STEPS = 200  # a program that asks for more, or for minutes or epochs, gets two


def blocks(page, language):
    """Each block, after blank lines that keep its line numbers those of the page."""
    text = page.read_text(encoding="utf-8")
    return [
        "\n" * text.count("\n", 0, found.start(1)) + found[1]
        for found in re.finditer(rf"(?ms)^```(?:{language})\n(.*?)^```", text)
    ]


def write_corpus(folder, clips):
    (folder / "clips").mkdir(parents=True)
    for each in clips:
        shutil.copy(each.audio, folder / "clips")
    lines = (f"clips/{each.audio.name}|{each.text}\n" for each in clips)
    (folder / "transcript.txt").write_text("".join(lines), encoding="utf-8")


def write_reading(folder, clips):
    """One recording of the clips, a minute apart, with subtitles."""
    ap, cues = AudioPreprocessing(), []
    audio = torch.zeros(60 * len(clips) * (rate := ap.hparams.sample_rate))
    for minute, each in enumerate(clips):
        clip = ap.load(each.audio)
        audio[60 * minute * rate :][: len(clip)] = clip
        cues.append(f"{minute + 1}\n00:{minute:02}:00,000 --> 00:{minute:02}:03,000\n{each.text}\n")
    soundfile.write(folder / "reading.m4a", audio, rate, format="flac")  # read by its contents, not its name
    (folder / "script.txt").write_text("\n".join(cues), encoding="utf-8")


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    folder, clips = tmp_path_factory.mktemp("reader"), read_corpus(settings.PRACTICE_CORPUS)[:CLIPS]
    write_corpus(folder / "data" / "practice", clips)
    write_corpus(folder / "Downloads" / "kss", clips)
    write_corpus(folder / "phone_clips", clips[-2:])
    write_reading(folder, clips[:3])
    shutil.copytree(ROOT / "data" / "lossless", folder / "data" / "lossless")
    shutil.copytree(folder / "Downloads" / "kss", folder / "mine")
    texts = {
        "mine/metadata.csv": "file,sentence\n" + "".join(f'{e.audio.name},"{e.text}"\n' for e in clips),
        "pairs.tsv": "물\twater\n불\tfire\n",
        "pairs.csv": "id,en,ko\n1,water,물\n2,fire,불\n",
        "train.en": "water\nfire\n",
        "train.ko": "물\n불\n",
        "article.md": "# 제목\n\n안녕하세요?\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "mine" / "transcript.txt").unlink()
    for each in clips[:8]:
        Recordings(folder / "recordings").save(each.text, *read_audio(each.audio))
    return folder


@pytest.fixture
def as_a_reader(readers_files, tmp_path, monkeypatch):
    """Work in a copy of those files, with short training. Whisper and the MOS judge have their own tests."""
    folder = shutil.copytree(readers_files, tmp_path / "home")
    monkeypatch.chdir(folder)
    for name, path in {"HOME": "", "USERPROFILE": "", "MALSORI_RECORDINGS": "recordings"}.items():
        monkeypatch.setenv(name, str(folder / path))
    monkeypatch.setattr(settings, "PRACTICE_CORPUS", folder / "data" / "practice")
    monkeypatch.setattr(Recognizer, "__init__", lambda *_, **__: None)
    monkeypatch.setattr(Recognizer, "transcribe", lambda _, clips, rate: [""] * len(clips))
    monkeypatch.setattr(judges, "naturalness", lambda clips, rate: 3.0)
    fit = Operator.fit

    def fit_briefly(operator, *loaders, steps=None, epochs=None, minutes=None, validations=None):
        steps = steps if steps and steps <= MOST_STEPS else operator.progress.step + 2
        return fit(operator, *loaders, steps=steps, validations=1)

    monkeypatch.setattr(Operator, "fit", fit_briefly)


def given_names():
    """What a program of a line or two takes for granted."""
    ap, model = AudioPreprocessing(), torch.nn.Linear(2, 1)
    audio = ap.load(Path("data/lossless/0001.wav"))
    return {
        "__name__": "__main__",
        "Operator": Operator,
        "audio": audio,
        "check_corpus": check_corpus,
        "criterion": torch.nn.MSELoss(),
        "hparams": ap.hparams,
        "loader": [(torch.ones(3, 2), torch.ones(3, 1))],
        "mel": ap.melspectrogram(audio),
        "model": model,
        "optimizer": torch.optim.SGD(model.parameters()),
        "read_corpus": read_corpus,
        "show": show,
        "voice": Voice.demo(),
    }


@pytest.mark.filterwarnings("ignore:the decoder hit its cap")
@pytest.mark.parametrize(
    "page", [each for each in PAGES if blocks(each, "python")], ids=lambda path: path.name
)
def test_a_pages_programs_run(page, as_a_reader):
    names = given_names()
    for program in blocks(page, "python"):
        # Colab's cell runs but for its line of %pip.
        exec(compile(re.sub(r"(?m)^%.*", "", program), page, "exec"), names)


def command_lines(page):
    """The arguments of each `malsori` in a block of shell commands, also in a pipe or under a launcher."""
    for block in blocks(page, "sh|bash|powershell"):
        for line in block.replace("\\\n", "").splitlines():
            for command in re.findall(r"(?:(?<!activate )(?<!\S)malsori|-m helpers\.cli) ([^|>&]+)", line):
                yield shlex.split(re.sub(r"[][]", "", command), comments=True)  # [--flag] is optional


def test_every_command_line_parses(capsys):
    lines = [(page.name, words) for page in PAGES for words in command_lines(page)]
    assert len(lines) > 20
    for page, words in lines:
        try:
            assert callable(parse(words).function)
        except SystemExit as end:  # also how --help ends
            assert not end.code, f"{page}: malsori {shlex.join(words)}: {capsys.readouterr().err}"
