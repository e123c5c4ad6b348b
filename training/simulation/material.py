"""The banks that every simulated example draws on, and how often each corpus is drawn."""

import random
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from . import synthetic_noise
from .bank import LABEL_HOP_SAMPLES, Bank, Track, create_track, find_phrases, read_tracks
from .channels import Rooms, sample_equalizers
from .sampling import HOP_SAMPLES, RATE_HZ, db_to_amplitude, normalize_rms, sample_bernoulli, sample_uniform

SPEECH_WEIGHTS = {
    "validation": 10,
    "librispeech": 4,
    "common-voice": 1,
    "speechocean": 1.2,
    "commands": 0.4,
    "picovoice": 0.3,
}
NOISE_FRACTIONS = {
    "ambience": 0.36,
    "esc": 0.1,
    "effects": 0.1,
    "babble": 0.12,
    "stationary": 0.12,
    "machines": 0.1,
    "impacts": 0.07,
    "chirps": 0.03,
}
MUSIC_FRACTIONS = {"pieces": 0.3, "loops": 0.12, "midi": 0.46, "tunes": 0.12}
SYNTHETIC_BATCH_COUNT, SYNTHETIC_BATCH_SIZE = 3, 48


def create_bank(tracks: list[Track], corpus_fractions: dict[str, float]) -> Bank:
    counts = Counter(track.corpus for track in tracks)
    return Bank(tracks, [corpus_fractions[track.corpus] / counts[track.corpus] for track in tracks])


def remove_speech(track: Track) -> Track:
    """Cut nearby talkers out of an ambience. One that is mostly labelled as speech is a crowd, and stays whole."""
    if track.corpus != "ambience" or track.is_speech.mean() > 0.6:
        return track
    frames = track.samples[: len(track.is_speech) * LABEL_HOP_SAMPLES].reshape(-1, LABEL_HOP_SAMPLES)
    return replace(track, samples=frames[~track.is_speech].ravel(), is_speech=track.is_speech[~track.is_speech])


class Material:
    def __init__(self, corpus_directory: Path, min_speech_snr_db: float, excluded_corpus: str | None = None) -> None:
        tracks = [track for track in read_tracks(corpus_directory, "speech") if track.is_speech.mean() > 0.4]
        tracks = [track for track in tracks if track.snr_db >= min_speech_snr_db and track.corpus != excluded_corpus]
        weights = [SPEECH_WEIGHTS[it.corpus] * min(len(it.samples) / RATE_HZ, 25) ** 0.8 for it in tracks]
        self.speech = Bank(tracks, weights)
        self.phrases, self.cumulative_weights = [*map(find_phrases, tracks)], [*accumulate(weights)]
        del tracks
        self.rooms = Rooms(read_tracks(corpus_directory, "room"))
        tunes = synthetic_noise.synthesize_tunes(SYNTHETIC_BATCH_SIZE).cpu().numpy()
        music_tracks = read_tracks(corpus_directory, "music") + [create_track(clip, "tunes") for clip in tunes]
        self.music = create_bank(music_tracks, MUSIC_FRACTIONS)
        noise_tracks = [remove_speech(track) for track in read_tracks(corpus_directory, "noise")]
        for corpus, synthesize in {
            "babble": self.synthesize_babble,
            "stationary": synthetic_noise.synthesize_stationary,
            "machines": synthetic_noise.synthesize_machines,
            "impacts": synthetic_noise.synthesize_impacts,
            "chirps": synthetic_noise.synthesize_chirps,
        }.items():
            for _ in range(SYNTHETIC_BATCH_COUNT):
                clips: np.ndarray = synthesize(SYNTHETIC_BATCH_SIZE).cpu().numpy()
                noise_tracks += [create_track(clip, corpus) for clip in clips]
        self.noise = create_bank(noise_tracks, NOISE_FRACTIONS)

    def sample_speakers(self, count: int) -> list[int]:
        """Indices into `speech` and `phrases`."""
        return random.choices(range(len(self.phrases)), cum_weights=self.cumulative_weights, k=count)

    def synthesize_babble(self, clip_count: int) -> Tensor:
        """Six to twenty-four talkers, mostly in a room."""
        frame_count = synthetic_noise.CLIP_SAMPLES // HOP_SAMPLES
        talker_counts = sample_uniform(6, 24, clip_count, 1)
        spectra = torch.zeros(clip_count, synthetic_noise.CLIP_SAMPLES // 2 + 1, dtype=torch.complex64)
        for talker in range(24):
            talkers = self.speech.read_spectra(
                self.speech.locate_frames(self.speech.sample_tracks(clip_count), frame_count)
            )
            gains = db_to_amplitude(sample_uniform(-3, 3, clip_count, 1)) * (talker < talker_counts)
            spectra += gains * talkers[torch.randperm(clip_count)]
        return torch.fft.irfft(
            spectra * self.rooms.sample_responses(sample_bernoulli(0.8, clip_count), spectra.shape[1])
        )

    def sample_sounds(self, bank: Bank, row_count: int, frame_count: int) -> Tensor:
        """[row, sample] at unit RMS: random excerpts of noise or music, at random speeds and through equalizers."""
        spectra = bank.read_spectra(bank.locate_frames(bank.sample_tracks(row_count), frame_count))
        spectra *= sample_equalizers(row_count, spectra.shape[1], 8)
        return normalize_rms(torch.fft.irfft(spectra))[torch.randperm(row_count)]
