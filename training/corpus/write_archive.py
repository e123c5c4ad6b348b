"""Mix the recordings on which `calibration/comparison.ts` calibrates `compare`, `find` and `link`. Requires `sox`.

usage: python -m corpus.write_archive CORPUS_DIRECTORY OUTPUT_DIRECTORY
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

RATE_HZ = 16_000
RECORDING_COUNT = 100
NOISE_COUNT = 20
SAMPLE_SECONDS = 15
CHANNELS = ("plain", "room", "amr", "gsm")
CODEC_FORMATS = {"amr": ["-t", "amr-nb", "-C", "7"], "gsm": ["-t", "gsm"]}
RAW_FORMAT = ["-t", "f32", "-r", str(RATE_HZ), "-c", "1", "-"]


def normalize_rms(samples: np.ndarray) -> np.ndarray:
    return samples / (np.sqrt((samples**2).mean()) + 1e-9)


def list_tracks(corpus: Path, kind: str) -> list[dict]:
    indices = sorted(corpus.glob(f"{kind}-*.json"))
    return [track | {"path": index.with_suffix(".wav")} for index in indices for track in json.loads(index.read_text())]


def read_audio(path: Path, start: int, sample_count: int) -> np.ndarray:
    return soundfile.read(path, start=start, frames=sample_count, dtype="float32")[0]


def read_track(track: dict) -> np.ndarray:
    return read_audio(track["path"], track["start"], track["length"])


def convolve(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    size = len(samples) + len(response)
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)[: len(samples)]


def run_sox(arguments: list[str], data: bytes) -> bytes:
    return subprocess.run(["sox", "-R", *arguments], input=data, capture_output=True, check=True).stdout


def apply_codec(samples: np.ndarray, codec: str) -> np.ndarray:
    data = (samples * 0.5 / np.abs(samples).max()).astype(np.float32).tobytes()
    encoded = run_sox([*RAW_FORMAT, *CODEC_FORMATS[codec], "-r", "8000", "-"], data)
    return np.frombuffer(run_sox([*CODEC_FORMATS[codec][:2], "-", *RAW_FORMAT], encoded), np.float32)


def draw_utterance(chapter: Path, rng: np.random.Generator) -> np.ndarray:
    """2 to 4 s with few pauses, from after the part that a sample takes."""
    sample_count, total_count = int(rng.uniform(2, 4) * RATE_HZ), soundfile.info(chapter).frames
    first_start = min((SAMPLE_SECONDS + 1) * RATE_HZ, total_count // 2)
    while True:
        samples = read_audio(chapter, int(rng.integers(first_start, total_count - sample_count)), sample_count)
        powers = (samples[: sample_count // 480 * 480].reshape(-1, 480) ** 2).mean(axis=1)
        if (powers > powers.max() * 0.003).mean() > 0.7 or rng.random() < 0.05:
            return normalize_rms(samples)


def mix_conversation(chapters: dict[str, Path], rng: np.random.Generator) -> tuple[np.ndarray, list]:
    """Three turns by each speaker, and `[start seconds, end seconds, speaker]` for each."""
    parts, turns = [np.zeros(2 * RATE_HZ)], []
    for speaker in list(chapters) * 3:
        utterance, start = draw_utterance(chapters[speaker], rng), sum(map(len, parts))
        turns.append([start / RATE_HZ, (start + len(utterance)) / RATE_HZ, speaker])
        parts += [utterance, np.zeros(int(rng.uniform(0.4, 1.5) * RATE_HZ))]
    return np.concatenate(parts), turns


def main() -> None:
    corpus, output_directory = map(Path, sys.argv[1:])
    output_directory.mkdir(parents=True)
    rng = np.random.default_rng(1)
    noises = [it for it in list_tracks(corpus, "noise") if it["corpus"] == "ambience" and it["length"] > 50 * RATE_HZ]
    noises = [noises[index] for index in rng.permutation(len(noises))[:NOISE_COUNT]]
    rooms = list_tracks(corpus, "room")
    chapters = {path.name: sorted(path.glob("*.flac")) for path in sorted((corpus / "validation").iterdir())}
    speakers, truth = list(chapters), {}

    for speaker in speakers:
        name = f"sample-{speaker}.wav"
        soundfile.write(output_directory / name, read_audio(chapters[speaker][0], 0, SAMPLE_SECONDS * RATE_HZ), RATE_HZ)
        truth[name] = [[0, SAMPLE_SECONDS, speaker]]
    for index in range(RECORDING_COUNT):
        pair = [speakers[it % len(speakers)] for it in (index, index + 1 + 3 * (index // len(speakers)))]
        channel = CHANNELS[rng.integers(len(CHANNELS))]
        later_chapters = {speaker: chapters[speaker][1:] or chapters[speaker] for speaker in pair}
        speech, turns = mix_conversation({key: it[rng.integers(len(it))] for key, it in later_chapters.items()}, rng)
        if channel == "room":
            speech = convolve(speech, read_track(rooms[rng.integers(len(rooms))]))
        noise = read_track(noises[rng.integers(NOISE_COUNT)])
        noise = noise[rng.integers(len(noise) - len(speech)) :][: len(speech)]
        mixture = normalize_rms(speech) + normalize_rms(noise) * 10 ** (-rng.uniform(5, 20) / 20)
        if channel in CODEC_FORMATS:
            mixture = apply_codec(mixture, channel)
        soundfile.write(output_directory / f"{index:03}.wav", 0.7 * mixture / np.abs(mixture).max(), RATE_HZ)
        truth[f"{index:03}.wav"] = turns
    (output_directory / "turns.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
