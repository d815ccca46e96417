"""What all adaptive filters share: settings, streaming and the trace."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, dataclass_transform

import numpy as np
from annotated_types import Ge
from numpy.typing import ArrayLike

from shrinkcli.common.limits import MAX_LMS_TAPS as MAX_LMS_TAPS
from shrinkcli.common.limits import MAX_TAPS as MAX_TAPS
from shrinkcli.config.checking import check_settings
from shrinkcli.config.registry import make_keyword_dataclass
from shrinkcli.core.arrays import Array, aligned_zeros, padded, row_stride
from shrinkcli.filters.batch import Batch, as_numbers
from shrinkcli.filters.compiled import check_returned, run_compiled
from shrinkcli.filters.gauge import Gauge


@dataclasses.dataclass(frozen=True, eq=False)
class Trace:
    """What a filter did with each sample k of a block."""

    output: Array
    """x(k)ᵀw(k−1)."""
    error: Array
    """d(k) − output: the a priori error."""
    zeros: Array
    """How many entries of w(k) are exactly 0."""
    weights: Array | None = None
    """w(k), as samples × taps, if `keep_weights` was set."""


@dataclasses.dataclass
class _Stream:
    """Where a filter stands in its input."""

    taps: int
    dtype: Any
    delay_line: Array  # the last taps − 1 inputs, newest first
    samples: int = 0


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclasses.dataclass(kw_only=True, eq=False)
class Filter:
    """An adaptive filter with output xᵀw.

    A subclass is a keyword dataclass, with or without the decorator: its annotated fields are its settings.
    It defines `update`, and `start` if it keeps more than its weights.
    """

    taps: Annotated[int, Ge(1)] | None = None
    """Length of the delay line for a 1-D signal. For a matrix it is the number of columns."""

    supports_complex = False  # a property, if it depends on the settings
    compiled: ClassVar[bool] = False
    max_taps: ClassVar[int] = MAX_TAPS
    _square_arrays: ClassVar[int] = 0  # how many taps × taps arrays the state has

    # Defaults on the class, so that a subclass's own __init__ need not call this one.
    plant = None  # type: Array | None
    _stream = None  # type: _Stream | None
    _rng_seed = (0,)  # type: Sequence[int]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "update" in vars(cls):  # it must not be passed over for a parent's kernel
            cls._process = Filter._process  # type: ignore[method-assign]
        make_keyword_dataclass(cls)

    def __post_init__(self) -> None:
        self._check()

    def _check(self) -> None:
        """Refuse a bad setting. Store plain numbers, so that a kernel compiles only once."""
        if all(hasattr(self, name) for name in self.__dataclass_fields__):  # an own __init__ may set others
            vars(self).update(check_settings(self))
        if self.taps is not None:
            self._check_length(self.taps)

    def start(self, taps: int) -> None:
        """Set up any state besides the zeroed weights. Raise ValueError if a setting does not fit."""

    def update(self, x: Array, d: Any) -> Any:
        """Change `self.weights`, given one sample's inputs and desired output."""
        raise NotImplementedError(f"{type(self).__name__} needs a method update(self, x, d) of its own")

    @functools.cached_property
    def weights(self) -> Array:
        """The current weights. With a delay line, the first belongs to the newest sample."""
        return np.zeros(self.taps or 0)

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """Random numbers for `update`, which follow from `rng_seed`."""
        return np.random.default_rng(self._rng_seed)

    @property
    def rng_seed(self) -> Sequence[int]:
        return self._rng_seed

    @rng_seed.setter
    def rng_seed(self, seed: Sequence[int]) -> None:
        self._rng_seed = seed
        vars(self).pop("rng", None)

    @property
    def needs_plant(self) -> bool:
        """Whether the filter is an oracle, which cannot run before `reveal`."""
        return False

    def reveal(self, plant: ArrayLike) -> None:
        """Tell the filter the true weights from the next sample on. Only an oracle uses them."""
        plant = as_numbers("plant", plant)
        if plant.ndim != 1:
            raise ValueError(f"plant must be a vector, not of shape {plant.shape}")
        self.plant = plant.copy()

    def state_bytes(self, taps: int) -> int:
        """About how much memory the filter holds for real signals. Complex ones take twice that."""
        return 8 * row_stride(taps) * (self._square_arrays * padded(taps) + 40)

    def reset(self) -> None:
        """Forget every sample. Check the settings, and use any that changed. The seed and a revealed plant stay."""
        self._check()
        for name in "_stream", "weights", "rng":
            vars(self).pop(name, None)

    def run(self, X: ArrayLike, d: ArrayLike, keep_weights: bool = False) -> Trace:
        """Adapt to a block of samples, going on from the last block.

        X is samples × inputs, or a 1-D signal that feeds a delay line of `taps`. d is the desired output.
        """
        X, d = as_numbers("X", X), as_numbers("d", d)
        # Divergence shows in the trace, as infinity or NaN.
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            batch = self._adapt(X, d, keep_weights)
            return Trace(batch.output, d - batch.output, batch.zeros, batch.kept_weights if keep_weights else None)

    @property
    def reads_gauge(self) -> bool:
        """Whether `run_gauged` does what `run` does: all in a kernel, and with no `run` of a subclass's own."""
        return (self.compiled or type(self)._process is not Filter._process) and type(self).run is Filter.run

    def run_gauged(self, X: Array, d: Array, gauge: Gauge) -> Array:
        """For an ensemble, which has checked the signals. Fill in the gauge, and return the output."""
        return self._adapt(X, d, False, gauge).output

    def _adapt(self, X: Array, d: Array, keep_weights: bool, gauge: Gauge | None = None) -> Batch:
        taps, samples = self._check_shapes(X, d), len(d)
        stream = self._open_stream(taps, self._number_type(X, d))
        if samples and not stream.samples:
            self._allocate(taps)
        dtype, d = stream.dtype, d.astype(stream.dtype, copy=False)
        if X.ndim == 1:
            inputs, first, stride = np.concatenate((X[::-1], stream.delay_line)), samples - 1, -1
        else:
            inputs, first, stride = X.astype(dtype, copy=False).ravel(), 0, taps
        x, weights = aligned_zeros(2, padded(taps), dtype=dtype)
        weights[:taps] = self.weights
        output, zeros = np.empty(samples, dtype), np.empty(samples, np.int64)
        kept = np.empty((samples if keep_weights else 0, taps), dtype)
        gauge = gauge or Gauge(np.empty((0, 0)), kept[:0])
        batch = Batch(inputs, first, stride, taps, d, x, weights, output, zeros, kept, gauge)
        if samples:
            self._process(batch)
            if type(self)._process is not Filter._process:  # `update` keeps its own array
                self.weights = weights[:taps]
            newest = first + (samples - 1) * stride
            stream.delay_line = inputs[newest : newest + taps - 1].copy()
            stream.samples += samples
        return batch

    def _allocate(self, taps: int) -> None:
        """Make a kernel's state. It waits for the first sample, so that checking settings takes no memory."""

    def _process(self, batch: Batch) -> None:
        """Fill in the block's trace. The built-in filters do it in a kernel, on the block's weights."""
        if self.compiled:
            run_compiled(self, batch)
            return
        taps = batch.taps
        for k, desired in enumerate(batch.desired):
            start = batch.first + k * batch.stride
            x = batch.inputs[start : start + taps].copy()
            batch.output[k] = x @ self.weights
            returned = self.update(x, desired)
            if np.shape(self.weights) != (taps,):
                raise ValueError(f"weights must keep the shape ({taps},), but became {np.shape(self.weights)}")
            if np.iscomplexobj(self.weights) and not np.iscomplexobj(batch.output):
                raise ValueError("weights became complex, but the signals are real; take their real part")
            check_returned(returned, self.weights)
            batch.zeros[k] = taps - np.count_nonzero(self.weights)
            if len(batch.kept_weights):
                batch.kept_weights[k] = self.weights

    def _check_length(self, taps: int) -> None:
        if taps > self.max_taps:
            megabytes = -(-self.state_bytes(taps) // 10**6)
            raise ValueError(f"taps must be at most {self.max_taps}, not {taps}, which would need {megabytes:,} MB")

    def _check_shapes(self, X: Array, d: Array) -> int:
        """Return the number of taps."""
        if X.ndim not in (1, 2) or X.shape[1:] == (0,):
            raise ValueError(f"X must be a signal or a matrix of samples × inputs, not of shape {X.shape}")
        if d.shape != X.shape[:1]:
            raise ValueError(f"d must have one value for each of X's {len(X)} samples, not the shape {d.shape}")
        taps = X.shape[1] if X.ndim == 2 else self.taps
        if taps is None:
            raise ValueError("taps must be set for a 1-D signal; or give X as samples × inputs")
        if self.taps not in (None, taps):
            raise ValueError(f"taps is {self.taps}, but X has {taps} columns")
        self._check_length(taps)
        if self.needs_plant and len(d):
            if self.plant is None:
                raise ValueError("plant is unknown, and this filter is an oracle; call reveal(plant) first")
            if len(self.plant) != taps:
                raise ValueError(f"plant has {len(self.plant)} taps, but the filter has {taps}")
        return taps

    def _number_type(self, X: Array, d: Array) -> Any:
        dtype = np.promote_types(X.dtype, d.dtype)
        if dtype.kind == "c" and not self.supports_complex:
            raise ValueError(f"X and d must be real: {type(self).__name__} does not take complex signals")
        return dtype

    def _open_stream(self, taps: int, dtype: Any) -> _Stream:
        """Return the stream that such a block continues, or start one."""
        stream = self._stream
        if stream and stream.samples:
            if stream.taps != taps:
                raise ValueError(f"X has {taps} columns, but earlier blocks had {stream.taps}; call reset() first")
            if not np.can_cast(dtype, stream.dtype):
                raise ValueError("X and d must be real, as earlier blocks were; call reset() first")
        elif not stream or (stream.taps, stream.dtype) != (taps, dtype):
            self._check()  # a setting may have changed since the filter was made
            before = dict(vars(self))
            self.weights = np.zeros(taps, dtype)
            try:
                self.start(taps)
            except BaseException:
                self.__dict__ = before
                raise
            stream = self._stream = _Stream(taps, dtype, np.zeros(taps - 1, dtype))
        return stream
