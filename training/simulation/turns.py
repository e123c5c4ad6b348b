"""Plans who speaks when. Turns start and end at the tracks' own pauses, so a cut does not mark a speaker change."""

import random
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from .bank import Phrases
from .sampling import HOP_SAMPLES, RATE_HZ

SPEAKER_COUNT = 3
FRAMES_PER_SECOND = RATE_HZ / HOP_SAMPLES
#: Ranges of the pause before a turn, in seconds; a negative pause is an interruption.
PAUSE_RANGES_SECONDS = ((2, 7), (0.1, 1.5), (0.1, 1.5), (-1.3, 0.8), (-1.3, 0.8), (-2.5, 0.5), (-0.1, 0.3))
#: A turn's edge ignores the pauses this often, as in an edited recording.
CUT_PROBABILITY = 0.2


@dataclass
class Speaker:
    phrases: Phrases
    #: Source samples for each mel frame.
    hop: int
    #: [mel frame] outputs: the gain, which is 0 outside the turns, and the sample offset into the looped track.
    gains: np.ndarray
    offsets: np.ndarray
    #: The source sample after the last turn, and the first mel frame at which the next may start.
    cursor: int
    next_frame: int = -1000

    def find_boundary(self, boundaries: list[int], offset: int, max_shift: float) -> int:
        """The first of `boundaries` from `offset` on, or `offset` itself if that is further than `max_shift`."""
        length = self.phrases.sample_count
        index = bisect_left(boundaries, offset % length)
        shift = (boundaries[index % len(boundaries)] - offset) % length
        return offset + shift if shift <= max_shift and random.random() > CUT_PROBABILITY else offset

    def add_turn(self, start_frame: int, seconds: float, level_db: float) -> int:
        """Returns the frame after the turn."""
        start_frame, sample_count = max(start_frame, self.next_frame), seconds * FRAMES_PER_SECOND * self.hop
        first = self.find_boundary(self.phrases.starts, self.cursor, 2 * RATE_HZ)
        self.cursor = self.find_boundary(self.phrases.ends, first + int(0.75 * sample_count), 0.7 * sample_count)
        end_frame = start_frame + (self.cursor - first) // self.hop + 1
        # The gain is interpolated, so one more frame is read on each side.
        frames = np.arange(max(0, start_frame - 1), min(len(self.gains), end_frame + 1))
        self.offsets[frames] = first + (frames - start_frame) * self.hop
        self.gains[max(0, start_frame) : max(0, end_frame)] = 10 ** (level_db / 20)
        self.next_frame = end_frame + 2
        return end_frame


def plan_turns(speakers: list[Speaker]) -> None:
    """Fills each speaker's outputs with turns, interruptions and back-channels."""
    min_pause, max_pause = random.choice(PAUSE_RANGES_SECONDS)
    frame, speaker = round(random.uniform(-3, max(max_pause, 1)) * FRAMES_PER_SECOND), 0
    while speakers and frame < len(speakers[0].gains):
        is_remark = random.random() < 0.25
        seconds = random.uniform(0.3, 1.1) if is_remark else random.uniform(1.2, random.choice((4, 4, 9)))
        end_frame = speakers[speaker].add_turn(frame, seconds, random.gauss(-3 * is_remark, 1.5 + 1.5 * is_remark))
        others = [index for index in range(len(speakers)) if index != speaker]
        if others and min_pause < 0 and end_frame - frame > 60 and random.random() < 0.3:
            start_frame = random.randint(frame + 15, end_frame - 20)
            speakers[random.choice(others)].add_turn(start_frame, random.uniform(0.3, 0.9), random.uniform(-10, 0))
        frame = max(frame + 10, end_frame + round(random.uniform(min_pause, max_pause) * FRAMES_PER_SECOND))
        speaker = random.choice(others) if others and random.random() < 0.8 else speaker
