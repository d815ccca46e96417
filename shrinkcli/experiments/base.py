"""What all kinds of experiment share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PrivateAttr

from shrinkcli.claims import CLAIMS
from shrinkcli.claims.claims import Claim
from shrinkcli.claims.evidence import Evidence, Scope
from shrinkcli.claims.grid import Grid
from shrinkcli.claims.printed_tables import PrintedTable, beside_ours
from shrinkcli.claims.sweep_options import SweepOptions
from shrinkcli.common.errors import blaming
from shrinkcli.config.dotted import swept_keys, value_at, with_values
from shrinkcli.config.inputs import InputFinder, Inputs, renamed
from shrinkcli.config.settings import Choice, ChosenFrom, Name, Settings, validated
from shrinkcli.results.labels import method_labels
from shrinkcli.results.source import Source
from shrinkcli.runner.runner import Runner

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Outcome:
    """What a kind's `run` returns: the summary, the tables by file name, and the evidence for claims."""

    summary: dict[str, Any]
    tables: dict[str, "pd.DataFrame"] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)
    files: dict[str, Callable[[Path], object]] = field(default_factory=dict)
    """The writers of files that are too large for a table, by file name."""


class Paper(Settings):
    """The paper that an experiment reproduces."""

    title: str
    """Authors and title, as the report shows them."""
    states: dict[str, Any] = Field(default_factory=dict)
    """The settings that the paper gives, by dotted key. The report marks every other one as our choice."""
    figures: dict[str, str] = Field(default_factory=dict)
    """What the paper calls each of our figures, as in `{zero_counts: Fig. 4}`. The index shows them so."""
    tables: list[PrintedTable] = Field(default_factory=list)
    """The tables that it prints. The report shows our number beside each cell."""
    closest: bool = False
    """This config extends the paper's, and is the reading that a search found closest to it. The index shows it so."""


class Experiment(Settings):
    kind: str
    """Which kind of experiment this is."""
    name: Name = Field(default_factory=lambda: "experiment")
    """Names the result folder. Defaults to the config's file name."""
    title: str = ""
    """The report's heading. Defaults to the name."""
    about: str = ""
    """A paragraph for the report."""
    paper: Paper | None = None
    """The paper that this reproduces."""
    based_on: str | None = None
    """The experiment that this one varies, set by `extends`. The index notes where its verdicts flip."""
    seed: int = Field(1, ge=0)
    """Fixes every random draw."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Dotted keys and the values to run for each. Keys joined by commas move together."""
    sweep_options: SweepOptions = Field(dict[str, Any](), validate_default=True)
    """How a sweep is sampled, stored and worded."""
    claims: list[Annotated[Choice[Claim], ChosenFrom(CLAIMS)]] = Field(default_factory=list)
    """Statements to judge from the run."""

    _finder: InputFinder = PrivateAttr(default_factory=InputFinder)
    _origin: Source = PrivateAttr(default_factory=Source)

    def scope(self) -> Scope:
        """What claims may speak of."""
        raise NotImplementedError

    def run(self, runner: Runner) -> Outcome:
        raise NotImplementedError

    def check(self) -> None:
        """Refuse settings that do not fit each other, before anything runs."""
        for index, claim in enumerate(self.claims):
            with blaming(f"claims.{index}"):
                claim.build().check(self.scope())

    def check_printed_tables(self) -> None:
        """Their rows name the points of the sweep, so they are checked against the whole of it."""
        for index, table in enumerate(self.paper.tables if self.paper else []):
            grid = Grid(self.to_data())
            with blaming(f"paper.tables.{index}"):
                table.check(grid, self.variant(grid.points()[0].settings).scope())

    def bytes_needed(self, workers: int) -> float:
        """Roughly the memory that a run takes beyond the program itself."""
        return 0

    def holds_the_gil(self) -> bool:
        """Whether the kernels are so short that threads would only queue for the GIL."""
        return False

    def runs_users_code(self) -> bool:
        """Whether a method or scenario, at any point of the sweep, is a class that a user has registered."""
        return self._finder.users_code

    def question(self) -> dict[str, str]:
        """What tells two analyses of the same input files apart, such as the target. Each gets its own folder."""
        return {}

    def outcome(self, runner: Runner) -> Outcome:
        """Run, and judge the claims."""
        outcome = self.run(runner)
        outcome.evidence.labels = method_labels(self.to_data(), outcome.summary)
        outcome.summary["claims"] = [claim.build().judge(outcome.evidence) for claim in self.claims]
        outcome.summary["failures"] = [failure._asdict() for failure in outcome.evidence.failures]
        outcome.summary |= beside_ours(self.to_data(), [outcome.evidence.rows(self.scope())])
        return outcome

    @property
    def inputs(self) -> Inputs:
        """The users' files and held data that the settings name."""
        return self._finder.found

    @property
    def source(self) -> Source:
        return self._origin

    def variant(self, changes: dict[str, Any]) -> Self:
        """This experiment without its sweep, and with new values at some dotted keys. It is not yet checked."""
        return self.from_data(with_values(self.to_data() | {"sweep": {}, "sweep_options": {}}, changes), self._finder)

    @classmethod
    def nested_defaults(cls) -> dict[str, Any]:
        """The defaults that have keys of their own, so that `--set` can reach into them."""
        defaults = {key: field.default for key, field in cls.model_fields.items()}
        return {key: value for key, value in defaults.items() if isinstance(value, dict)}

    @classmethod
    def from_data(cls, data: dict[str, Any], finder: InputFinder | None = None) -> Self:
        finder = finder or InputFinder()
        experiment = validated(cls, data, finder)
        experiment._finder = finder
        return experiment

    def to_data(self, *, defaults: bool = True) -> dict[str, Any]:
        """Every setting as plain data, with absolute paths. Without `defaults`, only the settings that were given."""
        data = self.model_dump(mode="json", exclude_unset=not defaults)
        if "claims" in data:
            data["claims"] = data.pop("claims")
        if self.sweep:
            for named in data.get("sweep_options", {}).get("include", {}).values():
                named["at"] = renamed(named.get("at", {}), self._finder.spellings)
            keys = swept_keys(self.sweep)
            # One type's defaults must not become settings of the other types that a sweep puts in its place.
            if defaults and (retyped := [key.removesuffix(".type") for key in keys if key.endswith(".type")]):
                given = self.to_data(defaults=False)
                data = with_values(data, {key: value for key in retyped if (value := value_at(given, key))})
        return data
