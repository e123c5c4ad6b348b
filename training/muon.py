"""Muon (Jordan and others, 2024): momentum, orthogonalised by a Newton-Schulz iteration.

torch.optim.Muon iterates in bfloat16, which takes seconds a step on a CPU without that type.
"""

import torch
from torch import Tensor

NEWTON_SCHULZ_COEFFICIENTS = (3.4445, -4.775, 2.0315)
ITERATION_COUNT = 5
MOMENTUM = 0.95


def orthogonalize(matrices: Tensor) -> Tensor:
    """Bring the singular values of each of [matrix, row, column] near to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize(matrices.mT).mT
    linear, cubic, quintic = NEWTON_SCHULZ_COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(ITERATION_COUNT):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices


class Muon(torch.optim.Optimizer):
    """Updates have about the RMS of AdamW's, so the two share a learning rate (Liu and others, 2025)."""

    def __init__(self, matrices: list[Tensor], learning_rate: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learning_rate})
        self.weight_decay = weight_decay
        self.groups = [[it for it in matrices if it.shape == shape] for shape in {it.shape for it in matrices}]
        self.momenta = [torch.zeros(len(group), *group[0].shape) for group in self.groups]

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # ty: ignore[incompatible-method-override]
        learning_rate = self.param_groups[0]["lr"]
        for group, momentum in zip(self.groups, self.momenta, strict=True):
            gradients = torch.stack([torch.zeros_like(it) if it.grad is None else it.grad for it in group])
            updates = orthogonalize(gradients.lerp(momentum.lerp_(gradients, 1 - MOMENTUM), MOMENTUM))
            torch._foreach_mul_(group, 1 - learning_rate * self.weight_decay)
            step_size = learning_rate * 0.2 * max(group[0].shape) ** 0.5
            torch._foreach_sub_(group, updates.contiguous().unbind(), alpha=step_size)
