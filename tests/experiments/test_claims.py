import numpy as np
import pytest
from scipy import stats

import shrinkcli
from shrinkcli.claims.evidence import Evidence, Measure
from shrinkcli.claims.on_metrics import Below, Near
from shrinkcli.claims.on_variables import Correlated, NotBothSelected, Selected, SetEquals
from shrinkcli.common.failures import Failure
from tests.conftest import SMALL_ENSEMBLE


def evidence_of(**runs):
    measures = {name: Measure.mean_of(np.array(values, dtype=float)) for name, values in runs.items()}
    return Evidence({(name, "all"): {"m": measure, "zeros": measure} for name, measure in measures.items()})


def test_the_interval_is_that_of_the_paired_t_test():
    rng = np.random.default_rng(0)
    a = rng.normal(0, 10, 30)
    b = a + rng.normal(1, 1, 30)
    judged = Below(says="", metric="m", method=["a"], than=["b"]).judge(evidence_of(a=a, b=b))
    assert judged["ci"] == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()))
    assert judged["verdict"] == "reproduced"


def test_intervals_in_decibels_cover_95_percent():
    samples = np.random.default_rng(0).chisquare(5, (2000, 200)) / 5
    intervals = np.array([Measure.decibels_of(sample).interval for sample in samples])
    assert np.mean((intervals[:, 0] < 0) & (intervals[:, 1] > 0)) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize(
    ("a", "b", "options", "verdict"),
    [
        ([1, 2, 3], [2, 3, 4.1], {}, "reproduced"),
        ([2, 3, 4.1], [1, 2, 3], {}, "not reproduced"),
        ([1, 2, 3], [1, 2, 3], {}, "not reproduced"),
        ([1, 2, 3], [2, 1, 4], {}, "undecided"),
        ([1], [5], {}, "undecided"),
        ([1, 2, 3], [2, 3, 4.1], {"if_zeros_within": 0.5}, "undecided"),
    ],
)
def test_below(a, b, options, verdict):
    claim = Below(says="", metric="m", method=["a"], than=["b"], **options)
    assert claim.judge(evidence_of(a=a, b=b))["verdict"] == verdict


@pytest.mark.parametrize(("value", "verdict"), [(10, "reproduced"), (11, "undecided"), (12, "not reproduced")])
def test_near(value, verdict):
    claim = Near(says="", metric="m", method=["a"], value=value, tolerance=1)
    assert claim.judge(evidence_of(a=[9.9, 10, 10.1]))["verdict"] == verdict


def test_divergence_leaves_a_claim_open_and_one_failed_part_fails_it():
    evidence = evidence_of(a=[1, 2, 3], b=[2, 3, 4.1], c=[0, 1, 2.1])
    evidence.diverged["b"] = 2
    assert Below(says="", metric="m", method=["a"], than=["b"]).judge(evidence)["verdict"] == "undecided"
    assert Below(says="", metric="m", method=["a"], than=["b", "c"]).judge(evidence)["verdict"] == "not reproduced"


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (Selected(says="", method=["a", "b"], variable=["x"]), True),
        (Selected(says="", method=["a", "b"], variable=["y"]), False),
        (Selected(says="", method=["a", "b"], variable=["y"], share=0.5), True),
        (SetEquals(says="", method=["a"]), True),
        (SetEquals(says="", method=["a"], variables=["x"]), False),
        (NotBothSelected(says="", method=["b"], pairs=[["x", "y"]]), True),
        (NotBothSelected(says="", method=["a"], pairs=[["x", "y"]]), False),
        (Correlated(says="", pairs=[["x", "y"]]), True),
        (Correlated(says="", pairs=[["x", "y"]], at_least=0.9), False),
    ],
)
def test_claims_about_sets(claim, holds):
    evidence = Evidence(
        selected={("a", "all"): ["x", "y"], ("b", "all"): ["x"]},
        published={("a", "all"): ["y", "x"]},
        correlation=lambda *_: -0.8,
    )
    assert claim.judge(evidence)["verdict"] == ("reproduced" if holds else "not reproduced")


def test_a_verdict_is_a_sentence_with_the_labels():
    evidence = Evidence({("a", "all"): {"mse_db": Measure(-25.0)}, ("b", "all"): {"mse_db": Measure(-19.4)}})
    evidence.labels = {"a": "The paper's LASSO", "b": "subset selection"}
    claim = Below(says="", metric="mse_db", method=["a"], than=["b"])
    assert all(part in claim.judge(evidence)["measured"] for part in ("the paper's LASSO", "5.60 dB below"))
    for drift, verdict in (-1, "reproduced"), (-9, "undecided"):
        evidence.converging = {"b": {"mse_db": (drift, 0)}}
        assert claim.judge(evidence)["verdict"] == verdict
        assert "still converging" in claim.judge(evidence)["measured"]


def test_a_verdict_on_a_level_counts_samples():
    evidence = Evidence({(name, "all"): {"samples_to_low": Measure(count)} for name, count in [("a", 80), ("b", 100)]})
    judged = Below(says="", metric="samples_to_low", method=["a"], than=["b"]).judge(evidence)
    assert "level low" in judged["measured"] and "20 samples fewer" in judged["measured"]


def test_a_claim_on_a_window_reads_that_window():
    evidence = evidence_of(a=[2, 3, 4.1], b=[1, 2, 3])
    evidence.windows["early"] = evidence_of(a=[1, 2, 3], b=[2, 3, 4.1]).measures
    claims = [Below(says="", metric="m", method=["a"], than=["b"], window=window) for window in (None, "early")]
    assert [claim.judge(evidence)["verdict"] for claim in claims] == ["not reproduced", "reproduced"]
    assert evidence.summary_of("a")["windows"]["early"]["m"] == 2


@pytest.mark.parametrize(
    "claim",
    [
        Below(says="", metric="m", method=["a"], than=["b"], if_zeros_within=1),
        Near(says="", metric="m", method=["b"], value=1, tolerance=9),
        Selected(says="", method=["a", "b"], variable=["x"]),
        SetEquals(says="", method=["b"], variables=["x"]),
        NotBothSelected(says="", method=["b"], pairs=[["x", "y"]]),
    ],
)
def test_a_claim_on_a_failed_method_is_undecided(claim):
    evidence = evidence_of(a=[1, 2, 3])
    evidence.selected["a", "all"] = ["x"]
    evidence.failures.append(Failure("b", "fold 2", "no convergence"))
    judged = claim.judge(evidence)
    assert judged["verdict"] == "undecided" and "value" not in judged and "fold 2" in judged["measured"]


@pytest.mark.parametrize("seed", range(6))
def test_round_off_does_not_part_two_routes_to_one_filter(seed):
    methods = {"a": {"type": "rls"}, "b": {"type": "subset", "zeros": 0}}
    claims = [
        {"says": "", "type": "below", "metric": metric, "method": one, "than": other}
        for metric in ("mse_db", "misalignment_db", "erle_db")
        for one, other in ("ab", "ba")
    ]
    config = SMALL_ENSEMBLE | {"seed": seed, "runs": 3, "methods": methods, "claims": claims}
    for judged in shrinkcli.run(config, jobs=1, progress=False).summary["claims"]:
        assert (judged["value"], judged["ci"]) == (0, [0, 0]) and judged["verdict"] != "reproduced"


@pytest.mark.parametrize(
    ("metric", "a", "b"), [("m", 0.3, 0.1 + 0.2), ("mse_db", -312.0, -305.0), ("erle_db", 305.0, 312.0)]
)
def test_exact_numbers_that_differ_by_round_off_are_equal(metric, a, b):
    evidence = Evidence({("a", "all"): {metric: Measure(a)}, ("b", "all"): {metric: Measure(b)}})
    assert Below(says="", metric=metric, method=["a"], than=["b"]).judge(evidence)["verdict"] == "not reproduced"
    assert Near(says="", metric=metric, method=["a"], to="b", tolerance=0).judge(evidence)["verdict"] == "reproduced"


def test_a_number_on_a_claims_bound_is_inside_it():
    evidence = Evidence({("a", "all"): {"m": Measure(0.8)}}, correlation=lambda *_: 1 - 2e-16)
    assert Near(says="", metric="m", method=["a"], value=0.7, tolerance=0.1).judge(evidence)["verdict"] == "reproduced"
    assert Correlated(says="", pairs=[["x", "y"]], at_least=1).judge(evidence)["verdict"] == "reproduced"


def test_a_difference_from_an_exact_number_has_its_interval_in_either_order():
    exact, sampled = Measure(1.0), Measure.mean_of(np.array([0.0, 1.0, 5.0]))
    assert (exact - sampled).standard_error == (sampled - exact).standard_error == sampled.standard_error


def test_a_negative_correlation_that_holds_lies_in_the_claims_range():
    claim = Correlated(says="", pairs=[["x", "y"]])
    judged = claim.judge(Evidence(correlation=lambda *_: -0.8))
    assert claim.effect().shortfall(judged["value"]) < 0 and "-0.80" in judged["measured"]
