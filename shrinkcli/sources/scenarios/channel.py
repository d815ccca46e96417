"""A delay-line scenario whose response may change once."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from shrinkcli.common.errors import SettingError
from shrinkcli.sources.scenarios.delay_line import DelayLine


class Channel(DelayLine):
    change_at: Annotated[int, Ge(2)] | None = None
    """The first sample, from 1, of a second plant."""
    delay_after: Annotated[int, Ge(0)] | None = None
    """The second plant's delay. Defaults to `delay`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for key, value in vars(self).items():
            if key.endswith("_after") and value is not None and self.change_at is None:
                raise SettingError(key, "needs 'change_at'")
        plants = self.draw_plants(np.random.default_rng(0))
        if self.change_at and np.array_equal(plants[0], plants[1]):
            raise SettingError("change_at", "nothing changes; give a key such as 'delay_after'")

    def check(self, samples: int) -> None:
        if self.change_at and self.change_at > samples:
            raise SettingError("change_at", f"sample {self.change_at} is past the last one, {samples}")

    def changes(self) -> list[int]:
        return [self.change_at] if self.change_at else []

    def delays(self) -> list[int]:
        return [self.delay, self.delay if self.delay_after is None else self.delay_after][: 1 + len(self.changes())]
