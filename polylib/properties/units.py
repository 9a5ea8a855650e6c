"""Units as people write them, and conversion between them."""

import re
from functools import cache
from typing import Any, TypeVar

import numpy as np

from polylib.errors import PolyscreenError

Amount = TypeVar("Amount", float, np.ndarray)

ZERO_CELSIUS = 273.15  # K, by the definition of the SI
# For each scale, the size of its degree in kelvins, and the temperature of its zero.
_TEMPERATURES = {"K": (1.0, 0.0), "°C": (1.0, ZERO_CELSIUS), "°F": (5 / 9, 459.67 * 5 / 9)}
_TEMPERATURE = re.compile(
    r"(?i)\s*(?:[°º˚o]|deg(?:rees?)?[._]?)?\s*(k(?:elvins?)?|c(?:elsius)?|f(?:ahrenheit)?)\s*"
)
_FULL_WIDTH_BRACKETS = str.maketrans("（）［］【】", "()[][]")
BRACKETED = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")
_SETTING = re.compile(r"(?i)\s*(?:at\b|@)?\s*[-−]?[\d.,]+\s*(?:[kmgt]?hz|[°º]\s?[CF]|℃|K)\s*")
# As in "Tg / K" or "temp_C". The small c of "T_c" is a subscript.
_TRAILING_TEMPERATURE = re.compile(
    r"(.*?)[\s_,/]*(?:in )?([°º˚]\s?[CFK]|℃|℉|(?i:deg_?[CF]|celsius|kelvin|fahrenheit))"
    r"|((?i:t[a-z0-9]{0,2}|.*temp[a-z]*))[\s_,/]+(?:in )?([KCF])"
    r"|((?i:.*temp[a-z]*))[\s_,/]+([kcf])"
)
_PLAIN_UNIT = re.compile(r"(?:[^\W\d_]++(?:\^?-?\d(?!\d))?|[%°/() ·⋅.*]|1(?=\s?/)){1,16}")
# What these mean in a polymer laboratory. To Pint they are a millikelvin, an angle and a mass.
_LABORATORY_USAGE = {r"(?<=W/)mK\b": "m K", r"\bmils?\b": "thou", r"\b(k?)Da\b": r"\1g/mol", r"°\s?C\b": "K"}
_HEADER = re.compile(r"(?s)(.*?)\s*(?:[(\[]([^()\[\]]*)[)\]])?\s*")
_WITH_UNIT = re.compile(r"\s*([-+]?(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d+)?)(?!\.)\s*(.*?)\s*")


def split_header(header: str) -> tuple[str, str]:
    """A column's name, and the unit that it has in brackets.

    Example:
        >>> split_header("Tg (°C)")
        ('Tg', '°C')
    """
    match = _HEADER.fullmatch(header.translate(_FULL_WIDTH_BRACKETS))
    return (match[1], match[2] or "") if match else (header, "")


def name_and_unit(header: str) -> tuple[str, str]:
    """A header without its unit, and the unit, wherever it stands. A setting such as ``(1 kHz)`` is none.

    Example:
        >>> name_and_unit("Tg (°C) measured"), name_and_unit("temp_K")
        (('Tg measured', '°C'), ('temp', 'K'))
    """
    header = header.translate(_FULL_WIDTH_BRACKETS)
    brackets = [found for found in BRACKETED.finditer(header) if not _SETTING.fullmatch(found[0][1:-1])]
    if brackets:
        # Of "Tg (°C) (DSC)" and "Eb (film) (MV/m)", the part that looks most like a unit; else the last.
        found = max(reversed(brackets), key=lambda one: bool(re.search(r"[/°%]|^.K.$", one[0])))
        name = f"{header[: found.start()].strip()} {header[found.end() :].strip()}"
        return name.strip(), found[0][1:-1].strip()
    if (trailing := _TRAILING_TEMPERATURE.fullmatch(header)) and not re.search(r"\d\s*[°º˚℃℉]", header):
        name, unit = (part for part in trailing.groups() if part is not None)
        return name, temperature_unit(unit) or unit
    return header, ""


def same_unit(one: str, other: str) -> bool:
    """Whether two spellings differ only in spaces and letter case, apart from m (milli) and M (mega)."""

    def simplified(unit: str) -> list[str]:
        return [letter if letter == "M" else letter.casefold() for letter in unit if letter != " "]

    return simplified(temperature_unit(one) or one) == simplified(temperature_unit(other) or other)


def convertible(unit: str, wanted: str) -> bool:
    """Whether `convert` takes these two."""
    both_temperatures = temperature_unit(unit) and temperature_unit(wanted)
    return bool(same_unit(unit, wanted) or both_temperatures or _factor(unit, wanted))


def temperature_unit(unit: str) -> str | None:
    """``K``, ``°C`` or ``°F`` for any usual spelling of them, and None for any other unit."""
    match = _TEMPERATURE.fullmatch(unit.replace("℃", "C").replace("℉", "F"))
    return {"k": "K", "c": "°C", "f": "°F"}[match[1][0].lower()] if match else None


def convert(amount: Amount, unit: str, wanted: str, *, difference: bool = False) -> Amount:
    """An amount in another unit. A `difference` of temperatures has no offset.

    Example:
        >>> convert(150, "°C", "K")
        423.15
    """
    if same_unit(unit, wanted):
        return amount
    given, target = temperature_unit(unit), temperature_unit(wanted)
    if given and target:
        (degree, zero), (wanted_degree, wanted_zero) = _TEMPERATURES[given], _TEMPERATURES[target]
        return np.round((amount * degree + (0 if difference else zero - wanted_zero)) / wanted_degree, 9)
    if factor := _factor(unit, wanted):
        return amount * factor
    raise PolyscreenError(f"{unit!r} cannot be converted, since the unit is {wanted or 'not stated'}.")


def amount_in(text: str | float, unit: str) -> float:
    """A number with or without a unit of its own, in `unit`.

    Example:
        >>> amount_in("150 °C", "K"), amount_in(450, "K")
        (423.15, 450.0)
    """
    match = _WITH_UNIT.fullmatch(str(text).replace("−", "-"))
    if not match or not np.isfinite(float(match[1])):
        raise PolyscreenError(f'{text!r} must be a number, or one with its unit such as "450 K".')
    return float(convert(float(match[1]), match[2] or unit, unit))


def _factor(unit: str, wanted: str) -> float | None:
    if not unit or not wanted:
        return None
    given, target = _in_root_units(unit), _in_root_units(wanted)
    if given is None or target is None or given.units != target.units:
        return None
    return float(f"{given.magnitude / target.magnitude:.12g}")


@cache
def _in_root_units(unit: str) -> Any:
    """One of this unit as Pint's quantity; None if it is unknown, or is no plain multiple, as dB is not."""
    text = unit.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−º", "0123456789--°"))
    if temperature_unit(unit) or not _PLAIN_UNIT.fullmatch(text):  # Pint would compute any arithmetic
        return None
    for usage, meaning in _LABORATORY_USAGE.items():
        text = re.sub(usage, meaning, text)
    text = re.sub(r"(?<=[^\W\d])\^?(-?\d)", r"**\1", re.sub(r"[·⋅.*]", " ", text))
    numerator, *denominators = text.split("/")
    text = "/".join(f"({part.strip() or 1})" for part in (numerator, *denominators))  # W/m K is W/(m K)
    registry = _registry()
    try:
        zero, one = (registry.Quantity(amount, text).to_root_units() for amount in (0.0, 1.0))
    except Exception:  # Pint's parser fails on stray text with errors of many kinds
        return None
    return None if zero.magnitude else one


@cache
def _registry() -> Any:
    import pint  # it takes half a second, and most tables have one unit

    return pint.UnitRegistry()
