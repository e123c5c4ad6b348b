"""Trains the activity network, and the segmentation network on its ratio mask."""

import random
from itertools import permutations
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from features.activity import compute_activity_features, compute_segmentation_features
from features.bands import MEL_CENTRES_HZ, compute_band_powers, compute_spectra
from networks.masks import create_activity_network
from networks.segmentation import POWERSET, SegmentationNetwork
from simulation.conversation import simulate_conversations
from simulation.material import Material
from simulation.sampling import HOP_SAMPLES

from .objective import Objective, enable_mixed_precision

WINDOW_FRAMES = 336
#: Live audio is segmented in shorter windows, into which some batches are split.
LIVE_WINDOW_FRAMES, LIVE_WINDOW_PROBABILITY = 84, 0.15
#: How often an example has 0, 1, 2 and 3 speakers.
SPEAKER_COUNT_WEIGHTS = (0.1, 0.22, 0.38, 0.3)
#: Simulation costs more than the segmentation network, which therefore also sees this many earlier batches a step.
REPLAYED_BATCH_COUNT = 3
REPLAY_BUFFER_SIZE = 6144


class ActivityObjective(Objective):
    def __init__(self, corpus_directory: Path) -> None:
        super().__init__()
        self.material = Material(corpus_directory, min_speech_snr_db=28)
        self.activity = create_activity_network()
        self.segmentation = SegmentationNetwork()
        self.powerset = torch.tensor(POWERSET).float()
        self.permutations = torch.tensor(list(permutations(range(3))))
        self.stored_features = torch.empty(REPLAY_BUFFER_SIZE, WINDOW_FRAMES, 3 * len(MEL_CENTRES_HZ), dtype=torch.half)
        self.stored_labels = torch.empty(REPLAY_BUFFER_SIZE, 3, WINDOW_FRAMES, dtype=torch.bool)
        self.stored_count = 0

    def append_replayed(self, features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Stores a batch in the ring buffer, and returns it with random earlier examples."""
        indices = (self.stored_count + torch.arange(len(features))) % REPLAY_BUFFER_SIZE
        self.stored_features[indices], self.stored_labels[indices] = features.half(), labels
        self.stored_count += len(features)
        replayed_count = min(REPLAYED_BATCH_COUNT * len(features), self.stored_count // 32)
        indices = torch.randint(min(self.stored_count, REPLAY_BUFFER_SIZE), (replayed_count,))
        return torch.cat([features, self.stored_features[indices]]), torch.cat([labels, self.stored_labels[indices]])

    def compute_powerset_loss(self, logits: Tensor, is_speaking: Tensor) -> Tensor:
        """Cross-entropy under each example's best permutation of its speakers."""
        permuted = is_speaking[:, self.permutations].mT.float()
        classes = (permuted @ (2 * self.powerset.T - 1)).argmax(3)
        log_posteriors = logits.log_softmax(2)[:, None].take_along_dim(classes[..., None], 3)
        # No class holds three speakers at once.
        is_scored = (is_speaking.sum(1) < 3)[:, None, :, None]
        return -(log_posteriors * is_scored).mean((2, 3)).amax(1).mean()

    def compute_losses(self, batch_size: int, progress: float) -> dict[str, Tensor]:
        speaker_counts = random.choices(range(4), SPEAKER_COUNT_WEIGHTS, k=batch_size)
        batch = simulate_conversations(self.material, speaker_counts, WINDOW_FRAMES, change_probability=0.3)
        spectra = compute_spectra(batch.speech, HOP_SAMPLES), compute_spectra(batch.noise, HOP_SAMPLES)
        speech, noise, mixture = (compute_band_powers(it, MEL_CENTRES_HZ) for it in (*spectra, spectra[0] + spectra[1]))
        features = compute_activity_features(mixture)
        with enable_mixed_precision():
            mask_logits, event_logits = self.activity(features)
            inputs = compute_segmentation_features(mixture, mask_logits.detach().sigmoid()), batch.is_speaking
            features, labels = self.append_replayed(*inputs) if self.training else inputs
            if self.training and random.random() < LIVE_WINDOW_PROBABILITY:
                features = features.unflatten(1, (-1, LIVE_WINDOW_FRAMES)).flatten(0, 1)
                labels = labels.unflatten(2, (-1, LIVE_WINDOW_FRAMES)).transpose(1, 2).flatten(0, 1)
            logits = self.segmentation(features)
        # Loud bands decide a turn's SNR, so they count for more.
        band_weights = (mixture / (mixture.mean((1, 2), keepdim=True) + 1e-20)).sqrt().clamp(max=8) + 0.3
        compute_loss = functional.binary_cross_entropy_with_logits
        return {
            "mask": 2 * compute_loss(mask_logits, speech / (speech + noise + 1e-20), band_weights),
            "speech": compute_loss(event_logits[..., 0], batch.is_speaking.any(1).float()),
            "music": 0.5 * compute_loss(event_logits[..., 1], batch.is_music.float()),
            "segmentation": self.compute_powerset_loss(logits, labels),
        }

    def export_models(self) -> dict[str, dict[str, Tensor]]:
        return {"activity": self.activity.state_dict(), "segmentation": self.segmentation.state_dict()}
