"""Writes PyTorch's output for a fixed signal with each stored model, for the test that the product's agrees."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from features.activity import compute_activity_features, compute_segmentation_features
from features.bands import MEL_CENTRES_HZ, compute_band_powers, compute_spectra
from features.filterbank import compute_frame_spectra, compute_speaker_features
from model_files import read_model
from networks.masks import create_activity_network
from networks.segmentation import POWERSET, SegmentationNetwork
from networks.speaker import SpeakerNetwork

MEL_FRAME_COUNT = 70


def synthesize_signal() -> Tensor:
    """[1, sample]: a gliding pulse train, gated twice a second, over a chirp. The test has the same formula."""
    seconds = np.arange(MEL_FRAME_COUNT * 480) / 16_000
    pulses = (seconds * (110 + 20 * seconds) % 1) ** 8 * np.maximum(0, np.sin(12 * seconds))
    return torch.tensor(0.3 * pulses + 0.01 * np.sin(9e5 * seconds**2), dtype=torch.float32)[None]


def load_network[Network: nn.Module](network: Network, path: Path) -> Network:
    network.load_state_dict(read_model(path), strict=False)
    return network.eval()


@torch.no_grad()
def compute_outputs(models: Path) -> dict[str, Tensor]:
    samples = synthesize_signal()
    powers = compute_band_powers(compute_spectra(samples, 480), MEL_CENTRES_HZ)
    activity = load_network(create_activity_network(), models / "activity.npz")
    mask, events = (logits.sigmoid() for logits in activity(compute_activity_features(powers)))
    segmentation = load_network(SegmentationNetwork(), models / "segmentation.npz")
    classes = segmentation(compute_segmentation_features(powers, mask)).softmax(2)
    speaker = SpeakerNetwork().eval()
    speaker.import_arrays(read_model(models / "speaker.npz"))
    halves = speaker(compute_speaker_features(compute_frame_spectra(samples).abs().square()))[0]
    return {
        "embedding": functional.normalize(halves.flatten(1) @ speaker.whitening.T),
        "mask": mask,
        "speechPosteriors": events[..., 0],
        "musicPosteriors": events[..., 1],
        "localSpeakers": classes @ torch.tensor(POWERSET).float(),
    }


if __name__ == "__main__":
    outputs = {name: output.flatten().numpy() for name, output in compute_outputs(Path(sys.argv[1])).items()}
    np.savez(sys.argv[2], allow_pickle=False, **outputs)
