"""What all kinds of experiment share."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, ValidationError

from shrinkcli.errors import SettingError, blaming
from shrinkcli.experiments.claims import CLAIMS, Claim
from shrinkcli.experiments.evidence import Scope
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.storage.files import Result
from shrinkcli.settings import Choice, ChosenFrom, Name, Settings

_PYDANTIC_PADDING = re.compile(r"^\w+ should |, unable to .*| or instance of .*| after validation.*")


class Paper(Settings):
    """The paper that an experiment reproduces."""

    title: str
    """Authors and title, as the report shows them."""
    states: dict[str, Any] = Field(default_factory=dict)
    """The settings that the paper gives, by dotted key. The report marks every other one as our choice."""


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
    claims: list[Annotated[Choice[Claim], ChosenFrom(CLAIMS)]] = Field(default_factory=list)
    """Statements to judge from the run."""

    _files: list[Path] = PrivateAttr(default_factory=list)

    def scope(self) -> Scope:
        """What claims may speak of."""
        raise NotImplementedError

    def run(self, runner: Runner) -> Result:
        raise NotImplementedError

    def check(self) -> None:
        """Refuse settings that do not fit each other, before anything runs."""
        for index, claim in enumerate(self.claims):
            with blaming(f"claims.{index}"):
                claim.build().check(self.scope())

    def bytes_needed(self, workers: int) -> float:
        """Roughly the memory that a run takes beyond the program itself."""
        return 0

    def holds_the_gil(self) -> bool:
        """Whether the kernels are so short that threads would only queue for the GIL."""
        return False

    def warm_up(self) -> None:
        """Load the kernels, so that forked workers need not each do it."""

    def outcome(self, runner: Runner) -> Result:
        """Run, and judge the claims."""
        result = self.run(runner)
        result.summary["claims"] = [claim.build().judge(result.evidence) for claim in self.claims]
        return result

    @property
    def files(self) -> list[Path]:
        """The users' files that the settings name."""
        return self._files

    @classmethod
    def nested_defaults(cls) -> dict[str, Any]:
        """The defaults that have keys of their own, so that `--set` can reach into them."""
        defaults = {key: field.default for key, field in cls.model_fields.items()}
        return {key: value for key, value in defaults.items() if isinstance(value, dict)}

    @classmethod
    def from_data(cls, data: dict[str, Any], folder: Path = Path()) -> Self:
        files: list[Path] = []
        try:
            experiment = cls.model_validate(data, context={"folder": folder, "files": files})
        except ValidationError as error:
            raise _first_fault(error, data) from None
        experiment._files = files
        return experiment

    def to_data(self, folder: Path | None = None) -> dict[str, Any]:
        """Every setting as plain data, with paths as seen from the folder, or else absolute."""
        data = self.model_dump(mode="json", context={"folder": folder and folder.resolve()})
        claims = data.pop("claims")
        return data | {"claims": claims}


def _first_fault(error: ValidationError, data: Any) -> SettingError:
    faults = error.errors()
    fault = faults[0]
    keys = _keys_in(data, fault["loc"])
    raised = fault.get("ctx", {}).get("error")
    if isinstance(raised, SettingError):
        return SettingError(".".join([*keys, raised.key]), raised.cause)
    if fault["type"] == "missing":
        return SettingError(".".join([*keys, str(fault["loc"][-1])]), "missing; add this key")
    if raised:
        return SettingError(".".join(keys), str(raised))
    # A union of types has one fault for each of them.
    wishes = [other["msg"] for other in faults if _keys_in(data, other["loc"]) == keys]
    wish = " or ".join(dict.fromkeys(_PYDANTIC_PADDING.sub("", w) for w in wishes))
    given = "empty" if fault["input"] is None else repr(fault["input"])[:60]
    hint = "; write a decimal point" if re.fullmatch(r"'-?\d+,\d+'", given) else ""
    return SettingError(".".join(keys), f"should {wish}, not {given}{hint}")


def _keys_in(data: Any, location: tuple[Any, ...]) -> list[str]:
    """The part of pydantic's location that is in the data; the rest names members of unions."""
    keys = []
    for key in location:
        if not ((isinstance(data, dict) and key in data) or (isinstance(data, list) and isinstance(key, int))):
            break
        keys.append(str(key))
        data = data[key]
    return keys
