"""What the conclusion of a selection says on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import shrinkcli
from shrinkcli.inference.confirmation import LeastSquares
from shrinkcli.inference.data import Data
from shrinkcli.inference.resampling import Resampling
from shrinkcli.sources.tables.table import read_table


def normal(rng, rows, columns):
    return pd.DataFrame(rng.standard_normal((rows, columns))).add_prefix("x")


def with_effects(rng, frame):
    return frame.assign(y=3 * frame["x0"] - 1.5 * frame["x1"] + 2 * frame["x2"] + rng.standard_normal(len(frame)))


def levels(rng, count, rows):
    codes = rng.integers(count, size=rows)
    return codes, [f"k{code}k" for code in codes]


def select(frame, methods="huber", **settings):
    settings = {"paths": False, "repeats": 0, "subsamples": 10} | settings
    return shrinkcli.select(frame, "y", methods=methods, set=settings, jobs=1, progress=False)


def firm(result):
    return set(result.summary["conclusion"]["firm"])


def words(result):
    return " ".join(part for part in result.conclusion() if isinstance(part, str))


TRUE = {"x0", "x1", "x2"}


def test_noise_has_nothing_firm_and_is_selected_less_often_than_the_bound_assumes():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        result = select(normal(rng, 120, 10).assign(kind=levels(rng, 20, 120)[1], y=rng.standard_t(3, 120)))
        assert not firm(result)
        assert result.tables["stability"]["share"].mean() < result.summary["conclusion"]["test_level"]
    assert shrinkcli.predict(result, normal(rng, 3, 10)).nunique() == 1


def test_halves_of_a_wide_table_learn_their_own_weights():
    rng = np.random.default_rng(0)
    result = select(with_effects(rng, normal(rng, 60, 500)), subsamples=20)
    assert firm(result) == TRUE and result.tables["stability"]["share"][3:].max() <= 0.25


@pytest.mark.parametrize("count", [40, 300])
def test_a_category_is_one_variable(count):
    rng, rows = np.random.default_rng(0), 200 + 3 * count
    codes, names = levels(rng, count, rows)
    frame = with_effects(rng, normal(rng, rows, 4)).assign(kind=names)
    assert firm(select(frame)) == TRUE
    effects = 2 * rng.standard_normal(count)[codes]
    result = select(frame.assign(y=frame["y"] + effects))
    assert firm(result) == TRUE | {"kind"}
    assert np.std(shrinkcli.predict(result, frame) - frame["y"] - effects) < 1.1


def test_the_conclusion_follows_the_method_that_resists_leverage_points():
    rng = np.random.default_rng(0)
    frame = normal(rng, 75, 3).assign(y=0.6 * rng.standard_normal(75))
    frame.iloc[:10] += [10, 20, 30, 10]
    for methods in "lasso,huber,lts", "huber":
        result = select(frame, methods, repeats=1)
        assert not firm(result) and result.summary["conclusion"]["method"] == "lts"
        assert "rows 1 to 10" in words(result) and "mislead" in words(result)
        assert result.summary["dependence"]["kind"] == "none"


def test_outliers_in_y_are_no_leverage_points_skew_or_subgroup():
    rng = np.random.default_rng(0)
    frame = with_effects(rng, normal(rng, 200, 6)).assign(kind=levels(rng, 4, 200)[1])
    frame["y"] += 40 + 30 * (np.arange(200) < 24)
    frame.loc[100, "y"] = 9.9e37
    result = select(frame, "lasso,huber", repeats=1)
    assert firm(result) == TRUE and result.summary["conclusion"]["reason"] == "default"
    assert result.summary["outlier_pattern"] is None and result.summary["dependence"]["kind"] == "none"


def test_a_method_that_predicts_clearly_better_is_followed():
    rng = np.random.default_rng(0)
    frame = with_effects(rng, normal(rng, 150, 5))
    conclusion = select(frame, "huber,lad", repeats=1, **{"methods.huber.max_features": 1}).summary["conclusion"]
    assert (conclusion["method"], conclusion["reason"]) == ("lad", "held_out")


def test_a_skewed_target_a_subgroup_and_ratings_are_told_apart():
    rng = np.random.default_rng(0)
    frame, noise = normal(rng, 300, 3), rng.standard_normal(300)
    skewed = select(frame.assign(y=np.exp(12 + 0.5 * frame["x0"] + 0.3 * noise)), subsamples=0)
    assert "the spread grows with y" in words(skewed) and "--log" in words(skewed)
    site = rng.choice(list("ABC"), 300, p=[0.45, 0.43, 0.12])
    split = select(frame.assign(site=site, y=np.where(site == "C", -4, 3) * frame["x0"] + noise / 2), subsamples=0)
    assert "one subgroup" in words(split) and "site = C" in words(split)
    ratings = np.round(3 + 0.5 * frame["x0"] + 0.45 * noise).clip(1, 5)
    assert 0.5 < (ratings == 3).mean() < 0.6
    assert select(frame.assign(y=ratings), subsamples=0).summary["outlier_pattern"] is None


def test_a_subject_that_stands_out_is_named_by_its_own_label():
    rng, subject = np.random.default_rng(0), np.arange(200) // 20
    frame = with_effects(rng, normal(rng, 200, 3))
    frame["y"] += 15 * (subject == 3)
    for labels, name in ([f"P{70 + k}" for k in subject], "P73"), (12_345_670 + subject, "12345673"):
        assert f"rows of the group {name} are" in words(select(frame.assign(subject=labels), subsamples=0))


def test_the_other_values_of_a_target_that_is_mostly_zero_are_no_far_outliers():
    rng = np.random.default_rng(0)
    frame = normal(rng, 200, 3)
    frame["y"] = np.maximum(0, frame["x0"] + 0.5 * rng.standard_normal(200) - 0.4)
    frame.loc[0, "y"] = 1e6
    summary = select(frame, repeats=1, subsamples=0).summary
    assert summary["outlier_pattern"] is None and 1 <= summary["far_outliers"] < 10


def test_a_target_of_two_values_is_fitted_by_least_squares_on_all_rows():
    rng = np.random.default_rng(0)
    frame = normal(rng, 300, 3)
    frame["y"] = 3 * frame["x0"] + rng.logistic(size=300) > 0
    result = select(frame, "huber,lasso", repeats=1, subsamples=0)
    slope = np.polyfit(frame["x0"], frame["y"].astype(float), 1)[0]
    assert result.summary["conclusion"]["model"]["coef"] == pytest.approx({"x0": slope})
    assert "only two values" in words(result) and not result.summary["conclusion"]["curved"]
    assert "Outliers" not in [table.title for table in result.text_tables()]


def test_a_level_that_is_all_outliers_is_a_subgroup_among_other_outliers():
    rng = np.random.default_rng(0)
    frame = with_effects(rng, normal(rng, 300, 3)).assign(site=rng.permutation(np.repeat(list("ABCDEFGHIJ"), 30)))
    frame["y"] += rng.choice([-1, 1], 300) * rng.uniform(20, 60, 300) * ((frame["site"] == "C") | (frame.index < 25))
    assert "30 of the 30 rows with site = C" in words(select(frame, subsamples=0))


def test_the_error_is_also_given_with_the_outliers_and_many_of_them_are_mentioned():
    rng = np.random.default_rng(0)
    frame = with_effects(rng, normal(rng, 200, 3))
    frame.loc[::5, "y"] += 100
    result = select(frame, repeats=1, subsamples=0)
    assert result.summary["held_out"]["model"]["error_on_all_rows"] == pytest.approx(20.6, abs=0.2)
    assert "without 40 far outliers" in words(result) and "On all rows, it is 20." in words(result)
    assert "the model describes the others" in words(result)


def test_a_high_quantile_is_not_judged_as_a_model_of_the_median():
    rng = np.random.default_rng(0)
    frame = normal(rng, 200, 2)
    frame["y"] = 0.6 * frame["x0"] + rng.standard_normal(200)
    told = words(select(frame, "quantile", repeats=1, subsamples=0, **{"methods.quantile.quantile": 0.9}))
    assert "Use the model" in told and "the 0.9 quantile" in told


def test_a_computed_target_is_called_so_and_its_rounding_makes_no_outliers():
    frame = (10 * normal(np.random.default_rng(0), 200, 3)).round(2)
    frame["y"] = (frame["x0"] - frame["x1"] + 0.01 * (frame.index % 8 == 0) + 3 * (frame.index == 7)).round(2)
    result = select(frame, repeats=1, subsamples=0)
    assert result.summary["outliers"] == [8] and "nearly exact" in words(result)


@pytest.mark.parametrize("curve", [np.square, np.abs, lambda x: np.sin(2 * x)])
def test_a_curved_effect_is_named_until_its_column_is_added(curve):
    rng = np.random.default_rng(0)
    frame = with_effects(rng, normal(rng, 200, 6))
    frame["y"] += 3 * curve(frame["x4"]) + 50 * (rng.random(200) < 0.05)
    assert "Curved: x4." in words(select(frame, subsamples=0))
    assert "Curved" not in words(select(frame.assign(bent=curve(frame["x4"])), subsamples=0))


def test_neither_a_growing_spread_nor_a_random_walk_passes_for_a_curve():
    for rng in map(np.random.default_rng, range(8)):
        frame, (series, errors) = normal(rng, 80, 4), walks(rng)
        spreading = frame.assign(y=2 * frame["x0"] + np.exp(frame["x0"]) * rng.standard_normal(80))
        for table in spreading, series.assign(y=errors):
            assert not select(table, subsamples=0).summary["conclusion"]["curved"]


@pytest.mark.parametrize(("zeros", "outliers", "method"), [(0.73, 0, "lasso"), (0.55, 0, "huber"), (0.6, 12, "huber")])
def test_a_target_with_a_floor_follows_the_lasso_where_huber_clings_to_the_floor(zeros, outliers, method):
    for rng in map(np.random.default_rng, range(3)):
        frame = with_effects(rng, normal(rng, 300, 6))
        frame["y"] = (frame["y"] - frame["y"].quantile(zeros)).clip(lower=0) + 100 * (frame.index < outliers)
        result = select(frame, ["huber", "lasso"])
        assert (result.summary["conclusion"]["method"], firm(result)) == (method, TRUE)


def test_a_lopsided_target_without_the_lasso_asks_for_it():
    frame = normal(np.random.default_rng(0), 100, 3)
    frame["y"] = np.maximum(frame["x0"] - 1, 0)
    assert "lasso in --methods" in words(select(frame, subsamples=0))
    told = words(select(frame, "lasso", subsamples=0, repeats=1))
    assert "lasso in --methods" not in told and "Use the model" in told and "root mean squared error" in told


def test_the_bound_is_stated_with_what_it_assumes():
    rng = np.random.default_rng(0)
    told = words(select(with_effects(rng, normal(rng, 100, 50)), subsamples=2))
    assert "at most 0.1, provided that a half selects such a variable at most 2 % of the time" in told


def test_a_dropped_copy_is_named():
    rng = np.random.default_rng(0)
    start, duration = 1.7e9 + rng.integers(31e6, size=100), rng.integers(1, 10, size=100)
    result = select(pd.DataFrame({"start": start, "end": start + duration, "y": duration}), subsamples=0)
    assert any("'start' and 'end'" in note for note in result.notes())


def walks(rng):
    return normal(rng, 150, 7).cumsum(), rng.standard_normal(150).cumsum()


def subjects(rng):
    subject = np.arange(300) // 10
    frame = normal(rng, 30, 6).iloc[subject].reset_index(drop=True)
    return frame, rng.standard_normal(30)[subject] + 0.5 * rng.standard_normal(300)


@pytest.mark.parametrize("draw", [walks, subjects])
def test_dependent_noise_has_nothing_firm_and_real_effects_survive(draw):
    tables = [frame.assign(y=errors) for frame, errors in map(draw, map(np.random.default_rng, range(8)))]
    assert sum(bool(firm(select(frame))) for frame in tables) <= 1
    assert sum(bool(firm(select(frame, dependence="none"))) for frame in tables[:3]) >= 2
    result = select(tables[0].assign(y=tables[0]["y"] + 3 * tables[0]["x1"]))
    assert firm(result) == {"x1"} and "depend on each other" in words(result)
    assert result.summary["conclusion"]["model"]["coef"]["x1"] == pytest.approx(3, abs=0.5)


def test_a_short_random_walk_does_not_pass_for_a_trend():
    for rng in map(np.random.default_rng, range(8)):
        frame = normal(rng, 60, 3).cumsum().assign(day=np.arange(60), y=rng.standard_normal(60).cumsum())
        assert not firm(select(frame))


def test_subjects_are_found_with_or_without_their_column():
    frame, errors = subjects(np.random.default_rng(0))
    frame = frame.assign(y=errors)
    shuffled = frame.assign(subject=np.arange(300) // 10).sample(frac=1, random_state=0)
    for table in frame, shuffled, frame.assign(farm=[f"f{row // 10}f" for row in range(300)]):
        result = select(table)
        assert result.summary["dependence"] == {"kind": "groups", "units": 30} and not firm(result)


@pytest.mark.parametrize("keys", [["y"], ["x0"], ["kind"], ["kind", "y"]])
def test_order_alone_is_no_dependence(keys):
    rng = np.random.default_rng(0)
    codes, names = levels(rng, 12, 200)
    frame = with_effects(rng, normal(rng, 200, 6)).assign(kind=names)
    result = select(frame.assign(y=frame["y"] + codes / 2).sort_values(keys, ignore_index=True))
    assert result.summary["dependence"]["kind"] == "none" and firm(result) == TRUE | {"kind"}


@pytest.mark.parametrize("resampling", [Resampling.of_blocks(101), Resampling.of_groups(np.arange(101) % 9)])
def test_halves_are_complementary_and_units_stay_whole(resampling):
    assert np.array_equal(resampling.half(1, 4), ~resampling.half(1, 5))
    assert not np.array_equal(resampling.half(1, 4), resampling.half(1, 6))
    folds = resampling.folds(1, 0, 5)
    assert np.array_equal(sum(folds), np.ones(101))
    for rows in resampling.half(1, 4), *folds:
        assert not set(resampling.unit_of[rows]) & set(resampling.unit_of[~rows])


@pytest.mark.parametrize("by_groups", [False, True])
def test_whitening_undoes_the_correlation_matrix(by_groups):
    rows, labels = np.array([0, 1, 2, 5, 6, 9, 11]), np.arange(12) // 4
    resampling = Resampling.of_groups(labels) if by_groups else Resampling.of_blocks(12)
    shared = np.eye(7) + 0.7 / 0.3 * np.equal.outer(labels[rows], labels[rows])
    covariance = shared if by_groups else 0.7 ** np.abs(np.subtract.outer(rows, rows))
    transform, log_determinant = resampling.whitened(np.eye(7), rows, 0.7)
    assert transform @ covariance @ transform.T == pytest.approx(np.eye(7), abs=1e-12)
    assert log_determinant == pytest.approx(np.linalg.slogdet(covariance)[1])


def test_the_tests_are_f_tests_of_nested_models_also_under_collinearity():
    rng = np.random.default_rng(0)
    codes, names = levels(rng, 6, 60)
    frame = normal(rng, 60, 2).assign(kind=names, zone=np.where(codes < 3, "north", "south"), y=rng.standard_normal(60))
    table, everything = read_table(frame, "y"), np.ones(4, dtype=bool)
    fit = LeastSquares(Data.of(table, []), Resampling.of_rows(60), np.arange(60), everything)

    def squares_and_rank(columns):
        design = np.c_[np.ones(60), table.X[:, columns]]
        coef, _, rank, _ = np.linalg.lstsq(design, table.y)
        return np.sum((table.y - design @ coef) ** 2), rank

    full, rank = squares_and_rank(table.variable_of >= 0)
    expected = []
    for variable in range(3):
        nested, lower = squares_and_rank(table.variable_of != variable)
        expected.append(stats.f.sf((nested - full) / (rank - lower) / (full / (60 - rank)), rank - lower, 60 - rank))
    assert fit.p_values(everything, np.full(4, 0.05)) == pytest.approx([*expected, 0.05])
