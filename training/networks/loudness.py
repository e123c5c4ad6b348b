"""How disturbing an estimate of speech is to hear, after the loudness model of ITU-T P.862, in a form that has a gradient."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

BARK_STEP, LOWEST_BARK = 0.45, 0.9
# Power is counted from the threshold of hearing, with speech at a usual listening level.
SPEECH_BAND_POWER = 2e9
LOUDNESS_EXPONENT, LOUDNESS_SCALE = 0.23, 0.187
# A difference under this share of the loudness is masked.
MASKED_SHARE = 0.25
SYLLABLE_FRAMES = 20


@cache
def bark_pooling(centres_hz: Tensor) -> Tensor:
    """[band, Bark band]: triangles, evenly spaced in Bark."""
    barks = 13 * torch.atan(0.00076 * centres_hz) + 3.5 * torch.atan((centres_hz / 7500) ** 2)
    places = (barks - LOWEST_BARK) / BARK_STEP
    return (1 - (places[:, None] - torch.arange(int(places.max()) + 1)).abs()).clamp(min=0)


def power_of(values: Tensor, exponent: float) -> Tensor:
    return (values.log() * exponent).exp()


def over_time(disturbances: Tensor, spoken: Tensor) -> Tensor:
    """The worst frames decide a syllable, and the worst syllables an utterance."""
    sixth_powers = functional.avg_pool1d(((disturbances * spoken) ** 3).square(), SYLLABLE_FRAMES, SYLLABLE_FRAMES // 2)
    return (power_of(sixth_powers + 1e-3, 1 / 3).mean(1) / spoken.mean(1).clamp(min=0.1)).sqrt()


def disturbance(estimate: Tensor, speech: Tensor, centres_hz: Tensor) -> Tensor:
    """For each example of [example, frame, band] powers: about the points of opinion score that it loses."""
    spoken = (speech.sum(2) > 0).float()
    voice_band = ((centres_hz > 350) & (centres_hz < 3250)).float()
    level = ((speech @ voice_band).sum(1) / spoken.sum(1).clamp(min=1)).clamp(min=1)
    heard, wanted = (power @ bark_pooling(centres_hz) * (SPEECH_BAND_POWER / level)[:, None, None] for power in (estimate, speech))
    heard_loudness, wanted_loudness = (LOUDNESS_SCALE * power_of(power + 1, LOUDNESS_EXPONENT) for power in (heard, wanted))
    excess = ((heard_loudness - wanted_loudness).abs() - MASKED_SHARE * torch.minimum(heard_loudness, wanted_loudness)).relu()
    # Sound that was added disturbs more than sound that was lost.
    ratio = power_of((heard + 50) / (wanted + 50), 1.2)
    added = (2 * (ratio - 2)).clamp(min=0).minimum(ratio).clamp(max=12)
    band_count = heard.shape[2]
    either_way = (excess.square().sum(2) * band_count * BARK_STEP**3 + 1e-3).sqrt()
    added_only = (excess * added).sum(2) * BARK_STEP
    emphasis = power_of((wanted.detach().sum(2) + 1e5) / 1e7, -0.04)
    either_way, added_only = (45 * torch.tanh(frames * emphasis / 45) for frames in (either_way, added_only))
    return 0.1 * over_time(either_way, spoken) + 0.031 * over_time(added_only, spoken)
