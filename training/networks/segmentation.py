"""Self-attentive segmentation (Fujita and others, 2019) with powerset classes (Plaquet and Bredin, 2023)."""

from torch import Tensor, nn
from torch.nn import functional

from .layers import TimeStack

WIDTH, HEAD_COUNT = 128, 4
#: [class, speaker]: nobody, each speaker alone, and each pair.
POWERSET = ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1), (0, 1, 1))


def normalize(state: Tensor) -> Tensor:
    return functional.rms_norm(state.float(), (WIDTH,), eps=1e-5)


class AttentionBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.expand, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, state: Tensor) -> Tensor:
        normalized = normalize(state)
        query, key, value = (
            layer(normalized).unflatten(2, (HEAD_COUNT, -1)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        state = state + self.merge(
            functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        )
        return state + self.narrow(self.expand(normalize(state)).relu())


class SegmentationNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.entry = nn.Linear(2 * 3 * 80, WIDTH)
        self.before = TimeStack(WIDTH, [1, 2, 4])
        self.blocks = nn.ModuleList(AttentionBlock() for _ in range(3))
        self.after = TimeStack(WIDTH, [1, 3])
        self.exit = nn.Linear(WIDTH, 2 * len(POWERSET))

    def forward(self, features: Tensor) -> Tensor:
        """[example, mel frame, class] logits. Attention runs on pairs of mel frames."""
        state = self.before(self.entry(features.unflatten(1, (-1, 2)).flatten(2)))
        for block in self.blocks:
            state = block(state)
        return self.exit(normalize(self.after(normalize(state)))).unflatten(2, (2, -1)).flatten(1, 2).float()
