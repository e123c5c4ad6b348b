"""The two configurations of the mask network."""

from .mask_network import MaskNetwork


def create_activity_network() -> MaskNetwork:
    """A mel ratio mask; the events are speech and music."""
    return MaskNetwork(bands=80, planes=4, pooled_frames=1, width=128, dilations=[1, 2, 4, 8, 16, 3, 1], events=2)


def create_mask_estimator() -> MaskNetwork:
    return MaskNetwork(bands=160, planes=5, pooled_frames=2, width=192, dilations=[1, 2, 4, 8, 1], events=1)
