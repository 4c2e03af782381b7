"""Text: from what people type, through what they say, to the ids that a model reads."""

import lazy_loader

# Each name is imported on first use. __init__.pyi tells editors and type checkers the same.
HOMES = {
    "special_tokens": ["BOS_ID", "EOS_ID", "PAD_ID"],
    "text.korean.normalization": ["normalize"],
    "text.korean.pronunciation": ["pronounce", "trace_pronunciation"],
    "text.language": ["Language"],
    "text.preprocessing": ["Encoded", "MAX_TEXT_LENGTH", "TextPreprocessing"],
    "text.sentences": ["split_sentences"],
    "text.subwords": ["Subwords"],
    "text.symbols": ["SYMBOLS"],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("helpers", submod_attrs=HOMES)
