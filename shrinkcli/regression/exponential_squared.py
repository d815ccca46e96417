"""The exponential squared loss (Wang, Jiang, Huang and Zhang, 2013), as a case of MTE."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import Gt

from shrinkcli.regression.l2_distance import L2DistanceLasso


@dataclass(eq=False, repr=False, kw_only=True)
class ExponentialSquaredLasso(L2DistanceLasso):
    """The exponential squared loss with an L1 penalty: the L2 distance, widened to be efficient on clean data.

    Up to a constant it minimises (γ/2n) Σ [1 − exp(−r²/γ)] + alpha·Σ wⱼ|βⱼ|, with γ = 2·(width·σ)².

    This is the loss of Wang and others, but not their estimator, which starts from an MM estimate and chooses γ from
    the data. This one starts from a LAD fit and has a fixed width, so unlike theirs it does not resist leverage points.
    """

    width: Annotated[float, Gt(0)] = 2.11
    """The loss's width in residual scales. 2.11 is 95 % efficient on normal errors; 1 is the L2 distance."""
