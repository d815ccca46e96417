"""A method that fails in one run, fold or sweep point costs that cell, and nothing else."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from numpy.linalg import LinAlgError

from shrinkcli.common.errors import blaming
from shrinkcli.core.errors import ConvergenceError

Value = TypeVar("Value")


class Failure(NamedTuple):
    method: str
    place: str
    """Such as "run 3", "fold 2" or "the fit on all rows"."""
    cause: str


def attempt(method: str, place: str, work: Callable[..., Value], *arguments: Any) -> Value | Failure:
    """What the work returns, or a `Failure` if its numerics give out. Bad settings and bugs still raise."""
    try:
        return work(*arguments)
    except (ConvergenceError, LinAlgError, FloatingPointError) as error:
        return Failure(method, place, str(error))
    except Exception:
        with blaming(f"methods.{method}"):
            raise


def failure_lines(failures: Sequence[dict[str, str]]) -> list[str]:
    """One line for each method among the `failures` of a summary."""
    by_method: dict[str, list[dict[str, str]]] = {}
    for failure in failures:
        by_method.setdefault(failure["method"], []).append(failure)
    return [
        f"{method} failed in {first['place']}{f' and in {len(more):,} more' if more else ''}: {first['cause']}"
        for method, (first, *more) in by_method.items()
    ]
