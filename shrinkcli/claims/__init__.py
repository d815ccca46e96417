"""Claims, the evidence that they are judged on, and their verdicts over a sweep's readings."""

from shrinkcli.claims.claims import Claim
from shrinkcli.claims.on_metrics import Below, Near
from shrinkcli.claims.on_variables import Correlated, NotBothSelected, Selected, SetEquals
from shrinkcli.config.registry import Registry

CLAIMS = Registry[Claim](
    "claim",
    {
        "below": Below,
        "near": Near,
        "selected": Selected,
        "set_equals": SetEquals,
        "correlated": Correlated,
        "not_both_selected": NotBothSelected,
    },
)
