"""Streaming adaptive filters, and the names by which configs know them."""

from shrinkcli.config.registry import Registry
from shrinkcli.filters.apa import APA
from shrinkcli.filters.base import MAX_LMS_TAPS, MAX_TAPS, Filter, Trace
from shrinkcli.filters.conceptual_lasso import ConceptualLasso
from shrinkcli.filters.constrained import Constrained
from shrinkcli.filters.ipnlms import IPNLMS
from shrinkcli.filters.l1_rls import L1RLS
from shrinkcli.filters.lasso import Lasso
from shrinkcli.filters.lms import LMS
from shrinkcli.filters.nlms import NLMS
from shrinkcli.filters.oracle_rls import OracleRLS
from shrinkcli.filters.relaxed_lasso import RelaxedLasso
from shrinkcli.filters.ridge import Ridge
from shrinkcli.filters.rls import RLS
from shrinkcli.filters.rza_lms import RZALMS
from shrinkcli.filters.subset import Subset
from shrinkcli.filters.za_lms import ZALMS

FILTERS: Registry[Filter] = Registry(
    "filter",
    {
        "rls": RLS,
        "subset": Subset,
        "lasso": Lasso,
        "conceptual_lasso": ConceptualLasso,
        "ridge": Ridge,
        "constrained": Constrained,
        "relaxed_lasso": RelaxedLasso,
        "lms": LMS,
        "nlms": NLMS,
        "apa": APA,
        "ipnlms": IPNLMS,
        "za_lms": ZALMS,
        "rza_lms": RZALMS,
        "l1_rls": L1RLS,
        "oracle_rls": OracleRLS,
    },
    base=Filter,
)
register = FILTERS.register

__all__ = ["FILTERS", "MAX_LMS_TAPS", "MAX_TAPS", "Filter", "Trace", "register"]
__all__ += [cls.__name__ for cls in FILTERS.values()]
