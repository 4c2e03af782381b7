"""A picture of a model: its blocks, the arrows between them, and the shapes that they return."""

import html
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

import graphviz
from torch import nn

from helpers.errors import InputError
from helpers.files import PathLike, atomic_write
from helpers.show.alt_text import listed
from helpers.show.graphs.arguments import checked_call
from helpers.show.graphs.layer_tables import layer_table
from helpers.show.graphs.probing import Call, format_calls, record_calls, walk
from helpers.show.graphs.tracing import Node, trace
from helpers.show.style import BLUE, GREEN, GREY, ORANGE, finish_png, show_png

MOST_NODES = 400  # more is unreadable, and Graphviz can take minutes to lay it out
INSTALL = (
    "Pictures of models need Graphviz's `dot` program. Install it with one of these, then restart Jupyter:\n"
    "  conda install -c conda-forge graphviz\n"
    "  sudo apt install graphviz     (Debian, Ubuntu)\n"
    "  brew install graphviz         (macOS)\n"
    "  winget install graphviz       (Windows; add its bin folder to PATH)"
)

_FONT = {"fontname": "Helvetica,Arial,sans-serif", "fontsize": "10"}
_LOOKS = {
    "input": {"color": GREY, "fillcolor": "white"},
    "output": {"color": GREY, "fillcolor": "#E6E6E6"},
    "block": {"color": BLUE, "fillcolor": "#EAF3FA"},
    "shared": {"color": GREEN, "fillcolor": "#DDF3EC", "penwidth": "2"},
    "unused": {"color": ORANGE, "fillcolor": "#FCE6D4", "style": "rounded,filled,dashed"},
    "join": {"color": GREY, "fillcolor": "white", "shape": "ellipse", "margin": "0.02,0"},
    "detach": {"color": ORANGE, "fillcolor": "#FCE6D4", "shape": "octagon", "style": "filled", "margin": "0"},
}
_KINDS_IN_WORDS = {
    "input": "Inputs",
    "block": "Blocks",
    "shared": "Shared blocks",
    "unused": "Never called",
    "detach": "Gradients stop at",
    "output": "Outputs",
}
_FRAME = {"style": "rounded", "color": "#AAAAAA", "margin": "6"}
_LEFT = '<BR ALIGN="LEFT"/>'
_SECOND_LINE = f'{_LEFT}<FONT POINT-SIZE="8"'
_LINK = {"style": "dashed", "dir": "none", "color": GREEN, "fontcolor": GREEN, "constraint": "false"}


def graph(
    model: nn.Module, /, *inputs: Any, depth: int | None = 2, path: PathLike | None = None, **keywords: Any
) -> None:
    """Draw what `model(*inputs, **keywords)` does, opening `depth` levels of modules (None for all).

    An AcousticModel can take a Batch, or no inputs at all.
    `path` also writes the picture to an .svg or .png file. Without Graphviz, this shows the layer table.
    """
    model, inputs = checked_call(model, inputs, keywords, depth)
    file = None if path is None else _check_path(path)
    calls = record_calls(model, inputs, keywords)
    plan = _Drawing(model, trace(model, inputs, keywords, depth), calls, depth)
    drawing = plan.draw()
    try:
        png = drawing.pipe("png", quiet=True)
    except graphviz.ExecutableNotFound:
        layer_table(model, calls, depth)
        print(INSTALL if file is None else f"{INSTALL}\nNo file was written: {file.name} needs Graphviz too.")
        return
    show_png(finish_png(png, plan.in_words(), 128))
    if file is not None:
        _write(drawing, file)


class _Drawing:
    def __init__(self, model: nn.Module, nodes: list[Node], calls: list[Call], depth: int | None) -> None:
        self.model = model
        self.names: dict[nn.Module, list[str]] = defaultdict(list)
        for name, module, _ in walk(model, None):
            self.names[module].append(name)
        self.calls = Counter(call.module for call in calls)
        self.nodes = _worth_drawing(nodes) + self.untraced_blocks(nodes, calls, depth)
        if len(self.nodes) > MOST_NODES:
            raise InputError(
                f"the picture would have {len(self.nodes)} nodes (the limit is {MOST_NODES}): "
                "lower the depth, or draw one part of the model"
            )
        self.ids = {node: f"node{number}" for number, node in enumerate(self.nodes)}

    def draw(self) -> graphviz.Digraph:
        self.dot = graphviz.Digraph(
            graph_attr=_FONT | {"ranksep": "0.2", "nodesep": "0.22", "pad": "0.08", "newrank": "true"},
            node_attr=_FONT | {"shape": "box", "style": "rounded,filled", "margin": "0.08,0.03"},
            edge_attr=_FONT | {"color": GREY, "arrowsize": "0.6"},
        )
        self.dot.node_attr.update(height="0.22", width="0.22")
        self.draw_nodes(self.dot, self.nodes, level=1)
        self.draw_arrows()
        self.draw_shared_weights()
        return self.dot

    def in_words(self) -> str:
        """The picture's alt text: its boxes by kind, in the order in which they run."""
        groups: dict[str, list[str]] = {kind: [] for kind in _KINDS_IN_WORDS}
        for node in self.nodes:
            look, _ = self.look_and_label(node)
            name = node.name if node.module is None else " or ".join(self.names.get(node.module, []))
            name = name or type(node.module).__name__
            groups.setdefault(look, []).append(f"{name} ×{node.calls}" if node.calls > 1 else name)
        parts = [
            f"{words}: {listed(groups[kind])}." for kind, words in _KINDS_IN_WORDS.items() if groups[kind]
        ]
        return " ".join([f"Graph of the model {type(self.model).__name__}.", *parts])

    def untraced_blocks(self, nodes: list[Node], calls: list[Call], depth: int | None) -> list[Node]:
        """Layers with weights that never ran, or that ran on nothing that came from the inputs."""
        traced = {node.module for node in nodes}
        shapes = {call.module: [call.shapes] for call in calls}
        blocks: list[Node] = []
        opened: dict[str, nn.Module] = {}
        for name, module, is_opened in walk(self.model, depth):
            if is_opened:
                opened[name] = module
            elif module not in traced and next(module.parameters(), None) is not None:
                path = tuple(outer for key, outer in opened.items() if not key or name.startswith(f"{key}."))
                blocks.append(Node("block", "", shapes.get(module, []), path, module, self.calls[module]))
                traced.add(module)
        return blocks

    def draw_nodes(self, dot: graphviz.Digraph, nodes: list[Node], level: int) -> None:
        """Draw the nodes of one frame, and a frame inside it for each module opened at this level."""
        inside = defaultdict(list)
        for node in nodes:
            if len(node.path) > level:
                inside[node.path[level]].append(node)
            else:
                look, label = self.look_and_label(node)
                dot.node(self.ids[node], f"<{label}>", **_LOOKS[look])
        for module, members in inside.items():
            frame = graphviz.Digraph(f"cluster_{level}_{self.ids[members[0]]}")
            # Two lines keep the title narrow, so that few arrows cross it.
            title = self.title(module, members[0].path[:level]).replace("  <FONT", _SECOND_LINE)
            frame.attr(label=f"<{title}{_LEFT}>", labeljust="l", **_FRAME)
            self.draw_nodes(frame, members, level + 1)
            dot.subgraph(frame)

    def look_and_label(self, node: Node) -> tuple[str, str]:
        shapes = format_calls(node.shapes)
        if node.module is None:
            return node.kind, f"{_text(node.name)}  {shapes}".strip()
        is_shared = len(self.names[node.module]) > 1 and next(node.module.parameters(), None) is not None
        look = "unused" if not node.calls else "shared" if is_shared else "block"
        note = "never called" if not node.calls else f"{shapes}  ×{node.calls}" if node.calls > 1 else shapes
        return look, f"{self.title(node.module, node.path)}<BR/>{note or 'no tensor'}"

    def title(self, module: nn.Module, path: tuple[nn.Module, ...]) -> str:
        """The attribute's name within its frame (all its names, if it is shared), then the class."""
        prefixes = [f"{name}." for name in self.names.get(path[-1], []) if name] if path else []
        names = self.names.get(module, [])
        local = [name.removeprefix(start) for name in names for start in prefixes if name.startswith(start)]
        bold = [f"<B>{_text(name)}</B>" for name in dict.fromkeys(local or names) if name]
        kind = f'<FONT COLOR="{GREY}">{_text(type(module).__name__)}</FONT>'
        if len(bold) == 1:
            return f"{bold[0]}  {kind}"
        return "<BR/>".join([*bold[:3], *["…"] * (len(bold) > 3), kind])

    def draw_arrows(self) -> None:
        for node in self.nodes:
            for source in node.sources:
                pull = 8 if source.path == node.path else 1  # keeps the blocks of one frame in a column
                self.dot.edge(self.ids[source], self.ids[node], weight=str(pull))

    def draw_shared_weights(self) -> None:
        blocks = [(self.ids[node], node.module) for node in self.nodes if node.module is not None]
        weights = {module: set(module.parameters()) for _, module in blocks}
        for (tail, first), (head, second) in combinations(blocks, 2):
            if weights[first] & weights[second] and not self.is_nested(first, second):
                self.dot.edge(tail, head, " same weight", **_LINK)

    def is_nested(self, first: nn.Module, second: nn.Module) -> bool:
        """Whether one is simply a part of the other, which was called on its own."""
        pairs = ((first, second), (second, first))
        return any(len(self.names[part]) == 1 and part in whole.modules() for whole, part in pairs)


def _worth_drawing(nodes: list[Node]) -> list[Node]:
    """Every block and output, with the inputs and joins that lead to one."""
    waiting = [node for node in nodes if node.kind in ("block", "output")]
    kept = set(waiting)
    while waiting:
        new = set(waiting.pop().sources) - kept
        kept |= new
        waiting += new
    return [node for node in nodes if node in kept]


def _text(name: str) -> str:
    """A name that Graphviz will neither read as markup nor expand, as it does with `\\N`."""
    printable = "".join(character if character.isprintable() else "?" for character in name)
    return html.escape(printable).replace("\\", "\\\\")


def _check_path(path: PathLike) -> Path:
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".svg", ".png") or file.is_dir():
        raise InputError(f"path must name an .svg or .png file, not {file.name!r}")
    return file


def _write(drawing: graphviz.Digraph, file: Path) -> None:
    kind = file.suffix.lower().removeprefix(".")
    if kind == "png":
        drawing.graph_attr["dpi"] = "192"  # sharp enough for a slide
    picture = drawing.pipe(kind, quiet=True)
    try:
        with atomic_write(file) as opened:
            opened.write(picture)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from error
