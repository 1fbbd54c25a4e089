"""Muon (Jordan et al. 2024): momentum, then each matrix's update is made nearly orthogonal.

`torch.optim.Muon` takes one matrix at a time and always works in bfloat16, which most CPUs emulate.
"""

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def orthogonalised(matrices: Tensor, steps: int, dtype: torch.dtype) -> Tensor:
    """Push the singular values of each matrix in a [count, rows, columns] stack towards 1."""
    a, b, c = _NEWTON_SCHULZ
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)).to(dtype)
    for _ in range(steps):
        gram = x.mT @ x if is_tall else x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        x = torch.baddbmm(x, x, polynomial, beta=a) if is_tall else torch.baddbmm(x, polynomial, x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """The last two dimensions of each parameter are a matrix; any others number the matrices."""

    def __init__(
        self,
        stacks: list[Tensor],
        lr: float,
        momentum: float,
        weight_decay: float,
        steps: int,
        dtype: torch.dtype,
    ) -> None:
        super().__init__(stacks, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})
        self.steps, self.dtype = steps, dtype
        for stack in stacks:
            self.state[stack]["velocity"] = torch.zeros_like(stack)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for stack in group["params"]:
                velocity = self.state[stack]["velocity"].lerp_(stack.grad, 1 - group["momentum"])
                nesterov = stack.grad.lerp(velocity, group["momentum"])
                update = orthogonalised(nesterov.reshape(-1, *stack.shape[-2:]), self.steps, self.dtype)
                # A tall matrix spreads the same length over more outputs.
                rate = group["lr"] * max(1, stack.shape[-2] / stack.shape[-1]) ** 0.5
                stack.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.view_as(stack), alpha=rate)
