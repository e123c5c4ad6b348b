"""The mask estimator's input, from NMF with speech and noise atoms, as `src/engines/default/enhancement` has it."""

from functools import cache

import torch
from torch import Tensor

from .bands import FINE_CENTRES_HZ, MIN_POWER, compute_local_levels

SPEECH_ATOM_COUNT, NOISE_ATOM_COUNT = 112, 16
UPDATE_EXPONENTS = (2, 2, 1, 2, 1)
LOG_SCALE = 0.25


def compute_pair_magnitudes(powers: Tensor) -> Tensor:
    return ((powers[:, 0::2] + powers[:, 1::2]) / 2).sqrt()


def normalize_rows(values: Tensor) -> Tensor:
    return values / (values.sum(2, keepdim=True) + 1e-30) + 1e-7


def learn_atoms(magnitudes: Tensor, is_selected: Tensor, atom_count: int) -> Tensor:
    """[example, atom, band]: k-means on the square roots of the selected [example, frame, band] shapes."""
    roots = normalize_rows(magnitudes).sqrt()
    seeds = torch.multinomial(is_selected + 1e-9, atom_count, replacement=True)
    centroids = roots.take_along_dim(seeds[..., None], 1)
    for _ in range(5):
        nearest = (2 * roots @ centroids.mT - centroids.square().sum(2)[:, None]).argmax(2)
        members = (nearest[:, None] == torch.arange(atom_count)[:, None]) * is_selected[:, None].float()
        centroids = (members @ roots + 1e-6 * centroids) / (members.sum(2, keepdim=True) + 1e-6)
    return centroids.square()


def learn_speech_atoms(powers: Tensor) -> Tensor:
    magnitudes = compute_pair_magnitudes(powers)
    sums = magnitudes.sum(2)
    return learn_atoms(magnitudes, sums >= 0.12 * sums.mean(1, keepdim=True), SPEECH_ATOM_COUNT)


@cache
def create_telephone_gains() -> Tensor:
    centres_hz = torch.tensor(FINE_CENTRES_HZ, dtype=torch.float32)
    return (centres_hz <= 4000) / (1 + (230 / (centres_hz + 1)) ** 4)


def limit_bandwidth(atoms: Tensor, is_narrowband: Tensor) -> Tensor:
    return torch.where(is_narrowband[:, None, None], atoms * create_telephone_gains(), atoms)


def factorize(magnitudes: Tensor, speech_atoms: Tensor, noise_atoms: Tensor) -> tuple[Tensor, Tensor]:
    """The speech and noise magnitudes, by multiplicative updates under KL divergence (Lee and Seung, 2001)."""
    atoms, target = normalize_rows(torch.cat([speech_atoms, noise_atoms], 1)), normalize_rows(magnitudes)
    counts = (SPEECH_ATOM_COUNT, NOISE_ATOM_COUNT)
    activations = torch.cat([torch.full((*target.shape[:2], count), 0.5 / count) for count in counts], 2)
    for exponent in UPDATE_EXPONENTS:
        activations = activations * ((target / (activations @ atoms + 1e-12)) @ atoms.mT) ** exponent + 1e-12
    activations = activations * magnitudes.sum(2, keepdim=True)
    speech, noise = (a @ b for a, b in zip(activations.split(counts, 2), atoms.split(counts, 1), strict=True))
    return speech, noise


def compute_enhancement_features(powers: Tensor, is_pause: Tensor, speech_atoms: Tensor) -> Tensor:
    """[example, frame, 5 x band], from [example, frame, band] powers and [example, frame] pauses."""
    pause_weights = (is_pause / is_pause.sum(1, keepdim=True))[:, None]
    mean_noise = pause_weights @ powers
    noise_floor = mean_noise.sum(2, keepdim=True) * 1e-9 + MIN_POWER
    spread = ((mean_noise + noise_floor).log() - pause_weights @ (powers + noise_floor).log()).clamp(max=4)
    magnitudes = compute_pair_magnitudes(powers)
    noise_atoms = learn_atoms(magnitudes, is_pause[:, 0::2] | is_pause[:, 1::2], NOISE_ATOM_COUNT)
    levels = compute_local_levels(powers, 64)
    floor = levels[:, 0::2].repeat_interleave(2, 1) * 1e-9
    log_speech, log_noise = (
        2 * (part.repeat_interleave(2, 1) + floor.sqrt()).log()
        for part in factorize(magnitudes, speech_atoms, noise_atoms)
    )
    log_mixture, log_mean = (powers + floor).log(), (mean_noise + floor).log()
    planes = (log_mixture - log_mean, log_mixture + 8 - levels.log(), log_speech - log_noise, log_noise - log_mean)
    return torch.cat([*(LOG_SCALE * plane for plane in planes), (0.5 * spread - 0.3).expand_as(powers)], 2)
