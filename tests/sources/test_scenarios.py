import numpy as np
import pytest
import soundfile
from scipy import linalg, signal, stats

from shrinkcli.sources.scenarios import G168, DelayLine, FaultySensors, Piecewise, PlantFile, SparsePlant
from shrinkcli.sources.simulated_table import SimulatedTable


def drawn(scenario, samples, seed=0):
    x, d, plants = zip(*scenario.draw(np.random.default_rng(seed), samples), strict=True)
    return np.concatenate(x), np.concatenate(d), plants


@pytest.mark.parametrize(("model", "length"), list(enumerate([64, 96, 96, 128, 96, 120, 96, 99], 1)))
def test_echo_paths(model, length):
    x, d, (plant, *_) = drawn(G168(model=model, delay=5, echo_return_loss=20, noise_variance=0), 5000)
    assert np.array_equal(plant[:5], np.zeros(5)) and len(plant) == 5 + length
    assert 10 * plant[5:] == pytest.approx(drawn(G168(model=model), 1)[2][0])
    assert d == pytest.approx(signal.lfilter(plant, 1, x), abs=1e-12)


def test_input_colour_and_noise():
    scenario = G168(pole=0.9, noise_variance=0.01, impulse_probability=0.01, impulse_variance=4)
    x, d, plants = drawn(scenario, 400_000)
    noise = d - signal.lfilter(plants[0], 1, x)
    assert [x.var(), np.mean(x[1:] * x[:-1])] == pytest.approx([1, 0.9], abs=0.03)
    assert noise.var() == pytest.approx(scenario.noise_power(), rel=0.1) and stats.kurtosis(noise) > 50


@pytest.mark.parametrize("change_at", [2, 2049, 3000])
def test_the_plant_changes_at_the_given_sample(change_at):
    x, d, plants = drawn(SparsePlant(change_at=change_at, noise_variance=0), 4500)
    before, after = (signal.lfilter(plant, 1, x) for plant in (plants[0], plants[-1]))
    assert d == pytest.approx(np.r_[before[: change_at - 1], after[change_at - 1 :]], abs=1e-12)
    assert np.count_nonzero(plants[0]) == 8 and not np.array_equal(plants[0], plants[-1])


def test_plant_and_input_from_files(tmp_path):
    (tmp_path / "plant.csv").write_text("weight\n1\n0.5\n")
    (tmp_path / "input.csv").write_text("3\n-3\n")
    x, d, _ = drawn(PlantFile(path=tmp_path / "plant.csv", input=tmp_path / "input.csv", noise_variance=0), 5)
    assert np.array_equal(x * x[0], [1, -1, 1, -1, 1]) and np.array_equal(d * x[0], [1, -0.5, 0.5, -0.5, 0.5])


@pytest.mark.parametrize("model", ["driving", "ignored", "masking"])
def test_fault_models(model):
    scenario = FaultySensors(sensors=4, faulty=(2,), fault_variance=0.25, noise_variance=0, fault_model=model)
    X, d, (plant, *_) = drawn(scenario, 50_000)
    true_plant = drawn(FaultySensors(sensors=4, faulty=()), 1)[2][0]
    assert X.var(axis=0) == pytest.approx([1, 0.25, 1, 1], rel=0.03)
    assert np.linalg.lstsq(X, d)[0] == pytest.approx(plant, abs=0.02)
    assert plant[1] == (true_plant[1] if model == "driving" else 0)
    assert np.var(d - X @ plant) == pytest.approx(true_plant[1] ** 2 * (model == "masking"), rel=0.03)


def test_piecewise_plants_take_over_at_their_samples(tmp_path):
    (tmp_path / "plant.csv").write_text("0\n0\n2\n")
    plants = [{"from": 1, "weights": [1]}, {"from": 2, "path": tmp_path / "plant.csv"}, {"from": 2049, "nonzero": 2}]
    x, d, found = drawn(Piecewise(plants=[*plants, {"from": 2050, "weights": [1, -1]}], noise_variance=0), 3000)
    outputs = [signal.lfilter(plant, 1, x) for plant in ([1], [0, 0, 2], found[2], [1, -1])]
    assert d == pytest.approx(np.r_[outputs[0][:1], outputs[1][1:2048], outputs[2][2048], outputs[3][2049:]])
    assert np.count_nonzero(found[2]) == 2 and {len(plant) for plant in found} == {3}


@pytest.mark.parametrize("drift_zeros", [False, True])
def test_drift_is_a_random_walk_that_starts_again_with_each_plant(drift_zeros):
    plants = [{"from": 1, "weights": [1, 0, 1]}, {"from": 9001, "weights": [5, 0, 0]}]
    scenario = Piecewise(plants=plants, drift_variance=1e-4, drift_zeros=drift_zeros, noise_variance=0)
    x, d, paths = drawn(scenario, 9500)
    path = np.concatenate(paths)
    steps = np.diff(path[:9000], axis=0)
    assert steps.var(axis=0) == pytest.approx([1e-4, 1e-4 * drift_zeros, 1e-4], rel=0.06)
    assert np.abs(steps).max() < 0.06 and path[9000] == pytest.approx([5, 0, 0], abs=0.05)
    assert d == pytest.approx(np.sum(linalg.toeplitz(x, [x[0], 0, 0]) * path, axis=1))


@pytest.mark.parametrize("is_complex", [False, True])
def test_any_autoregression_is_stationary_from_the_first_sample(is_complex):
    coefficients = [1.2, -0.7, 0.2]
    response = signal.lfilter([1], [1, *np.negative(coefficients)], signal.unit_impulse(500))
    expected = linalg.toeplitz(np.correlate(response, response, "full")[499:505] / (response @ response))
    X = drawn(FaultySensors(sensors=20_000, autoregression=coefficients, complex=is_complex), 6)[0]
    assert pytest.approx(expected, abs=0.04) == X @ X.conj().T / 20_000
    x = drawn(G168(autoregression=coefficients, complex=is_complex), 50_000)[0]
    innovations = signal.lfilter([1, *np.negative(coefficients)], 1, x)[3:]
    assert innovations.var() == pytest.approx(1 / (response @ response), rel=0.03)
    assert abs(np.mean(x * x)) == pytest.approx(0 if is_complex else 1, abs=0.05)


def test_noise_follows_its_law_and_is_not_rescaled():
    scenario = G168(distribution={"name": "laplace"}, noise_variance=0.04)
    x, d, (plant, *_) = drawn(scenario, 5000)
    assert stats.kstest(d - signal.lfilter(plant, 1, x), stats.laplace(scale=0.2).cdf).pvalue > 0.01
    assert scenario.noise_power() == pytest.approx(0.08)


def test_fading_taps_keep_their_mean_power():
    scenario = Piecewise(plants=[{"from": 1, "weights": [2, 0, 0.5]}], fading=0.9, complex=True, noise_variance=0)
    x, d, paths = drawn(scenario, 100_000)
    path = np.concatenate(paths)
    assert np.mean(np.abs(path) ** 2, axis=0) == pytest.approx([4, 0, 0.25], rel=0.04)
    assert np.vdot(path[:-1], path[1:]) / np.vdot(path, path) == pytest.approx(0.9, abs=0.005)
    assert np.allclose(d, np.sum(linalg.toeplitz(x, [x[0], 0, 0]) * path, axis=1))


def test_a_recorded_input_is_resampled_to_the_plants_rate(tmp_path):
    for rate in 16_000, 48_000:
        soundfile.write(tmp_path / f"{rate}.wav", [0.5, 0.25], rate)
    soundfile.write(tone := tmp_path / "tone.wav", 0.5 * np.sin(2 * np.pi * np.arange(4800) * 1000 / 48_000), 48_000)
    path = tmp_path / "16000.wav"
    for rate, scenario in [
        (8000, G168(input=tone)),
        (16_000, PlantFile(path=path, input=tone)),
        (16_000, Piecewise(plants=[{"from": 1, "path": path}], input=tone)),
        (48_000, SparsePlant(input=tone)),
    ]:
        assert np.argmax(np.abs(np.fft.rfft(drawn(scenario, 480)[0]))) * rate / 480 == 1000
    with pytest.raises(ValueError, match=r"16,000 Hz.*48,000 Hz"):
        PlantFile(path=path, path_after=tmp_path / "48000.wav", change_at=5)


class Decaying(DelayLine):
    """A user's own plant, with the shared keys."""

    def responses(self, rng):
        return [0.7 ** np.arange(4)]


SNR_CASES = [
    (Decaying, {"autoregression": [0.6, -0.3], "delay": 2, "distribution": {"name": "uniform", "loc": -2, "scale": 4}}),
    (SparsePlant, {"autoregression": [0.6, -0.3], "complex": True, "distribution": {"name": "laplace"}}),
    (G168, {"pole": 0.9, "fading": 0.5}),
    (FaultySensors, {"sensors": 6, "faulty": (2,), "correlation": 0.8, "autoregression": [0.5], "complex": True}),
    (G168, {"pole": 0.9, "echo_return_loss": 20}),
    (SparsePlant, {"pole": -0.7}),
    (Piecewise, {"plants": [{"from": 1, "weights": [1]}, {"from": 30_001, "weights": [3, 3]}], "pole": 0.5}),
    (FaultySensors, {"sensors": 6, "faulty": (2, 3), "fault_variance": 4}),
    (FaultySensors, {"sensors": 6, "faulty": (2, 3), "fault_model": "ignored", "correlation": 0.9, "gains": "uniform"}),
    (FaultySensors, {"sensors": 6, "faulty": (2, 3), "fault_model": "masking", "correlation": 0.9}),
]


@pytest.mark.parametrize(("kind", "settings"), SNR_CASES)
def test_snr_holds_for_each_plant(kind, settings):
    clean, noisy = (drawn(kind(**settings, **noise), 60_000)[1] for noise in ({"noise_variance": 0}, {"snr_db": 12}))
    for half in slice(30_000), slice(30_000, None):
        assert 10 * np.log10(clean[half].var() / (noisy - clean)[half].var()) == pytest.approx(12, abs=0.25)


def test_snr_follows_the_colour_of_a_recorded_input(tmp_path):
    np.savetxt(tmp_path / "input.csv", signal.lfilter([1], [1, -0.9], np.random.default_rng(0).standard_normal(5000)))
    settings = {"plants": [{"from": 1, "weights": [1, -1]}], "input": tmp_path / "input.csv"}
    clean, noisy = (drawn(Piecewise(**settings, **one), 30_000)[1] for one in ({"noise_variance": 0}, {"snr_db": 5}))
    assert 10 * np.log10(clean.var() / (noisy - clean).var()) == pytest.approx(5, abs=0.15)


def test_correlated_sensors_with_unequal_gains_and_independent_faults():
    scenario = FaultySensors(sensors=5, faulty=(3,), fault_variance=0.5, correlation=0.8, gains="uniform")
    X, _, (plant, *_) = drawn(scenario, 40_000)
    expected = linalg.toeplitz(0.8 ** np.arange(5))
    expected[2], expected[:, 2], expected[2, 2] = 0, 0, 1
    assert np.corrcoef(X.T) == pytest.approx(expected, abs=0.02) and X[:, 2].var() == pytest.approx(0.5, rel=0.03)
    assert np.array_equal(plant, drawn(FaultySensors(sensors=5, faulty=(3,)), 1)[2][0])
    gains = drawn(FaultySensors(sensors=300, faulty=(), gains="uniform"), 2000)[0].std(axis=0)
    assert stats.kstest(gains, "uniform").pvalue > 0.01


def test_simulated_table():
    table = SimulatedTable(rows=20_000, columns=5, noise=0, outlier_share=0.1, shift=7, leverage=3)
    X, y, clean = table.contaminated(np.random.default_rng(0))
    outliers = y != clean
    assert outliers.sum() == 2000 and y[outliers] - clean[outliers] == pytest.approx(7)
    assert X[~outliers] @ [3, 1.5, 0, 0, 2] == pytest.approx(clean[~outliers])
    assert X[outliers].var() == pytest.approx(1 + 3**2, rel=0.05)
    assert np.cov(X[~outliers].T)[0] == pytest.approx(0.5 ** np.arange(5), abs=0.04)
    _, y, clean = SimulatedTable(degrees_of_freedom=2).clean(np.random.default_rng(0), 5000)
    assert stats.kstest(y - clean, stats.t(2).cdf).pvalue > 0.01
