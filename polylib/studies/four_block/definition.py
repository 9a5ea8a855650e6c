"""The study `four-block`."""

from dataclasses import replace

import pandas as pd

from polylib.spread import Spread
from polylib.studies.four_block.agreement import CHECKS
from polylib.studies.four_block.data import four_block, published
from polylib.studies.four_block.outside_checks import cross_check, named_polymers
from polylib.studies.four_block.screen import screen
from polylib.studies.interpretable.definition import interpretable_study
from polylib.studies.interpretable.protocol import Protocol
from polylib.studies.study import TRIAL, Analysis, Study

_INTRODUCTION = (
    "Every analysis of “Interpretable Machine Learning Prediction of the Dielectric Constant and Bandgap "
    "of Polymers for Flexible Electronics” (doi:10.3390/polym18182182), run again on its data: the DFT "
    "results of Mannodi-Kanakkithodi et al. (doi:10.1038/srep20952). Tinted columns hold the paper's "
    "figures.",
    "bandgap is the HSE gap in eV, and eps_dft the total permittivity. As in the paper, the analyses after "
    "the first two examine XGBoost for the gap and the random forest for the permittivity.",
)


def four_block_study(
    name: str, training: pd.DataFrame, candidates: pd.DataFrame, protocol: Protocol, spread: Spread
) -> Study:
    subject = four_block(training, candidates, protocol, spread)
    study = interpretable_study(
        name, "Bandgap and permittivity of four-block polymers", _INTRODUCTION, subject
    )
    own = [
        Analysis("screen", "The screen, twice", screen),
        Analysis("cross-check", "Cross-check against the companion model", cross_check),
        Analysis("named", "Named polymers", named_polymers),
    ]
    return replace(
        study,
        analyses=[*study.analyses, *own],
        published=published(),
        checks=CHECKS,
        proviso=TRIAL if protocol.trees else "",
    )
