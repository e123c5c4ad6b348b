"""The inputs of the activity and segmentation networks; `test/default/networks.test.ts` compares the product's."""

import torch
from torch import Tensor

from .bands import MIN_POWER, compute_local_levels, compute_moving_mean

LOG_SCALE = 0.25


def compute_floor(logs: Tensor, direction: int) -> Tensor:
    """Each band's smoothed minimum over the 64 frames before (`direction` -1) or after (1)."""
    frame_indices = torch.arange(logs.shape[1])

    def shift(values: Tensor, distance: int) -> Tensor:
        return values[:, (frame_indices + direction * distance).clamp(0, logs.shape[1] - 1)]

    floor = logs
    for distance in (1, 2):
        floor = (floor + shift(floor, distance)) / 2
    for distance in (1, 2, 4, 8, 16, 32):
        floor = torch.minimum(floor, shift(floor, distance))
    return floor


def compute_activity_features(powers: Tensor) -> Tensor:
    """[example, mel frame, 4 x band]: log power over the floor before and after, the mean and the local level."""
    levels = compute_local_levels(powers, 32)
    logs = (powers + levels * 1e-8).log()
    references = (
        compute_floor(logs, -1) + 2,
        compute_floor(logs, 1) + 2,
        compute_moving_mean(logs, 128),
        levels.log() - 7,
    )
    return LOG_SCALE * torch.cat([logs - reference for reference in references], 2)


def compute_segmentation_features(powers: Tensor, mask: Tensor) -> Tensor:
    """[example, mel frame, 3 x band]: log speech and mixture powers over the window's mean, and the ratio mask."""
    relative = powers / (powers.mean((1, 2), keepdim=True) + MIN_POWER)
    logs = [LOG_SCALE * (values + 1e-7).log() + 1.5 for values in (relative * mask, relative)]
    return torch.cat([*logs, mask], 2)
