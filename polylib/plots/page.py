"""Self-contained HTML pages. Every value is escaped, and a page may load nothing from anywhere."""

import base64
import struct
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from polylib import __version__
from polylib.plots.naming import amount, chance, counted, rounded
from polylib.plots.structures import structure_svg

_ABBREVIATIONS = {"r2": "R²", "mae": "MAE", "rmse": "RMSE", "sd": "SD", "se": "SE", "hz": "Hz", "rho": "ρ"}


def render(template: str, **values: Any) -> Markup:
    """Fill a file of templates/. A page extends base.html, and may use the macros of *parts.html."""
    return Markup(_own_environment().get_template(template).render(**values))


def environment(*loaders: BaseLoader) -> Environment:
    """A Jinja environment with our filters, which looks in these loaders and then in templates/."""
    made = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("polylib.plots")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(version=__version__)
    made.filters.update(
        cell=_cell,
        heading=_heading,
        amount=amount,
        rounded=rounded,
        chance=chance,
        counted=counted,
        drawn=structure_svg,
        png_address=_png_address,
        png_width=_png_width,
    )
    made.tests.update(numeric=pd.api.types.is_numeric_dtype)
    return made


_own_environment = cache(environment)


def _heading(column: str) -> str:
    return " ".join(_ABBREVIATIONS.get(word, word) for word in column.split("_"))


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    number = float(value)
    if not isinstance(value, Integral) and number and not 0.01 <= abs(number) < 1e9:
        return f"{number:.3g}"
    if isinstance(value, Integral) or abs(number) >= 1000 or (number.is_integer() and abs(number) >= 10):
        return f"{number:,.0f}"
    return f"{number:.3f}"


def _png_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _png_width(png: bytes) -> int:
    return struct.unpack_from(">I", png, 16)[0]
