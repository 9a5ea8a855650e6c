"""An analysis is a function that gives tables and figures, and a study is a list of analyses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from polylib.errors import PolyscreenError
from polylib.plots.page import render
from polylib.plots.style import Picture
from polylib.studies.agreement import PUBLISHED, Check, verdict
from polylib.studies.fits import Fits

_FEWEST_POLYMERS = 30
TRIAL = "This is a trial run, which cannot say whether the paper reproduces."


def check_enough_polymers(count: int, columns: str) -> None:
    if count < _FEWEST_POLYMERS:
        raise PolyscreenError(
            f"A study needs at least {_FEWEST_POLYMERS} polymers, and only {count} have a value of "
            f"{columns}. For so few, use `polyscreen evaluate`."
        )


@dataclass(frozen=True)
class Table:
    name: str  # unique in its study, and part of its name in SQL
    title: str
    frame: pd.DataFrame
    on_page: bool = True


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    picture: Picture


@dataclass(frozen=True)
class Findings:
    summary: str
    tables: Sequence[Table]
    figures: Sequence[Figure] = ()


@dataclass(frozen=True)
class Analysis:
    """``run(subject, fits)`` asks ``fits`` for all that it needs, so it can run alone and repeats no fit."""

    name: str
    title: str
    run: Callable[[Any, Fits], Findings]


@dataclass(frozen=True)
class Study:
    """A list of analyses of one subject.

    ``digest`` is a hash of the data and settings. Results with different digests never share a page.

    ``published`` holds a paper's figures by table name, as key columns and ``paper_<our column>`` columns.
    ``checks`` compare the results with the paper, and a ``proviso`` says why they cannot reproduce it.
    """

    name: str
    title: str
    introduction: Sequence[str]
    subject: Any
    digest: str
    analyses: Sequence[Analysis]
    published: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    proviso: str = ""

    def select(self, names: Sequence[str]) -> list[Analysis]:
        """The named analyses, or all if none is named."""
        known = [analysis.name for analysis in self.analyses]
        if unknown := [name for name in names if name not in known]:
            raise PolyscreenError(f"This study has no analysis {unknown[0]!r}. It has {', '.join(known)}.")
        return [analysis for analysis in self.analyses if not names or analysis.name in names]

    def run(self, analysis: Analysis, fits: Fits) -> Findings:
        findings = analysis.run(self.subject, fits)
        return replace(findings, tables=[self._beside_published(table) for table in findings.tables])

    def section(self, analysis: Analysis, findings: Findings) -> str:
        return render("study_section.html", study=self, analysis=analysis, findings=findings)

    def page(self, sections: Mapping[str, str], tables: Mapping[str, pd.DataFrame] | None = None) -> str:
        """The whole page, from what ``section`` gave for the analyses that have run, and their tables."""
        found = verdict(self.checks, tables or {}, self.proviso) if self.checks else None
        return render("study.html", title=self.title, study=self, sections=sections, verdict=found)

    def _beside_published(self, table: Table) -> Table:
        if table.name not in self.published:
            return table
        published = self.published[table.name]
        keys = [column for column in published if not column.startswith(PUBLISHED)]
        both = table.frame.merge(published, how="left", on=keys, validate="many_to_one")
        order = [name for ours in table.frame for name in (ours, PUBLISHED + ours) if name in both]
        return replace(table, frame=both[order])
