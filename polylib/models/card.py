"""A model's card: what it predicts, from which data, and how well. Reading one needs no numerical library."""

from __future__ import annotations

import json
import re
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from polylib.errors import PolyscreenError
from polylib.features.sets import feature_set

FORMAT = 1
CARD_FILE = "card.json"
BUILTIN_FOLDER = Path(__file__).parent / "builtin"

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,62}")
# The columns that stand beside the properties in a run's results.
_RESERVED = re.compile(
    r"run_id|rank|polymer_id|psmiles|probability|similarity|in_domain|in_training|meets|nominated|pareto"
    r"|contender|.*_(sigma|lower|upper)|.*_at_\d.*hz",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Provenance:
    """What the person who trains a model says of it."""

    name: str
    target: str = ""
    unit: str = ""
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
class Card(Provenance):
    model_id: str = ""  # a hash of everything else, and of the parameters
    features: str
    feature_versions: dict[str, int]
    estimator: str
    settings: dict[str, Any]
    seed: int
    members: int
    minimum: float | None
    polymers: int
    labels: int
    dropped_rows: int
    conflicts: int
    frequency_range_hz: list[float] | None  # of the labels; None for a property without frequency
    accuracy: dict[str, float | None]  # five folds, split by polymer
    anchor: dict[str, Any] | None = None  # the card of the model that gives a permittivity's optical end
    format: int = field(default=FORMAT)

    @property
    def outdated_features(self) -> list[str]:
        """The sets of which this polyscreen computes another version."""
        return [
            name for name, version in self.feature_versions.items() if feature_set(name).version != version
        ]

    def check_features(self) -> None:
        for name in self.outdated_features:
            raise PolyscreenError(
                f"The model {self.name} was trained on version {self.feature_versions[name]} of the {name} "
                "features, which this polyscreen does not compute. Train it again."
            )

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1, sort_keys=True)


def read_card(file: IO[bytes] | Path) -> Card:
    with zipfile.ZipFile(file) as archive:
        fields = json.loads(archive.read(CARD_FILE))
    if fields["format"] > FORMAT:
        raise PolyscreenError(
            f"The model {fields['name']} was saved by a newer polyscreen. Upgrade to use it."
        )
    return Card(**fields)
