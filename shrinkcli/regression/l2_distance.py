"""The loss behind the minimum distance lasso (Lozano, Meinshausen and Yang, 2016), as a case of MTE."""

from dataclasses import dataclass, field

from shrinkcli.regression.mte import PEAK_DENSITY, MTELasso


@dataclass(eq=False, repr=False, kw_only=True)
class L2DistanceLasso(MTELasso):
    """The L2 distance between the residuals' density and the normal, with an L1 penalty: very resistant.

    It is MTE of order 1 with the tangent at φ(0), so up to a constant it minimises
    (σ²/n) Σ [1 − exp(−r²/2σ²)] + alpha·Σ wⱼ|βⱼ|.

    The minimum distance lasso takes a logarithm of the sum, −c·ln Σ exp(−r²/2c). With c = σ² that has the same
    stationary points, at other alphas. Here c is not tuned, and the descent starts from a LAD fit.
    """

    tangent: float = field(default=PEAK_DENSITY, init=False)
    order: int = field(default=1, init=False)
