"""The layers of the built-in networks; `src/engines/default/network/layers.ts` runs the same ones.

Activations have zeros beyond their edges, and keep their channels last in memory, which is fastest on a CPU.
Every weight is a matrix, [output, input], in the order that the product reads it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional


class GridLayer(nn.Linear):
    """A 3 x 3 convolution of [batch, channel, frame, band]."""

    def __init__(self, inputs: int, outputs: int):
        super().__init__(9 * inputs, outputs)

    def forward(self, grid: Tensor) -> Tensor:
        kernel = self.weight.view(self.out_features, 3, 3, -1).permute(0, 3, 2, 1)
        return functional.conv2d(grid, kernel.contiguous(memory_format=torch.channels_last), self.bias, padding=1)


class TimeStack(nn.Module):
    """Residual convolutions in time, three taps each, on [batch, frame, channel]."""

    def __init__(self, width: int, dilations: list[int]):
        super().__init__()
        self.register_buffer("dilations", torch.tensor(dilations))
        self.host_dilations = tuple(dilations)
        self.blocks = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)

    def forward(self, state: Tensor) -> Tensor:
        state = state.unsqueeze(1).permute(0, 3, 1, 2)
        for block, dilation in zip(self.blocks, self.host_dilations):
            kernel = block.weight.view(block.out_features, 1, 3, -1).permute(0, 3, 1, 2)
            state = state + functional.conv2d(state.relu(), kernel, block.bias, 1, (0, dilation), (1, dilation))
        return state.permute(0, 2, 3, 1).squeeze(1)
