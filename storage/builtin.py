"""What each built-in model is fitted on."""

from dataclasses import dataclass

from polylib.models.card import Provenance
from polylib.models.labels import Labelled
from polylib.models.options import ModelOptions
from polylib.storage.datasets import DATASETS, locate
from polylib.storage.measurements import Selection, read_labels
from polylib.storage.tables import open_table


@dataclass(frozen=True)
class Definition:
    dataset: str
    target: str
    unit: str
    minimum: float
    note: str

    def read(self, name: str) -> tuple[Provenance, Labelled, ModelOptions]:
        source = DATASETS[self.dataset]
        (labelled,) = read_labels(open_table(locate(self.dataset)), [self.target], Selection())
        provenance = Provenance(
            name, self.target, self.unit, source.file, source.sha256, source.credit, source.terms, self.note
        )
        return provenance, labelled, ModelOptions(minimum=self.minimum)


_DFT = "Computed by DFT for an ideal crystal, not measured on a film."
BUILTIN = {
    "bandgap": Definition("four-block", "HSE Band Gap (eV)", "eV", 0.0, _DFT),
    "eps_dft": Definition("four-block", "Total Dielectric Constant", "", 1.0, _DFT),
    "eps_electronic": Definition("four-block", "Electronic Dielectric Constant", "", 1.0, _DFT),
    "eps_ionic": Definition("four-block", "Ionic Dielectric Constant", "", 0.0, _DFT),
    "tg": Definition("tg", "Exp_Tg(K)", "K", 0.0, "Measured glass transition temperature."),
}
