"""The relaxed lasso (Meinshausen, 2007), fully relaxed: w_A = R_AA⁻¹p_A on the lasso's nonzero taps A."""

from shrinkcli.filters.lasso import Lasso


class RelaxedLasso(Lasso):
    """Least squares on the lasso's nonzero taps: its zeros without its bias."""

    _relaxed = True
