"""Write docs/api.md from each `__all__`, the signatures and the first paragraph of each docstring."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from importlib import import_module
from types import ModuleType
from typing import Any

import helpers
from helpers.settings import PACKAGE, ROOT

PAGE = ROOT / "docs" / "api.md"
# Each module, with the pages that explain it.
MODULES = {
    "helpers": "",
    "helpers.audio": "datasets",
    "helpers.text": "text",
    "helpers.datasets": "corpora datasets",
    "helpers.models": "models training",
    "helpers.training": "training",
    "helpers.voice": "voices recording",
    "helpers.show": "displays",
    "helpers.exercises": "contributing",
    "helpers.settings": "setup",
    "helpers.course": "setup",
    "helpers.errors": "",
}
# Functions return these. Their constructors take internal things, and are not public.
RETURNED = {"Corpus", "CorpusReport", "FeatureCache", "Subwords"}
INTRODUCTION = """# API reference

Every public name, with its arguments. `help(name)` gives the whole docstring, with types and shapes.
The names under `helpers` can also be imported from the packages below.
[What stays stable](contributing.md#what-stays-stable) says what "public" promises.

<!-- Written by scripts/api_reference.py. Change the docstrings, and run that again. -->
"""


def reference() -> str:
    lines = [INTRODUCTION]
    for name, topics in MODULES.items():
        module = import_module(name)
        lines += [f"## {name}", ""]
        if topics:
            lines += [f"See {', '.join(map(link, topics.split()))}.", ""]
        for public in sorted(module.__all__, key=str.lower):
            if module is helpers or public not in vars(helpers)["__all__"]:
                lines += entry(module, public)
        lines.append("")
    return "\n".join(lines)


def link(topic: str) -> str:
    title = (PAGE.parent / f"{topic}.md").read_text(encoding="utf-8").partition("\n")[0]
    return f"[{title.removeprefix('# ')}]({topic}.md)"


def entry(module: ModuleType, name: str) -> Iterator[str]:
    item = inspect.unwrap(getattr(module, name))
    if not inspect.isclass(item) and not inspect.isfunction(item):
        yield bullet(name, "", constant_docstring(module, name))
        return
    node = definition(item)
    signature = class_arguments(item) if inspect.isclass(item) else arguments(node)
    yield bullet(name, "" if name in RETURNED else signature, ast.get_docstring(node))
    if module is helpers:  # the classes that a reader works with most also list their methods
        for method in members(item):
            if isinstance(method, ast.FunctionDef) and not method.name.startswith("_"):
                is_property = any("property" in ast.unparse(each) for each in method.decorator_list)
                signature = "" if is_property else arguments(method)
                yield "  " + bullet(f".{method.name}", signature, ast.get_docstring(method))


def members(item: Any) -> list[ast.stmt]:
    """What a class defines, after what it inherits from classes of ours."""
    ours = [each for each in getattr(item, "__mro__", ()) if each.__module__.startswith("helpers.")]
    return [member for each in reversed(ours) for member in definition(each).body]


def bullet(name: str, signature: str, docstring: str | None) -> str:
    summary = " ".join((docstring or "").partition("\n\n")[0].split())
    if summary.endswith(":"):  # an example follows in the docstring
        summary += " see `help`."
    # Outside backticks, these would be read as HTML, emphasis or a formula.
    parts = summary.split("`")
    parts[::2] = [part.translate({ord(sign): f"\\{sign}" for sign in "<*$"}) for part in parts[::2]]
    return (
        f"- **`{name}`**{f'`{signature}`' if signature else ''}{'<br>' if summary else ''}{'`'.join(parts)}"
    )


def definition(item: Any) -> Any:
    """Signatures come from the source, where a default reads as it was written, on any version of Python."""
    return ast.parse(textwrap.dedent(inspect.getsource(item))).body[0]


def arguments(function: ast.FunctionDef) -> str:
    function.args.args = [each for each in function.args.args if each.arg not in ("self", "cls")]
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"({ast.unparse(function.args)})"


def class_arguments(kind: type) -> str:
    for ancestor in kind.__mro__:
        if ancestor.__module__.startswith("helpers."):
            body = definition(ancestor).body
            for node in body:
                if isinstance(node, ast.FunctionDef) and node.name == "__init__":
                    return arguments(node)
    fields = getattr(kind, "_fields", None) or getattr(kind, "__dataclass_fields__", ())
    return f"({', '.join(fields)})" if fields else ""


def constant_docstring(module: ModuleType, name: str) -> str | None:
    """The string that follows the constant's assignment, in whichever file of the module has it."""
    folder = PACKAGE.joinpath(*module.__name__.split(".")[1:])
    for file in sorted(folder.rglob("*.py")) or [folder.with_suffix(".py")]:
        body = ast.parse(file.read_text(encoding="utf-8")).body
        for node, after in zip(body, body[1:], strict=False):
            is_string = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            if is_string and ast.unparse(node).startswith((f"{name} =", f"{name}:")):
                return inspect.cleandoc(ast.literal_eval(ast.unparse(after)))
    return None


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
