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
        "rls": "rls:RLS",
        "subset": "subset:Subset",
        "lasso": "lasso:Lasso",
        "conceptual_lasso": "conceptual_lasso:ConceptualLasso",
        "ridge": "ridge:Ridge",
        "constrained": "constrained:Constrained",
        "relaxed_lasso": "relaxed_lasso:RelaxedLasso",
        "lms": "lms:LMS",
        "nlms": "nlms:NLMS",
        "apa": "apa:APA",
        "ipnlms": "ipnlms:IPNLMS",
        "pnlms": "pnlms:PNLMS",
        "za_lms": "za_lms:ZALMS",
        "rza_lms": "rza_lms:RZALMS",
        "l0_lms": "l0_lms:L0LMS",
        "l1_rls": "l1_rls:L1RLS",
        "oracle_rls": "oracle_rls:OracleRLS",
    },
    package=__name__,
    base="base:Filter",
)
register = FILTERS.register

__getattr__, __dir__, __all__ = FILTERS.exports("base:MAX_LMS_TAPS", "base:MAX_TAPS", "base:Filter", "base:Trace")
__all__ += ["FILTERS", "register"]
