"""The analyses that need nothing but labelled polymers."""

from collections.abc import Sequence
from dataclasses import asdict

from polylib.studies.fits import digest_of
from polylib.studies.interpretable.comparison import accuracy, significance
from polylib.studies.interpretable.decomposition import decomposition
from polylib.studies.interpretable.descriptors import ablation, importance
from polylib.studies.interpretable.limits import learning_curves, residuals
from polylib.studies.interpretable.subject import Subject
from polylib.studies.interpretable.uncertainty import uncertainty
from polylib.studies.study import Analysis, Study

_ANALYSES = (
    Analysis("accuracy", "Accuracy", accuracy),
    Analysis("significance", "Are the models different?", significance),
    Analysis("learning-curves", "Learning curves", learning_curves),
    Analysis("residuals", "Residuals", residuals),
    Analysis("decomposition", "Parts of the property", decomposition),
    Analysis("shap", "Descriptor importance", importance),
    Analysis("ablation", "Redundancy and ablation", ablation),
    Analysis("uncertainty", "Uncertainty and similarity", uncertainty),
)
_REDUCED = (
    "This is the reduced setting, with few trees, folds and members. It shows that all runs; do not quote it."
)


def interpretable_study(name: str, title: str, introduction: Sequence[str], subject: Subject) -> Study:
    """The analyses that apply to the subject."""
    return Study(
        name,
        title,
        [*introduction, _REDUCED] if subject.protocol.trees else introduction,
        subject,
        digest_of(asdict(subject.protocol), [target.digest for target in (*subject.targets, *subject.parts)]),
        [analysis for analysis in _ANALYSES if subject.parts or analysis.run is not decomposition],
    )
