"""A model layer by layer: shapes, parameters and gradients."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from torch import nn

from helpers.errors import InputError
from helpers.show.alt_text import listed
from helpers.show.graphs.arguments import check_model, checked_call
from helpers.show.graphs.probing import Call, format_calls, parts, record_calls, walk
from helpers.show.style import BLUE, GREY, ORANGE, WIDTH, canvas
from helpers.show.text import table

MOST_ROWS = 200
_NOTE: dict[str, Any] = {"va": "center", "bbox": {"fc": "white", "ec": "none", "pad": 1}, "zorder": 1.8}


def layers(model: nn.Module, /, *inputs: Any, depth: int | None = 2, **keywords: Any) -> None:
    """Show each layer's output shape and parameter count. A shared parameter is counted once."""
    model, inputs = checked_call(model, inputs, keywords, depth)
    layer_table(model, record_calls(model, inputs, keywords), depth)


def layer_table(model: nn.Module, calls: list[Call], depth: int | None) -> None:
    shapes = defaultdict(list)
    for call in calls:
        shapes[call.module].append(call.shapes)
    rows = []
    owners: dict[nn.Parameter, str] = {}
    for name, module, parameters in _layers(model, depth):
        shared = dict.fromkeys(owners[each] for each in parameters if each in owners)
        new = [each for each in parameters if each not in owners]
        owners |= dict.fromkeys(new, name)
        count = len(shapes[module])
        notes = ["never called"] if not count else [f"called {count} times"] if count > 1 else []
        notes += [f"shares weights with {owner}" for owner in shared]
        if frozen := _count(each for each in new if not each.requires_grad):
            notes.append(f"{frozen:,} frozen")
        output = format_calls(shapes[module])
        rows.append((name, type(module).__name__, output, _count(new), "; ".join(notes)))
    rows.append(("total", "", "", _count(owners), ""))
    table(rows, ("layer", "class", "output shape", "parameters", "note"))


class LayerGradient(NamedTuple):
    name: str
    size: float | None  # root mean square; None if no gradient arrived
    note: str
    is_fault: bool


def gradient_flow(
    model: nn.Module, depth: int | None = 2, title: str | None = None, ax: Axes | None = None
) -> None:
    """After `loss.backward()`, plot the size of each layer's gradient, and mark the layers that have none."""
    check_model(model, depth)
    rows = layer_gradients(model, depth)
    if all(parameter.grad is None for parameter in model.parameters()):
        raise InputError("no parameter has a gradient: call loss.backward() first, and zero_grad() later")
    if len(rows) > MOST_ROWS:
        raise InputError(f"{len(rows)} layers are too many (the limit is {MOST_ROWS}): lower the depth")
    sizes = [row.size for row in rows if row.size and math.isfinite(row.size)] or [1.0]
    low, high = math.floor(math.log10(min(sizes)) - 0.3), math.ceil(math.log10(max(sizes)))
    with canvas(ax, (WIDTH * 0.8, 0.9 + 0.22 * len(rows)), title, _in_words(rows)) as ax:
        ax.set(xscale="log", xlim=(10.0**low, 10.0**high), ylim=(len(rows) - 0.4, -0.6))
        for position, row in enumerate(rows):
            color = ORANGE if row.is_fault else GREY
            if row.size and math.isfinite(row.size):
                ax.plot(row.size, position, "o", color=ORANGE if row.is_fault else BLUE, clip_on=False)
            if row.note:
                ax.text(0.01, position, row.note, transform=ax.get_yaxis_transform(), color=color, **_NOTE)
        ax.set_yticks(range(len(rows)), [row.name for row in rows], parse_math=False)
        ax.set_xticks([10.0**power for power in range(low, high + 1, 1 + (high - low) // 8)])
        ax.xaxis.set_major_formatter("{x:.0e}")
        ax.set_xticks([], minor=True)
        ax.set(xlabel="gradient (root mean square over the layer's parameters)", axisbelow=True)
        ax.grid(True)


def _in_words(rows: list[LayerGradient]) -> str:
    faults = listed([f"{row.name} ({row.note})" for row in rows if row.is_fault])
    return f"The size of the gradient in each of {len(rows)} layers. Marked as faulty: {faults or 'none'}."


def layer_gradients(model: nn.Module, depth: int | None) -> list[LayerGradient]:
    """One row for each layer with parameters. A module with two names appears under the first."""
    rows = {}
    for name, module, parameters in _layers(model, depth):
        if parameters and module not in rows:
            rows[module] = _gradient(name, parameters)
    return list(rows.values())


def _gradient(name: str, parameters: list[nn.Parameter]) -> LayerGradient:
    trained = [each for each in parameters if each.requires_grad]
    gradients = [each.grad.to_dense().cpu().double() for each in trained if each.grad is not None]
    if not gradients:
        return LayerGradient(name, None, "no gradient" if trained else "frozen", bool(trained))
    squares = sum(gradient.square().sum().item() for gradient in gradients)
    size = math.sqrt(squares / max(1, sum(gradient.numel() for gradient in gradients)))
    if not math.isfinite(size):
        return LayerGradient(name, size, "gradient is NaN or infinite", True)
    if size == 0:
        return LayerGradient(name, size, "gradient is zero", True)
    missing = len(trained) - len(gradients)
    note = f"no gradient in {missing} of {len(trained)} tensors" if missing else ""
    return LayerGradient(name, size, note, bool(missing))


def _layers(model: nn.Module, depth: int | None) -> list[tuple[str, nn.Module, list[nn.Parameter]]]:
    """The closed modules, and the opened ones that hold parameters of their own."""
    layers = []
    for name, module, is_opened in walk(model, depth):
        prefixes = tuple(f"{part}." for part, _ in parts(module)) if is_opened else ()
        named = module.named_parameters(remove_duplicate=False)
        own = list(dict.fromkeys(parameter for key, parameter in named if not key.startswith(prefixes)))
        if own or not is_opened:
            layers.append((name or type(module).__name__, module, own))
    return layers


def _count(parameters: Iterable[nn.Parameter]) -> int:
    return sum(parameter.numel() for parameter in parameters)
