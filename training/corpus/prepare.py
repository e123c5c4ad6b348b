"""Decodes the sources into shards of 16 kHz audio: `<kind>-<n>.wav`, with its tracks in `<kind>-<n>.json`."""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr

from . import midi, sources

RATE_HZ = 16_000
ENERGY_FRAME_SAMPLES = 320
SHARD_SAMPLES = 1200 * RATE_HZ
MAX_TRACK_SECONDS = {"speech": 75, "noise": 100, "music": 90, "room": 1}
MIN_TRACK_SECONDS = {"speech": 0.9, "noise": 1, "music": 3, "room": 0}
VALIDATION_CHAPTER_SECONDS = 100

#: Samples, and the track's entry in the shard's index.
type Track = tuple[np.ndarray, dict]


def read_audio(path: Path, max_seconds: float) -> np.ndarray:
    with soundfile.SoundFile(path) as file:
        samples = file.read(int(max_seconds * file.samplerate), "float32", always_2d=True)[:, 0]
        return soxr.resample(samples, file.samplerate, RATE_HZ)


def trim_speech(samples: np.ndarray) -> tuple[np.ndarray, float]:
    """Drop leading, trailing and long pauses. Also return the SNR in dB, from the percentiles of frame energy."""
    frames = samples[: len(samples) // ENERGY_FRAME_SAMPLES * ENERGY_FRAME_SAMPLES].reshape(-1, ENERGY_FRAME_SAMPLES)
    levels_db = 10 * np.log10(frames.var(1) + 1e-12)
    floor_db, peak_db = np.percentile(levels_db, [8, 95])
    is_loud = levels_db > min(max(floor_db + 10, peak_db - 28), peak_db - 6)
    is_selected = np.convolve(is_loud, np.ones(15))[6 : 6 + len(frames)] > 0
    return frames[is_selected].ravel(), float(peak_db - floor_db)


def decode_track(source: sources.TrackSource, kind: str, max_seconds: float) -> Track:
    clips, snrs_db = [np.zeros(0, np.float32)], []
    for index in np.random.default_rng(0).permutation(len(source.paths)):
        try:
            clip = read_audio(source.paths[index], max_seconds + 1)
        except soundfile.LibsndfileError as error:
            print(f"skipped {source.paths[index]}: {error}")
            continue
        if len(clip) < 4 * ENERGY_FRAME_SAMPLES or not clip.any():
            continue
        if kind == "speech":
            clip, snr_db = trim_speech(clip)
            snrs_db.append(snr_db)
        elif kind == "room":
            clip = clip[max(0, np.argmax(np.abs(clip) > 0.3 * np.abs(clip).max()) - 16) :]
        else:
            clip = np.trim_zeros(clip)
        clips.append(clip / (clip.std() + 1e-9))
        if sum(map(len, clips)) >= max_seconds * RATE_HZ:
            break
    entry = {"corpus": source.corpus, "snr_db": round(np.median(snrs_db or [0]))}
    return np.concatenate(clips)[: int(max_seconds * RATE_HZ)], entry


def decode_tracks(track_sources: Iterable[sources.TrackSource], kind: str) -> Iterator[Track]:
    tracks = (decode_track(source, kind, MAX_TRACK_SECONDS[kind]) for source in track_sources)
    return (track for track in tracks if len(track[0]) > MIN_TRACK_SECONDS[kind] * RATE_HZ)


def render_music(piece_count: int) -> Iterator[Track]:
    with tempfile.TemporaryDirectory() as directory:
        samples = read_audio(midi.render_pieces(Path(directory), piece_count, 0), piece_count * midi.PIECE_SECONDS)
    for piece in np.array_split(samples, piece_count):
        if piece.std() > 1e-3:
            yield piece / piece.std(), {"corpus": "midi", "snr_db": 0}


def write_shards(tracks: Iterable[Track], output_directory: Path, kind: str) -> None:
    pending = iter(tracks)
    for shard_index in range(1000):
        clips, entries, sample_count = [], [], 0
        for samples, entry in pending:
            clips.append(samples * min(0.06, 0.9 / np.abs(samples).max()))
            entries.append(entry | {"start": sample_count, "length": len(samples)})
            sample_count += len(samples)
            if sample_count >= SHARD_SAMPLES:
                break
        if not clips:
            return
        stem = output_directory / f"{kind}-{shard_index:03}"
        soundfile.write(stem.with_suffix(".wav"), np.concatenate(clips), RATE_HZ)
        stem.with_suffix(".json").write_text(json.dumps(entries))


def write_validation_speech(root: Path, output_directory: Path) -> None:
    """Write `<speaker>/<chapter>.flac`, the layout that `voxscene models calibrate` reads."""
    for speaker, source in sources.list_validation_speech(root):
        samples, _ = decode_track(source, "speech", VALIDATION_CHAPTER_SECONDS)
        path = output_directory / speaker / f"{source.paths[0].parent.name}.flac"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, 0.9 * samples / np.abs(samples).max(), RATE_HZ)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="holds <owner>/<repository> for each row of sources.tsv")
    parser.add_argument("extra_speech", type=Path, help="one file for each further speaker")
    parser.add_argument("extra_noise", type=Path, help="further recordings without speech")
    parser.add_argument("output_directory", type=Path)
    options = parser.parse_args()
    root, output = options.sources, options.output_directory
    output.mkdir(parents=True, exist_ok=True)
    write_shards(decode_tracks(sources.list_speech(root, options.extra_speech), "speech"), output, "speech")
    write_shards(decode_tracks(sources.list_noise(root, options.extra_noise), "noise"), output, "noise")
    write_shards(decode_tracks(sources.list_impulse_responses(root), "room"), output, "room")
    music = [*decode_tracks(sources.list_music(root, options.extra_noise), "music"), *render_music(300)]
    write_shards(music, output, "music")
    write_validation_speech(root, output / "validation")


if __name__ == "__main__":
    main()
