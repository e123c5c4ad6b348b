"""Renders random tonal pieces with FluidSynth, so that music covers the General MIDI instruments."""

import struct
import subprocess
from pathlib import Path

import numpy as np

SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
PIECE_SECONDS = 12
TICKS_PER_SECOND = 100
SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 6, 7, 10, 12])
#: Programs 52 to 54 are voices, and those from 112 on are effects. Pianos, guitars and strings count twice.
PROGRAMS = [*range(52), *range(55, 112), *range(8), *range(24, 32), *range(24, 32), *range(40, 44)]
DRUM_CHANNEL = 9

type Event = tuple[float, bytes]


def compose_piece(rng: np.random.Generator) -> list[Event]:
    """(seconds, MIDI message) pairs of one to four parts in one key and tempo."""
    scale, tonic, beat_seconds = SCALES[rng.integers(3)], int(rng.integers(36, 48)), rng.uniform(0.3, 0.8)
    channels = [*range(rng.integers(1, 4)), *([DRUM_CHANNEL] if rng.random() < 0.35 else [])]
    events: list[Event] = []
    for channel in channels:
        program = 0 if channel == DRUM_CHANNEL else int(rng.choice(PROGRAMS))
        events += [(0, bytes([0xC0 + channel, program])), (0, bytes([0xB0 + channel, 1, int(rng.integers(60))]))]
        degree, chord_size, seconds = int(rng.integers(3, 22)), int(rng.choice([1, 1, 2, 3, 4])), 0.0
        unit_seconds, legato = beat_seconds * rng.choice([0.25, 0.5, 0.5, 1]), rng.uniform(0.7, 1.6)
        while seconds < PIECE_SECONDS - 0.3:
            duration = float(unit_seconds * rng.choice([1, 1, 1, 2, 2, 3, 4]))
            degree = int(np.clip(degree + rng.integers(-3, 4), 0, 25))
            for chord_degree in range(degree, degree + 2 * chord_size, 2):
                note = tonic + 12 * (chord_degree // 7) + scale[chord_degree % 7]
                note = int(rng.choice([36, 38, 42, 42, 46, 51])) if channel == DRUM_CHANNEL else note
                events.append((seconds + rng.uniform(0, 0.03), bytes([0x90 + channel, note, rng.integers(55, 115)])))
                events.append((min(seconds + duration * legato, PIECE_SECONDS - 0.1), bytes([0x80 + channel, note, 0])))
            seconds += duration
        events.append((PIECE_SECONDS - 0.02, bytes([0xB0 + channel, 120, 0])))
    return events


def encode_midi(events: list[Event]) -> bytes:
    """A format 0 file at the default tempo of two quarter notes a second."""
    track, previous_tick = bytearray(), 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        tick = round(seconds * TICKS_PER_SECOND)
        delta, previous_tick = tick - previous_tick, tick
        track += bytes([0x80 | delta >> 7, delta & 0x7F]) + message
    track += b"\x00\xff\x2f\x00"
    return struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, TICKS_PER_SECOND // 2, b"MTrk", len(track)) + track


def render_pieces(directory: Path, piece_count: int, seed: int) -> Path:
    """Write one WAV file of `piece_count` consecutive pieces in `directory`, and return its path."""
    rng = np.random.default_rng(seed)
    pieces = [compose_piece(rng) for _ in range(piece_count)]
    events = [(index * PIECE_SECONDS + seconds, data) for index, piece in enumerate(pieces) for seconds, data in piece]
    score, audio = directory / "pieces.mid", directory / "pieces.wav"
    score.write_bytes(encode_midi(events))
    subprocess.run(["fluidsynth", "-niq", "-C0", "-g0.5", "-r16000", "-F", audio, SOUND_FONT, score], check=True)
    return audio
