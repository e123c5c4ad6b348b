"""Any ONNX speaker model with Kaldi filterbank input, run in PyTorch so that it labels every perturbed crop."""

import os
import tempfile
from pathlib import Path

import onnx2torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from features.filterbank import compute_teacher_features

from .objective import enable_mixed_precision

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


class Teacher:
    """`window` is the filterbank's, "hamming" or "povey"."""

    def __init__(self, path: Path, window: str) -> None:
        # onnx2torch reads weights from initializers alone, which constant folding produces.
        with tempfile.TemporaryDirectory() as directory:
            options = onnxruntime.SessionOptions()
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
            options.optimized_model_filepath = f"{directory}/folded.onnx"
            onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            self.network = onnx2torch.convert(options.optimized_model_filepath).to(torch.get_default_device()).eval()
        self.window = window
        self.activations: list[Tensor] = []
        for module in self.network.modules():
            if isinstance(module, nn.ReLU):
                module.register_forward_hook(lambda _module, _inputs, output: self.activations.append(output))

    @torch.no_grad()
    def extract_embeddings(self, samples: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Unit embeddings of [example, sample], and each unstrided ReLU's [example, frame, channel] output."""
        features = compute_teacher_features(samples, self.window)
        self.activations.clear()
        with enable_mixed_precision():
            embeddings = functional.normalize(self.network(features).float(), dim=1)
        frame_count = features.shape[1]
        layers = [it.mT for it in self.activations if it.ndim == 3 and it.shape[2] >= frame_count]
        return embeddings, [it[:, (it.shape[1] - frame_count) // 2 :][:, :frame_count].float() for it in layers]
