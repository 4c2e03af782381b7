"""The files of a Piper voice: the graph and its JSON."""

import copy
from pathlib import Path
from typing import Any

import torch

from helpers.errors import InputError
from helpers.files import atomic_write, write_json
from helpers.hparams import Hparams
from helpers.models.acoustic import AcousticModel
from helpers.models.duration.model import DurationModel
from helpers.models.speakers import tells_speakers_apart
from helpers.models.vocoder.base import Vocoder
from helpers.models.vocoder.learned import LearnedVocoder
from helpers.special_tokens import EOS_ID
from helpers.text.preprocessing import TextPreprocessing
from helpers.voice.export.graph import Graph
from helpers.voice.export.tracing import to_onnx
from helpers.voice.outputs import CONFIG, GRAPH
from helpers.voice.recipe import custom_parts

LANGUAGES = {"ko": ("ko_KR", "ko"), "en": ("en_US", "en-us")}
READ_AS = dict.fromkeys(";:—–…", ",") | dict.fromkeys("\t\n-()", " ") | dict.fromkeys("\"'“”‘’", "")


def check_exportable(model: AcousticModel, vocoder: Vocoder) -> None:
    if type(model) is not DurationModel or not model.prosody or custom_parts(model):
        raise InputError(
            "only a duration model with the natural preset, and no parts of your own, can be exported; "
            "train one with: malsori train --model duration"
        )
    if type(vocoder) is not LearnedVocoder:
        raise InputError("only the learned vocoder can be exported; load the voice with vocoder='learned'")
    if model.hparams.language not in LANGUAGES:
        raise InputError(f"only Korean and English voices can be exported, not {model.hparams.language!r}")


def piper_config(hparams: Hparams, speakers: tuple[str, ...]) -> dict[str, Any]:
    symbols, (code, espeak) = TextPreprocessing(hparams).symbols, LANGUAGES[hparams.language]
    ids = {symbol: [index + 1] for index, symbol in enumerate(symbols) if index > EOS_ID}
    from_espeak = hparams.language == "en" and hparams.pronounce
    if not from_espeak:
        ids |= {each.upper(): ids[each] for each in ids if each.isascii()}
    return {
        "audio": {"sample_rate": hparams.sample_rate},
        "language": {"code": code},
        "espeak": {"voice": espeak},
        "phoneme_type": "espeak" if from_espeak else "text",
        "phoneme_id_map": {"_": [0], "^": [1], "$": [2]}
        | {sign: ids.get(read, [0]) for sign, read in READ_AS.items()}
        | ids,
        "num_symbols": len(symbols) + 1,
        "num_speakers": max(1, len(speakers)),
        "speaker_id_map": {name: row for row, name in enumerate(speakers)},
        "inference": {"noise_scale": 0.0, "length_scale": 1.0, "noise_w": 0.0},
    }


def write_voice(folder: Path, model: Any, vocoder: Any, margin: float, identity: str) -> Path:
    speakers = model.hparams.speakers if tells_speakers_apart(model) else ()
    graph = Graph(*(copy.deepcopy(each).cpu() for each in (model, vocoder)), margin)  # type: ignore[call-arg]
    ids = torch.arange(model.n_symbols + 1)[None]
    example = {"input": ids, "input_lengths": torch.tensor([ids.size(1)]), "scales": torch.ones(3)}
    data = to_onnx(graph, example | ({"sid": torch.tensor([0])} if speakers else {}))
    # The JSON goes first, so that an export that was cut short is known for this voice's.
    write_json(folder / CONFIG, piper_config(model.hparams, speakers) | {"malsori": {"identity": identity}})
    with atomic_write(folder / GRAPH) as file:
        file.write(data)
    return folder / GRAPH
