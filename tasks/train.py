"""The stages of training and of evaluation."""

from polylib.models.card import Provenance
from polylib.models.forecast import HeldOut
from polylib.models.labels import Labelled
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.models.sample import Sample
from polylib.models.splits import folds
from polylib.models.training import cross_validate, train
from polylib.tasks.engine.spreading import over_dask
from polylib.tasks.engine.stage import run_log, stage


@stage("featurize {name}")
def featurize_labels(name: str, labelled: Labelled, options: ModelOptions) -> Sample:
    sample = labelled.sample(options.features, over_dask("Featurizing"))
    run_log.info(f"Featurized {len(labelled.structures):,} polymers with labels of {name}.")
    return sample


@stage("fit {provenance.name}")
def fit_model(
    provenance: Provenance, labelled: Labelled, sample: Sample, options: ModelOptions
) -> tuple[Model, list[HeldOut]]:
    trained = train(sample, options, over_dask(f"Fitting {provenance.name}"))
    model = Model.assemble(provenance, labelled, options, trained)
    run_log.info(f"Fitted {provenance.name} by {model.card.estimator}, as the model {model.card.model_id}.")
    return model, trained.held_out


@stage("validate {name}")
def validate(
    name: str, labelled: Labelled, sample: Sample, options: ModelOptions, count: int, split: str
) -> list[HeldOut]:
    run_log.info(f"Validating {name} by {options.estimator}, in {count} folds of the split {split}.")
    outer = folds(sample, count, options.seed, split, labelled.structures)
    return cross_validate(sample, options, outer, over_dask("Validating"))
