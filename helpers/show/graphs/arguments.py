"""Checking a model and its inputs before it is looked at, and making some up for an AcousticModel."""

import copy
import inspect
from typing import Any

import torch
from torch import nn

from helpers.batch import Batch
from helpers.errors import InputError, check_whole
from helpers.models.acoustic import AcousticModel
from helpers.show.graphs.probing import named_tensors

_FIELDS = ("texts", "text_lengths", "mels", "mel_lengths", "specs")  # in the order that `forward` takes them


def check_model(model: object, depth: object) -> None:
    if not isinstance(model, nn.Module):
        raise InputError(f"expected a model (an nn.Module), not {type(model).__name__}")
    if depth is not None:
        check_whole("depth", depth, lowest=0)
    if any(nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
        raise InputError("the model has lazy layers whose sizes are not set yet: call it once first")


def checked_call(model: Any, inputs: tuple[Any, ...], keywords: dict[str, Any], depth: object) -> Any:
    """The module to call, and the inputs to call it with."""
    check_model(model, depth)
    if isinstance(model, AcousticModel) and not keywords:
        return _acoustic_call(model, inputs)
    if not any(named_tensors((inputs, keywords))):
        raise InputError("pass the tensors that the model is called with, as in (model, texts, lengths)")
    return model, inputs


def _acoustic_call(model: AcousticModel, inputs: tuple[Any, ...]) -> tuple[nn.Module, tuple[Any, ...]]:
    """`forward` if the inputs fit it or a Batch can fill it, else `speak` for ids, else `loss`."""
    parameters = inspect.signature(model.forward).parameters.values()
    needs = [p.name for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    is_batch = len(inputs) == 1 and isinstance(inputs[0], Batch)
    if 0 < len(needs) <= len(inputs) and not is_batch:
        return model, inputs
    if len(inputs) == 1 and getattr(inputs[0], "ndim", None) == 1:
        return _running(model, "speak"), inputs
    batch = inputs[0] if is_batch else _example(model, inputs)
    if needs and set(needs) <= set(_FIELDS):
        return model, tuple(getattr(batch, name) for name in needs)
    return _running(model, "loss"), (batch,)


def _running(model: nn.Module, method: str) -> nn.Module:
    """A shallow copy whose `forward` is that method. It takes two, since the method may call the real one."""
    outer, inner = copy.copy(model), copy.copy(model)
    outer.forward, inner.training = getattr(inner, method), False
    return outer


def _example(model: AcousticModel, inputs: tuple[Any, ...]) -> Batch:
    """A batch of the model's own sizes, which begins with whatever was given."""
    if len(inputs) > len(_FIELDS) or any(getattr(each, "ndim", 0) == 0 for each in inputs):
        raise InputError(f"pass a Batch, or tensors in this order: {', '.join(_FIELDS)}")
    given, hparams = dict(zip(_FIELDS, inputs, strict=False)), model.hparams
    device = next(model.parameters(), torch.empty(0)).device
    texts = given.get("texts", 2 + torch.arange(24, device=device).view(2, 12) % (model.n_symbols - 2))
    frames = given["mels"].size(1) if "mels" in given else 12 * hparams.reduction_factor
    mels, specs = (texts.new_ones(len(texts), frames, n) / 2 for n in (hparams.n_mels, hparams.n_bins))
    lengths = [texts.new_full(texts.shape[:1], size) for size in (texts.size(-1), frames)]
    return Batch(texts, lengths[0], mels, specs, lengths[1], [""] * len(texts))._replace(**given)
