"""The conditions under which a property is measured, such as frequency, temperature or humidity.

A model sees a condition as a coordinate: its value, or its log10, in steps of a size that matters. To add a
condition with a fixed name and unit, list it in `STANDARD_CONDITIONS`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from polylib.errors import PolyscreenError

if TYPE_CHECKING:
    import numpy as np

Setting = float | str  # of one condition: a number in its unit, or a category
Point = Mapping[str, Setting]  # a setting for each condition, by its name

_STEPS_IN_RANGE = 4  # about so many, for a condition that has no natural step
_LOGARITHMIC_SPAN = 20  # a positive condition that varies by this factor, as molar mass does, acts by factors
_MOST_CATEGORIES = 200
_TAKEN = re.compile(
    r"input|polymer_id|psmiles|property|value|sigma|lower|upper|similarity|in_domain|in_training|model_id|reason"
    r"|objection|row|source|noise|unit|frequency_hz|temperature_k"
)


@dataclass(frozen=True)
class Condition:
    """One condition that a property depends on.

    Attributes:
        name: ``frequency``, ``temperature``, or the name of its column without the unit.
        unit: Of every number that stands for it.
        column: Its name in results and in stored labels.
        logarithmic: Whether it acts by factors.
        step: The size of one step of its coordinate, in its unit or in decades.
        margin: By how many steps a prediction may pass the measured range and stay in domain.
        categories: Its possible values, if it is not a number.
        direction: Whether the property can only fall, or only rise, as this condition grows.
        dipolar: Whether the property is a permittivity that falls with this frequency as dipoles relax.
        measured: The least and the greatest value among the labels.
        default: Where to predict if nobody asks for another setting.
        implied: Whether the default goes without saying, so that a recipe need not state this condition.
    """

    name: str
    unit: str = ""
    column: str = ""
    logarithmic: bool = False
    step: float = 1.0
    margin: float = 0.1
    categories: tuple[str, ...] = ()
    direction: Literal["falls", "rises"] | None = None
    dipolar: bool = False
    measured: tuple[float, ...] = ()
    default: Setting | None = None
    implied: bool = False

    @classmethod
    def of_column(cls, name: str, unit: str, settings: np.ndarray) -> Condition:
        """A condition of the user's own, with a scale that suits its settings: numbers, or else text."""
        import numpy as np

        column = re.sub(r"\W+", "_", name.lower(), flags=re.ASCII).strip("_") or "condition"
        column += "_own" * bool(_TAKEN.fullmatch(column))
        if settings.dtype.kind != "f":
            categories = tuple(sorted({setting for setting in settings.tolist() if setting}))
            if len(categories) > _MOST_CATEGORIES:
                raise PolyscreenError(
                    f"{name!r} has {len(categories):,} different texts, and a condition may have "
                    f"{_MOST_CATEGORIES}. If they are meant as numbers, correct the cells that are not."
                )
            return cls(name, "", column, categories=categories)
        known = settings[np.isfinite(settings)]
        logarithmic = bool(len(known) and 0 < _LOGARITHMIC_SPAN * known.min() <= known.max())
        span = float(np.ptp(np.log10(known) if logarithmic else known)) if len(known) else 0.0
        return cls(name, unit, column, logarithmic, float(f"{span / _STEPS_IN_RANGE:.1g}") or 1.0)

    def as_measured(self, coordinates: np.ndarray) -> Condition:
        """With the range of these labels, and a default that suits them."""
        import numpy as np

        if self.categories:
            return replace(self, default=self.categories[np.bincount(coordinates.astype(int)).argmax()])
        extremes = np.array([coordinates.min(), coordinates.max(), np.median(coordinates)])
        low, high, middle = self.settings(extremes).tolist()
        measured = replace(self, measured=(low, high))
        if self.default is None or (self.implied and not measured.covers(self.default)):
            return replace(measured, default=middle, implied=False)
        return measured

    def covers(self, setting: Setting) -> bool:
        """Whether a setting lies in the measured range, or within the margin of it."""
        if self.categories:
            return setting in self.categories
        low, high, asked = self.coordinates([*self.measured, setting])
        return bool(low - self.margin <= asked <= high + self.margin)

    def coordinates(self, settings: Sequence[Setting] | np.ndarray) -> np.ndarray:
        """As models see these settings; NaN for one that is missing or impossible."""
        import numpy as np

        if self.categories:
            places = {category: place for place, category in enumerate(self.categories)}
            return np.array([places.get(str(setting), np.nan) for setting in settings], float)
        values = np.asarray(settings, float)
        return (np.log10(np.where(values > 0, values, np.nan)) if self.logarithmic else values) / self.step

    def settings(self, coordinates: np.ndarray) -> np.ndarray:
        """The inverse of `coordinates`."""
        import numpy as np

        if self.categories:
            return np.array(self.categories)[coordinates.astype(int)]
        values = coordinates * self.step
        return np.array([float(f"{value:.12g}") for value in (10**values if self.logarithmic else values)])

    def answers_to(self, text: str) -> bool:
        """Whether a user means this condition: by its name, its column's header, or its name in results."""
        return _simplified(text) in {
            _simplified(own) for own in (self.name, self.name + self.unit, self.column)
        }

    def parse(self, text: Setting) -> Setting:
        """A setting as a user gives it, such as ``1 kHz``, ``150 °C`` or a category in any letter case."""
        from polylib.properties.units import amount_in

        if self.categories:
            for category in self.categories:
                if category.casefold() == str(text).strip().casefold():
                    return category
            raise PolyscreenError(
                f"No label has the {self.name} {text!r}. Choose from {', '.join(self.categories)}."
            )
        reader = _READERS.get(self.unit)
        value = reader(text) if reader else amount_in(text, self.unit)
        if value <= 0 and (self.logarithmic or self.unit == "K"):
            raise PolyscreenError(
                f"{self.name} must be above 0 {self.unit}".rstrip() + f", and not {text!r}."
            )
        return value

    def words(self, setting: Setting) -> str:
        """A setting for a sentence, as in ``1 kHz``, ``150 °C`` or ``humidity 50 %``."""
        unit_says_which = self.column in _WRITERS and not isinstance(setting, str)
        return self.written(setting) if unit_says_which else f"{self.name} {self.written(setting)}"

    def written(self, setting: Setting) -> str:
        """A setting without the condition's name, as in ``1 kHz``, ``150 °C`` or ``50 %``."""
        if isinstance(setting, str):
            return setting
        writer = _WRITERS.get(self.column)
        return writer(setting) if writer else f"{setting:.4g} {self.unit}".rstrip()


def column_at(name: str, settings: Sequence[tuple[Condition, Setting]]) -> str:
    """A property's column at some settings, as in ``eps_at_1000hz_423_15k`` or ``uptake_at_humidity_80``."""
    parts = []
    for condition, setting in settings:
        written = setting if isinstance(setting, str) else f"{setting:.16g}"
        unit_says_which = any(condition.column == standard.column for standard in STANDARD_CONDITIONS)
        parts.append(written + condition.unit if unit_says_which else f"{condition.column}_{written}")
    return f"{name}_at_" + re.sub(r"[^\w+-]", "_", "_".join(parts).lower())


def in_hertz(hertz: float) -> str:
    """A frequency with its SI prefix, as in ``10 GHz``."""
    thousands = sum(hertz >= 0.9995 * 1000**power for power in range(1, 6))
    return f"{hertz / 1000**thousands:.3g} {' kMGTP'[thousands].strip()}Hz"


def _in_celsius(kelvins: float) -> str:
    from polylib.properties.units import convert

    return f"{convert(kelvins, 'K', '°C'):.4g} °C"


def _read_hertz(text: Setting) -> float:
    from polylib.properties.quantities import frequency

    return frequency(text)


def _simplified(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


ROOM_TEMPERATURE = 298.15  # K, the standard ambient temperature
FREQUENCY = Condition("frequency", "Hz", "frequency_hz", logarithmic=True, margin=1.0, default=100.0)
TEMPERATURE = Condition(
    "temperature", "K", "temperature_k", step=50.0, margin=0.2, default=ROOM_TEMPERATURE, implied=True
)
STANDARD_CONDITIONS = (FREQUENCY, TEMPERATURE)
_READERS: dict[str, Callable[[Setting], float]] = {"Hz": _read_hertz}
_WRITERS: dict[str, Callable[[float], str]] = {FREQUENCY.column: in_hertz, TEMPERATURE.column: _in_celsius}
