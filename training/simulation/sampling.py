"""Random tensors on the default device, and the time grid of the simulation."""

import math

import numpy as np
import torch
from torch import Tensor

RATE_HZ = 16_000
#: The hop of a mel frame, 30 ms. Turns and gains are planned on this grid.
HOP_SAMPLES = 480


def upload_array(array: np.ndarray) -> Tensor:
    """Copy to the default device, without waiting for its queued work."""
    return torch.from_numpy(array).to(torch.get_default_device(), non_blocking=True)


def sample_uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def sample_log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return sample_uniform(math.log(low), math.log(high), *shape).exp()


def sample_bernoulli(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability


def sample_curve(row_count: int, knot_count: int, length: int) -> Tensor:
    """[row, length]: linear interpolation between standard normal knots."""
    knots = torch.randn(row_count, 1, knot_count)
    return torch.nn.functional.interpolate(knots, length, mode="linear", align_corners=True)[:, 0]


def upsample_gains(gains: Tensor, hop_samples: int = HOP_SAMPLES) -> Tensor:
    """[row, frame] to [row, sample], by linear interpolation between the frames' centres."""
    neighbours = torch.cat([gains[:, :1], gains, gains[:, -1:]], 1).float().unfold(1, 3, 1)
    positions = (torch.arange(hop_samples) + 0.5) / hop_samples + 0.5
    return (neighbours @ (1 - (positions - torch.arange(3)[:, None]).abs()).relu()).flatten(1)


def db_to_amplitude(level_db: Tensor) -> Tensor:
    return (level_db * (math.log(10) / 20)).exp()


def normalize_rms(samples: Tensor) -> Tensor:
    return samples * (samples.square().mean(-1, keepdim=True) + 1e-12).rsqrt()
