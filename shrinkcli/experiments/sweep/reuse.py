"""Runs each method once for all the points at which its own settings, and the shared ones, are the same.

Every point sees the same random numbers, so a method's runs stay paired with those of a method that was run apart.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from threading import Lock
from typing import Any

from shrinkcli.config.dotted import with_values
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.runner.runner import Runner


class SharedRuns:
    """Points may be measured in several threads, as long as they are started in the order given here."""

    def __init__(self, config: dict[str, Any], points: dict[int, dict[str, Any]]) -> None:
        bare: dict[str, Any] = config | {"sweep": {}, "sweep_options": {}, "claims": []}
        self._keys: dict[int, dict[str, str]] = {}
        self._to_run: dict[int, list[str]] = {}
        self._first_user: dict[str, int] = {}
        for index, settings in points.items():
            shared = with_values(bare, settings)
            methods = {str(name): method for name, method in shared.pop("methods", {}).items()}
            needs = {name: needed_by(name, methods) for name in methods}
            keys = {name: _digest([shared, name, [(one, methods[one]) for one in needs[name]]]) for name in methods}
            new = [name for name, key in keys.items() if self._first_user.setdefault(key, index) == index]
            self._keys[index] = keys
            self._to_run[index] = [one for name in new for one in needs[name]]
        self._users = Counter(key for keys in self._keys.values() for key in keys.values())
        self._outcomes = {key: Future[Outcome]() for key in self._users}
        self._lock = Lock()

    def fingerprint(self, index: int) -> str:
        """Stands for the methods that this point runs itself."""
        return _digest(self._to_run[index])[:8]

    def abandon(self) -> None:
        """Wake the points that wait for one that has failed, or will never start."""
        with self._lock:
            for future in self._outcomes.values():
                future.cancel()

    def outcomes(self, index: int, experiment: Experiment, runner: Runner) -> dict[str, Outcome]:
        """For each method of a point, the outcome of a run that had it."""
        keys, names = self._keys[index], experiment.scope().methods
        if not keys:  # a kind whose methods are fixed
            return dict.fromkeys(names, experiment.run(runner))
        if to_run := self._to_run[index]:
            methods = {name: method for name, method in vars(experiment)["methods"].items() if name in to_run}
            outcome = experiment.model_copy(update={"methods": methods}).run(runner)
            for key in keys.values():
                if self._first_user[key] == index:
                    self._outcomes[key].set_result(outcome)
        found = {name: self._outcomes[key].result() for name, key in keys.items()}
        with self._lock:
            self._users.subtract(keys.values())
            for key in keys.values():
                if not self._users[key]:
                    del self._outcomes[key]
        # What a kind measures besides its methods depends on the shared settings alone, so any outcome has it.
        return {name: found.get(name) or next(iter(found.values())) for name in names}


def needed_by(name: str, methods: dict[str, Any]) -> list[str]:
    """A method, and those that its settings name, such as the one whose zeros it matches."""
    needed = [name]
    for one in needed:
        settings = {key: value for key, value in methods[one].items() if key not in ("type", "label")}
        needed += [text for text in dict.fromkeys(_texts(settings)) if text in methods and text not in needed]
    return needed


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for value in data.values() if isinstance(data, dict) else data:
            yield from _texts(value)
    else:
        yield str(data)


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, default=str).encode()).hexdigest()
