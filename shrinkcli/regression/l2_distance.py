"""The minimum distance lasso (Lozano, Meinshausen and Yang, 2016), as a case of MTE."""

from dataclasses import dataclass, field

from shrinkcli.regression.mte import PEAK_DENSITY, MTELasso


@dataclass(eq=False, repr=False, kw_only=True)
class L2DistanceLasso(MTELasso):
    """The L2 distance between the residuals' density and the normal, with an L1 penalty: very resistant.

    It is MTE of order 1 with the tangent at φ(0), so up to a constant it minimises
    (σ²/n) Σ [1 − exp(−r²/2σ²)] + alpha·Σ wⱼ|βⱼ|.
    """

    tangent: float = field(default=PEAK_DENSITY, init=False)
    order: int = field(default=1, init=False)
