import numpy as np
import pytest
import synthetic
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import polylib


def test_the_featurizer_works_in_a_pipeline_and_is_equal_for_every_spelling():
    frame, featurizer = synthetic.table(90), polylib.PolymerFeaturizer()
    pipeline = make_pipeline(featurizer, MinMaxScaler(), Ridge())
    assert cross_val_score(pipeline, frame[["polymer"]], frame.y, cv=3).min() > 0.7
    assert (featurizer.fit_transform(frame.polymer) == featurizer.transform(frame.polymer)).all()
    named = featurizer.fit(frame.polymer).set_output(transform="pandas").transform(["CH2-CO-O", "*C(=O)CO*"])
    assert named.oxygen.tolist() == [0.5, 0.5]
    assert named.iloc[0].equals(named.iloc[1])


def test_the_regressor_is_what_train_fits(engine):
    frame, new = synthetic.table(40), synthetic.table(5, seed=1).polymer
    regressor = clone(polylib.PolymerRegressor(members=4))
    with pytest.raises(NotFittedError):
        regressor.predict(new)
    found = regressor.fit(frame.polymer, frame.y).predict(new, return_std=True)
    polylib.train(frame, "y", members=4)
    assert np.transpose(found) == pytest.approx(
        polylib.predict(new, "y")[["value", "sigma"]].to_numpy(), rel=1e-3
    )
    with pytest.raises(polylib.PolyscreenError, match=r"X\[1\]: a plain molecule"):
        regressor.predict(["*CC*", "CCO"])
