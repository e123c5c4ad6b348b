"""Labels the speech and noise shards with a pretrained segmentation model: `<shard>.npy`, speech or not every 10 ms."""

import argparse
import os
from pathlib import Path

import numpy as np
import soundfile

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

WINDOW_SAMPLES = 160_000
LABEL_HOP_SAMPLES = 160
MODEL_HOP_SAMPLES, MODEL_RECEPTIVE_FIELD_SAMPLES = 270, 991


def label_window(session: onnxruntime.InferenceSession, samples: np.ndarray) -> np.ndarray:
    padded = np.pad(samples, (0, WINDOW_SAMPLES - len(samples)))
    log_posteriors = np.asarray(session.run(None, {"input_values": padded[None, None]})[0])[0]
    centres = np.arange(len(log_posteriors)) * MODEL_HOP_SAMPLES + MODEL_RECEPTIVE_FIELD_SAMPLES / 2
    return np.interp(np.arange(0, len(samples), LABEL_HOP_SAMPLES), centres, np.exp(log_posteriors[:, 0])) < 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the output directory of prepare.py")
    parser.add_argument("model", type=Path, help="pyannote segmentation 3.0, as ONNX")
    options = parser.parse_args()
    session_options = onnxruntime.SessionOptions()
    session_options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(options.model, session_options)
    for index in sorted([*options.corpus.glob("speech-*.json"), *options.corpus.glob("noise-*.json")]):
        if not (path := index.with_suffix(".npy")).exists():
            windows = soundfile.blocks(index.with_suffix(".wav"), WINDOW_SAMPLES, dtype="float32")
            np.save(path, np.packbits(np.concatenate([label_window(session, window) for window in windows])))


if __name__ == "__main__":
    main()
