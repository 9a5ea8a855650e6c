from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import polylib
from polylib.api.design import design_request
from polylib.api.design_options import DesignOptions
from polylib.designing.variety import varied
from polylib.errors import PolyscreenError
from polylib.libraries.reactions import ALL_REACTIONS

STOCK = Path(__file__).parents[2] / "docs/tutorial/monomers.csv"
MONOMERS = [
    *("OCCO", "OCC(C)O", "OCCCCO", "NCC(C)N", "Nc1cccc(N)c1", "Nc1ccc(cc1N)-c1ccc(N)c(N)c1"),
    *("OC(=O)c1ccc(C(=O)O)cc1", "ClC(=O)c1ccc(C(=O)Cl)cc1", "OC(=O)CC(C)CCC(=O)O"),
    *("C=Cc1ccccc1", "C=CC#N", "C=COC(C)=O", "C=C", "O=C1CCCCCO1", "C1CO1", "CC1CO1"),
]


def written(space, batches):
    return pa.concat_tables(space.tables(batches)).to_pandas()


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from(MONOMERS), unique=True, min_size=4).map(lambda own: ["C=CCl", *own]),
    st.sampled_from([(0, 10), (1, 20), (2, 25), (3, 50)]),
)
def test_the_space_is_what_enumerate_writes(monomers, options):
    comonomers, step = options
    space = design_request(DesignOptions(monomers, comonomers, step=step, reaction=list(ALL_REACTIONS))).space
    expected = polylib.enumerate_monomers(monomers, ALL_REACTIONS, comonomers=comonomers, step=step)
    choices = np.vstack(list(space.all_choices()))
    pd.testing.assert_frame_equal(written(space, [choices]), expected)
    assert space.size == space.row_counts(choices).sum() == len(expected)


def test_changes_reach_the_whole_space_and_never_leave_it():
    space, generator = design_request(DesignOptions(MONOMERS, 2, step=25)).space, np.random.default_rng(0)
    reached = space.pairs_at(np.arange(space.pairs))
    for _ in range(4):
        reached = np.unique(
            np.vstack([reached, space.mutated(reached.repeat(60, axis=0), generator)]), axis=0
        )
    assert np.array_equal(reached, np.unique(np.vstack(list(space.all_choices())), axis=0))


def test_a_space_beyond_the_limit_of_enumerate_is_counted():
    assert design_request(DesignOptions(STOCK, 4, step=1)).space.size > 10**9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "budget.* at least 1"),
        ({"budget": 2.5}, "budget.* whole number"),
        ({"seed": -1}, "seed.* at least 0"),
        ({"comonomers": 5}, "from 0 to 4"),
        ({"step": 25}, "only to copolymers"),
        ({"monomers": None, "column": "smiles"}, "only to a table"),
        ({"comonomers": 1, "step": 30}, "divides 100"),
        ({"comonomers": 4, "step": 1, "budget": 10**8}, "at most 20,000,000"),
        ({"reaction": "romp"}, "no linear polymer"),
        ({"recipe": {"rank": {"property": "monomer_1_name", "best": "lowest"}}}, "holds text"),
    ],
)
def test_mistakes_are_refused_before_anything_is_stored(store, options, message):
    with pytest.raises(PolyscreenError, match=message):
        polylib.design(**{"monomers": STOCK} | options)
    assert not store.exists()


def test_traces_of_comonomers_wait_behind_other_polymers():
    traces = [{"A": 1, "X": 0.9, comonomer: 0.1} for comonomer in "PQRST"]
    partners = [{"A": 1, partner: 1} for partner in "YZW"]
    assert varied([{"A": 1, "X": 1}, *traces, *partners, {"B": 1, "Y": 1}], 5) == [0, 6, 7, 9, 1]


@given(st.lists(st.dictionaries(st.sampled_from("ABCD"), st.sampled_from([0.2, 0.5, 1]), min_size=1)))
def test_a_shortlist_starts_with_the_best_and_loses_nothing(feeds):
    places = varied(feeds, len(feeds) + 1)
    assert sorted(places) == list(range(len(feeds)))
    assert places[:1] == [0][: len(feeds)]
