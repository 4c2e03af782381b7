"""From a name, a class or a model, and from what a run folder holds, to a model with its weights."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

from helpers.errors import InputError
from helpers.hparams import Hparams, differences
from helpers.models.acoustic import AcousticModel
from helpers.training.checkpoints import check_weights_fit
from helpers.training.storage import unpacking
from helpers.voice.recipe import CUSTOM, MODELS, Recipe, describe_model, name_of
from helpers.voice.run_folder import SavedVoice

Model = str | AcousticModel | type[AcousticModel]
Settings = Hparams | Mapping[str, Any] | None

DEFAULT_MODEL = "duration"
SPEAKER_WEIGHTS = "speaker_embedding.weight"
SPARE_WEIGHTS = 10_000_000  # a smaller difference is better named by the checks on settings and shapes


def build_model(
    model: Model | None, asked: Settings, preset: str | None, earlier: SavedVoice | None
) -> AcousticModel:
    """What the caller left out comes from the `earlier` run (loaded, resumed or fine-tuned), if any."""
    if model is None:
        model = check_has_no_own_parts(earlier.recipe).model if earlier else DEFAULT_MODEL
    kind = class_of(model)
    if earlier and earlier.recipe.model != name_of(kind):
        earlier = None  # it has nothing to lend, and the checks that follow name the difference
    if isinstance(model, AcousticModel):
        return adopt_own_model(model, asked, preset, earlier.recipe if earlier else None)
    hparams = resolve_hparams(asked, earlier.recipe.hparams if earlier else kind.default_hparams)
    if earlier and kind in MODELS.values() and preset in (None, earlier.recipe.preset):
        with no_larger_than(earlier):
            return kind(hparams, check_has_no_own_parts(earlier.recipe).sizes)
    if preset is not None and not hasattr(kind, "presets"):
        raise InputError(f"{kind.__name__} has no presets, so preset cannot be {preset!r}")
    return kind(hparams) if preset is None else kind(hparams, preset)


def class_of(model: object) -> Any:
    kind = MODELS.get(model) if isinstance(model, str) else model if isinstance(model, type) else type(model)
    if kind is None or not issubclass(kind, AcousticModel):
        given = repr(model) if kind is None else f"a {kind.__name__}"
        raise InputError(f"model must be {' or '.join(map(repr, MODELS))}, or an AcousticModel, not {given}")
    return kind


def resolve_hparams(asked: Settings, base: Hparams) -> Hparams:
    if isinstance(asked, type) and issubclass(asked, Hparams):  # class H(Hparams): ..., given as it is
        asked = asked()
    return asked.replace() if isinstance(asked, Hparams) else base.replace(**(asked or {}))


def adopt_own_model(
    model: AcousticModel, asked: Settings, preset: str | None, earlier: Recipe | None
) -> AcousticModel:
    base, bound = model.hparams, {name: getattr(model.hparams, name) for name in model.bound_settings}
    # A model that was given only the settings that shape it leaves the others to the earlier run.
    if earlier and base == model.default_hparams.replace(**bound):
        base = earlier.hparams.replace(**bound)
    hparams = resolve_hparams(asked, base)
    if found := differences(model.hparams, hparams, model.bound_settings):
        raise InputError(f"the model was built with other settings: {'; '.join(found)}")
    if preset is not None and preset != (own := describe_model(model)["preset"]):
        raise InputError(f"the model's sizes are {own!r}, so preset cannot be {preset!r}")
    model.hparams = hparams
    return model


def check_has_no_own_parts(recipe: Recipe) -> Recipe:
    if recipe.custom_parts or recipe.model == CUSTOM:
        raise InputError(
            f"this voice has parts of your own ({', '.join(map(str, recipe.custom_parts))}); "
            "in Python, pass their class, or a model built the same way, as model="
        )
    return recipe


@contextmanager
def no_larger_than(saved: SavedVoice) -> Iterator[None]:
    """Stop building as soon as the model outgrows its checkpoint: stored sizes can claim anything."""
    with unpacking(saved.checkpoint):
        storages = {
            each.untyped_storage().data_ptr(): each.untyped_storage() for each in saved.weights.values()
        }
    left = sum(each.nbytes() for each in storages.values()) + SPARE_WEIGHTS

    def count(_module: nn.Module, _name: str, tensor: Tensor | None) -> None:
        nonlocal left
        if (left := left - (0 if tensor is None else tensor.numel())) < 0:
            raise InputError(
                f"{saved.checkpoint} names layer sizes far larger than the weights that it holds"
            )

    with nn.modules.module.register_module_parameter_registration_hook(count):
        yield


def model_differences(
    saved: Recipe, model: AcousticModel, settings: tuple[str, ...] = (), sizes: bool = True
) -> list[str]:
    """How `model` is not the one of the recipe: in its kind, or else its settings, sizes and parts."""
    here = describe_model(model)
    parts = [", ".join(each) or "none" for each in (saved.custom_parts, here["custom_parts"])]
    found = (
        [] if parts[0] == parts[1] else [f"the model's own parts are {parts[0]} there and {parts[1]} here"]
    )
    if saved.model != here["model"]:
        return [f"model is {saved.model!r} there and {here['model']!r} here", *found]
    if sizes and saved.preset != here["preset"]:
        found.insert(0, f"preset is {saved.preset!r} there and {here['preset']!r} here")
    elif sizes and saved.sizes is not None:
        found = differences(saved.sizes, here["sizes"]) + found
    return differences(saved.hparams, model.hparams, settings) + found


def rebuild_model(saved: SavedVoice, given: Model | None) -> AcousticModel:
    """A stored voice's model, with its weights. One with parts of your own has to be `given`."""
    model = build_model(given, None, None, saved)
    if found := model_differences(saved.recipe, model, model.bound_settings, sizes=False):
        raise InputError(f"{saved.checkpoint.parent} holds another model: {'; '.join(found)}")
    model.hparams = saved.recipe.hparams
    load_weights(model, saved.weights, saved.checkpoint)
    return model


def start_from(source: SavedVoice, model: AcousticModel, run: object) -> None:
    """Give `model` a run's weights. Speakers, parts and dropout rates may differ, as long as those fit."""
    alike = {name: describe_model(model)[name] for name in ("custom_parts", "sizes")}
    alike["hparams"] = source.recipe.hparams.replace(speakers=model.hparams.speakers)
    if found := model_differences(dataclasses.replace(source.recipe, **alike), model, model.bound_settings):
        raise InputError(f"cannot fine-tune from {run}: {'; '.join(found)}")
    load_weights(model, first_weights(model, source), run)


def first_weights(model: AcousticModel, source: SavedVoice) -> Mapping[str, Tensor]:
    """The weights to fine-tune from. Other speakers than the source's begin with new vectors."""
    if model.hparams.speakers == source.recipe.hparams.speakers:
        return source.weights
    new = {name: each for name, each in model.state_dict().items() if name.endswith(SPEAKER_WEIGHTS)}
    return {name: each for name, each in source.weights.items() if not name.endswith(SPEAKER_WEIGHTS)} | new


def load_weights(model: nn.Module, weights: Mapping[str, Tensor], path: object) -> None:
    with unpacking(path):
        check_weights_fit(model, weights, str(path))
        model.load_state_dict(weights)
