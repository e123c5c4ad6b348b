"""Synthetic noise that widens the small recorded collection. Each function gives [clip, sample]."""

import torch
from torch import Tensor

from .channels import sample_equalizers
from .sampling import (
    RATE_HZ,
    db_to_amplitude,
    normalize_rms,
    sample_bernoulli,
    sample_curve,
    sample_log_uniform,
    sample_uniform,
)

CLIP_SAMPLES = 12 * RATE_HZ


def apply_random_filters(samples: Tensor, max_deviation_db: float) -> Tensor:
    spectra = torch.fft.rfft(samples)
    row_count, bin_count = spectra.shape
    tilts = torch.linspace(30, RATE_HZ / 2, bin_count) ** sample_uniform(-1.1, 0.1, row_count, 1)
    return normalize_rms(torch.fft.irfft(spectra * tilts * sample_equalizers(row_count, bin_count, max_deviation_db)))


def synthesize_stationary(clip_count: int) -> Tensor:
    return apply_random_filters(torch.randn(clip_count, CLIP_SAMPLES), 10)


def integrate_frequency(frequencies_hz: Tensor) -> Tensor:
    """The phase in cycles."""
    return frequencies_hz.double().cumsum(1) / RATE_HZ


def synthesize_machines(clip_count: int) -> Tensor:
    """Harmonics of a drifting fundamental, with a whine, over amplitude-modulated noise."""
    drift = sample_curve(clip_count, 8, CLIP_SAMPLES) * sample_log_uniform(0.001, 0.1, clip_count, 1)
    fundamentals_hz = sample_log_uniform(25, 500, clip_count, 1) * drift.exp()
    phases = (integrate_frequency(fundamentals_hz) % 1).float() * 2 * torch.pi
    hum = torch.zeros(clip_count, CLIP_SAMPLES)
    for harmonic in (*range(1, 17), 23, 37, 61):
        gains = db_to_amplitude(8 * torch.randn(clip_count, 1)) * (harmonic * fundamentals_hz < 7800)
        hum += gains * torch.sin(harmonic * phases + harmonic**2)
    rotation = torch.arange(CLIP_SAMPLES) / RATE_HZ * sample_log_uniform(2, 40, clip_count, 1) * 2 * torch.pi
    floor = synthesize_stationary(clip_count) * (1 + sample_uniform(0, 1, clip_count, 1) ** 2 * rotation.sin())
    return apply_random_filters(hum, 8) + floor * db_to_amplitude(sample_uniform(-15, 12, clip_count, 1))


def synthesize_impacts(clip_count: int) -> Tensor:
    """Decaying bursts, periodic or at random times, which start and stop in groups."""
    rates_hz = sample_log_uniform(1.5, 25, clip_count, 1)
    periodic = torch.arange(CLIP_SAMPLES) % (RATE_HZ / rates_hz).long() == 0
    irregular = (torch.rand(clip_count, CLIP_SAMPLES) < rates_hz / RATE_HZ) * torch.randn(clip_count, CLIP_SAMPLES)
    onsets = torch.where(sample_bernoulli(0.5, clip_count, 1), periodic.float(), irregular)
    onsets *= sample_curve(clip_count, 20, CLIP_SAMPLES) > sample_uniform(-1.5, 0.3, clip_count, 1)
    decays = (-torch.arange(CLIP_SAMPLES) / RATE_HZ / sample_log_uniform(0.003, 0.12, clip_count, 1)).exp()
    ringing = torch.fft.irfft(torch.fft.rfft(onsets) * torch.fft.rfft(decays * torch.randn(clip_count, CLIP_SAMPLES)))
    floor = synthesize_stationary(clip_count) * db_to_amplitude(sample_uniform(-40, -3, clip_count, 1))
    return apply_random_filters(ringing, 12) + floor


def synthesize_chirps(clip_count: int) -> Tensor:
    """Gated tones: birds, alarms and beeps."""
    glides = sample_curve(clip_count, 150, CLIP_SAMPLES) * sample_log_uniform(0.002, 0.2, clip_count, 1)
    frequencies_hz = (sample_log_uniform(500, 5500, clip_count, 1) * glides.exp()).clamp(max=7800)
    tones = ((integrate_frequency(frequencies_hz) % 1).float() * 2 * torch.pi).sin()
    gates = (3 * sample_curve(clip_count, 90, CLIP_SAMPLES)).clamp(0, 1)
    return tones * gates + synthesize_stationary(clip_count) * db_to_amplitude(sample_uniform(-35, -3, clip_count, 1))


def synthesize_tunes(clip_count: int) -> Tensor:
    """Notes of a few steady harmonics, as ringtones and music on hold have them."""
    note_indices = (torch.arange(CLIP_SAMPLES) / RATE_HZ * sample_log_uniform(1.5, 9, clip_count, 1)).long()
    semitones = torch.randint(13, (clip_count, 128)).take_along_dim(note_indices, 1)
    frequencies_hz = sample_log_uniform(90, 700, clip_count, 1) * 2 ** (semitones / 12)
    phases = (integrate_frequency(frequencies_hz) % 1).float() * 2 * torch.pi
    harmonic_counts, slopes = sample_log_uniform(1, 12, clip_count, 1), sample_uniform(0.3, 2, clip_count, 1)
    return torch.stack(
        [
            (harmonic * phases).sin()
            * harmonic**-slopes
            * (harmonic <= harmonic_counts)
            * (harmonic * frequencies_hz < 7800)
            for harmonic in range(1, 12)
        ]
    ).sum(0)
