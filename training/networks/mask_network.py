"""The network of the detector and the refiner; `src/engines/default/network/mask-network.ts` explains and runs it."""

import torch
from torch import Tensor, nn

from .layers import GridLayer, TimeStack

GRID_CHANNELS = 8


class MaskNetwork(nn.Module):
    def __init__(self, bands: int, planes: int, pooled_frames: int, width: int, dilations: list[int], events: int):
        super().__init__()
        self.bands, self.pooled_frames = bands, pooled_frames
        self.entry = nn.Linear(planes * bands, width)
        self.stack = TimeStack(width, dilations)
        self.hints = nn.Linear(width, (GRID_CHANNELS - planes) * bands)
        self.events = nn.Linear(width, events)
        self.expand = GridLayer(GRID_CHANNELS, 16)
        self.narrow = GridLayer(16, GRID_CHANNELS)
        self.exit = nn.Parameter(torch.tensor([1.0, -1.0]).repeat(GRID_CHANNELS // 2))

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the mask, [batch, frame, band], and of the events, from [batch, frame, plane x band]."""
        pooled = planes if self.pooled_frames == 1 else (planes[:, 0::2] + planes[:, 1::2]) / 2
        state = self.stack(self.entry(pooled)).relu()
        hints = self.hints(state)
        if self.pooled_frames > 1:
            hints = hints.repeat_interleave(self.pooled_frames, 1)
        grid = torch.cat([planes.to(hints.dtype), hints], 2).unflatten(2, (GRID_CHANNELS, self.bands)).transpose(1, 2)
        mixed = self.narrow(self.expand(grid.contiguous(memory_format=torch.channels_last)).relu_()).relu_()
        # One product serves 16 bands at a time: a single output column would be several times slower.
        correction = mixed.permute(0, 2, 3, 1).reshape(-1, 16 * GRID_CHANNELS) @ torch.kron(torch.eye(16), self.exit[:, None])
        logits = hints[..., : self.bands].float() + correction.view(*planes.shape[:2], self.bands)
        return logits, self.events(state).float()
