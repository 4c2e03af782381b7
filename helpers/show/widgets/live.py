"""Widgets that leave a static result behind, for a page that has no kernel."""

import base64
import html
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets
from IPython.display import display

from helpers.errors import InputError
from helpers.show.style import ORANGE, description_of
from helpers.show.text import escape, table_bundle

Bundle = dict[str, str]
"""One part of a result, as "text/html" and as "text/plain"."""

_WIDGET = "application/vnd.jupyter.widget-view+json"
_OUTPUT = ".jp-OutputArea-child"
# ipywidgets gives a widget this class when its kernel restarts, and leaves its controls looking as they did.
# The recorder keeps its own, since a take may still be under way.
_DEAD = ".malsori-live.jupyter-widgets-disconnected:not(:has(.malsori-recorder))"
_WHEN_DEAD = f"""<style>
{_DEAD}::before {{
  content: "The kernel behind this has stopped. Run the cells down to this one to use it again.";
  font: inherit; color: inherit; border: none; border-left: 4px solid {ORANGE}; padding: 0.2em 0.6em;
}}
{_DEAD} .jupyter-widgets::before {{ display: none }}
{_DEAD} :is(.widget-inline-hbox:not(.malsori-result), .widget-button) {{ display: none }}
</style>"""


def show_live(widget: ipywidgets.Widget, still: list[Bundle]) -> None:
    """Display `still` and then `widget`, so that a reader sees exactly one of the two.

    One output with both would not do: JupyterLab picks the widget even when its kernel is long gone.
    So each hides the other by a style rule, and the widget's rule exists only while it is drawn.
    """
    name = f"malsori-{widget.model_id[:8]}"
    # JupyterLab goes by the neighbouring output, since a copy of the notebook may be open in the same page.
    hide_still = f"{_OUTPUT}:has(.{name}-still):has(+ * .{name}), .{name}-still:not({_OUTPUT} *)"
    hide_dead = f"{_OUTPUT}:has(.{name}-still) + {_OUTPUT}:not(:has(.{name}))"
    page = _joined(still)
    page["text/html"] = f'<div class="malsori-still {name}-still">{page["text/html"]}{_hide(hide_dead)}</div>'
    display(page, raw=True)

    rule = ipywidgets.HTML(_hide(hide_still) + _WHEN_DEAD, layout={"display": "none"})
    box = ipywidgets.VBox([rule, widget]).add_class(name).add_class("malsori-live")
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({_WIDGET: view, "text/html": "<span></span>", "text/plain": ""}, raw=True)


def playground(render: Callable[..., list[Bundle]], controls: Mapping[str, ipywidgets.ValueWidget]) -> None:
    """Show the controls above `render(**their values)`, and render again when one of them changes."""
    result = ipywidgets.HTML().add_class("jp-RenderedHTMLCommon").add_class("malsori-result")

    def update(change: Any = None) -> list[Bundle]:
        parts = _attempt(render, {name: control.value for name, control in controls.items()})
        result.value = f'<div style="line-height:1.5;overflow-x:auto">{_joined(parts)["text/html"]}</div>'
        return parts

    for control in controls.values():
        control.style.description_width = "12em"
        control.layout = {"width": "40em", "max_width": "98%"}
        control.observe(update, "value")
    values = "; ".join(f"{control.description}: {control.value}" for control in controls.values())
    still = [line(values), *update(), hint("Run this cell in JupyterLab to change these values.")]
    show_live(ipywidgets.VBox([*controls.values(), result]), still)


def line(text: str, style: str = "") -> Bundle:
    """A paragraph of plain text."""
    return {"text/html": f'<p style="margin:0.4em 0;{style}">{escape(text)}</p>', "text/plain": text}


def hint(text: str) -> Bundle:
    return line(text, "opacity:0.7;font-size:0.9em")


def problem(text: str) -> Bundle:
    return line(text, f"border-left:4px solid {ORANGE};padding-left:0.6em")


def facts(rows: Mapping[str, Any]) -> Bundle:
    """Names beside their values, at the left of the page."""
    bundle = table_bundle({name: str(value) for name, value in rows.items()})
    return bundle | {"text/html": f'<div style="width:fit-content">{bundle["text/html"]}</div>'}


def picture(png: bytes) -> Bundle:
    description = description_of(png)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    image = f'<img alt="{html.escape(description)}" style="max-width:100%" src="{source}">'
    return {"text/html": f"<div>{image}</div>", "text/plain": f"[picture] {description}"}


def _attempt(render: Callable[..., list[Bundle]], values: dict[str, Any]) -> list[Bundle]:
    """The result, with errors and warnings as part of it: those of a widget's callback go to a hidden log."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            parts = render(**values)
        except InputError as error:
            return [problem(str(error))]
        except Exception as error:  # as from a transform or a model that the reader wrote
            return [problem(f"{type(error).__name__}: {error}")]
    messages = dict.fromkeys(str(each.message) for each in caught if each.category is UserWarning)
    return [*map(problem, messages), *parts]


def _joined(parts: list[Bundle]) -> Bundle:
    separators = {"text/html": "", "text/plain": "\n"}
    return {kind: separator.join(part[kind] for part in parts) for kind, separator in separators.items()}


def _hide(selector: str) -> str:
    return f"<style>{selector} {{ display: none !important }}</style>"
