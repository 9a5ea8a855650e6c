"""A recipe as people write it, before any model is consulted. Its errors speak of the recipe's own keys."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    StrictBool,
    StrictStr,
    Tag,
    ValidationError,
    create_model,
    model_validator,
)

from polylib.errors import PolyscreenError
from polylib.properties.conditions import FREQUENCY
from polylib.screening.eligibility import RULES

_ANSWERS = {"true": "yes", "pass": "yes", "false": "no", "fail": "no"}


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]


def _lower_case(value: Any) -> str:
    return str(value).lower()


def _yes_or_no(value: Any) -> str:
    return _ANSWERS.get(_lower_case(value), _lower_case(value))


def _kind_of_route(value: Any) -> str:
    return {"true": "any", "catalog": "catalogue"}.get(_lower_case(value), _lower_case(value))


def _as_tables(entries: Any) -> list[Any]:
    """A property's name alone stands for a table with only that."""
    return [entry if isinstance(entry, Mapping) else {"property": entry} for entry in _listed(entries)]


def _by_condition(curves: Any) -> Any:
    """A plain list is of frequencies."""
    return curves if isinstance(curves, Mapping) else {FREQUENCY.name: curves}


Amounts = Annotated[list[Any], BeforeValidator(_listed)]  # read once the unit is known


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _ignore_letter_case(cls, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {_lower_case(key): entry for key, entry in value.items()}
        return value

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


class Use(Table):
    """A property. Any further key must be one of its conditions, which only its model knows."""

    model_config = ConfigDict(extra="allow")
    property: StrictStr


class Rank(Use):
    best: Annotated[Literal["highest", "lowest"], BeforeValidator(_lower_case)]


class Requirement(Use):
    min: Amounts = []
    max: Amounts = []
    outcome: Annotated[Literal["yes", "no"] | None, BeforeValidator(_yes_or_no)] = Field(None, alias="is")


class Filter(Table):
    """A requirement on the structure itself."""

    contains: Annotated[list[StrictStr], BeforeValidator(_listed)] = []
    lacks: Annotated[list[StrictStr], BeforeValidator(_listed)] = []
    route: Annotated[Literal["any", "catalogue"] | None, BeforeValidator(_kind_of_route)] = None
    similar_to: StrictStr | None = None
    min: Amounts = []
    max: Amounts = []


_FILTER_KEYS = ("contains", "lacks", "similar_to", "route")


def _kind_of_requirement(entry: Any) -> str:
    """Beside `property`, any other key is a condition, whatever its name."""
    keys = set(map(_lower_case, entry)) if isinstance(entry, Mapping) else set()
    return "filter" if "property" not in keys and keys.intersection(_FILTER_KEYS) else "bound"


AnyRequirement = Annotated[
    Annotated[Requirement, Tag("bound")] | Annotated[Filter, Tag("filter")],
    Discriminator(_kind_of_requirement),
]

_SWITCHES: dict[str, Any] = dict.fromkeys(
    ["confident", *(rule.waiver for rule in RULES)], (StrictBool, False)
)
Nominate: Any = create_model("Nominate", __base__=Table, min_probability=(Any, 0), **_SWITCHES)


class Document(Table):
    description: Annotated[str, BeforeValidator(str)] = ""
    derive: dict[str, StrictStr] = {}
    require: Annotated[list[AnyRequirement], BeforeValidator(_listed)] = []
    rank: Rank
    sweep: AnyRequirement | None = None
    nominate: Nominate = Nominate()
    also: Annotated[list[Use], BeforeValidator(_as_tables)] = []
    curves: Annotated[dict[str, Amounts], BeforeValidator(_by_condition)] = {}

    @property
    def uses(self) -> list[Use]:
        """Every entry that names a property, in the order that decides which use is its first."""
        entries = [self.rank, *self.require, self.sweep, *self.also]
        return [entry for entry in entries if isinstance(entry, Use)]


# By key: how a message names each table, and its model.
_TABLES: dict[Any, tuple[str, type[Table]]] = {
    "require": ("[[require]]", Requirement),
    "rank": ("[rank]", Rank),
    "sweep": ("[sweep]", Requirement),
    "nominate": ("[nominate]", Nominate),
    "also": ("also", Use),
}
_ADVICE = {
    "rank": '[rank] is missing. Add it, with property = "NAME" and best = "highest" or "lowest".',
    "property": '{where} needs property = "NAME".',
    "route": 'route in {where} must be "any" or "catalogue".',
    **dict.fromkeys(("contains", "lacks", "similar_to"), "{key} in {where} must be text, in quotes."),
    "best": 'best in {where} must be "highest" or "lowest".',
    "is": 'is in {where} must be "yes" or "no".',
    **dict.fromkeys(_SWITCHES, "{key} in {where} must be true or false, without quotes."),
}


def validate(content: Mapping[str, Any]) -> Document:
    try:
        return Document.model_validate(content)
    except ValidationError as error:
        # A misspelt key comes first, since it explains a missing one.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise PolyscreenError(_message(first)) from error


def unknown_key(key: str, where: str, keys: list[str]) -> str:
    advice = "".join(f" Did you mean {close}?" for close in get_close_matches(key, keys, 1, 0.5))
    return f"{key} is not a key of {where}.{advice} Its keys are {', '.join(keys)}."


def _message(error: Mapping[str, Any]) -> str:
    path = [step for step in error["loc"] if isinstance(step, str)]
    where, table = _TABLES.get(path[0], ("the recipe", Document))
    if path[0] == "derive":
        return 'In [derive], give each name an expression in quotes, as in merit = "eps * bandgap ** 2".'
    if path[-1] == "property" and table is Requirement:
        return f'{where} needs property = "NAME", or one of {", ".join(_FILTER_KEYS)}.'
    table = Filter if path[1:2] == ["filter"] else table
    if error["type"] == "extra_forbidden":
        return unknown_key(path[-1], where, table.key_names())
    if error["type"] == "model_type":
        return f"{where} must be one table with the keys {', '.join(table.key_names())}."
    if advice := _ADVICE.get(path[-1]):
        return advice.format(key=path[-1], where=where)
    return f"{'.'.join(path)}: {error['msg']}."
