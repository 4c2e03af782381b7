"""Bringing a stored checkpoint up to date as it is read."""

from typing import Any

# A model is known by weights that only it has. Then: how the names of its weights began, and how they do now.
RENAMED = [
    (("outline.aligner.curves", "velocity.input.weight"), {"outline.": "duration_model."}),
    (
        ("aligner.curves", "ear.output.weight"),
        {
            "aligner.curves": "aligner.gaussians",
            "ear.": "phoneme_classifier.",
            "prosody.places.": "prosody.context.",
        },
    ),
]


def migrate(contents: dict[str, Any]) -> dict[str, Any]:
    weights = contents.get("model")
    if not isinstance(weights, dict) or not all(isinstance(name, str) for name in weights):
        return contents  # whoever uses it will name the damage
    for (first, second), changes in RENAMED:
        # The model may be a part of one that a reader wrote, so its weights may have any prefix.
        for prefix in [name.removesuffix(first) for name in weights if name.endswith(first)]:
            if prefix + second in weights:
                for old, new in changes.items():
                    weights = renamed(weights, prefix + old, prefix + new)
                    contents["model"] = weights
    return contents


def renamed(weights: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    return {
        new + name.removeprefix(old) if name.startswith(old) else name: each for name, each in weights.items()
    }
