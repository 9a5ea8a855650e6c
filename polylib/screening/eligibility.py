"""Which candidates may be nominated, whatever their values.

The SQL, the Pareto front, the funnel, `changes` and the report all read `RULES`. To add a rule, list it there
and have `judge_shard` write its column.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Rule:
    """One reason to exclude a candidate.

    Attributes:
        name: In a run's recipe and counts.
        column: The Boolean column of ``candidates`` that decides.
        required: The value that an eligible candidate has there.
        waiver: The key of ``[nominate]`` that lifts the rule.
        stage: The funnel's words for those that pass.
        label: The report's words for those that fail.
        state: Completes "it is" for one that fails.
    """

    name: str
    column: str
    required: bool
    waiver: str
    stage: str
    label: str
    state: str

    @property
    def passes_sql(self) -> str:
        return self.column if self.required else f"NOT {self.column}"

    @property
    def fails_sql(self) -> str:
        return f"NOT {self.column}" if self.required else self.column

    def passes(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        return columns[self.column] == self.required


UNKNOWN_VALUE = Rule(
    name="in_training",
    column="in_training",
    required=False,
    waiver="allow_training",
    stage="Not in training",
    label="in training",
    state="a training polymer",
)
IN_DOMAIN = Rule(
    name="out_of_domain",
    column="in_domain",
    required=True,
    waiver="allow_out_of_domain",
    stage="In the models’ domain",
    label="out of domain",
    state="out of domain",
)
STABLE = Rule(
    name="unstable",
    column="unstable",
    required=False,
    waiver="allow_unstable",
    stage="With no unstable link",
    label="unstable",
    state="unstable",
)
RULES = (UNKNOWN_VALUE, IN_DOMAIN, STABLE)  # a candidate that fails several is counted under the first


def passes_all_sql(rules: Iterable[Rule]) -> str:
    return " AND ".join(rule.passes_sql for rule in rules) or "true"
