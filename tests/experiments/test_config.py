from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.common.errors import InputError
from shrinkcli.config.bundled import bundled_configs
from shrinkcli.config.dotted import flattened
from shrinkcli.config.yaml_text import format_yaml, parse_yaml, read_yaml
from shrinkcli.experiments.loading import load_experiment
from shrinkcli.experiments.schema import config_schema

CONFIG = """\
kind: ensemble
runs: 4
scenario:
  type: faulty_sensors
  noise_variance: 1e-3
methods:
  lasso: {type: lasso, fraction: 0.8}
"""


@pytest.mark.parametrize(
    ("text", "value"), [("1e-3", 0.001), ("1E3", 1000), ("010", 10), ("10_000", 10000), ("no", "no"), ("'1'", "1")]
)
def test_scalars(text, value):
    assert parse_yaml(f"key: {text}", "").data == {"key": value}


def test_a_column_keeps_a_name_that_looks_like_a_number(tmp_path):
    (tmp_path / "a.csv").write_text("1.1,1.10,007,7\n" + "".join(f"{n},{-n},{n % 2},{n % 3}\n" for n in range(9)))
    (tmp_path / "a.yaml").write_text("kind: selection\ndata: {type: file, path: a.csv, target: 1.10, exclude: [007]}")
    for overrides, variables in ([], ["1.1", "7"]), (["data.target=1.1", "data.exclude=[1.10]"], ["007", "7"]):
        assert load_experiment(tmp_path / "a.yaml", overrides).data.build().load().variables == variables
    swept = parse_yaml("sweep: {data.target: [1.1, 1.10], seed: [010]}", "").data["sweep"]
    assert swept == {"data.target": [1.1, "1.10"], "seed": [10]}


scalars = st.none() | st.booleans() | st.integers(-(10**20), 10**20) | st.floats(allow_nan=False, allow_infinity=False)
texts = st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"])) | st.sampled_from(["1e3", "NULL", "tRue"])


@settings(derandomize=True, deadline=None)
@given(st.recursive(scalars | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=10))
def test_written_yaml_reads_back(data):
    assert parse_yaml(format_yaml({"key": data}), "").data == {"key": data}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("runs", "rnus", ["line 2", "rnus", "did you mean 'runs'"]),
        ("runs: 4", "runs: 0", ["line 2", "runs", "not 0"]),
        ("runs: 4", "runs: true", ["line 2", "should be a number"]),
        ("runs: 4", "runs: 1e12", ["runs", "limit", "GB"]),
        ("runs: 4", "samples: 1e12", ["samples", "limit", "GB"]),
        ("0.8", "1.5", ["line 7", "methods.lasso.fraction", "1.5"]),
        ("0.8", "0,8", ["line 7", "decimal point"]),
        ("0.8", "0.8, bound: 2", ["line 7", "fraction and bound"]),
        ("0.8", "0.8, taps: 3", ["methods.lasso", "50"]),
        ("1e-3", "0,001", ["line 5", "decimal point"]),
        ("1e-3", ".nan", ["line 5", "number"]),
        ("noise_variance: 1e-3", "faulty: [51]", ["line 5", "sensor 51 of 50"]),
        ("noise_variance: 1e-3", "sensors: 100000", ["line 5", "limit", "65,536"]),
        ("type: lasso, fraction: 0.8", "type: subset, zeros: 51", ["line 7", "zeros"]),
        ("type: lasso,", "type: Lasso,", ["did you mean 'lasso'"]),
        ("kind: ensemble\n", "", ["kind: missing"]),
        ("  lasso: {", "  lasso: {type: rls}\n  lasso: {", ["line 8", "'lasso' is repeated from line 7"]),
        ("  type", "\ttype", ["line 4", "tabs"]),
        ("runs: 4", "runs: !!python/object/apply:os.getcwd []", ["line 2", "plain data"]),
        ("runs: 4", "runs: " + "[" * 5000, ["deeper than the limit"]),
        ("runs: 4", "runs: &a [*a]", ["deeper than the limit"]),
        ("runs: 4", "extends: bad.yaml", ["circle"]),
        ("runs: 4", "theory: lasso", ["type rls"]),
        ("runs: 4", "sweep: {scenario.noise: [1, 2]}", ["line 2", "scenario.noise", "unknown key"]),
        ("runs: 4", "sweep: {methods.laso.fraction: [1]}", ["did you mean 'lasso'"]),
        ("runs: 4", "sweep: {methods.lasso.fraction: [0.5, 2]}", ["at methods.lasso.fraction = 2"]),
        ("runs: 4", f"sweep: {{seed: {list(range(200))}, runs: {list(range(200))}}}", ["40,000", "limit"]),
        ("runs: 4", "claims: [{says: x, type: below, metric: mse_db, method: lasso, than: rls}]", ["than", "'rls'"]),
        ("runs: 4", "claims: [{says: x, type: selected, method: lasso, variable: a}]", ["variable", "none"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_config_gets_one_line_and_writes_nothing(shrink, old, new, words):
    Path("bad.yaml").write_text(CONFIG.replace(old, new))
    line = shrink.refuses("run", "bad.yaml")
    assert all(word in line for word in ["bad.yaml", *words]), line
    assert not Path("results").exists()


def test_a_name_without_its_ending_gets_a_hint(shrink):
    assert "'small.yaml'?" in shrink.refuses("run", shrink.config().stem)


def test_aliases_cannot_multiply():
    levels = [f"k{i}: &k{i} [{', '.join([f'*k{i - 1}' if i else '0'] * 10)}]" for i in range(12)]
    with pytest.raises(InputError, match="aliases written out"):
        parse_yaml("\n".join(levels), "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text(CONFIG + "title: Größe", encoding=encoding, newline="\r\n")
    assert load_experiment(tmp_path / "a.yaml").title == "Größe"


def test_overrides_change_the_setting_and_the_name():
    experiment = load_experiment(bundled_configs()["faulty_sensors"], ["methods.lasso.fraction=5e-1"])
    assert experiment.methods["lasso"].build().fraction == 0.5
    assert experiment.name != "faulty_sensors"
    with pytest.raises(InputError, match="with --set: runs"):
        load_experiment(bundled_configs()["faulty_sensors"], ["runs=0"])
    with pytest.raises(InputError, match="sweep sets"):
        load_experiment(bundled_configs()["g168_colour"], ["scenario.pole=0.1"])


@pytest.mark.parametrize(
    ("sweep", "override"),
    [
        ("scenario: [{type: g168}]", "scenario.noise_variance=1"),
        ("scenario.noise_variance: [1]", "scenario={type: g168, noise_variance: 2}"),
    ],
)
def test_an_override_that_the_sweep_would_undo_is_refused(tmp_path, sweep, override):
    (tmp_path / "a.yaml").write_text(f"{CONFIG}sweep: {{{sweep}}}")
    with pytest.raises(InputError, match="the sweep sets"):
        load_experiment(tmp_path / "a.yaml", [override])


def test_a_swept_type_keeps_none_of_the_first_types_defaults(shrink, no_figures):
    shrink.run(methods={"a": {"type": "rls"}}, sweep={"methods.a.type": ["rls", "nlms"]})
    assert "same" in shrink("check", "out").stdout


def test_inherited_paths_start_from_the_parent(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/plant.csv").write_text("1\n0.5\n")
    (tmp_path / "base/a.yaml").write_text(CONFIG.replace("faulty_sensors", "plant_file\n  path: plant.csv"))
    (tmp_path / "b.yaml").write_text("extends: base/a.yaml\nscenario: {pole: 0.5}")
    scenario = load_experiment(tmp_path / "b.yaml").scenario.build()
    assert (scenario.path, scenario.pole) == (tmp_path.resolve() / "base/plant.csv", 0.5)


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft202012Validator(config_schema())


@pytest.mark.parametrize("name", bundled_configs())
def test_bundled_configs(name, validator):
    path = bundled_configs()[name]
    resolved = load_experiment(path).to_data()
    validator.validate(read_yaml(path).data)
    validator.validate(yaml.safe_load(format_yaml(resolved)))
    stated = {} if resolved["sweep"] else (resolved["paper"] or {}).get("states", {})
    assert {key: dict(flattened(resolved))[key] for key in stated} == stated


def test_the_schema_refuses_a_misspelt_key(validator):
    assert not validator.is_valid(parse_yaml(CONFIG.replace("fraction", "fractoin"), "").data)
