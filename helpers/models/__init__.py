"""The models of the course, their parts, and decoding. No files, no plots, no training loops."""

import lazy_loader

# Each name is imported on first use. __init__.pyi tells editors and type checkers the same.
HOMES = {
    "masks": ["length_mask", "masked_l1"],
    "models.acoustic": ["AcousticModel"],
    "models.duration.model": ["DurationModel"],
    "models.duration.monotonic": ["monotonic_alignment"],
    "models.duration.sizes": ["DurationSizes"],
    "models.tacotron.attention": ["AdditiveAttention", "LocationAttention"],
    "models.tacotron.cbhg": ["CBHG", "Prenet"],
    "models.tacotron.model": ["Tacotron"],
    "models.tacotron.sizes": ["TacotronSizes"],
    "models.vocoder.base": ["Vocoder"],
    "seq2seq.embeddings": ["TokenEmbedding"],
    "seq2seq.encoder_decoder": ["EncoderDecoder", "Memory"],
    "seq2seq.recurrent": ["DotAttention", "RecurrentDecoder", "RecurrentEncoder"],
    "seq2seq.search": ["Decoded", "beam_search", "greedy_search"],
    "seq2seq.transformer": ["TransformerDecoder", "TransformerEncoder"],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("helpers", submod_attrs=HOMES)
