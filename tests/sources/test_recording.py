import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from shrinkcli.common.errors import InputError
from shrinkcli.sources import recording
from shrinkcli.sources.recording import open_recording, read_signal
from shrinkcli.sources.time_column import Clock, seconds_per_unit

# Multiples of 1/128, which every sample format holds exactly.
SIGNAL = np.random.default_rng(0).integers(-128, 128, 1000) / 128
TEXT = "0.5\n-0.25\n1\n0.125\n"


@pytest.fixture
def text_file(tmp_path):
    def text_file(content):
        path = tmp_path / "signal.CSV"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return text_file


@pytest.mark.parametrize(
    ("name", "subtype"), [("é.wav", "PCM_U8"), ("a.wav", "PCM_24"), ("a.WAV", "FLOAT"), ("a.flac", "PCM_16")]
)
def test_audio_streams_twice(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, SIGNAL, 8000, subtype)
    opened = open_recording(tmp_path / name)
    assert (opened.rate, opened.position(2)) == (8000, 0)
    for _ in range(2):
        assert np.array_equal(np.concatenate(list(opened.batches([0])))[:, 0], SIGNAL)


def test_channels_count_from_one(tmp_path):
    path = tmp_path / "stereo.wav"
    soundfile.write(path, np.column_stack([SIGNAL / 2, SIGNAL]), 8000)
    assert np.array_equal(read_signal(path, 2), SIGNAL)
    for channel in (None, 0, 3):
        with pytest.raises(InputError, match=r"2 channels.*--channel"):
            read_signal(path, channel)


def test_audio_that_is_refused(tmp_path):
    path = tmp_path / "bad.wav"
    with pytest.raises(InputError, match=r"bad\.wav: cannot be read \("):
        open_recording(path)
    path.write_text(TEXT)
    with pytest.raises(InputError, match="as audio"):
        open_recording(path)
    soundfile.write(path, [], 8000)
    with pytest.raises(InputError, match="no samples"):
        open_recording(path)
    soundfile.write(path, np.append(SIGNAL, np.nan), 8000, "FLOAT")
    with pytest.raises(InputError, match=r"sample 1001 \(at 0.125 s\) is nan"):
        read_signal(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.encode("utf-8-sig"),
        ("µV\r\n" + TEXT).encode("cp1252"),
        ("µV\r\n" + TEXT).encode("utf-16"),
        "Run 5, left side\nRate,8000\n\nchannel 1\n" + TEXT,
        "# gain 0.5\n" + TEXT,
        TEXT.replace("\n", ",\n\n"),
        "  " + TEXT.replace("\n", " \n  "),
        TEXT.replace(".", ","),
        "volts;\n" + TEXT.replace(".", ",").replace("\n", ";\n"),
    ],
)
def test_ways_to_save_one_column(text_file, content):
    assert read_signal(text_file(content)).tolist() == [0.5, -0.25, 1, 0.125]


def test_a_header_tells_decimal_commas_from_two_columns(text_file):
    rows = "1,5\n2,25\n"
    with pytest.raises(InputError, match=r"line 1: .*decimal comma, or two columns"):
        open_recording(text_file(rows))
    assert read_signal(text_file("x\n" + rows)).tolist() == [1.5, 2.25]
    assert read_signal(text_file("x,d\n" + rows), 2).tolist() == [5, 25]


@pytest.mark.parametrize("content", [",0\n0,0.5\n1,2\n", "12:00:00;0,5\n12:00:01;2\n", " 1  0.5\n 2  2\n"])
def test_a_chosen_column(text_file, content):
    assert read_signal(text_file(content), 2).tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("volts\n", "no samples"),
        ("#DIV/0!\n" + TEXT, "line 1, column 1: '#DIV/0!'"),
        ("volts\nNaN\n" + TEXT, "line 2, column 1: 'NaN'"),
        ("volts\nabout 0.5\n" + TEXT, "line 2"),
        (TEXT * 2000 + "inf\n", "line 8001, column 1: 'inf'"),
        (TEXT + "oops\n" + TEXT, "line 5, column 1: 'oops'"),
        (TEXT + "1.5,2.5\n", "line 5: the row has 2 cells"),
        ('"1,234"\n999\n', "line 1.*ambiguous"),
        ("0.5,1\n0.25,2\n", "2 columns, and none is chosen. Set --channel"),
    ],
    ids=lambda value: value[-20:],
)
def test_text_that_is_refused(text_file, content, message):
    with pytest.raises(InputError, match=message):
        read_signal(text_file(content))


def test_an_empty_column_is_not_replaced_by_its_neighbour(text_file):
    with pytest.raises(InputError, match="line 2, column 2"):
        read_signal(text_file("time,volts\n0.1,\n0.2,\n"), 2)


def test_decimal_commas_after_a_long_silence(text_file):
    assert read_signal(text_file("0\n" * 5000 + "0,5\n"))[-2:].tolist() == [0, 0.5]


def test_limit_on_a_whole_signal(text_file, monkeypatch):
    monkeypatch.setattr(recording, "MAX_SIGNAL_SAMPLES", 3)
    with pytest.raises(InputError, match="over 3 samples"):
        read_signal(text_file(TEXT))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=40), st.booleans())
def test_text_round_trip(tmp_path_factory, samples, commas):
    samples = [*samples, 0.5]
    path = tmp_path_factory.getbasetemp() / "round_trip.txt"
    path.write_text("volts\n" + "\n".join(map(repr, samples)).replace(".", "," if commas else "."))
    assert read_signal(path).tolist() == samples


@pytest.mark.parametrize("header", ["time,volts", "Sample,volts", ",volts", "t (ms),volts"])
def test_a_time_or_an_index_is_not_the_signal(text_file, header):
    path = text_file(f"{header}\n0,0.5\n1,0.25\n")
    assert read_signal(path).tolist() == read_signal(path, "Volts").tolist() == [0.5, 0.25]


def test_names_of_time_columns():
    units = {"time": 1, "Time (s)": 1, "t_ms": 1e-3, "Zeit [µs]": 1e-6, "seconds": 1, "time in min": 60}
    units |= dict.fromkeys(["", "s", "h", "t2", "T (°C)", "output", "rise time"])
    assert {name: seconds_per_unit(name) for name in units} == units


def rate_of(times):
    clock = Clock()
    for batch in np.array_split(times, 7):
        clock.add(batch)
    return clock.rate(1.0)


@pytest.mark.parametrize("rate", [0.1, 360, 8000, 44_100, 2.5e6])
@pytest.mark.parametrize("form", ["{!r}", "{:.6g}"])
def test_the_rate_of_rounded_times(rate, form):
    assert rate_of(np.array([float(form.format(k / rate)) for k in range(-100, 20_000)])) == rate


def test_the_rate_of_a_clock_that_is_coarser_than_the_samples():
    assert rate_of(np.round(1.7e9 + np.arange(20_000) / 8000, 3)) == 8000


@pytest.mark.parametrize(
    ("times", "words"),
    [
        (np.r_[0:500, 600:900], "jumps by .* at sample 501"),
        (np.r_[0:500, 0:500], "backwards at sample 501"),
        (np.r_[0:500, 500:1200:1.5], "not evenly"),
        (np.tile(np.arange(1, 26), 40).cumsum(), "not evenly"),
    ],
)
def test_times_that_give_no_rate(times, words):
    with pytest.raises(ValueError, match=words):
        rate_of(times.astype(float))
