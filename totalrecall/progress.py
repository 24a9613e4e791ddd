"""How far some long work in the background has come."""

from dataclasses import dataclass
from typing import Literal

Step = Literal["importing", "embedding"]
_LABELS = {"importing": "Importing history", "embedding": "Preparing search by meaning"}


@dataclass(frozen=True)
class BackgroundWork:
    step: Step
    percent: int
    seconds_left: int | None  # None until there is a pace to go by
    text: str

    @classmethod
    def of(cls, step: Step, share: float, seconds_left: float | None) -> "BackgroundWork":
        percent = min(int(100 * share), 99)
        if seconds_left is None:
            return cls(step, percent, None, f"{_LABELS[step]}: {percent}%")
        minutes = round(seconds_left / 60)
        left = f"about {minutes} min" if seconds_left >= 60 else "under a minute"
        return cls(step, percent, round(seconds_left), f"{_LABELS[step]}: {percent}%, {left} left")
