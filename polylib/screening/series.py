"""Composition series, as SQL over a run's `candidates`.

Copolymers with the same units and kind of sequence form a series, and any other polymer stands alone.
Only the best of each is nominated, so that one series cannot fill a shortlist.
"""

from collections.abc import Mapping
from typing import Any

IS_COPOLYMER = "contains(psmiles, '|')"
SERIES = (
    f"if({IS_COPOLYMER}, split_part(psmiles, '|', 1) || regexp_extract(psmiles, '\\|[a-z]+$'), polymer_id)"
)
RANGE_COLUMNS = ("compositions", "composition_range")


def count_of(by_series: bool) -> str:
    """An aggregate that counts each series once. A pool without copolymers is spared the work."""
    return f"count(DISTINCT {SERIES})" if by_series else "count(*)"


def first_of_each(order: str, by_series: bool = True) -> str:
    """A clause that keeps the first row of each series in this order."""
    return f" QUALIFY row_number() OVER (PARTITION BY {SERIES} ORDER BY {order}) = 1" if by_series else ""


def ranges_query(where: str) -> str:
    """For each `series`, the `RANGE_COLUMNS` of those of its compositions that meet this condition."""
    return (
        "SELECT series, max(own) AS compositions,\n"
        "  string_agg(if(low = high, printf('%g', low), printf('%g to %g', low, high)), ', ' ORDER BY unit)\n"
        "    AS composition_range\n"
        "FROM (SELECT series, unit, count(*) AS own, min(fraction) AS low, max(fraction) AS high\n"
        f"  FROM (SELECT {SERIES} AS series, generate_subscripts(string_split(psmiles, '|'), 1) AS unit,\n"
        "      try_cast(unnest(string_split(psmiles, '|')) AS DOUBLE) AS fraction\n"
        f"    FROM candidates WHERE {IS_COPOLYMER} AND {where})\n"
        "  WHERE fraction IS NOT NULL GROUP BY series, unit)\n"
        "GROUP BY series"
    )


def range_in_words(nomination: Mapping[str, Any]) -> str:
    """It is empty unless the nomination stands for several compositions."""
    count, fractions = map(nomination.get, RANGE_COLUMNS)
    if not fractions or count == 1:
        return ""
    return f"best of {count:,.0f} compositions that meet the recipe, with fractions {fractions}"
