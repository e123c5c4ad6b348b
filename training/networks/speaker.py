"""The speaker model: a subsampled time-delay network (Snyder and others, 2018) with attentive statistics pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

BAND_COUNT, WIDTH, POOLED_WIDTH = 80, 320, 768
#: The embedding has two halves of this size: one distilled from the teacher, and one contrastive.
HALF_SIZE = 128
#: For each frame-level layer: its width, the offsets of the frames that it splices, and its stride.
FRAME_LAYERS = (
    (288, (-2, -1, 0, 1, 2), 1),
    (WIDTH, (-2, 0, 2), 3),
    (WIDTH, (-1, 0, 1), 1),
    (WIDTH, (0,), 1),
    (POOLED_WIDTH, (0,), 1),
)
MEAN_SCALE = 0.2


class Dense(nn.Linear):
    """A linear layer with batch normalization, which `fold` merges into it."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, input: Tensor) -> Tensor:
        return self.norm(super().forward(input.flatten(0, -2))).unflatten(0, input.shape[:-1])

    def fold(self) -> dict[str, Tensor]:
        norm = self.norm.state_dict()
        gains = norm["weight"] * (norm["running_var"] + self.norm.eps).rsqrt()
        return {"weight": self.weight * gains[:, None], "bias": norm["bias"] - norm["running_mean"] * gains}


def splice_frames(frames: Tensor, offsets: tuple[int, ...], stride: int) -> Tensor:
    """Concatenate the frames at `offsets` around every `stride`th one; the first and last frames repeat."""
    if offsets == (0,):
        return frames
    centres = torch.arange(stride // 2, frames.shape[1], stride)
    indices = (centres[:, None] + torch.tensor(offsets)).clamp(0, frames.shape[1] - 1)
    return frames.index_select(1, indices.flatten()).view(len(frames), len(centres), -1)


class SpeakerNetwork(nn.Module):
    #: Applies to the concatenated halves, after training.
    whitening: Tensor

    def __init__(self) -> None:
        super().__init__()
        input_widths = (BAND_COUNT, *(width for width, _, _ in FRAME_LAYERS))
        self.frames = nn.ModuleList(
            Dense(len(offsets) * inputs, width)
            for inputs, (width, offsets, _) in zip(input_widths, FRAME_LAYERS, strict=False)
        )
        # The band means shift the first layer, which can then tell a voice's spectrum from the noise's.
        self.context = nn.Linear(BAND_COUNT, FRAME_LAYERS[0][0])
        nn.init.zeros_(self.context.weight)
        nn.init.zeros_(self.context.bias)
        self.attention, self.gate = Dense(WIDTH, 64), Dense(64, POOLED_WIDTH)
        nn.init.constant_(self.gate.norm.weight, 0.1)
        self.exit = Dense(2 * POOLED_WIDTH + BAND_COUNT, 2 * HALF_SIZE)
        self.register_buffer("whitening", torch.eye(2 * HALF_SIZE))

    def forward(self, logs: Tensor) -> tuple[Tensor, list[Tensor]]:
        """[example, half, dimension] unit vectors and each layer's frames, from [example, frame, band] log powers."""
        band_means = logs.mean(1)
        states = [logs - band_means[:, None]]
        for layer, (_, offsets, stride) in zip(self.frames, FRAME_LAYERS, strict=True):
            shift = self.context(MEAN_SCALE * band_means)[:, None] if len(states) == 1 else 0
            states.append((layer(splice_frames(states[-1], offsets, stride)) + shift).relu())
        values = states[-1].float()
        weights = self.gate(self.attention(states[-2]).relu()).float().sigmoid()
        weights = weights / (weights.sum(1, keepdim=True) + 1e-6)
        means = (weights * values).sum(1)
        deviations = (((weights * values.square()).sum(1) - means.square()).relu() + 1e-4).sqrt()
        embeddings = self.exit(torch.cat([means, deviations, MEAN_SCALE * band_means], 1))
        return functional.normalize(embeddings.float().view(len(logs), 2, HALF_SIZE), dim=2), states[1:]

    def export_arrays(self) -> dict[str, Tensor]:
        layers = {name: module.fold() for name, module in self.named_modules() if isinstance(module, Dense)}
        layers["context"] = self.context.state_dict()
        layers["whitening"] = {"weight": self.whitening, "bias": torch.zeros(2 * HALF_SIZE)}
        return {f"{name}.{part}": array for name, layer in layers.items() for part, array in layer.items()}

    def import_arrays(self, arrays: dict[str, Tensor]) -> None:
        """Load what `export_arrays` gave into a new network, and make its batch normalization the identity."""
        nn.init.ones_(self.gate.norm.weight)
        biases = {name.replace(".bias", ".norm.bias"): array for name, array in arrays.items()}
        self.load_state_dict(arrays | biases | {"whitening": arrays["whitening.weight"]}, strict=False)
