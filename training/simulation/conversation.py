"""Simulated conversation: up to three speakers over changing noise and music, with its ground truth."""

import random
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .bank import get_source_hops
from .channels import add_codec_noise, sample_equalizers, sample_highpass, sample_lowpass
from .material import Material
from .sampling import (
    HOP_SAMPLES,
    db_to_amplitude,
    sample_bernoulli,
    sample_curve,
    sample_uniform,
    upload_array,
    upsample_gains,
)
from .turns import SPEAKER_COUNT, Speaker, plan_turns


@dataclass(frozen=True)
class Plan:
    #: [example, speaker, mel frame]: as `Speaker` has them.
    gains: Tensor
    offsets: Tensor
    #: [example, speaker]: the tracks in the speech bank, and the offset after the part of each that is used.
    track_indices: Tensor
    cursors: Tensor


@dataclass(frozen=True)
class Conversations:
    #: [example, sample]; music counts as noise.
    speech: Tensor
    noise: Tensor
    #: [example, speaker, mel frame]
    is_speaking: Tensor
    #: [example, mel frame]
    is_music: Tensor
    plan: Plan
    is_narrowband: Tensor


def plan_conversations(material: Material, speaker_counts: list[int], frame_count: int) -> Plan:
    shape = len(speaker_counts), SPEAKER_COUNT
    row_count = len(speaker_counts) * SPEAKER_COUNT
    gains, offsets = np.zeros((row_count, frame_count), np.float32), np.zeros((row_count, frame_count), np.int64)
    track_indices, hops = material.sample_speakers(row_count), get_source_hops(row_count).tolist()
    speakers = [
        Speaker(material.phrases[track], hops[row], gains[row], offsets[row], random.getrandbits(30))
        for row, track in enumerate(track_indices)
    ]
    for example, count in enumerate(speaker_counts):
        plan_turns(speakers[example * SPEAKER_COUNT :][:count])
    arrays = gains, offsets, np.array(track_indices), np.array([speaker.cursor for speaker in speakers])
    return Plan(*(upload_array(array).unflatten(0, shape) for array in arrays))


def render_speakers(material: Material, plan: Plan, is_narrowband: Tensor) -> tuple[Tensor, Tensor]:
    """The speech, and its [example, speaker, mel frame] labels."""
    example_count, _, frame_count = plan.gains.shape
    row_gains, row_count, bank = plan.gains.flatten(0, 1), example_count * SPEAKER_COUNT, material.speech
    row_gates = row_gains > 0
    sample_indices = bank.locate_samples(plan.track_indices.flatten(), plan.offsets.flatten(0, 1))
    spectra = bank.read_spectra(sample_indices, row_gains)
    bin_count = spectra.shape[1]

    def share_between_speakers(values: Tensor) -> Tensor:
        return values.repeat_interleave(SPEAKER_COUNT, 0)

    is_far = share_between_speakers(sample_bernoulli(0.12, example_count)) & sample_bernoulli(0.5, row_count)
    is_telephone = share_between_speakers(is_narrowband | sample_bernoulli(0.06, example_count))
    is_telephone |= is_far & sample_bernoulli(0.3, row_count)
    is_reverberant = share_between_speakers(sample_bernoulli(0.4, example_count))
    is_reverberant |= is_far & sample_bernoulli(0.7, row_count)
    spectra *= material.rooms.sample_responses(is_reverberant, bin_count)
    spectra *= sample_equalizers(row_count, bin_count, 3) * sample_highpass(is_telephone, bin_count)
    spectra *= sample_lowpass(is_telephone, bin_count) * share_between_speakers(
        sample_equalizers(example_count, bin_count, 4)
    )
    speakers = torch.fft.irfft(spectra)
    powers = speakers.square().sum(1) / (row_gates.sum(1).clamp(min=10) * HOP_SAMPLES)
    levels_db = sample_uniform(-4, 4, row_count) - is_far * sample_uniform(8, 32, row_count)
    speakers *= (db_to_amplitude(levels_db) * (powers + 1e-20).rsqrt())[:, None]
    speech = speakers.view(example_count, SPEAKER_COUNT, -1).sum(1)
    labels = (bank.read_labels(sample_indices) & row_gates).view(example_count, SPEAKER_COUNT, frame_count)
    lowest_levels_db = (levels_db * row_gates.amax(1)).view(example_count, SPEAKER_COUNT).amin(1).clamp(max=0)
    # Noise is mixed against unit level, so the quietest speaker is raised to within 4 dB of it.
    speech *= db_to_amplitude((-lowest_levels_db - 4).clamp(min=0))[:, None]
    is_coded = is_telephone[::SPEAKER_COUNT] & sample_bernoulli(0.4, example_count)
    return add_codec_noise(speech, is_coded), labels


def sample_ranges(example_count: int, frame_count: int, probability: float, max_fraction: float) -> Tensor:
    """[example, mel frame]: one random range in each example, with that probability."""
    distances = (torch.linspace(0, 1, frame_count) - torch.rand(example_count, 1)).abs()
    return (distances < sample_uniform(0.02, max_fraction, example_count, 1)) & sample_bernoulli(
        probability, example_count, 1
    )


def render_noise(material: Material, snrs_db: Tensor, frame_count: int, change_probability: float) -> Tensor:
    """A background that may change, wander in level, and hold a second sound."""
    example_count = len(snrs_db)
    first, second = material.sample_sounds(material.noise, 2 * example_count, frame_count).chunk(2)
    is_changed = torch.linspace(0, 1, frame_count) > torch.rand(example_count, 1) / max(change_probability, 1e-6)
    is_added = sample_ranges(example_count, frame_count, 0.35, 1) | sample_ranges(example_count, frame_count, 0.15, 0.1)
    second_gains = (is_changed | is_added) * db_to_amplitude(sample_uniform(-12, 6, example_count, 1))
    wander_db = sample_curve(example_count, 4, frame_count) * sample_uniform(0, 2, example_count, 1) ** 2
    gains = db_to_amplitude(wander_db - snrs_db[:, None])
    return first * upsample_gains(gains * ~is_changed) + second * upsample_gains(gains * second_gains)


def render_music(material: Material, is_spoken: Tensor) -> tuple[Tensor, Tensor]:
    """Music under the speech or in a range of its own: the samples, and their [example, mel frame] gains."""
    example_count, frame_count = is_spoken.shape
    is_silent = ~is_spoken.any(1, keepdim=True)
    has_music = torch.rand(example_count, 1) < torch.where(is_silent, 0.6, 0.14)
    is_playing = sample_ranges(example_count, frame_count, 1, 1.2) & has_music
    is_playing &= ~(is_spoken & sample_bernoulli(0.25, example_count, 1))
    gains = is_playing * db_to_amplitude(sample_uniform(-18, 3, example_count, 1) + 10 * is_silent)
    return material.sample_sounds(material.music, example_count, frame_count) * upsample_gains(gains), gains


def simulate_conversations(
    material: Material, speaker_counts: list[int], frame_count: int, change_probability: float
) -> Conversations:
    """One example for each of `speaker_counts`, whose length must be a multiple of 8."""
    example_count = len(speaker_counts)
    plan = plan_conversations(material, speaker_counts, frame_count)
    gates = (plan.gains > 0).float()
    is_narrowband = sample_bernoulli(0.15, example_count)
    speech, is_speaking = render_speakers(material, plan, is_narrowband)
    is_spoken = functional.max_pool1d(gates.amax(1), 9, 1, 4) > 0

    # Several speakers are rarely mixed as deep in noise as one, since their labels could not be recovered there.
    min_snrs_db = torch.where(gates.amax(2).sum(1) > 1, -5, -12) - 7 * sample_bernoulli(0.15, example_count)
    snrs_db = torch.lerp(min_snrs_db.clamp(min=-12).float(), torch.full((), 25.0), torch.rand(example_count))
    snrs_db = torch.where(sample_bernoulli(0.12, example_count), sample_uniform(25, 60, example_count), snrs_db)
    music, music_gains = render_music(material, is_spoken)
    spectra = torch.fft.rfft(render_noise(material, snrs_db, frame_count, change_probability) + music)
    spectra *= sample_highpass(is_narrowband & sample_bernoulli(0.5, example_count), spectra.shape[1])
    noise = torch.fft.irfft(spectra * sample_lowpass(is_narrowband, spectra.shape[1]))
    noise += torch.randn_like(noise) * db_to_amplitude(sample_uniform(-110, -55, example_count, 1))

    is_open = is_spoken | ~sample_ranges(example_count, frame_count, 0.06, 2)
    mixture_powers = functional.avg_pool1d((speech + noise).square(), HOP_SAMPLES)
    compression = sample_bernoulli(0.08, example_count, 1) * sample_uniform(0.15, 0.4, example_count, 1)
    automatic_gains = (functional.avg_pool1d(mixture_powers, 21, 1, 10) + 1e-4) ** -compression
    gains = upsample_gains(is_open * automatic_gains)
    is_music = is_open & (music_gains > db_to_amplitude(-snrs_db - 6)[:, None])
    return Conversations(speech * gains, noise * gains, is_speaking, is_music, plan, is_narrowband)
