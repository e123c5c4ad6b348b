"""Trains the mask estimator, with dictionaries as good and as bad as those that the product will have."""

import random
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from features.bands import (
    FINE_CENTRES_HZ,
    WINDOW_SAMPLES,
    compute_band_powers,
    compute_spectra,
    create_filterbank,
    synthesize_samples,
)
from features.dictionaries import compute_enhancement_features, learn_speech_atoms, limit_bandwidth
from networks.loudness import disturbance
from networks.masks import create_mask_estimator
from simulation.channels import sample_equalizers
from simulation.conversation import Conversations, sample_ranges, simulate_conversations
from simulation.material import Material
from simulation.sampling import RATE_HZ, normalize_rms, sample_bernoulli

from .objective import Objective, enable_mixed_precision

MEL_FRAME_COUNT = 240
FRAME_HOP_SAMPLES = 240
MIN_PAUSE_FRAMES = 24
#: The mean band power of speech at the level that `disturbance` expects.
SPEECH_BAND_POWER = 6.0
#: By Parseval's theorem, for a Hann window.
BAND_POWER_PER_SAMPLE_POWER = 0.375 * WINDOW_SAMPLES**2 / 2 / len(FINE_CENTRES_HZ)
COMPRESSION = 0.3
#: Noise in pauses costs nothing below this fraction of the speech's power.
MIN_LEAK_RATIO = 3e-5
#: A shorter track would enrol the very audio that the example holds.
MIN_ENROLMENT_TRACK_SAMPLES = 12 * RATE_HZ


def compute_fine_powers(samples: Tensor) -> Tensor:
    return compute_band_powers(compute_spectra(samples, FRAME_HOP_SAMPLES), FINE_CENTRES_HZ)


def sample_pauses(is_speech: Tensor, powers: Tensor) -> Tensor:
    """[example, frame]: the pauses as an imperfect VAD finds them, and the quietest frames where those are few."""
    is_speech = is_speech & ~sample_ranges(*is_speech.shape, probability=0.15, max_fraction=0.12)
    widened = functional.max_pool1d(is_speech.float(), 17, 1, 8) > 0
    narrowed = functional.max_pool1d((~is_speech).float(), 41, 1, 20) == 0
    is_pause = ~torch.where(sample_bernoulli(0.1, len(powers), 1), narrowed, widened)
    totals = powers.sum(2)
    is_quiet = totals <= totals.kthvalue(MIN_PAUSE_FRAMES, 1, keepdim=True).values
    return is_pause | (is_quiet & (is_pause.sum(1, keepdim=True) < MIN_PAUSE_FRAMES))


class EnhancementObjective(Objective):
    universal_atoms: Tensor

    def __init__(self, corpus_directory: Path) -> None:
        super().__init__()
        self.material = Material(corpus_directory, min_speech_snr_db=35)
        self.network = create_mask_estimator()
        self.centres_hz = torch.tensor(FINE_CENTRES_HZ, dtype=torch.float32)
        powers = self.render_enrolments(self.material.speech.sample_tracks(256), 64)
        self.register_buffer("universal_atoms", learn_speech_atoms(powers.flatten(0, 1)[None])[0])

    def render_enrolments(self, track_indices: Tensor, frame_count: int, offsets: Tensor | None = None) -> Tensor:
        bank = self.material.speech
        spectra = bank.read_spectra(bank.locate_frames(track_indices, frame_count, offsets))
        spectra *= sample_equalizers(len(spectra), spectra.shape[1], 3)
        return compute_fine_powers(normalize_rms(torch.fft.irfft(spectra)))

    def sample_speech_atoms(self, batch: Conversations) -> Tensor:
        """The first speaker's, from the part of the track that follows the example's."""
        track_indices, offsets = batch.plan.track_indices[:, 0], batch.plan.cursors[:, 0]
        enrolled_atoms = learn_speech_atoms(self.render_enrolments(track_indices, MEL_FRAME_COUNT, offsets))
        is_enrolled = self.material.speech.lengths[track_indices] >= MIN_ENROLMENT_TRACK_SAMPLES
        is_enrolled &= sample_bernoulli(0.8, len(is_enrolled))
        atoms = torch.where(is_enrolled[:, None, None], enrolled_atoms, self.universal_atoms)
        return limit_bandwidth(atoms, batch.is_narrowband)

    def compute_losses(self, batch_size: int, progress: float) -> dict[str, Tensor]:
        speaker_counts = random.choices(range(4), (0.03, 0.72, 0.2, 0.05), k=batch_size)
        batch = simulate_conversations(self.material, speaker_counts, MEL_FRAME_COUNT, change_probability=0.05)
        is_speech = batch.is_speaking.any(1).repeat_interleave(2, 1)
        spectra = compute_spectra(batch.speech, FRAME_HOP_SAMPLES), compute_spectra(batch.noise, FRAME_HOP_SAMPLES)
        mixture_spectra = spectra[0] + spectra[1]
        powers = [compute_band_powers(it, FINE_CENTRES_HZ) for it in (*spectra, mixture_spectra)]
        speech_level = powers[0].mean(2).sum(1) / is_speech.sum(1).clamp(min=20)
        scale = SPEECH_BAND_POWER / torch.where(is_speech.any(1), speech_level + 1e-3, WINDOW_SAMPLES)[:, None, None]
        speech, noise, mixture = (it * scale for it in powers)
        pauses = sample_pauses(is_speech, mixture)
        features = compute_enhancement_features(mixture, pauses, self.sample_speech_atoms(batch))
        with enable_mixed_precision():
            gains = self.network(features)[0].sigmoid()

        # The error is measured on the waveform, since overlap-add cancels a part of the spectrum's.
        error_spectra = mixture_spectra * (gains @ create_filterbank(FINE_CENTRES_HZ).T) - spectra[0]
        errors = synthesize_samples(error_spectra, FRAME_HOP_SAMPLES).square().mean(1)
        errors = errors * scale.flatten() * BAND_POWER_PER_SAMPLE_POWER
        # Without speech the error can fall without end, so it has a floor that grows with the noise.
        floors = 1e-4 * (SPEECH_BAND_POWER + noise.mean((1, 2)))
        estimate = gains.square() * mixture
        compressed_errors = ((estimate + 1e-5) ** (COMPRESSION / 2) - (speech + 1e-5) ** (COMPRESSION / 2)).square()
        is_pause = speech.sum(2) < 1e-4 * SPEECH_BAND_POWER
        leaks = (estimate.mean(2) * is_pause).sum(1) / is_pause.sum(1).clamp(min=1)
        return {
            "pause leak": 0.2 * (leaks / SPEECH_BAND_POWER + MIN_LEAK_RATIO).log10().mean(),
            "error in bels": ((errors + floors) / SPEECH_BAND_POWER).log10().mean(),
            "compressed error": 0.3 * (compressed_errors.mean((1, 2)) + 1e-3).log10().mean(),
            "disturbance": 0.3 * disturbance(estimate, speech * is_speech[..., None], self.centres_hz).mean(),
        }

    def export_models(self) -> dict[str, dict[str, Tensor]]:
        return {"refiner": self.network.state_dict() | {"universalAtoms": self.universal_atoms}}
