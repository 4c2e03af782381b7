"""Checks for chapter 07, Shared embeddings."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from helpers.exercises.hints import as_tensor, close, require
from helpers.seq2seq.embeddings import TokenEmbedding
from helpers.seq2seq.encoder_decoder import EncoderDecoder
from helpers.seq2seq.recurrent import RecurrentDecoder, RecurrentEncoder


def exercise_1(add_pieces: Callable[[Any, int], Any]) -> None:
    """A larger vocabulary for a tied model."""
    for pieces, count in ((12, 3), (9, 1)):
        table = TokenEmbedding(pieces, 4)
        model = EncoderDecoder(RecurrentEncoder(table, 6), RecurrentDecoder(table, 6, tie_output=True))
        inputs = (torch.tensor([[5, 6, 1]]), torch.tensor([3]), torch.tensor([[2, 7]]))
        rows, logits = table.weight.detach().clone(), model(*inputs)

        grown = add_pieces(model, count)
        require(isinstance(grown, EncoderDecoder), "Return the model.")
        source, target, output = grown.encoder.embedding, grown.decoder.embedding, grown.decoder.output
        for name, layer in (
            ("encoder's table", source),
            ("decoder's table", target),
            ("output layer", output),
        ):
            require(
                len(layer.weight) == pieces + count,
                f"The {name} has {len(layer.weight)} rows, and should have {pieces + count}. "
                "A layer holds on to the old tensor until it is given the new one.",
            )
        require(source.weight is target.weight, "Encoder and decoder now have a table each.")
        require(output.weight is source.weight, "The output layer's weight is no longer the table itself.")
        require(source.weight.requires_grad, "The new table is frozen, and could not learn.")
        require(close(source.weight[:pieces], rows), "The old pieces have lost the rows that they learned.")
        require(
            output.bias is not None and len(output.bias) == pieces + count,
            "The output layer also has a bias, with one number for each piece.",
        )
        require(
            close(grown(*inputs)[:, :, :pieces], logits),
            "The old pieces' logits have changed. Did their biases, and the table's scaling, survive?",
        )


def exercise_2(attend: Callable[[Tensor, Tensor, Tensor], Any]) -> None:
    """Dot-product attention that ignores padding."""
    for positions, real, size in ((3, 3, 4), (5, 5, 9), (6, 2, 4), (4, 1, 16)):
        query, values, mask = torch.randn(size), torch.randn(positions, size), torch.arange(positions) < real
        scores, kept = values[:real] @ query, values[:real]
        got = as_tensor(attend(query.clone(), values.clone(), mask.clone()), (size,), "The context")
        if close(got, (scores / size**0.5).softmax(dim=0) @ kept):
            continue
        require(not close(got, scores.softmax(dim=0) @ kept), "The weights are too sharp. Scale the scores.")
        require(
            real < positions, "With no padding at all, the context is not the weighted average asked for."
        )
        require(
            not close(got, (values @ query / size**0.5 * mask).softmax(dim=0) @ values),
            "Padding still gets weight. What does a softmax make of a score of 0?",
        )
        require(False, "Padding changes the context. The real positions' weights alone must sum to 1.")


def exercise_3(hidden_tokens: Callable[[int], Any]) -> None:
    """The bug: a future mask the wrong way round."""
    for steps in (4, 1, 7):
        mask = as_tensor(hidden_tokens(steps), (steps, steps), "The mask")
        require(mask.dtype == torch.bool, "Keep it True and False: PyTorch adds other masks to the scores.")
        seen = (~mask[0]).nonzero().flatten().tolist()
        require(
            not (~mask).triu(1).any(),
            f"Of {steps} tokens, step 0 may see {seen}. Some step sees its future: what does True mean?",
        )
        require(
            not mask.diagonal().any(),
            f"A step may not see its own input, so step 0 sees {seen}. A softmax over nothing gives NaN.",
        )
        require(not mask.tril().any(), "The future is hidden, but so is some of the past.")
