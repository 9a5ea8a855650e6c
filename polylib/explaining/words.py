"""Predictions and descriptors in chemists' words."""

import re
from collections.abc import Mapping
from importlib import import_module
from math import isfinite
from typing import Any

from polylib.features.sets import FEATURE_SETS

_RDKIT = {
    r"fr_(.*)": r"count of \1 groups",
    r"PEOE_VSA\d+": "surface area of atoms within a range of partial charge",
    r"SMR_VSA\d+": "surface area of atoms within a range of polarizability",
    r"SlogP_VSA\d+": "surface area of atoms within a range of hydrophobicity",
    r".*EState.*": "electronic state of the atoms",
    r".*PartialCharge": "extreme partial charge",
    r"BCUT2D_.*": "spread of mass, charge, hydrophobicity or polarizability",
    r"Chi\d.*|Kappa\d|BalabanJ|BertzCT|.*Ipc|Phi|HallKierAlpha|SPS": "branching and shape",
    r"FpDensity.*": "variety of atom environments",
    r".*MolWt": "mass of the unit",
    r"MolLogP": "hydrophobicity",
    r"MolMR": "molar refractivity",
    r"TPSA": "polar surface area",
    r"LabuteASA": "surface area",
    r"FractionCSP3": "share of sp3 carbon",
    r"qed": "drug-likeness",
    r"Num(.*)|(.*)Count": r"count of \1\2",
}


def in_words(features: str, descriptor: str) -> str:
    """A feature set explains its descriptors in the `MEANINGS` of its module; RDKit's go by family."""
    module = import_module(FEATURE_SETS[features].partition(":")[0])
    if meaning := getattr(module, "MEANINGS", {}).get(descriptor):
        return meaning
    for family, words in _RDKIT.items():
        if match := re.fullmatch(family, descriptor):
            return f"{match.expand(words).replace('_', ' ')} ({descriptor})"
    return descriptor.replace("_", " ")


def in_hertz(hertz: float) -> str:
    thousands = sum(hertz >= 0.9995 * 1000**power for power in range(1, 6))
    return f"{hertz / 1000**thousands:.3g} {' kMGTP'[thousands].strip()}Hz"


def verdict(prediction: Mapping[Any, Any]) -> str:
    """A row of an explanation's predictions, as sentences."""
    unit, hertz = f" {prediction['unit']}".rstrip(), prediction["frequency_hz"]
    where = f" at {in_hertz(hertz)}" if isfinite(hertz) else ""
    caveat = "" if prediction["polyethylene_in_domain"] else " (an extrapolation)"
    return (
        f"{prediction['property']}{where} is {prediction['value']:.4g}{unit} "
        f"(95%: {prediction['lower']:.4g} to {prediction['upper']:.4g}). The effects add up to "
        f"{prediction['value'] - prediction['polyethylene']:+.4g}{unit}, from polyethylene's "
        f"{prediction['polyethylene']:.4g}{caveat}."
        + " This polymer is outside the model's domain: trust neither figure."
        * (not prediction["in_domain"])
    )
