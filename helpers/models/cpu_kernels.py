"""A convolution and a GRU that give PyTorch's results, and train more quickly on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from helpers.seq2seq.recurrent import Bidirectional


def time_first(values: Tensor) -> Tensor:
    """(batch, channels, time) -> (time, batch, channels). A view: nothing is copied."""
    return values.permute(2, 0, 1)


def time_last(values: Tensor) -> Tensor:
    """The inverse of `time_first`."""
    return values.permute(1, 2, 0)


class Conv1d(nn.Conv1d):
    """nn.Conv1d that keeps the length, and has no bias: (batch, input_size, time) -> (batch, size, time).

    Training on a CPU takes a quicker way to the same result.
    """

    def __init__(self, input_size: int, size: int, width: int) -> None:
        super().__init__(input_size, size, width, padding=width // 2, bias=False)

    def forward(self, inputs: Tensor) -> Tensor:
        time, width = inputs.size(2), self.kernel_size[0]
        if not trains_on_cpu(self, inputs):
            return super().forward(inputs)[:, :, :time]  # an even width gives one too many
        taps = self.weight.permute(2, 1, 0).contiguous()  # (width, input_size, size)
        # With time first in memory, each tap of the filter is one large matrix product.
        no_bias = taps.new_zeros(self.out_channels)
        outputs = functional.conv_tbc(time_first(inputs).contiguous(), taps, no_bias, width // 2)
        # conv_tbc needs a contiguous gradient, which the way back through flatten gives it.
        return time_last(outputs.flatten().view_as(outputs)[:time])


def trains_on_cpu(module: nn.Module, inputs: Tensor) -> bool:
    """Where the quicker ways pay. A GPU has kernels of its own, and 16 bits would round too coarsely."""
    return module.training and inputs.is_cpu and not torch.is_autocast_enabled("cpu")


class GRU(nn.GRU):
    """One batch-first layer of nn.GRU, with the same weights and the same results."""

    weight_ih_l0: Tensor
    bias_ih_l0: Tensor

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__(input_size, size, batch_first=True)

    def forward(self, inputs: Tensor, hidden: Tensor | None = None) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """(batch, time, input_size) -> (batch, time, size), and the last state as (1, batch, size)."""
        if not trains_on_cpu(self, inputs):
            return super().forward(inputs, hidden)  # type: ignore[has-type]
        first = inputs.new_zeros(len(inputs), self.hidden_size) if hidden is None else hidden[0]
        steps = inputs.transpose(0, 1).contiguous()
        from_inputs = nn.functional.linear(steps, self.weight_ih_l0, self.bias_ih_l0)
        states = Recurrence.apply(from_inputs, first, self.weight_hh_l0, self.bias_hh_l0)
        return states.transpose(0, 1), states[-1:]


class BidirectionalGRU(Bidirectional):
    """(batch, time, size) -> (batch, time, 2 * size), by two of the GRUs above."""

    def __init__(self, size: int) -> None:
        nn.Module.__init__(self)  # Bidirectional's own would build two of PyTorch's
        self.left_to_right, self.right_to_left = GRU(size, size), GRU(size, size)


class Recurrence(torch.autograd.Function):
    """The inputs' share of the three gates, (time, batch, 3 * size) -> the states, (time, batch, size).

    Autograd goes back through a GRU with some twenty small operations for each step. But only the hidden
    state's gradient has to wait for the step after it: all else can be computed for every step at once.
    """

    @staticmethod
    def forward(context: Any, from_inputs: Tensor, first: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        size, transposed = first.size(1), weight.T.contiguous()
        from_state = bias.expand_as(from_inputs).clone()
        gates, new = (part.clone() for part in from_inputs.split(2 * size, dim=2))
        states, state = torch.empty_like(new), first
        parts = (from_state, *from_state.split(2 * size, dim=2), gates, *gates.chunk(2, dim=2), new, states)
        # Each name in the loop is one step's slice of a tensor above, which is filled in place.
        for mixed, for_gates, for_new, both, reset, keep, candidate, result in zip(*parts, strict=True):
            mixed.addmm_(state, transposed)
            both.add_(for_gates).sigmoid_()
            candidate.addcmul_(reset, for_new).tanh_()
            state = torch.lerp(candidate, state, keep, out=result)
        context.save_for_backward(first, states, gates, new, from_state[:, :, 2 * size :], weight)
        return states

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, from_above: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        first, states, gates, new, for_new, weight = context.saved_tensors
        before, (reset, keep) = torch.cat([first[None], states[:-1]]), gates.chunk(2, dim=2)
        # How much each state moves with what went into its candidate, and into each gate.
        by_new = (1 - keep) * (1 - new * new)
        by_for_new = by_new * reset
        by_reset = by_for_new * (1 - reset) * for_new
        by_keep = (states - new) * (1 - keep)
        mixed = torch.stack([by_reset, by_keep, by_for_new], dim=2)  # (time, batch, 3, size)

        totals, carried = from_above.clone(memory_format=torch.contiguous_format), torch.zeros_like(first)
        for total, step, kept in reversed(list(zip(totals, mixed, keep, strict=True))):
            step.mul_(total.add_(carried)[:, None])  # from here on, the gradient itself
            carried = (total * kept).addmm_(step.flatten(1), weight)

        rows = mixed.flatten(2).flatten(0, 1)
        for_weight, for_bias = rows.T @ before.flatten(0, 1), rows.sum(dim=0)
        torch.mul(totals, by_new, out=mixed[:, :, 2])  # the inputs reach the candidate without the reset gate
        return mixed.flatten(2), carried, for_weight, for_bias
