"""Random microphones, rooms and telephone lines, as responses over the bins of a whole clip's FFT."""

import numpy as np
import torch
from torch import Tensor

from .bank import Track
from .sampling import (
    RATE_HZ,
    db_to_amplitude,
    normalize_rms,
    sample_bernoulli,
    sample_log_uniform,
    sample_uniform,
)

ROOM_SAMPLES = 14_400
EQUALIZER_TERMS = 24
#: Smooth responses are computed at this many frequencies, and interpolated.
GRID_SIZE = 1025


def get_bin_frequencies_hz(bin_count: int) -> Tensor:
    return torch.linspace(1, RATE_HZ / 2, bin_count)


def interpolate_gains(gains: Tensor, bin_count: int) -> Tensor:
    return torch.nn.functional.interpolate(gains[:, None], bin_count, mode="linear", align_corners=True)[:, 0]


def sample_equalizers(row_count: int, bin_count: int, max_deviation_db: float) -> Tensor:
    """[row, bin] gains: a cosine series over the mel scale, whose terms fall with their order."""
    mels = torch.log1p(get_bin_frequencies_hz(GRID_SIZE) / 300)
    orders = torch.arange(1, EQUALIZER_TERMS + 1.0)
    basis = torch.cos(torch.pi * orders[:, None] * mels / mels[-1]) / orders[:, None] ** 0.8
    deviations_db = sample_uniform(0, max_deviation_db, row_count, 1)
    return interpolate_gains(
        db_to_amplitude((torch.randn(row_count, EQUALIZER_TERMS) * deviations_db) @ basis), bin_count
    )


def sample_lowpass(is_narrowband: Tensor, bin_count: int) -> Tensor:
    """[row, bin] gains. Narrowband rows end near 4 kHz, and a fifth of the others between 5 and 8 kHz."""
    row_count = len(is_narrowband)
    wide_hz = torch.where(sample_bernoulli(0.2, row_count), sample_uniform(5000, 8000, row_count), 9000)
    edges_hz = torch.where(is_narrowband, sample_uniform(3300, 3950, row_count), wide_hz)
    widths_hz = sample_log_uniform(15, 90, row_count, 1)
    return interpolate_gains(
        torch.sigmoid((edges_hz[:, None] - get_bin_frequencies_hz(GRID_SIZE)) / widths_hz), bin_count
    )


def sample_highpass(is_telephone: Tensor, bin_count: int) -> Tensor:
    """[row, bin] gains, with an edge near 300 Hz for telephone rows and below 150 Hz for the others."""
    row_count = len(is_telephone)
    edges_hz = torch.where(is_telephone, sample_uniform(150, 420, row_count), sample_log_uniform(15, 150, row_count))
    orders = torch.where(sample_bernoulli(0.25, row_count, 1), 40, sample_uniform(2, 7, row_count, 1))
    return interpolate_gains(1 / (1 + (edges_hz[:, None] / get_bin_frequencies_hz(GRID_SIZE)) ** orders), bin_count)


def synthesize_rooms(room_count: int) -> Tensor:
    """[room, sample]: a direct path, sparse early reflections and a tail that decays faster at high frequencies."""
    seconds = torch.arange(ROOM_SAMPLES) / RATE_HZ
    bin_count = ROOM_SAMPLES // 2 + 1
    rt60_seconds = sample_log_uniform(0.15, 1.3, room_count, 1)
    is_reflection = torch.rand(room_count, ROOM_SAMPLES) < (
        0.01 + (seconds / sample_uniform(0.02, 0.1, room_count, 1)) ** 2
    )
    excitation = torch.fft.rfft(torch.randn(room_count, ROOM_SAMPLES) * is_reflection * (seconds > 0.001))
    low_gains = 1 / (1 + (get_bin_frequencies_hz(bin_count) / sample_log_uniform(500, 4000, room_count, 1)) ** 2)
    tails = torch.fft.irfft(excitation * low_gains) * 1e-3 ** (seconds / rt60_seconds)
    high_rt60_seconds = rt60_seconds * sample_uniform(0.4, 1, room_count, 1)
    tails += torch.fft.irfft(excitation * (1 - low_gains)) * 1e-3 ** (seconds / high_rt60_seconds)
    rooms = normalize_rms(tails) / ROOM_SAMPLES**0.5
    rooms[:, 0] = db_to_amplitude(sample_uniform(-14, 12, room_count))
    return rooms


class Rooms:
    """Measured impulse responses, shortened by random decays, and three times as many synthetic ones."""

    def __init__(self, tracks: list[Track]) -> None:
        padded = np.stack([np.pad(track.samples, (0, ROOM_SAMPLES))[:ROOM_SAMPLES] for track in tracks])
        measured = torch.as_tensor(padded).float().repeat(4, 1)
        measured *= 1e-3 ** (torch.arange(ROOM_SAMPLES) / RATE_HZ / sample_log_uniform(0.4, 4, len(measured), 1))
        self.responses = normalize_rms(torch.cat([measured, synthesize_rooms(3 * len(measured))])) / ROOM_SAMPLES**0.5

    def sample_responses(self, is_reverberant: Tensor, bin_count: int) -> Tensor:
        """[row, bin] complex gains, which are 1 for the rows that are not reverberant."""
        rooms = self.responses[torch.randint(len(self.responses), is_reverberant.shape)]
        return torch.where(is_reverberant[:, None], torch.fft.rfft(rooms, 2 * bin_count - 2), 1)


def add_codec_noise(samples: Tensor, is_coded: Tensor) -> Tensor:
    """Signal-correlated noise with the signal's spectral envelope, after ITU-T P.810's reference unit."""
    row_count, sample_count = samples.shape
    knots = torch.randn(row_count, 1, sample_count // 32)
    modulation = torch.nn.functional.interpolate(knots, sample_count, mode="linear")[:, 0]
    return samples * (1 + modulation * (db_to_amplitude(sample_uniform(-22, -6, row_count)) * is_coded)[:, None])
