"""Band powers on the analysis grid, as `src/dsp` computes them: a 60 ms Hann window and triangular bands."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

WINDOW_SAMPLES = 960
BIN_HZ = 16_000 / WINDOW_SAMPLES
MIN_POWER = 1e-24
MEL_CENTRES_HZ = tuple(np.geomspace(750, 8300, 80) - 700)
FINE_CENTRES_HZ = tuple(BIN_HZ * np.r_[np.arange(112), np.geomspace(112, WINDOW_SAMPLES // 2, 48)])


@cache
def create_filterbank(centres_hz: tuple[float, ...]) -> Tensor:
    """[bin, band]"""
    bins_hz = np.arange(WINDOW_SAMPLES // 2 + 1) * BIN_HZ
    weights = np.stack([np.interp(bins_hz, centres_hz, row) for row in np.eye(len(centres_hz))], 1)
    return torch.tensor(weights, dtype=torch.float32)


def compute_spectra(samples: Tensor, hop_samples: int) -> Tensor:
    """[example, frame, bin]; frame `f` is centred on sample `f * hop_samples`."""
    frames = functional.pad(samples, (WINDOW_SAMPLES // 2,) * 2).unfold(1, WINDOW_SAMPLES, hop_samples)
    return torch.fft.rfft(frames[:, : samples.shape[1] // hop_samples] * torch.hann_window(WINDOW_SAMPLES))


def synthesize_samples(spectra: Tensor, hop_samples: int) -> Tensor:
    """The inverse of `compute_spectra`, by weighted overlap-add; it is exact from one window inside the edges."""
    window = torch.hann_window(WINDOW_SAMPLES)
    parts = (torch.fft.irfft(spectra) * (window * hop_samples / window.square().sum())).split(hop_samples, 2)
    shifted = [functional.pad(part, (0, 0, index, len(parts) - index)) for index, part in enumerate(parts)]
    return torch.stack(shifted).sum(0).flatten(1)[:, WINDOW_SAMPLES // 2 :][:, : spectra.shape[1] * hop_samples]


def compute_band_powers(spectra: Tensor, centres_hz: tuple[float, ...]) -> Tensor:
    return (spectra.real.square() + spectra.imag.square()) @ create_filterbank(centres_hz)


def compute_moving_mean(values: Tensor, context_frames: int) -> Tensor:
    """The mean of [example, frame, column] over the frames that exist within `context_frames` on each side."""
    means = functional.avg_pool1d(values.mT, 2 * context_frames + 1, 1, context_frames, count_include_pad=False)
    return means.mT


def compute_local_levels(powers: Tensor, context_frames: int) -> Tensor:
    """[example, frame, 1]"""
    return compute_moving_mean(powers.sum(2, keepdim=True), context_frames) + MIN_POWER
