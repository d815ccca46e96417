import pickle
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal

import shrinkcli
from benchmarks import recordings as made
from shrinkcli.experiments.identification import adapting, experiment, writing

PLANT = np.array([1, 0.5, 0.25, 0])
FAILING = """
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.filters import Filter, register

@register("brittle")
class Brittle(Filter):
    def update(self, x, d):
        raise ConvergenceError("it gave out")
"""


def white(samples):
    return 0.1 * np.random.default_rng(0).standard_normal(samples)


def echo(x, plant=PLANT, delay=0):
    return made.with_noise(np.random.default_rng(1), made.echo_of(x, plant, delay), 40)


def record(x, plant=PLANT, delay=0):
    d = echo(x, plant, delay)
    soundfile.write("in.wav", x, 8000, "FLOAT")
    soundfile.write("echo.wav", d, 8000, "FLOAT")
    return d


def log(header="time,input,output", **columns):
    x = white(4000)
    columns = {"time": np.arange(4000) / 2000, "input": x + 2.5, "output": echo(x, PLANT / 1.75) + 20} | columns
    np.savetxt("log.csv", np.transpose([*columns.values()]), "%.7g", ",", header=header, comments="")


def identify(shrink, *arguments, code=0):
    shrink("identify", *arguments, "--out", "out", "--no-figures", "--jobs", 1, code=code)
    return shrinkcli.load("out")


def weights(shrink, *arguments, taps=4):
    return identify(shrink, *arguments, "--taps", taps).tables["weights"].set_index("tap")


@pytest.mark.skipif(not made.HAS_SPEECH, reason="needs espeak-ng")
def test_an_echo_path_from_speech_with_a_delay_beyond_the_taps(shrink):
    rng = np.random.default_rng(0)
    plant = made.echo_path(1)
    d = record(0.1 * made.speech(rng, 48_000, 8000), plant, delay=900)
    shrink("identify", "in.wav", "echo.wav", "--taps", 64, "--out", "out", "--jobs", 1)
    result = shrinkcli.load("out")
    assert result.summary["response"]["trusted"] and result.summary["response"]["problems"] == []
    found = result.tables["weights"].set_index("tap").assign(fixed=result.tables["response"]["weight"].to_numpy())
    assert list(found) == ["rls", "lasso", "nlms", "fixed"]
    for name, limit in zip(found, [-25, -25, -15, -35], strict=True):
        assert made.misalignment_db(found.index[0], found[name], plant, 900) < limit
    for name in "residual", "residual_rls":
        residual, _ = soundfile.read(f"out/{name}.wav")
        assert len(residual) == len(d) and residual[8000:].std() == pytest.approx(0.01 * d.std(), rel=0.1)
    assert {"response.png", "frequency_response.png", "erle.png", "zero_counts.png"} <= shrink.files().keys()
    shrink("check", "out")


def test_level_format_and_silence_change_nothing(shrink):
    x = white(20_000)
    d = record(x)
    plain = weights(shrink, "in.wav", "echo.wav")
    assert list(plain.index) == [0, 1, 2, 3] and plain["rls"].to_numpy() == pytest.approx(PLANT, abs=1e-3)
    np.savetxt("in.csv", 1e-6 * x, header="volts", comments="")
    soundfile.write("echo.flac", d, 8000, "PCM_24")
    assert 1e-6 * weights(shrink, "in.csv", "echo.flac").to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-5)
    soundfile.write("both.wav", np.pad(np.c_[x, d], [(30_000, 0), (0, 0)]), 8000, "FLOAT")
    padded = weights(shrink, "both.wav", "both.wav", "--channel", 1, "--output-channel", 2)
    assert padded["rls"].to_numpy() == pytest.approx(plain["rls"].to_numpy(), abs=1e-4)
    assert weights(shrink, "both.wav").equals(padded)


def test_the_filters_are_aligned_when_the_output_leads(shrink):
    d = record(white(8000), made.echo_path(1), delay=-700)
    result = identify(shrink, "in.wav", "echo.wav")
    found = result.tables["weights"]
    assert result.summary["response"]["trusted"] and "The output leads" in result.summary["notes"][0]
    assert made.misalignment_db(found["tap"][0], found["rls"], made.echo_path(1), -700) < -45
    assert soundfile.info("out/residual_rls.wav").frames == len(d)


def test_one_file_with_offsets_and_a_time_column(shrink):
    log()
    result = identify(shrink, "log.csv")
    response = result.summary["response"]
    assert result.summary["rate"] == 2000 and response["trusted"]
    assert [response[key] for key in ("gain", "input_offset", "output_offset")] == pytest.approx([1, 2.5, 20], abs=5e-3)
    assert result.tables["weights"]["rls"].sum() == pytest.approx(1, abs=5e-3)
    assert response["erle_db"] == pytest.approx(40, abs=0.5) and "echo" not in repr(result).lower()
    assert len(pd.read_csv("out/residual_nlms.csv")["residual"]) == 4000
    log("t (ms),b,a,spare", spare=white(4000)[::-1])
    named = identify(shrink, "log.csv", "--input-column", "B", "--output-column", "a")
    assert named.summary["rate"] == 2e6 and named.tables["response"].equals(result.tables["response"])


def test_hum_counts_in_the_fit_as_recorded_but_not_in_the_error():
    x = white(8000)
    d = echo(x) + echo(x).std() * np.sqrt(2) * np.sin(0.04 * np.arange(8000))
    response = shrinkcli.identify(x, d, methods="nlms", progress=False).summary["response"]
    assert response["erle_db"] == pytest.approx(3, abs=0.2) and response["error_db"] < -60


def test_drift_is_corrected_on_the_outputs_samples(shrink):
    x = 0.1 * made.band_limited(np.random.default_rng(0), 20_000)
    d = made.drifted(record(x, delay=300), -127)
    soundfile.write("echo.wav", d, 8000, "FLOAT")
    response = identify(shrink, "in.wav", "echo.wav", "--methods", "nlms").summary["response"]
    assert response["trusted"] and response["drift_ppm"] == pytest.approx(-127, abs=0.5)
    residual, _ = soundfile.read("out/residual.wav")
    assert len(residual) == len(d) and residual[400:-40].std() == pytest.approx(0.01 * d.std(), rel=0.1)


def test_only_the_user_can_say_that_a_loop_is_open(shrink):
    u, y = made.closed_loop(np.random.default_rng(0), 4000, 0.03)
    log(input=u, output=y)
    assert identify(shrink, "log.csv").summary["response"]["causes"] == ["feedback"]
    assert identify(shrink, "log.csv", "--open-loop").summary["response"]["trusted"]
    assert shrinkcli.identify(u, y, open_loop=True, progress=False).summary["response"]["trusted"]


@pytest.mark.parametrize("gap", [None, "", "#N/A", "offline"])
def test_a_second_input_is_found_among_the_other_columns(shrink, gap):
    x, own = white(10_000).reshape(2, -1)
    columns = {"u": x, "note": "ok", "steady": 1.0, "valve": x + own, "y": echo(x) + echo(x + own, delay=9)}
    table = pd.DataFrame(columns).astype(object)
    table.loc[[] if gap is None else [20, 4096, 4500], "valve"] = gap
    table.to_csv("log.csv", index=False)
    response = identify(shrink, "log.csv", "--methods", "nlms").summary["response"]
    assert response["causes"] == ["other_input"] and "'valve'" in response["problems"][0]
    assert response["error_db"] == pytest.approx(-3, abs=1)


def test_a_slow_log_that_starts_midway_is_described_as_it_is(shrink):
    x = white(3000)
    table = np.c_[10 * np.arange(2000), x[1000:], echo(x, 0.98 ** np.arange(400), delay=2)[1000:]]
    np.savetxt("log.csv", table, delimiter=",", header="Second,Volt,Volt", comments="")
    result = identify(shrink, "log.csv", "--methods", "nlms")
    assert "2 samples (20 s at 0.1 Hz)" in repr(result) and result.summary["response"]["share_turned_down"] < 0.05
    assert result.summary["notes"][0] == "The input is column 2 and the output is column 3."


def test_a_damaged_first_time_loses_no_sample_and_is_mentioned(shrink):
    log()
    Path("log.csv").write_text(Path("log.csv").read_text().replace("output\n0,", "output\n,"))
    summary = identify(shrink, "log.csv", "--methods", "nlms").summary
    assert (summary["samples"], summary["rate"]) == (4000, None) and "--rate" in summary["notes"][1]


@pytest.mark.parametrize(
    ("header", "columns", "options", "words"),
    [
        ("time,input,output", {}, ["log.csv", "--channel", 2], "'input' is both the input and the output"),
        ("time,input,output", {}, ["--channel", 1, "--output-channel", 3], "this is the time"),
        ("a,b,c", {}, ["--channel", 1, "--output-channel", 3], "like a time"),
        ("a,b,c", {}, [], "not clear which columns"),
        ("time,input,output", {}, ["--input-column", "inptu"], "did you mean 'input'"),
        ("time,input,output", {"output": white(4000) + 2.5}, [], "the same samples"),
        ("time,input,output", {"time": np.r_[0:3000, 3500:4500]}, [], "at sample 3,001"),
    ],
)
def test_columns_that_are_refused(shrink, header, columns, options, words):
    log(header, **columns)
    assert words in shrink.refuses("identify", "log.csv", *options)


@pytest.mark.parametrize(
    ("output", "rate", "options", "words"),
    [
        (white(100), 16_000, [], "8000 Hz and echo.wav at 16000 Hz"),
        (white(100), 8000, ["--rate", 100], "leave out --rate"),
        (white(200).reshape(100, 2), 8000, [], "--output-channel"),
        (np.zeros(100), 8000, [], "silent"),
        (white(100), 8000, ["--methods", "oracle_rls"], "true plant"),
        (white(100), 8000, ["--taps", 101], "cannot determine 101 taps"),
        (white(100), 8000, ["--taps", 65_537], "65536"),
        (white(100), 8000, ["--taps", 14_400, "--methods", "rls"], "at most 8192"),
    ],
)
def test_refusals(shrink, output, rate, options, words):
    record(white(100))
    soundfile.write("echo.wav", output, rate)
    assert words in shrink.refuses("identify", "in.wav", "echo.wav", *options).replace(",", "")


def test_more_taps_than_rls_can_have(shrink):
    record(white(48_000))
    result = identify(shrink, "in.wav", "echo.wav", "--taps", 14_400)
    assert list(result.tables["weights"]) == ["tap", "nlms"] and len(result.tables["response"]) == 14_400
    assert result.summary["left_out"] == ["rls", "lasso"] and "Left out: rls and lasso" in result.summary["notes"][-1]


def test_a_slow_filter_runs_only_if_it_is_named(shrink, monkeypatch):
    record(white(2000))
    monkeypatch.setattr(experiment, "MOST_DEFAULT_SECONDS", 0)
    monkeypatch.setattr(adapting, "_WORTH_ANNOUNCING", 0)
    result = identify(shrink, "in.wav", "echo.wav")
    assert result.summary["methods"] == {} and "--methods" in result.summary["notes"][-1]
    assert set(result.figures()) == {"response", "frequency_response", "erle"}
    assert "rls will take" in shrink("identify", "in.wav", "echo.wav", "--methods", "rls", "--no-figures").stderr


def test_the_lasso_is_not_too_slow_for_a_long_sparse_echo(shrink, monkeypatch):
    record(white(8000), np.r_[1, np.zeros(600), 0.5])
    monkeypatch.setattr(experiment, "MOST_DEFAULT_SECONDS", 0.1)
    summary = identify(shrink, "in.wav", "echo.wav").summary
    assert summary["left_out"] == ["rls"] and summary["methods"]["lasso"]["erle_db"] > 39


def test_a_filter_that_fails_costs_only_its_own_cell(shrink):
    record(white(2000))
    Path("mine.py").write_text(FAILING)
    unsuited = "methods.sss={type: subset, zeros: 36}"
    result = identify(shrink, "in.wav", "echo.wav", "--plugin", "mine.py", "--set", unsuited, code=1)
    assert {failure["method"] for failure in result.summary["failures"]} == {"brittle", "sss"}
    assert result.summary["methods"]["brittle"]["failed"] and result.summary["methods"]["rls"]["erle_db"] > 38
    assert result.tables["weights"]["brittle"].isna().all() and not Path("out/residual_brittle.wav").exists()
    assert result.summary["response"]["trusted"] and "| failed |" in repr(result)


def test_a_residual_is_the_same_file_each_time_and_whole_past_the_size_of_a_wav(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_MOST_WAV_BYTES", 4000)
    for samples, container in (1000, "WAV"), (1001, "RF64"):
        writing.write_signal(np.ones(samples), tmp_path / "residual.wav", rate=8000)
        info = soundfile.info(tmp_path / "residual.wav")
        assert (info.format, info.frames) == (container, samples)
        assert b"PEAK" not in (tmp_path / "residual.wav").read_bytes()  # that chunk holds the time of writing


@pytest.mark.parametrize("rate", [8000, None])
def test_arrays_give_the_commands_digits_and_a_result_that_reruns(shrink, rate):
    x = (30_000 * white(3000)).astype(np.int16)
    with warnings.catch_warnings(action="error"):
        result = shrinkcli.identify(pd.Series(x), signal.lfilter(PLANT, 1, x)[:, None], rate=rate, progress=False)
    assert not list(Path().iterdir()) and result.summary["rate"] == rate
    assert result.tables["response"].to_numpy() == pytest.approx(np.c_[0:3, PLANT[:3]], abs=1e-6)
    pickle.loads(pickle.dumps(result)).save("saved", figures=False)
    shutil.move("saved", "moved")
    shrink("run", "moved/config.yaml", "--out", "again", "--no-figures")
    for name in "response.csv", "residual.wav" if rate else "residual.csv", f"residual_rls.{'wav' if rate else 'csv'}":
        assert shrink.files("again")[name] == shrink.files("moved")[name]


@pytest.mark.parametrize(
    ("x", "options", "words"),
    [
        (np.r_[white(99), np.nan], {}, r"x\[99\] is nan"),
        (white(200).reshape(100, 2), {}, "one channel"),
        (white(100) * 1j, {}, "real numbers"),
        (np.ma.masked_less(white(100), 0), {}, "masked"),
        (white(5), {}, "too few"),
        (white(100), {"rate": -1}, "rate must be"),
    ],
)
def test_arrays_that_are_refused(x, options, words):
    with pytest.raises(ValueError, match=words):
        shrinkcli.identify(x, white(100)[::-1], progress=False, **options)


def test_a_result_of_format_2_opens_redraws_and_reruns(shrink, root):
    shutil.copytree(root / "tests/data/format2/identify", ".", dirs_exist_ok=True)
    old = shrinkcli.load("result")
    assert old.summary["format"] == 2 and "Held-out ERLE" in repr(old)
    shrink("plot", "result")
    assert {"response.png", "frequency_response.png", "erle.png"} <= shrink.files("result").keys()
    shrink("run", "result/config.yaml", "--out", "again", "--no-figures")
    new = shrinkcli.load("again")
    assert new.tables["response"].to_numpy() == pytest.approx(old.tables["response"].to_numpy(), abs=0.01)


def test_an_output_that_ends_in_silence_makes_no_filter_diverge():
    x = white(8000)
    result = shrinkcli.identify(x, echo(x) * (np.arange(8000) < 2000), methods="rls", taps=4, progress=False)
    assert not result.summary["response"]["trusted"] and result.summary["methods"]["rls"]["diverged"] == 0


def test_a_long_response_is_drawn_and_its_residual_is_checked(shrink):
    rng = np.random.default_rng(2)
    plant = 0.1 * rng.standard_normal(1500) * np.exp(-np.arange(1500) / 500)
    record(signal.sosfilt(signal.butter(12, 0.6, output="sos"), white(40_000)), plant)
    shrink("identify", "in.wav", "echo.wav", "--taps", 1500, "--methods", "nlms", "--out", "out", "--jobs", 1)
    drawn = shrink.files()["figures.json"].decode()
    assert "Gain, smoothed" in drawn and "Not determined" in drawn and "impulse_responses.png" in shrink.files()
    residual, rate = soundfile.read("out/residual.wav")
    soundfile.write("out/residual.wav", 2 * residual, rate, "FLOAT")
    assert "residual.wav" in shrink("check", "out", "--jobs", 1, code=1).output
