"""Each built-in property: its declaration, and the sources of its labels. The first is the reference."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from polylib.models.builtin import permittivity
from polylib.models.builtin.sources import Source, Tables, column, joined, khazana
from polylib.models.measurements import Measurements
from polylib.properties.conditions import FREQUENCY, TEMPERATURE
from polylib.properties.declaration import Property


@dataclass(frozen=True)
class Definition:
    target: str
    declared: Property
    sources: tuple[Source, ...]
    note: str
    parts: tuple[str, ...] = ()  # the built-in properties that it is the sum of, in place of a fit
    optical: Definition | None = None  # what a permittivity falls to at 10¹⁵ Hz

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(dataset for source in self.sources for dataset in source.datasets))

    def measurements(self, tables: Tables) -> Measurements:
        return joined(self.sources, tables, self.declared)


_KHAZANA_CRYSTAL, _KHAZANA_CHAIN = "Khazana (DFT, crystal)", "Khazana (DFT, single chain)"
_FOUR_BLOCK, _RADONPY = "four-block set (DFT, crystal)", "RadonPy (molecular dynamics, amorphous)"
_CRYSTAL = "Computed by DFT for an ideal crystal, not measured on a film."
_CHAIN = "Computed by DFT for a single chain, not measured on a film."
_SIMULATED = "Computed by molecular dynamics for the amorphous polymer at 300 K, not measured."
_MEASURED_PERMITTIVITY = (
    "Measured up to 140 GHz. Above that nothing was measured: the curve falls to the square of a refractive "
    "index that RadonPy computed, and the interval widens."
)
# Both sources are crystals, so a label from either makes a polymer's value known.
_STATIC_PERMITTIVITY = Property(minimum=1.0, direct_sources=2, mixing="mean")
_PERMITTIVITY = Property(
    scale="log",
    minimum=1.0,
    conditions=(replace(FREQUENCY, dipolar=True), TEMPERATURE),
    least_similarity=0.5,  # whether dipoles add or cancel turns on their exact neighbours
    mixing="mean",
)
_OPTICAL = Definition(
    "refractive_index²",
    Property(minimum=1.0),
    (column(_RADONPY, "radonpy", "refractive_index", np.square),),
    _SIMULATED,
)

BUILTIN = {
    "bandgap": Definition(
        "HSE band gap",
        Property(unit="eV", minimum=0.0, direct_sources=2, mixing="lowest"),
        (
            khazana(_KHAZANA_CRYSTAL, "Egb"),
            column(_FOUR_BLOCK, "four-block", "HSE Band Gap (eV)"),
            khazana(_KHAZANA_CHAIN, "Egc"),
        ),
        _CRYSTAL,
    ),
    "eps_electronic": Definition(
        "Electronic part of the static permittivity",
        _STATIC_PERMITTIVITY,
        (
            khazana(_KHAZANA_CRYSTAL, "nc", np.square),
            column(_FOUR_BLOCK, "four-block", "Electronic Dielectric Constant"),
        ),
        _CRYSTAL,
    ),
    "eps_ionic": Definition(
        "Ionic part of the static permittivity",
        replace(_STATIC_PERMITTIVITY, minimum=0.0),
        (
            Source(_KHAZANA_CRYSTAL, ("khazana",), permittivity.khazana_ionic_part),
            column(_FOUR_BLOCK, "four-block", "Ionic Dielectric Constant"),
        ),
        _CRYSTAL,
    ),
    "eps_dft": Definition(
        "Static permittivity",
        _STATIC_PERMITTIVITY,
        (khazana(_KHAZANA_CRYSTAL, "eps"), column(_FOUR_BLOCK, "four-block", "Total Dielectric Constant")),
        _CRYSTAL,
        parts=("eps_electronic", "eps_ionic"),
    ),
    "eps": Definition(
        "Relative permittivity",
        _PERMITTIVITY,
        (
            Source("PSA-Design (measured)", ("permittivity", "loss"), permittivity.measured),
            permittivity.if_weakly_polar(column(_RADONPY, "radonpy", "dielectric_const_dc")),
            permittivity.if_weakly_polar(khazana(_KHAZANA_CRYSTAL, "eps")),
        ),
        _MEASURED_PERMITTIVITY,
        optical=_OPTICAL,
    ),
    "tg": Definition(
        "Glass transition temperature",
        Property(unit="K", minimum=0.0),
        (column("PolyMetriX (measured)", "tg", "Exp_Tg(K)"),),
        "Measured.",
    ),
    "refractive_index": Definition(
        "Refractive index",
        Property(minimum=1.0, mixing="mean"),
        (column(_RADONPY, "radonpy", "refractive_index"), khazana(_KHAZANA_CRYSTAL, "nc")),
        _SIMULATED,
    ),
    "density": Definition(
        "Density",
        Property(unit="g/cm³", minimum=0.0, mixing="mean"),
        (
            column("SimPoly (measured, amorphous)", "simpoly", "density"),
            column(_RADONPY, "radonpy", "density"),
        ),
        "Measured on the amorphous polymer at room temperature. Crystallinity raises it.",
    ),
    "thermal_conductivity": Definition(
        "Thermal conductivity",
        Property(unit="W/(m·K)", minimum=0.0, mixing="mean"),
        (column(_RADONPY, "radonpy", "thermal_conductivity"),),
        _SIMULATED,
    ),
    "thermal_expansion": Definition(
        "Linear coefficient of thermal expansion",
        Property(unit="ppm/K", mixing="mean"),
        (column(_RADONPY, "radonpy", "linear_expansion", lambda per_kelvin: 1e6 * per_kelvin),),
        _SIMULATED,
    ),
    "electron_affinity": Definition(
        "Electron affinity", Property(unit="eV", mixing="highest"), (khazana(_KHAZANA_CHAIN, "Eea"),), _CHAIN
    ),
    "ionization_energy": Definition(
        "Ionization energy",
        Property(unit="eV", minimum=0.0, mixing="lowest"),
        (khazana(_KHAZANA_CHAIN, "Ei"),),
        _CHAIN,
    ),
}

# The second paper's study keeps to its own data and methods: room temperature, and no law for the curves.
FREQUENCY_STUDY = Definition(
    "Relative permittivity",
    Property(minimum=1.0, conditions=(replace(FREQUENCY, direction="falls"),), strict_domain=True),
    (Source("PSA-Design (measured)", ("permittivity",), permittivity.at_room_temperature),),
    "Measured at 17 to 30 °C.",
)
