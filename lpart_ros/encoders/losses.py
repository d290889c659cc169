"""The terms of the papers' losses. Each is a mean over its batch."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

REPULSION = 3  # At 1, classes that are hard to tell apart fall into one point and stay there.


def reconstruction(logits: Tensor, images: Tensor) -> Tensor:
    """−log p(X | z), for Bernoulli pixels."""
    return functional.binary_cross_entropy_with_logits(logits, images, reduction="sum") / len(
        images
    )


def divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL(N(μ, σ²) ‖ N(0, I))."""
    return 0.5 * (mean.square() + log_variance.exp() - log_variance - 1).sum(1).mean()


def pull_and_push(points: Tensor, alike: Tensor, margin: float) -> Tensor:
    """‖a − b‖ for pairs that are alike, and max(0, M − ‖a − b‖) for the others.

    This is LPART's Eq. 1 with a margin, and ARLET's Eq. 3 and Eq. 7. The two kinds of pair are
    averaged apart, so that their balance does not depend on the number of classes. With only
    pairs that are alike it is 0, since a pull with no push would draw everything into one point.
    """
    distances = ((points[:, None] - points).square().sum(2) + 1e-8).sqrt()
    pairs = ~torch.eye(len(points), dtype=torch.bool, device=points.device)
    push = _mean((margin - distances).relu(), ~alike & pairs)
    return _mean(distances, alike & pairs) * ~alike.all() + REPULSION * push


def inter_cluster(means: Tensor, shares: Tensor, threshold: float, margin: float) -> Tensor:
    """ARLET's Eq. 3. Eq. 2 is taken as the true Jensen-Shannon divergence, which is finite."""
    own = entropy(shares)
    jensen_shannon = entropy((shares[:, None] + shares) / 2) - (own[:, None] + own) / 2
    return pull_and_push(means, jensen_shannon <= threshold, margin)


def intra_cluster(variances: Tensor, shares: Tensor, threshold: float, limit: float) -> Tensor:
    """ARLET's Eq. 5: ‖σ‖² for a cluster whose label is clear, and else −‖σ‖² down to −limit."""
    sizes = variances.sum(1)
    return torch.where(entropy(shares) <= threshold, sizes, -sizes.clamp(max=limit)).mean()


def entropy(shares: Tensor) -> Tensor:
    """ARLET's Eq. 4, along the last axis."""
    entropies: Tensor = torch.special.entr(shares).sum(-1)
    return entropies


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)
