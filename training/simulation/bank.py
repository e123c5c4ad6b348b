"""Tracks of audio held end to end on the training device, and read back at any speed."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import torch
from torch import Tensor

from .sampling import HOP_SAMPLES, upload_array, upsample_gains

LABEL_HOP_SAMPLES = 160
#: Source samples read for each output hop. Speed perturbation makes new speakers (Ko and others, 2015).
SOURCE_HOPS = (400, 432, 450, 480, 480, 512, 560, 600)
#: A pause lasts this many labels at least, and is this far below the track's loud frames.
MIN_PAUSE_LABELS, PAUSE_LEVEL_DB = 7, -22


@dataclass(frozen=True)
class Track:
    #: 16-bit samples.
    samples: np.ndarray
    #: Speech or not, every `LABEL_HOP_SAMPLES`.
    is_speech: np.ndarray
    corpus: str
    snr_db: float = 0


@dataclass(frozen=True)
class Phrases:
    """The sorted sample offsets in a track at which speech starts after a pause, and ends before one."""

    starts: list[int]
    ends: list[int]
    sample_count: int


def find_phrases(track: Track) -> Phrases:
    frames = track.samples[: len(track.is_speech) * LABEL_HOP_SAMPLES].reshape(-1, LABEL_HOP_SAMPLES)
    powers = np.square(frames[:, ::4], dtype=np.float32).mean(1)
    is_loud = powers > np.percentile(powers, 95) * 10 ** (PAUSE_LEVEL_DB / 10)
    edges = np.diff(np.convolve(is_loud, np.ones(MIN_PAUSE_LABELS), "same") > 0, prepend=False, append=False)
    offsets = (np.flatnonzero(edges) * LABEL_HOP_SAMPLES).tolist()
    return Phrases(offsets[0::2], offsets[1::2], frames.size)


def create_track(samples: np.ndarray, corpus: str) -> Track:
    """An unlabelled track from samples at any level."""
    scaled = (samples * (30_000 / (np.abs(samples).max() + 1e-12))).astype(np.int16)
    return Track(scaled, np.zeros(len(samples) // LABEL_HOP_SAMPLES, bool), corpus)


def read_tracks(corpus_directory: Path, kind: str) -> list[Track]:
    tracks = []
    for index in sorted(corpus_directory.glob(f"{kind}-*.json")):
        samples, _ = soundfile.read(index.with_suffix(".wav"), dtype="int16")
        labels = index.with_suffix(".npy")
        is_speech = np.unpackbits(np.load(labels)) if labels.exists() else np.zeros(len(samples) // LABEL_HOP_SAMPLES)
        for entry in json.loads(index.read_text()):
            start, length = entry["start"], entry["length"]
            track_labels = is_speech[start // LABEL_HOP_SAMPLES :][: length // LABEL_HOP_SAMPLES].astype(bool)
            tracks.append(Track(samples[start : start + length], track_labels, entry["corpus"], entry["snr_db"]))
    return tracks


def get_source_hops(row_count: int) -> np.ndarray:
    """[row]: the rows form one group of equal size for each of `SOURCE_HOPS`."""
    return np.repeat(SOURCE_HOPS, row_count // len(SOURCE_HOPS))


class Bank:
    def __init__(self, tracks: list[Track], weights: list[float]) -> None:
        label_counts = np.array([len(track.is_speech) for track in tracks])
        clips = [track.samples[: len(track.is_speech) * LABEL_HOP_SAMPLES] for track in tracks]
        self.samples = torch.as_tensor(np.concatenate([*clips, np.zeros(max(SOURCE_HOPS), np.int16)]))
        self.is_speech = torch.as_tensor(np.concatenate([track.is_speech for track in tracks]))
        self.lengths = torch.as_tensor(label_counts * LABEL_HOP_SAMPLES)
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.weights = torch.tensor(weights, dtype=torch.float32)

    def sample_tracks(self, row_count: int) -> Tensor:
        return torch.multinomial(self.weights, row_count, replacement=True)

    def locate_samples(self, track_indices: Tensor, offsets: Tensor) -> Tensor:
        """Sample indices, from [row, frame] offsets into each row's track, which loops."""
        return self.starts[track_indices, None] + offsets % self.lengths[track_indices, None]

    def locate_frames(self, track_indices: Tensor, frame_count: int, first_offsets: Tensor | None = None) -> Tensor:
        """[row, frame] sample indices of consecutive frames, from [row] offsets or from random ones."""
        if first_offsets is None:
            first_offsets = torch.randint(1 << 30, track_indices.shape)
        hops = upload_array(get_source_hops(len(track_indices)))
        return self.locate_samples(track_indices, first_offsets[:, None] + torch.arange(frame_count) * hops[:, None])

    def read_labels(self, sample_indices: Tensor) -> Tensor:
        return self.is_speech[sample_indices // LABEL_HOP_SAMPLES]

    def read_spectra(self, sample_indices: Tensor, gains: Tensor | None = None) -> Tensor:
        """[row, bin]: the FFT of each row's frames under [row, frame] gains, resampled to `HOP_SAMPLES` a frame."""
        row_count, frame_count = sample_indices.shape
        bin_count = frame_count * HOP_SAMPLES // 2 + 1
        spectra = torch.zeros(row_count, bin_count, dtype=torch.complex64)
        group_size = row_count // len(SOURCE_HOPS)
        for group, hop in enumerate(SOURCE_HOPS):
            rows = slice(group * group_size, (group + 1) * group_size)
            samples = self.samples.unfold(0, hop, 1)[sample_indices[rows]].flatten(1).float()
            if gains is not None:
                samples *= upsample_gains(gains[rows], hop)
            spectrum = torch.fft.rfft(samples, norm="forward")[:, :bin_count]
            spectra[rows, : spectrum.shape[1]] = spectrum
        return spectra
