"""Single-speaker crops in noise, rooms and telephone lines, as the speaker model's input."""

import torch
from torch import Tensor

from features.filterbank import FFT_SIZE, compute_frame_spectra, compute_speaker_features

from .channels import add_codec_noise, sample_equalizers, sample_highpass, sample_lowpass
from .material import Material
from .sampling import RATE_HZ, db_to_amplitude, normalize_rms, sample_bernoulli, sample_uniform

#: Quefrencies below this, 2 ms, are the spectral envelope.
ENVELOPE_SAMPLES = 32
#: Where the product detects a telephone, its filterbank drops the bins above this.
NARROWBAND_EDGE_HZ = 3700


def shift_pitch(spectra: Tensor, ratios: Tensor) -> Tensor:
    """Scale the harmonics of [row, frame, bin] spectra by [row] ratios, and keep their envelope."""
    bin_count = spectra.shape[2]
    quefrencies = torch.arange(FFT_SIZE)
    lifter = (torch.minimum(quefrencies, FFT_SIZE - quefrencies) < ENVELOPE_SAMPLES).float()
    smoothing = torch.fft.rfft(torch.fft.irfft(torch.eye(bin_count)) * lifter).real
    logs = (spectra.abs() + 1e-6).log()
    harmonics = logs - logs @ smoothing
    positions = torch.arange(bin_count) / ratios[:, None]
    positions = bin_count - 1 - (bin_count - 1 - positions).abs()
    warp = (1 - (positions[:, None] - torch.arange(bin_count)[:, None]).abs()).relu()
    return spectra * (harmonics @ warp - harmonics).exp()


def degrade_speech(material: Material, spectra: Tensor, frame_count: int) -> Tensor:
    """[row, frame, band] speaker features of whole-clip spectra, after a random channel and noise."""
    row_count, bin_count = spectra.shape
    is_narrowband = sample_bernoulli(0.2, row_count)
    is_telephone = is_narrowband | sample_bernoulli(0.03, row_count)
    spectra = spectra * material.rooms.sample_responses(sample_bernoulli(0.35, row_count), bin_count)
    spectra *= sample_equalizers(row_count, bin_count, 5) * sample_lowpass(is_telephone, bin_count)
    spectra *= sample_highpass(is_telephone & sample_bernoulli(0.85, row_count), bin_count)
    speech = add_codec_noise(normalize_rms(torch.fft.irfft(spectra)), is_telephone & sample_bernoulli(0.4, row_count))

    noise = material.sample_sounds(material.noise, row_count, frame_count)
    music_count = row_count // 64 * 8
    if music_count:
        noise[torch.randperm(row_count)[:music_count]] = material.sample_sounds(
            material.music, music_count, frame_count
        )
    noise = normalize_rms(torch.fft.irfft(torch.fft.rfft(noise) * sample_lowpass(is_narrowband, bin_count)))
    snrs_db = torch.where(
        sample_bernoulli(0.35, row_count), sample_uniform(15, 50, row_count), sample_uniform(-10, 15, row_count)
    )
    noise *= db_to_amplitude(-snrs_db)[:, None]

    pitch_ratios = (0.07 * torch.randn(row_count) * sample_bernoulli(0.3, row_count)).exp()
    frames = shift_pitch(compute_frame_spectra(speech), pitch_ratios)
    powers = (frames + compute_frame_spectra(noise)).abs().square()
    # Upsampling without a filter mirrors a telephone band above 4 kHz.
    image_gains = (is_narrowband & sample_bernoulli(0.15, row_count)) * 10 ** sample_uniform(-3, 0, row_count)
    is_cut = (is_narrowband & sample_bernoulli(0.75, row_count))[:, None, None]
    is_kept = ~is_cut | (torch.linspace(0, RATE_HZ / 2, powers.shape[2]) <= NARROWBAND_EDGE_HZ)
    return compute_speaker_features((powers + image_gains[:, None, None] * powers.flip(2)) * is_kept)
