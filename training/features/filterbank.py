"""Kaldi's mel filterbank (Povey and others, 2011), for the speaker model and its teacher."""

from functools import cache

import torch
from torch import Tensor

FFT_SIZE, FRAME_SAMPLES, HOP_SAMPLES, BAND_COUNT = 512, 400, 160, 80
PRE_EMPHASIS = 0.97


@cache
def create_mel_weights() -> Tensor:
    """[bin, band]: triangles that are linear in mel, from 20 Hz to 8 kHz."""
    low_mel, high_mel = torch.log1p(torch.tensor([20, 8000]) / 700)
    bin_mels = torch.log1p(torch.linspace(0, 8000, FFT_SIZE // 2 + 1) / 700)
    positions = (bin_mels - low_mel) / (high_mel - low_mel) * (BAND_COUNT + 1)
    return (1 - (positions[:, None] - torch.arange(1, BAND_COUNT + 1)).abs()).clamp(min=0)


def compute_frame_spectra(samples: Tensor, window: str = "hamming") -> Tensor:
    """[example, frame, bin], after DC removal and pre-emphasis. `window` is "povey" or "hamming"."""
    frames = samples.unfold(1, FRAME_SAMPLES, HOP_SAMPLES)
    frames = frames - frames.mean(2, keepdim=True)
    frames = frames - PRE_EMPHASIS * torch.cat([frames[..., :1], frames[..., :-1]], 2)
    if window == "povey":
        return torch.fft.rfft(frames * torch.hann_window(FRAME_SAMPLES, False) ** 0.85, FFT_SIZE)
    return torch.fft.rfft(frames * torch.hamming_window(FRAME_SAMPLES, False), FFT_SIZE)


def compute_teacher_features(samples: Tensor, window: str) -> Tensor:
    """[example, frame, band]: log powers less each band's mean."""
    powers = compute_frame_spectra(samples, window).abs().square() @ create_mel_weights()
    logs = powers.clamp(min=1.19e-7).log()
    return logs - logs.mean(1, keepdim=True)


def compute_speaker_features(bin_powers: Tensor) -> Tensor:
    """[example, frame, band]: log powers over their mean, with a floor 60 dB below it."""
    powers = bin_powers @ create_mel_weights()
    return (powers / (powers.mean((1, 2), keepdim=True) + 1e-24) + 1e-6).log()
