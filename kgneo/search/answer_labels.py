"""Questions that are labelled with only their answers, and whether a plan gives those."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from kgneo.language.fold import key
from kgneo.results import Named

Verdict = Literal["right", "wrong", "silent"]
NO_ANSWER = "none"
# A mean may be labelled to two decimals.
TOLERANCE = 0.006
_TRUTHS = {True: ("true", "yes", "是"), False: ("false", "no", "否")}


@dataclass(frozen=True)
class AnsweredQuestion:
    """`answers` are names, ids or plain values. None at all means that silence, or an empty answer, is right."""

    text: str
    answers: tuple[str, ...]

    @classmethod
    def of(cls, text: str, answers: list[str]) -> "AnsweredQuestion":
        is_none = [answer.lower() for answer in answers] == [NO_ANSWER]
        return cls(text, () if is_none else tuple(answers))

    def is_met_by(self, values: list[Any]) -> bool:
        """Whether the values are the answers, no more and no fewer."""
        return all(any(_spells(answer, value) for value in values) for answer in self.answers) and all(
            any(_spells(answer, value) for answer in self.answers) for value in values
        )

    def verdict(self, values: list[Any] | None) -> Verdict:
        """Of an answer's values, or of no answer."""
        if values is None:
            return "silent" if self.answers else "right"
        return "right" if self.is_met_by(values) else "wrong"


def _spells(answer: str, value: Any) -> bool:
    if isinstance(value, Named):
        return answer == value.id or key(answer) == key(value.name)
    if isinstance(value, bool):
        return answer.lower() in _TRUTHS[value]
    if isinstance(value, int | float):
        try:
            return math.isclose(float(answer), value, abs_tol=TOLERANCE)
        except ValueError:
            return False
    return key(answer) == key(str(value))
