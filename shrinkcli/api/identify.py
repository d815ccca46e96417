"""The impulse response between the user's own recordings."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shrinkcli.api.methods import chosen_methods, given
from shrinkcli.api.result import Result
from shrinkcli.api.running import PathLike, run_for_python
from shrinkcli.common.errors import InputError
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.common.text import readable
from shrinkcli.config.inputs import HeldInput
from shrinkcli.config.overrides import Overrides
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.identification.experiment import DEFAULT_METHODS
from shrinkcli.experiments.identification.writing import suits_audio, write_signal
from shrinkcli.experiments.loading import experiment_on_inputs
from shrinkcli.filters import FILTERS
from shrinkcli.runner.workers import Resources


def identify(
    x: ArrayLike | PathLike,
    d: ArrayLike | PathLike | None = None,
    *,
    rate: float | None = None,
    taps: int | None = None,
    open_loop: bool = False,
    methods: str | Sequence[str] | None = None,
    channel: int | str | None = None,
    output_channel: int | str | None = None,
    set: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    figures: bool = True,
    jobs: int | None = None,
    progress: bool = True,
) -> Result:
    """Find the impulse response from the input `x` to the output `d`, as `shrink identify` does.

    Each is a 1-D array or the path of a recording, and `rate` is the arrays' sample rate in Hz. The answer is
    `result.tables["response"]`, and `result.summary["response"]` says whether it can be trusted. `methods` names the
    adaptive filters that run beside it. The other arguments are as in `shrinkcli.run`.
    """
    if d is None and not isinstance(x, str | os.PathLike):
        raise InputError("d is missing: give the output too, as in identify(x, d, rate=8000)")
    if rate is not None and not (isinstance(rate, Real) and 0 < rate < np.inf):
        raise InputError(f"rate must be a number of samples per second above 0, not {rate!r}")
    first, second = _source(x, "x", "input", rate), None if d is None else _source(d, "d", "output", rate)
    options = {"taps": taps, "rate": rate, "channel": channel, "output_channel": output_channel}
    options["open_loop"] = open_loop
    options = {key: value.item() if isinstance(value, np.generic) else value for key, value in options.items()}
    with callers_warning_filters:
        names = [methods] if isinstance(methods, str) else methods or []
        experiment = identification(first, second, options, names, set or {})
    return run_for_python(experiment, Resources(jobs), out, figures, progress)


def identification(
    first: Path | HeldInput,
    second: Path | HeldInput | None,
    options: dict[str, Any],
    methods: Sequence[str],
    overrides: Overrides,
) -> Experiment:
    sources = given({"input": first, "output": second})
    names = [one.name if isinstance(one, Path) else f"the {key}" for key, one in sources.items()]
    where = f"in {names[0]}" if second in (None, first) else f"from {names[0]} to {names[1]}"
    config = {
        "kind": "identification",
        "name": readable(first.stem)[:200] if isinstance(first, Path) else "response",
        "title": readable(f"The response {where}"),
        **{key: str(one) if isinstance(one, Path) else one.name for key, one in sources.items()},
        "methods": chosen_methods(methods, DEFAULT_METHODS, FILTERS),
        "skip_if_slow": [] if methods else list(DEFAULT_METHODS),
    }
    held = [one for one in sources.values() if isinstance(one, HeldInput)]
    return experiment_on_inputs("identify", config | given(options), overrides, held)


def _source(value: Any, name: str, stem: str, rate: float | None) -> Path | HeldInput:
    if isinstance(value, str | os.PathLike):
        return Path(value)
    samples = _as_signal(value, name)
    suffix, write = "wav" if suits_audio(rate) else "csv", partial(write_signal, rate=rate, exact=True)
    return HeldInput(f"{stem}.{suffix}", samples, write, hashlib.sha256(samples.data).hexdigest())


def _as_signal(value: Any, name: str) -> np.ndarray:
    """A copy, so that a result that is saved later holds the samples that it came from."""
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked samples; fill them in or cut them out")
    samples = np.asarray(value)
    if samples.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {samples.dtype.name}")
    if samples.ndim == 0 or samples.size != max(samples.shape):
        raise InputError(f"{name} must be one channel, not of shape {samples.shape}; choose one, as in {name}[:, 0]")
    samples = samples.astype(np.float64).ravel()
    if not (finite := np.isfinite(samples)).all():
        raise InputError(f"{name}[{finite.argmin()}] is {samples[finite.argmin()]}; repair it or cut it out")
    return samples
