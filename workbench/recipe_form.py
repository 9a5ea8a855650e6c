"""A recipe's document as the fields of a form, and back. What has no field stays as TOML."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import tomli_w
from starlette.datastructures import FormData

from polylib.screening.document import validate
from polylib.screening.eligibility import RULES
from polylib.workbench.workspace import read_toml

SWITCHES = {"confident": "Only if the whole 95% interval meets each bound"} | {
    rule.waiver: f"Also if it is {rule.state}" for rule in RULES
}
RANK_KEYS = ("property", "temperature", "frequency", "best")
BOUND_KEYS = ("property", "temperature", "frequency", "min", "max")
_TEXT_KEYS = ("property", "best")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)

Row = dict[str, str]


@dataclass
class RecipeForm:
    description: str = ""
    rank: Row = field(default_factory=dict)
    bounds: list[Row] = field(default_factory=list)
    filters: list[Row] = field(default_factory=list)  # each with a kind, a subject and perhaps a min
    route: str = ""
    switches: list[str] = field(default_factory=list)
    rest: str = ""

    @classmethod
    def of_document(cls, document: Mapping[str, Any]) -> "RecipeForm":
        validate(document)
        rest = _lower_case(deepcopy(document))
        rank, nominate = _lower_case(rest["rank"]), _lower_case(rest.get("nominate", {}))
        form = cls(str(rest.pop("description", "")))
        form.rank = {key: str(rank.pop(key)) for key in RANK_KEYS if _fits(rank.get(key))}
        form.rank["best"] = form.rank["best"].lower()
        form.switches = [switch for switch in SWITCHES if nominate.pop(switch, False)]
        others: list[Mapping[str, Any]] = []
        for entry in _listed(rest.get("require", [])):
            # A property's first use names its column, so no bound may overtake one that stays in the TOML.
            is_held_back = "property" in entry and any("property" in other for other in others)
            if is_held_back or not form._takes(entry):
                others.append(entry)
        rest |= {"rank": rank, "nominate": nominate, "require": others}
        form.rest = tomli_w.dumps({key: entry for key, entry in rest.items() if entry})
        return form

    @classmethod
    def of_fields(cls, fields: FormData) -> "RecipeForm":
        def rows(prefix: str, keys: tuple[str, ...]) -> list[Row]:
            columns = [[str(cell).strip() for cell in fields.getlist(f"{prefix}_{key}")] for key in keys]
            cells = (zip(keys, row, strict=True) for row in zip(*columns, strict=False))
            return [{key: cell for key, cell in row if cell} for row in cells]

        return cls(
            description=str(fields.get("description", "")).strip(),
            rank=next(iter(rows("rank", RANK_KEYS)), {}),
            bounds=[row for row in rows("bound", BOUND_KEYS) if row],
            filters=[row for row in rows("filter", ("kind", "subject", "min")) if "subject" in row],
            route=str(fields.get("route", "")),
            switches=[switch for switch in SWITCHES if switch in fields],
            rest=str(fields.get("rest", "")),
        )

    def document(self) -> dict[str, Any]:
        rest = _lower_case(read_toml(self.rest, "The box of further keys"))
        filters = [
            {row.get("kind", "contains"): row["subject"]} | _typed({"min": row.get("min", "")})
            for row in self.filters
        ]
        routes = [{"route": self.route}] if self.route else []
        own = {
            "description": self.description or rest.get("description"),
            "require": [*map(_typed, self.bounds), *filters, *routes, *_listed(rest.get("require", []))],
            "rank": _merged(rest.get("rank", {}), _typed(self.rank)),
            "nominate": _merged(rest.get("nominate", {}), dict.fromkeys(self.switches, True)),
        }
        return {key: entry for key, entry in (rest | own).items() if entry}

    def _takes(self, entry: Mapping[str, Any]) -> bool:
        """Add a requirement to the fields, if they can hold all of it."""
        keys, is_plain = set(entry), all(map(_fits, entry.values()))
        if "property" in keys and keys <= set(BOUND_KEYS) and is_plain:
            self.bounds.append({key: str(value) for key, value in entry.items()})
        elif keys in ({"contains"}, {"lacks"}):
            ((kind, subjects),) = entry.items()
            self.filters += [{"kind": kind, "subject": subject} for subject in _listed(subjects)]
        elif keys == {"similar_to", "min"} and is_plain:
            self.filters.append(
                {"kind": "similar_to", "subject": entry["similar_to"], "min": str(entry["min"])}
            )
        elif entry in ({"route": "any"}, {"route": "catalogue"}) and not self.route:
            self.route = entry["route"]
        else:
            return False
        return True


def _fits(value: Any) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool)


def _typed(row: Row) -> dict[str, Any]:
    return {
        key: float(text) if key not in _TEXT_KEYS and _NUMBER.fullmatch(text) else text
        for key, text in row.items()
        if text
    }


def _merged(written: Any, fields: dict[str, Any]) -> Any:
    """A value that is not a TOML table is passed on as it is, so that `read_recipe` refuses it."""
    return _lower_case(written) | fields if isinstance(written, Mapping) else written


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _lower_case(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): entry for key, entry in table.items()}
