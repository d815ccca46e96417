"""Errors that a user can mend, and help in wording them."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the likely fix."""


class SettingError(InputError):
    """A bad value at a dotted key of a config. Whoever read the config adds the file and line."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Put a refusal, or a solver's failure, down to one part of the config."""
    try:
        yield
    except SettingError as error:
        raise SettingError(f"{key}.{error.key}", error.cause) from error
    except ValueError as error:
        raise SettingError(key, str(error)) from error
    except ArithmeticError as error:
        error.add_note(key)
        raise


def require_known(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise SettingError(key, f"{name!r} is not in this experiment; {suggest(name, known)}")


def suggest(word: object, known: Iterable[str]) -> str:
    """Name the nearest known word, or else list them."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(str(word).casefold(), by_folded, n=1):
        return f"did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    return f"choose from {listed}" if names else "there are none"
