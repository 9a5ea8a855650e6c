"""A calibrated model of one property, and its file: a zip of plain arrays and JSON, without pickle."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.features.sets import feature_set
from polylib.features.table import Chains, Features
from polylib.identity.compositions import SEQUENCES
from polylib.identity.polymers import PERIODIC_SEQUENCE, Polymers
from polylib.models.calibration import Calibration, predictions
from polylib.models.card import CARD_FILE, Card, Provenance, read_card
from polylib.models.ensemble import Ensemble, EnsembleFit
from polylib.models.estimators import estimator
from polylib.models.forecast import Predictions
from polylib.models.labels import Labelled
from polylib.models.membership import are_members, build_filter
from polylib.models.mixing import mixed_predictions
from polylib.models.optical import towards_optical
from polylib.models.options import ModelOptions
from polylib.models.records import flatten, record, restore
from polylib.models.sample import Floats, Mask
from polylib.models.scores import summarize
from polylib.models.sums import calibrate_sum, forecast_of_sum
from polylib.models.training import Trained, train
from polylib.properties.conditions import FREQUENCY, Point
from polylib.properties.declaration import Property

Target = tuple[Provenance, Labelled, ModelOptions]  # all that a model is fitted from
_LAYOUT_FILE = "layout.json"


@record
class ModelFit:
    ensemble: EnsembleFit | None  # None for a sum of parts
    calibration: Calibration
    known: NDArray[np.uint8]  # a filter of the polymers that a direct source has a label for
    seen: NDArray[np.uint8]  # and of those that any source has
    lender: ModelFit | None
    optical: ModelFit | None = None
    parts: Sequence[ModelFit] = ()


class Model:
    """A card, and the fit that it describes."""

    def __init__(self, card: Card, fitted: ModelFit) -> None:
        self.card, self.fitted = card, fitted

    def __reduce__(self) -> tuple[type[Model], tuple[Card, ModelFit]]:
        return Model, (self.card, self.fitted)  # without the predictors that it has cached

    @classmethod
    def fit(cls, provenance: Provenance, labelled: Labelled, options: ModelOptions) -> Model:
        """Train in this process, with the same result as on a cluster."""
        return cls.assemble(provenance, labelled, options, _train_here(labelled, options))

    @classmethod
    def assemble(
        cls, provenance: Provenance, labelled: Labelled, options: ModelOptions, trained: Trained
    ) -> Model:
        lender, ids = labelled.lender, labelled.ids()
        feature_sets = {"periodic", options.features, *(lender.card.feature_versions if lender else ())}
        card = Card(
            **vars(provenance),
            **vars(labelled.declared),
            **vars(options.for_size(len(labelled.structures))),
            feature_versions={name: feature_set(name).version for name in sorted(feature_sets)},
            settings=dict(trained.settings),
            polymers=len(labelled.structures),
            labels=len(labelled.values),
            dropped_rows=len(labelled.dropped),
            conflicts=len(labelled.conflicts),
            accuracy=summarize(trained.held_out, labelled.declared),
            sequences=labelled.common_sequences(),
            labels_sha256="" if options.shareable else labelled.digest(),
            logarithmic=trained.ensemble.scale.logarithmic,
            error_quantiles=np.asarray(
                getattr(trained.calibration.intervals, "error_quantiles", [])
            ).tolist(),
            lender=json.loads(lender.card.as_json()) if lender else None,
        )
        known, seen = (
            build_filter(np.unique(own).tolist())
            for own in (ids[labelled.places.sources < labelled.declared.direct_sources], ids)
        )
        return cls._sealed(
            card,
            ModelFit(trained.ensemble, trained.calibration, known, seen, lender.fitted if lender else None),
        )

    @classmethod
    def fit_sum(cls, provenance: Provenance, declared: Property, parts: Sequence[Target]) -> Model:
        """Fit each part in this process, and calibrate their sum. The parts must have the same rows."""
        trained = [_train_here(labelled, options) for _, labelled, options in parts]
        models = [cls.assemble(*target, own) for target, own in zip(parts, trained, strict=True)]
        calibration, held_out = calibrate_sum([own.held_out for own in trained], declared)
        card = replace(
            models[0].card,
            **vars(provenance),
            **vars(declared),
            accuracy=summarize(held_out, declared) | {"bootstrap_coverage": None},
            logarithmic=True,
            error_quantiles=calibration.intervals.error_quantiles.tolist(),
            parts=[json.loads(model.card.as_json()) for model in models],
        )
        fits = [model.fitted for model in models]
        return cls._sealed(card, replace(fits[0], ensemble=None, calibration=calibration, parts=fits))

    def anchored_on(self, optical: Model) -> Model:
        """This permittivity, continued above its measurements to the value that `optical` predicts."""
        card = replace(self.card, anchor=json.loads(optical.card.as_json()))
        return self._sealed(card, replace(self.fitted, optical=optical.fitted))

    @classmethod
    def _sealed(cls, card: Card, fitted: ModelFit) -> Model:
        """With its id, which is a hash of all that is saved."""
        arrays: dict[str, np.ndarray] = {}
        layout = json.dumps(flatten(fitted, arrays))
        digest = hashlib.sha256((replace(card, model_id="").as_json() + layout).encode())
        for name, array in sorted(arrays.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
        return cls(replace(card, model_id=digest.hexdigest()[:16]), fitted)

    @property
    def intact(self) -> bool:
        """Whether its id is still the hash of its content."""
        return self._sealed(self.card, self.fitted).card == self.card

    @classmethod
    def from_bytes(cls, content: bytes) -> Model:
        card = read_card(io.BytesIO(content))
        card.check_usable()
        _import_estimators(vars(card))
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            return cls(card, restore(json.loads(archive[_LAYOUT_FILE]), archive))

    def to_bytes(self) -> bytes:
        arrays: dict[str, np.ndarray] = {}
        layout, content = flatten(self.fitted, arrays), io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        with zipfile.ZipFile(content, "a") as archive:
            archive.writestr(zipfile.ZipInfo(_LAYOUT_FILE), json.dumps(layout))
            archive.writestr(zipfile.ZipInfo(CARD_FILE), self.card.as_json())
        return content.getvalue()

    @cached_property
    def ensemble(self) -> Ensemble:
        assert self.fitted.ensemble, "a sum has no ensemble of its own"
        return Ensemble(self.card.estimator, self.card, self.fitted.ensemble)

    @cached_property
    def parts(self) -> list[Model]:
        return [
            Model(Card.from_dict(card), fit)
            for card, fit in zip(self.card.parts, self.fitted.parts, strict=True)
        ]

    @cached_property
    def lender(self) -> Model | None:
        card, fitted = self.card.lender, self.fitted.lender
        return Model(Card.from_dict(card), fitted) if card and fitted else None

    @cached_property
    def _optical(self) -> Model | None:
        card, fitted = self.card.anchor, self.fitted.optical
        return Model(Card.from_dict(card), fitted) if card and fitted else None

    def in_training(self, ids: Sequence[str]) -> Mask:
        """Whether each polymer's value is known: whether a direct source has a label for it."""
        return are_members(self.fitted.known, ids)

    def has_seen(self, ids: Sequence[str]) -> Mask:
        """Whether any label of each polymer went into this model, or into one that it borrows from."""
        return are_members(self.fitted.seen, ids) | (self.lender.has_seen(ids) if self.lender else False)

    def lend(self, features: Mapping[str, Features]) -> Floats:
        """Each polymer's value under the default conditions, as its logarithm if the values span decades."""
        values = self.predict(features).value
        return np.log(values) if self.card.spans_decades else values

    def predict(self, features: Mapping[str, Features], points: Sequence[Point] = ()) -> Predictions:
        """A row for each polymer, and within it for each point.

        Args:
            features: What `featurize` gives.
            points: From `card.points`; by default the one at which every condition has its default.

        Example:
            >>> points = model.card.points({"frequency": [60, "1 MHz"]})
            >>> model.predict(featurize([model], identify(["*CC*"])), points).value
        """
        points, chains = points or self.card.points({}), features[self.card.features].chains
        if chains:
            return self._with_copolymers(features, chains, points)
        return self._by_own_features(features, points)

    def _by_own_features(self, features: Mapping[str, Features], points: Sequence[Point]) -> Predictions:
        conditions = self.card.conditions
        by_condition = [one.coordinates([point[one.name] for point in points]) for one in conditions]
        coordinates = np.column_stack([np.empty((len(points), 0)), *by_condition])
        # A part of a sum, or a lender, is often asked for by itself as well.
        memo, key = features[self.card.features].memo, (self.card.model_id, coordinates.tobytes())
        if key not in memo:
            memo[key] = (
                self._continued_to_optical(self._optical, features, coordinates)
                if self._optical
                else self._predict_at(features, coordinates)
            )
        return memo[key]

    def _with_copolymers(
        self, features: Mapping[str, Features], chains: Chains, points: Sequence[Point]
    ) -> Predictions:
        """A kind of copolymer that was measured has its own features. Others go by their chains' values."""
        measured = [SEQUENCES.index(sequence) for sequence in self.card.sequences]
        by_chains = ~np.isin(chains.sequences, [PERIODIC_SEQUENCE, *measured] if measured else [])
        pieces = []
        if by_chains.any():
            of_chains = {name: own.chains.features for name, own in features.items() if own.chains}
            predicted = self.predict(of_chains, points)
            pieces.append(mixed_predictions(predicted, chains, self.card.mixing, self.card.spans_decades))
        if not by_chains.all():
            pieces.append(self._by_own_features(features, points))
        if len(pieces) == 1:
            return pieces[0]
        direct = ~by_chains.repeat(len(points))
        return Predictions.joined(pieces).take(np.arange(len(direct)) + direct * len(direct))

    def _predict_at(self, features: Mapping[str, Features], coordinates: Floats) -> Predictions:
        if self.parts:
            forecast = forecast_of_sum([part.predict(features) for part in self.parts])
            return predictions(forecast, self.fitted.calibration, self.card)
        borrowed = self.lender.lend(features) if self.lender else None
        forecast = self.ensemble.forecast(
            features[self.card.features], features["periodic"], coordinates, borrowed
        )
        return predictions(forecast, self.fitted.calibration, self.card)

    def _continued_to_optical(
        self, optical: Model, features: Mapping[str, Features], coordinates: Floats
    ) -> Predictions:
        axis = [condition.name for condition in self.card.conditions].index(FREQUENCY.name)
        decades, last = coordinates[:, axis], self.ensemble.axes[axis].knots[-1]
        level = coordinates.copy()
        level[:, axis] = decades.clip(max=last)
        measured, count = self._predict_at(features, level), len(features["periodic"])
        if (decades <= last).all():
            return measured
        polymers = np.arange(count).repeat(len(decades))
        return towards_optical(measured, optical.predict(features), polymers, np.tile(decades, count), last)


def _train_here(labelled: Labelled, options: ModelOptions) -> Trained:
    import scipy.linalg  # noqa: F401  # its BLAS must be loaded before it can be limited
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # as on a worker; on matrices of this size, threads lose
        return train(labelled.sample(options.features), options)


def _import_estimators(card: Mapping[str, Any]) -> None:
    """Their modules define the records that the file names."""
    estimator(card["estimator"])
    if card["estimator"] == "network":
        estimator("process")  # its backstop
    for nested in filter(None, (card["lender"], card["anchor"], *card["parts"])):
        _import_estimators(nested)


def featurize(models: Iterable[Model], polymers: Polymers) -> dict[str, Features]:
    """What these models need to predict, by feature set."""
    names = {name for model in models for name in model.card.feature_versions}
    return {name: feature_set(name).compute(polymers) for name in names}
