"""Streaming adaptive filters, and the names by which configs know them."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import Registry

if TYPE_CHECKING:
    from shrinkcli.filters.base import MAX_LMS_TAPS as MAX_LMS_TAPS
    from shrinkcli.filters.base import MAX_TAPS as MAX_TAPS
    from shrinkcli.filters.base import Filter as Filter
    from shrinkcli.filters.base import Trace as Trace

FILTERS: Registry["Filter"] = Registry(
    "filter",
    {
        "rls": ("rls:RLS", "Recursive least squares (RLS)."),
        "subset": ("subset:Subset", "RLS with its smallest weights set to zero."),
        "lasso": ("lasso:Lasso", "Exact least squares under an L1 bound or penalty."),
        "conceptual_lasso": ("conceptual_lasso:ConceptualLasso", "The LASSO of the paper's Table I."),
        "ridge": ("ridge:Ridge", "Exact least squares under an L2 bound."),
        "constrained": ("constrained:Constrained", "Exact least squares under linear constraints."),
        "relaxed_lasso": ("relaxed_lasso:RelaxedLasso", "Least squares on the lasso's nonzero taps."),
        "lms": ("lms:LMS", "Least mean squares (LMS)."),
        "nlms": ("nlms:NLMS", "Normalised LMS."),
        "apa": ("apa:APA", "Affine projection, which converges sooner than NLMS on coloured input."),
        "ipnlms": ("ipnlms:IPNLMS", "Improved proportionate NLMS."),
        "pnlms": ("pnlms:PNLMS", "Proportionate NLMS: large weights take larger steps."),
        "za_lms": ("za_lms:ZALMS", "Zero-attracting LMS, which pulls every weight towards zero."),
        "rza_lms": ("rza_lms:RZALMS", "Reweighted zero-attracting LMS, which spares large weights."),
        "l0_lms": ("l0_lms:L0LMS", "LMS with an approximate L0 penalty."),
        "l1_rls": ("l1_rls:L1RLS", "RLS with a subgradient step on an L1 penalty; it has no true zeros."),
        "oracle_rls": ("oracle_rls:OracleRLS", "RLS on the true plant's nonzero taps."),
    },
    package=__name__,
    base="base:Filter",
)
register = FILTERS.register

__getattr__, __dir__, __all__ = FILTERS.exports("base:MAX_LMS_TAPS", "base:MAX_TAPS", "base:Filter", "base:Trace")
__all__ += ["FILTERS", "register"]
