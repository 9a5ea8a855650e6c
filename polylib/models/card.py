"""A model's card: what it predicts, from which data, and how well. Reading one needs no numerical library."""

from __future__ import annotations

import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import IO, Any

from polylib.errors import PolyscreenError
from polylib.features.sets import FEATURE_VERSIONS
from polylib.models.options import ModelOptions
from polylib.properties.conditions import FREQUENCY, Condition
from polylib.properties.declaration import Property

FORMAT = 2
CARD_FILE = "card.json"
BUILTIN_FOLDER = Path(__file__).parent / "builtin"

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
# The columns that stand beside the properties in a run's results.
_RESERVED = re.compile(
    r"run_id|rank|polymer_id|psmiles|probability|similarity|in_domain|in_training|meets|nominated|pareto"
    r"|contender|objection|.*_(sigma|lower|upper)|.*_at_\d.*hz",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Provenance:
    """What the person who trains a model says of it."""

    name: str
    target: str = ""
    data: str = ""
    data_sha256: str = ""
    credit: str = ""
    terms: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name) or _RESERVED.fullmatch(self.name):
            raise PolyscreenError(
                f"{self.name!r} cannot name a property, which becomes an SQL column. Give a --name of "
                "letters, digits and underscores that starts with a letter and is no column of the results."
            )


@dataclass(frozen=True, kw_only=True)
class Card(Provenance, Property):
    """A model's provenance, its property's declaration, its options and its accuracy."""

    model_id: str = ""  # a hash of everything else, and of the parameters
    features: str
    feature_versions: dict[str, int]
    estimator: str
    settings: dict[str, Any]
    seed: int
    members: int
    polymers: int
    labels: int
    dropped_rows: int
    conflicts: int
    accuracy: dict[str, float | None]  # five folds, split by polymer
    sequences: list[str] = field(default_factory=list)  # the kinds of copolymer that it learned from labels
    shareable: bool = False  # in the form that does not determine its labels
    labels_sha256: str = ""  # of the labels as they were learned; a shareable model has none
    logarithmic: bool = False  # errors are factors, and not differences
    error_quantiles: list[list[float]] = field(default_factory=list)  # see `ErrorDistribution`
    anchor: dict[str, Any] | None = None  # the card of the model that gives a permittivity's optical end
    lender: dict[str, Any] | None = None  # the card of the model that it starts from
    parts: list[dict[str, Any]] = field(default_factory=list)  # the cards of the models that it is the sum of
    format: int = field(default=FORMAT)

    def __post_init__(self) -> None:
        Provenance.__post_init__(self)
        Property.__post_init__(self)

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> Card:
        """From the JSON of this format, or of an older one."""
        if entries["format"] > FORMAT:
            raise PolyscreenError(
                f"The model {entries['name']} was saved by a newer polyscreen. Upgrade to use it."
            )
        entries = dict(entries)
        conditions = [
            Condition(**own | {"categories": tuple(own["categories"]), "measured": tuple(own["measured"])})
            for own in entries.pop("conditions", ())
        ]
        if measured := entries.pop("frequency_range_hz", None):  # the one condition that format 1 had
            conditions = [replace(FREQUENCY, measured=tuple(measured))]
        entries.update(conditions=tuple(conditions), sources=tuple(entries.get("sources", ())))
        return cls(**entries)

    @property
    def declared(self) -> Property:
        return Property(**{own.name: getattr(self, own.name) for own in fields(Property)})

    @property
    def outdated(self) -> bool:
        """Whether it must be fitted again before it can predict, since its format or features are older."""
        versions = self.feature_versions.items()
        return self.format < FORMAT or any(FEATURE_VERSIONS[name] != version for name, version in versions)

    @property
    def spans_decades(self) -> bool:
        """Whether its values run over powers of ten, so that their logarithms are mixed and lent."""
        return self.logarithmic and "log_r2" in self.accuracy

    @property
    def provenance(self) -> Provenance:
        return Provenance(**{own.name: getattr(self, own.name) for own in fields(Provenance)})

    @property
    def options(self) -> ModelOptions:
        return ModelOptions(**{own.name: getattr(self, own.name) for own in fields(ModelOptions)})

    def check_usable(self) -> None:
        if self.outdated:
            raise PolyscreenError(
                f"The model {self.name} was made by another version of polyscreen, and its labels are not "
                "here to fit it again. Train it again, or have it exported by this version."
            )

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1, sort_keys=True)


def read_card(file: IO[bytes] | Path) -> Card:
    with zipfile.ZipFile(file) as archive:
        return Card.from_dict(json.loads(archive.read(CARD_FILE)))
