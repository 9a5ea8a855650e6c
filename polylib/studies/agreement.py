"""Whether a study's results agree with its paper. Every outcome is computed from the study's tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from polylib.plots.naming import counted

PUBLISHED = "paper_"

Outcome = tuple[bool, str]  # whether it agrees, and the figures in a sentence


@dataclass(frozen=True)
class Check:
    """One finding of a paper. `judge` takes the `analysis`'s `table`, and gives None if it cannot tell."""

    title: str
    analysis: str
    table: str
    judge: Callable[[pd.DataFrame], Outcome | None]


class Tolerance(NamedTuple):
    words: str
    absolute: float = 0.0
    relative: float = 0.0


# The four-block paper's own mean R² has standard errors of 0.02 to 0.04 over its folds.
SCORE = Tolerance("within 0.03 of", absolute=0.03)  # for R², correlations and shares
TENTH = Tolerance("within 10% of", relative=0.1)  # for errors, and counts that depend on a fit
EXACT = Tolerance("equal to")


@dataclass(frozen=True)
class Close:
    """Judges whether these columns are all close to their ``paper_`` twins. `keys` name a row."""

    columns: tuple[str, ...]
    keys: tuple[str, ...]
    tolerance: Tolerance

    def __call__(self, table: pd.DataFrame) -> Outcome | None:
        pairs = [
            (row[column], row[PUBLISHED + column], self._named(row, column))
            for row in table.to_dict("records")
            for column in self.columns
            if pd.notna(row[PUBLISHED + column]) and pd.notna(row[column])
        ]
        if not pairs:
            return None
        _, absolute, relative = self.tolerance
        gaps = [abs(ours - paper) / (abs(paper) if relative else 1) for ours, paper, _ in pairs]
        close = sum(gap <= absolute + relative for gap in gaps)
        ours, paper, name = pairs[gaps.index(max(gaps))]
        words = f"{close} of {counted(len(pairs), 'figure')} {'is' if close == 1 else 'are'}"
        farthest = f" The farthest is {_number(ours)} against {_number(paper)} ({name})." if max(gaps) else ""
        return close == len(pairs), f"{words} {self.tolerance.words} the paper’s.{farthest}"

    def _named(self, row: Mapping, column: str) -> str:
        keys = [row[key] if isinstance(row[key], str) else f"{key} {row[key]:g}" for key in self.keys]
        return ", ".join([*keys, column] if self.columns[1:] else keys)


@dataclass(frozen=True)
class Verdict:
    headline: str
    tally: str
    reproduces: bool
    agreeing: list[tuple[Check, str]]
    differing: list[tuple[Check, str]]


def verdict(checks: Sequence[Check], tables: Mapping[str, pd.DataFrame], proviso: str = "") -> Verdict:
    """Judge the checks whose tables are at hand. A `proviso` says why they cannot reproduce the paper."""
    judged = [(check, check.judge(tables[check.table])) for check in checks if check.table in tables]
    agreeing, differing = (
        [(check, outcome[1]) for check, outcome in judged if outcome and outcome[0] == side]
        for side in (True, False)
    )
    unchecked = len(checks) - len(agreeing) - len(differing)
    if differing:
        headline = "The paper reproduces in part." if agreeing else "What was checked does not reproduce."
    elif unchecked:
        headline = "What was checked reproduces." if agreeing else "Nothing was checked against the paper."
    else:
        headline = "The paper reproduces."
    tally = (
        f"Of {counted(len(checks), 'check')} against it, {len(agreeing)} agreed and {len(differing)} differed"
    )
    tally += f"; {unchecked} lacked their results." if unchecked else "."
    return Verdict(proviso or headline, tally, not (proviso or differing or unchecked), agreeing, differing)


def _number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:.3g}"
