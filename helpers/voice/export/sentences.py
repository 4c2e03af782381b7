"""A client's ids as the voice's symbols, in sentences; and the ONNX loop that speaks them one at a time."""

import onnx
import torch
from onnx import TensorProto, compose, helper
from torch import Tensor, nn
from torch.nn import functional

from helpers.text.language import Language
from helpers.voice.export.ids import SPECIAL, symbol_table
from helpers.voice.export.normalizer import KoreanNormalizer
from helpers.voice.export.sequences import shifted, totals


class Sentences(nn.Module):
    """Piper's input -> the voice's symbols, the sentence that each is in, and the number of sentences."""

    symbols: Tensor

    def __init__(self, language: Language) -> None:
        super().__init__()
        self.normalize = KoreanNormalizer() if language.name == "ko" else nn.Identity()
        self.space, self.comma = map(language.symbols.index, " ,")
        self.register_buffer("symbols", torch.tensor(symbol_table(language), dtype=torch.int32))

    def forward(self, input: Tensor, input_lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        ids = input[0, : input_lengths[0]]
        ids = self.normalize(ids[ids >= len(SPECIAL)])
        symbols = self.symbols[ids * (ids < len(self.symbols))].long()
        symbols = functional.pad(symbols[symbols > 0], (0, 1), value=self.space)

        is_letter = (symbols < self.space).long()
        starts_word = is_letter * (1 - shifted(is_letter, 1))
        word = starts_word.cumsum(dim=0)  # a word's marks have its number too
        is_end = ((symbols > self.space) & (symbols != self.comma) & (word > 0)).long()
        starts_sentence = starts_word * (shifted(totals(is_end, word), 1) > 0)
        sentence = starts_sentence.cumsum(dim=0)
        return symbols, sentence, sentence.max() + 1


def for_each_sentence(sentences: onnx.ModelProto, speaker: onnx.ModelProto) -> onnx.ModelProto:
    """One model, which runs `speaker` on each sentence and joins the sounds. A trace cannot record a loop.

    `speaker` takes `ids` and gives `sound`. Its other inputs become the model's.
    """
    body = speaker.graph
    settings = [each for each in body.input if each.name != "ids"]
    steps = [
        helper.make_node("Equal", ["sentence", "turn"], ["is_current"]),
        helper.make_node("Compress", ["symbols", "is_current"], ["ids"], axis=0),
        *body.node,
        helper.make_node("Concat", ["so_far", "sound"], ["longer"], axis=2),
        helper.make_node("Identity", ["goes_on"], ["still_goes_on"]),
    ]
    inputs = [scalar("turn", TensorProto.INT64), scalar("goes_on", TensorProto.BOOL), samples("so_far")]
    outputs = [scalar("still_goes_on", TensorProto.BOOL), samples("longer")]
    loop = helper.make_graph(steps, "sentence", inputs, outputs, body.initializer)

    # Both traces number their values from one, and ONNX lets no name stand for two.
    outer = compose.add_prefix_graph(sentences.graph, "text/", rename_inputs=False, rename_outputs=False)
    nothing = helper.make_tensor("nothing", TensorProto.FLOAT, [1, 1, 0], [])
    nodes = [*outer.node, helper.make_node("Loop", ["count", "", "nothing"], ["output"], body=loop)]
    graph = helper.make_graph(
        nodes, "voice", [*outer.input, *settings], [samples("output")], [*outer.initializer, nothing]
    )
    return helper.make_model(graph, ir_version=speaker.ir_version, opset_imports=speaker.opset_import)


def scalar(name: str, kind: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, kind, [])


def samples(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1, f"{name}_samples"])
