"""Trains the speaker model by distillation from a teacher that hears clean audio, beside a contrastive loss.

The teacher's frame-level layers, if it has any, are hints (Romero and others, 2015): they give a target for every frame
instead of one for each crop. A crop is heard once clean, with hints, and is then replayed through random channels and
noise, which needs no further pass of the teacher.
"""

import random
from collections import deque
from pathlib import Path

import soundfile
import torch
from torch import Tensor, nn
from torch.nn import functional

from features.filterbank import compute_frame_spectra, compute_speaker_features
from networks.speaker import FRAME_LAYERS, HALF_SIZE, SpeakerNetwork
from simulation.bank import Bank, create_track
from simulation.material import Material
from simulation.sampling import HOP_SAMPLES, normalize_rms
from simulation.utterances import degrade_speech

from .objective import Objective, enable_mixed_precision
from .teacher import Teacher

#: Each track gives two consecutive crops of this many mel frames.
CROP_FRAMES = 64
#: A batch has one group of new tracks, and the rest of this many groups from the replay buffer.
GROUP_COUNT = 4
REPLAY_BUFFER_GROUPS = 1000
SIMILARITY_TEMPERATURE = 0.08
WHITENING_BATCH_COUNT = 48
#: Added to each variance, in units of their mean.
WHITENING_RIDGE = 1.5
VALIDATION_FRAMES, VALIDATION_CROPS_PER_RECORDING = 96, 8


def compute_contrastive_loss(embeddings: Tensor) -> Tensor:
    """InfoNCE, in which rows 2n and 2n + 1 are the positive pairs."""
    logits = embeddings @ embeddings.T / SIMILARITY_TEMPERATURE - 1e4 * torch.eye(len(embeddings))
    return functional.cross_entropy(logits, torch.arange(len(embeddings)) ^ 1)


class SpeakerObjective(Objective):
    teacher_mean: Tensor
    teacher_basis: Tensor

    def __init__(self, corpus_directory: Path, teacher: Teacher) -> None:
        super().__init__()
        self.material = Material(corpus_directory, min_speech_snr_db=15, excluded_corpus="validation")
        self.teacher, self.network = teacher, SpeakerNetwork()
        self.replay_buffer: deque[tuple[Tensor, Tensor]] = deque(maxlen=REPLAY_BUFFER_GROUPS)

        batches = (self.read_crops(self.locate_crops(32)) for _ in range(32))
        embeddings = torch.cat([teacher.extract_embeddings(samples)[0] for samples in batches])
        self.register_buffer("teacher_mean", embeddings.mean(0))
        self.register_buffer("teacher_basis", torch.linalg.eigh(embeddings.T.cov())[1][:, -HALF_SIZE:])
        self.cohort = embeddings
        hints = teacher.extract_embeddings(self.read_crops(self.locate_crops(32)))[1][: len(FRAME_LAYERS)]
        self.hint_scales = [1 / hint.var((0, 1)).mean().sqrt() for hint in hints]
        self.regressors = nn.ModuleList(
            nn.Linear(layer[0], hint.shape[2]) for layer, hint in zip(FRAME_LAYERS, hints, strict=False)
        )

        paths = sorted(corpus_directory.glob("validation/*/*.flac"))
        tracks = [create_track(soundfile.read(path)[0], "validation") for path in paths]
        self.validation_bank = Bank(tracks, [1.0] * len(tracks))
        self.validation_speakers = torch.tensor([int(path.parent.name) for path in paths])

    def locate_crops(self, track_count: int) -> Tensor:
        """[crop, mel frame] sample indices: two consecutive crops of each track, in adjacent rows."""
        bank = self.material.speech
        return bank.locate_frames(bank.sample_tracks(track_count), 2 * CROP_FRAMES).view(-1, CROP_FRAMES)

    def read_crops(self, sample_indices: Tensor) -> Tensor:
        return 0.06 * normalize_rms(torch.fft.irfft(self.material.speech.read_spectra(sample_indices)))

    def project_teacher(self, embeddings: Tensor) -> Tensor:
        return functional.normalize((embeddings - self.teacher_mean) @ self.teacher_basis, dim=1)

    def compute_hint_loss(self, states: list[Tensor], hints: list[Tensor]) -> Tensor:
        """The squared error over the hint's variance on the rows that have one, summed over the layers."""
        loss = torch.zeros(())
        for regressor, state, hint, scale in zip(self.regressors, states, hints, self.hint_scales, strict=False):
            stride = round(hint.shape[1] / state.shape[1])
            predicted = regressor(state[: len(hint)].float())
            loss = loss + functional.mse_loss(predicted, scale * hint[:, stride // 2 :: stride])
        return loss

    def compute_losses(self, batch_size: int, progress: float) -> dict[str, Tensor]:
        sample_indices = self.locate_crops(batch_size // GROUP_COUNT)
        samples = self.read_crops(sample_indices)
        clean_embeddings, hints = self.teacher.extract_embeddings(samples)
        self.replay_buffer.append((sample_indices, clean_embeddings))
        replayed = random.choices(self.replay_buffer, k=GROUP_COUNT - 1)
        spectra = torch.cat([self.material.speech.read_spectra(indices) for indices, _ in replayed])
        teacher_embeddings = torch.cat([clean_embeddings, *(embeddings for _, embeddings in replayed)])
        clean_features = compute_speaker_features(compute_frame_spectra(samples).abs().square())
        features = torch.cat([clean_features, degrade_speech(self.material, spectra, CROP_FRAMES)])
        with enable_mixed_precision():
            embeddings, states = self.network(features)

        # A crop's target also holds the other crop's embedding, which averages out some of the words.
        partners = teacher_embeddings[torch.arange(len(features)) ^ 1]
        targets = self.project_teacher(teacher_embeddings.lerp(partners, 0.35))
        distilled, contrastive = embeddings.unbind(1)
        cohort = torch.cat([targets, self.project_teacher(self.cohort)])
        predicted, expected = ((it @ cohort.T / SIMILARITY_TEMPERATURE).log_softmax(1) for it in (distilled, targets))
        return {
            "hints": 1.5 * (1 - progress) * self.compute_hint_loss(states, hints),
            "cosine": 4 * (1 - (distilled * targets).sum(1)).mean(),
            "similarity": 0.3 * functional.kl_div(predicted, expected, reduction="batchmean", log_target=True),
            "contrastive": 0.3 * compute_contrastive_loss(contrastive),
        }

    def validate(self, batch_size: int) -> dict[str, float]:
        """Equal error rates in percent, between degraded 3 s crops from different days of unseen speakers."""
        bank, frame_count = self.validation_bank, VALIDATION_FRAMES
        recordings = torch.arange(len(bank.starts)).repeat(VALIDATION_CROPS_PER_RECORDING)
        starts = (torch.rand(len(recordings)) * (bank.lengths[recordings] - frame_count * HOP_SAMPLES)).long()
        samples = bank.samples.unfold(0, frame_count * HOP_SAMPLES, 1)[bank.starts[recordings] + starts]
        embeddings = self.network(degrade_speech(self.material, torch.fft.rfft(samples.float()), frame_count))[0]
        speakers = self.validation_speakers[recordings]
        is_trial = recordings[:, None] != recordings
        is_target = (speakers[:, None] == speakers)[is_trial]
        distilled, contrastive = ((it @ it.T)[is_trial] for it in embeddings.unbind(1))
        trials = {"distilled": distilled, "contrastive": contrastive, "error": distilled + contrastive}
        return {name: compute_equal_error_percent(scores, is_target) for name, scores in trials.items()}

    @torch.no_grad()
    def fit_whitening(self) -> None:
        """Within-class covariance normalisation (Hatch and others, 2006), from pairs of degraded crops of one track."""
        self.network.eval()
        batches = (self.material.speech.read_spectra(self.locate_crops(32)) for _ in range(WHITENING_BATCH_COUNT))
        embeddings = torch.cat([self.network(degrade_speech(self.material, it, CROP_FRAMES))[0] for it in batches])
        self.network.train()
        differences = (embeddings[0::2] - embeddings[1::2]).flatten(1)
        variances, axes = torch.linalg.eigh(differences.T @ differences)
        self.network.whitening.copy_((axes * (variances / variances.mean() + WHITENING_RIDGE).rsqrt()).T)

    def export_models(self) -> dict[str, dict[str, Tensor]]:
        self.fit_whitening()
        return {"speaker": self.network.export_arrays()}


def compute_equal_error_percent(scores: Tensor, is_target: Tensor) -> float:
    ordered = is_target[scores.argsort()]
    miss_rates, false_alarm_rates = ordered.cumsum(0) / ordered.sum(), 1 - (~ordered).cumsum(0) / (~ordered).sum()
    return 100 * torch.maximum(miss_rates, false_alarm_rates).min().item()
