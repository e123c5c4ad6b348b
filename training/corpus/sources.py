"""Lists the training audio in the checkouts of `sources.tsv`. A track is one speaker's clips, or one sound."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".mp3"}
MUSIC_STEMS = {"celesta", "jazz", "strings", "trumpet"}
SAMPLING_PLUS_CLIPS = {"1-40730-A.ogg", "2-96460-A.ogg"}
EFFECT_PACKS = re.compile(r"^(bb - (?!Novice)|Micro Pack|BB_Retail|\d+-cc0-(?!creature|weird|retro)|metal_)", re.I)
VOCAL_NAMES = re.compile(r"voice|vocal|vox|choir|sing|talk", re.I)


@dataclass(frozen=True)
class TrackSource:
    corpus: str
    paths: list[Path]


def list_audio(directory: Path) -> list[Path]:
    return sorted(path for path in directory.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)


def group_clips(corpus: str, clips: Iterable[tuple[str | None, Path]]) -> Iterator[TrackSource]:
    """Group (speaker id, path) pairs; a clip without an id is its own track."""
    paths_by_speaker: dict[str, list[Path]] = defaultdict(list)
    for speaker, path in clips:
        if speaker is None:
            yield TrackSource(corpus, [path])
        else:
            paths_by_speaker[speaker].append(path)
    yield from (TrackSource(corpus, paths) for paths in paths_by_speaker.values())


def list_common_voice(directory: Path) -> Iterator[tuple[str | None, Path]]:
    speakers: dict[str, str | None] = {}
    for table in sorted(directory.rglob("*.tsv")):
        with table.open(encoding="utf-8") as rows:
            reader = csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)
            speakers |= {row["path"]: row.get("client_id") for row in reader if "path" in row}
    return ((speakers.get(path.name), path) for path in list_audio(directory))


def list_speech(root: Path, extra_speech: Path) -> Iterator[TrackSource]:
    """`extra_speech` has one file for each speaker."""
    yield from group_clips("librispeech", ((path.stem, path) for path in list_audio(extra_speech)))
    for directory in ("omnilingo", "korliu/whisper/dataset", "fsta-fo/voice-age-prediction/mp3_files"):
        yield from group_clips("common-voice", list_common_voice(root / directory))
    ocean = root / "jimbozhang/speechocean762"
    for row in (ocean / "train/spk2age").read_text().splitlines():
        yield TrackSource("speechocean", list_audio(ocean / f"WAVE/SPEAKER{row.split()[0]}"))
    for directory in (
        "KhanhAn22/speech_command/mini_speech_commands",
        "abdulkaderghandoura/arabic-speech-commands-dataset/dataset",
    ):
        yield from group_clips("commands", ((path.name[:8], path) for path in list_audio(root / directory)))
    for directory in ("wake-word-benchmark/audio/*/", "speech-to-intent-benchmark/data/speech/clean/"):
        for match in sorted((root / "Picovoice").glob(directory)):
            yield from (TrackSource("picovoice", [path]) for path in list_audio(match))
    yield from (source for _, source in list_validation_speech(root))


def list_validation_speech(root: Path) -> Iterator[tuple[str, TrackSource]]:
    """(speaker id, chapter) pairs: the only speakers who were recorded on more than one day."""
    for chapter in sorted((root / "lalking52/compressor_project/LibriSpeech/test-clean").glob("*/*/")):
        yield chapter.parent.name, TrackSource("validation", list_audio(chapter))


def list_noise(root: Path, extra_noise: Path) -> Iterator[TrackSource]:
    yield from (TrackSource("ambience", [path]) for path in list_audio(extra_noise) if path.stem not in MUSIC_STEMS)
    berlin = root / "thomasrosen/berlin_noise"
    descriptions = [path.read_text().lower() for path in berlin.glob("metadata/*.yml")]
    for path in list_audio(berlin / "audio"):
        if not any(path.stem.lower() in text and "musi" in text for text in descriptions):
            yield TrackSource("ambience", [path])
    for path in list_audio(root / "abdulkaderghandoura/arabic-speech-commands-dataset/background_noise"):
        yield TrackSource("ambience", [path])
    for path in list_audio(root / "karolpiczak/ESC-10"):
        if path.name not in SAMPLING_PLUS_CLIPS:
            yield TrackSource("esc", [path])
    for pack in sorted((root / "lavenderdotpet/CC0-Public-Domain-Sounds").iterdir()):
        if EFFECT_PACKS.match(pack.name) and (paths := list_audio(pack)):
            yield TrackSource("effects", paths)


def list_music(root: Path, extra_noise: Path) -> Iterator[TrackSource]:
    paths = [path for path in list_audio(extra_noise) if path.stem in MUSIC_STEMS]
    paths += list_audio(root / "tannerhelland/free-music/mp3")
    yield from (TrackSource("pieces", [path]) for path in paths)
    samples = root / "lavenderdotpet/CC0-Public-Domain-Sounds"
    for pattern in ("BB_2HTC*/Loops/*.wav", "BB_2HTC*/Solos/*.wav", "bb - Novice Cello*/*.wav"):
        yield from (TrackSource("loops", [path]) for path in sorted(samples.glob(pattern)) if is_instrumental(path))


def is_instrumental(path: Path) -> bool:
    return not VOCAL_NAMES.search(path.stem)


def list_impulse_responses(root: Path) -> Iterator[TrackSource]:
    for directory in ("Rooms", "Outdoors"):
        yield from (TrackSource("rooms", [path]) for path in list_audio(root / "itsmusician/IR-Library" / directory))
