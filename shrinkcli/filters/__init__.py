"""Streaming adaptive filters, and the names by which configs know them."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import BuiltIn, Registry

if TYPE_CHECKING:
    from shrinkcli.filters.base import MAX_LMS_TAPS as MAX_LMS_TAPS
    from shrinkcli.filters.base import MAX_TAPS as MAX_TAPS
    from shrinkcli.filters.base import Filter as Filter
    from shrinkcli.filters.base import Trace as Trace

FILTERS: Registry["Filter"] = Registry(
    "filter",
    {
        "rls": BuiltIn("rls:RLS", "Recursive least squares: w = R⁻¹p."),
        "subset": BuiltIn("subset:Subset", "RLS with its smallest weights set to zero, and no refit."),
        "lasso": BuiltIn("lasso:Lasso", "The exact least-squares weights under an L1 bound or penalty."),
        "conceptual_lasso": BuiltIn(
            "conceptual_lasso:ConceptualLasso",
            "The paper's Table I: sign constraints pile up until the L1 bound holds.",
        ),
        "ridge": BuiltIn("ridge:Ridge", "The exact least-squares weights with ‖w‖₂² ≤ t."),
        "constrained": BuiltIn("constrained:Constrained", "The exact least-squares weights with Cᵀw = f."),
        "relaxed_lasso": BuiltIn(
            "relaxed_lasso:RelaxedLasso", "Least squares on the lasso's nonzero taps: its zeros without its bias."
        ),
        "lms": BuiltIn("lms:LMS", "Least mean squares. Its step has a unit, so it must suit the input's power."),
        "nlms": BuiltIn("nlms:NLMS", "Normalised least mean squares."),
        "apa": BuiltIn(
            "apa:APA",
            "Affine projection: NLMS on the last few samples at once, which converges sooner on coloured input.",
        ),
        "ipnlms": BuiltIn("ipnlms:IPNLMS", "Improved proportionate NLMS: large weights take larger steps."),
        "pnlms": BuiltIn("pnlms:PNLMS", "Proportionate NLMS: each weight takes a step in proportion to its size."),
        "za_lms": BuiltIn("za_lms:ZALMS", "Zero-attracting LMS: each step also pulls every weight towards zero."),
        "rza_lms": BuiltIn("rza_lms:RZALMS", "Reweighted zero-attracting LMS: the pull spares large weights."),
        "l0_lms": BuiltIn("l0_lms:L0LMS", "LMS with an approximate L0 penalty: only small weights are pulled to zero."),
        "l1_rls": BuiltIn(
            "l1_rls:L1RLS", "RLS with a subgradient step on an L1 penalty: small weights, but no true zeros."
        ),
        "oracle_rls": BuiltIn(
            "oracle_rls:OracleRLS", "RLS on the true plant's nonzero taps. It starts afresh when they change."
        ),
    },
    package=__name__,
    base="base:Filter",
)
register = FILTERS.register

__getattr__, __dir__, __all__ = FILTERS.exports("base:MAX_LMS_TAPS", "base:MAX_TAPS", "base:Filter", "base:Trace")
__all__ += ["FILTERS", "register"]
