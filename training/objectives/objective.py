"""What `fit.py` needs from each model: simulated losses, a validation error, and arrays to store."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

VALIDATION_BATCH_COUNT = 4


def enable_mixed_precision() -> torch.autocast:
    """bfloat16 on an accelerator; most CPUs are faster without it."""
    device_type = torch.get_default_device().type
    return torch.autocast(device_type, torch.bfloat16, enabled=device_type != "cpu")


class Objective(nn.Module, ABC):
    @abstractmethod
    def compute_losses(self, batch_size: int, progress: float) -> dict[str, Tensor]:
        """The named terms of the loss on a new batch. `progress` runs from 0 to 1."""

    @abstractmethod
    def export_models(self) -> dict[str, dict[str, Tensor]]:
        """The arrays of each file in `models/`, by its stem."""

    def validate(self, batch_size: int) -> dict[str, float]:
        """Figures on examples that `fit.py` seeds alike each time. The lowest "error" selects the checkpoint."""
        batches = [self.compute_losses(batch_size, 1) for _ in range(VALIDATION_BATCH_COUNT)]
        losses = {name: sum(batch[name].item() for batch in batches) / len(batches) for name in batches[0]}
        return losses | {"error": sum(losses.values())}
