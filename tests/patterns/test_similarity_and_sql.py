import subprocess
import sys

import duckdb
import numpy as np
import pyarrow as pa
import pytest

from polylib.errors import PolyscreenError
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import identify
from polylib.models.domain import Domain, describe_domain
from polylib.patterns.matching import matches
from polylib.patterns.similarity import similarity_to
from polylib.storage.sql.functions import register

NYLON_6 = "*NCCCCCC(=O)*"
UNITS = ["*CCCNC(=O)CC*", "*NCCCCCCCCCCC(=O)*", "*CC*", "*C(F)(F)*", "*Oc1ccc(cc1)*"]


def ask(sql, **tables):
    with duckdb.connect() as connection, register(connection, sql):
        for name, table in tables.items():
            connection.register(name, table)
        return connection.sql(sql).to_arrow_reader(1000).read_all().to_pydict()


def test_similarity_is_that_of_the_models_domain():
    polymers = identify(UNITS)
    features, similarities = periodic_features(polymers), similarity_to(polymers, NYLON_6)
    in_a_model = Domain(describe_domain(features)).similarities(features)[0]
    np.testing.assert_allclose(similarities, in_a_model, atol=2e-4)
    assert 1 == similarities[0] > similarities[1] > similarities[2] > similarities[3]


def test_a_rejected_structure_has_no_similarity_and_is_no_reference():
    np.testing.assert_array_equal(similarity_to(identify(["no", NYLON_6]), NYLON_6), [np.nan, 1])
    assert len(similarity_to(identify([]), NYLON_6)) == 0
    with pytest.raises(PolyscreenError, match="only one"):
        similarity_to(identify(UNITS), "*CC")


def test_sql_gives_the_same_answers_and_null_for_what_is_no_polymer():
    pool = pa.table({"unit": [*UNITS, None, "CCO"] * 700})
    found = ask(f"SELECT MATCHES(unit, 'amide') m, similarity_to(unit, '{NYLON_6}') s FROM pool", pool=pool)
    assert found["m"] == [*matches(identify(UNITS), "amide").tolist(), None, None] * 700
    assert found["s"] == [*similarity_to(identify(UNITS), NYLON_6).tolist(), None, None] * 700


def test_the_pattern_may_differ_from_row_to_row():
    groups = pa.table({"name": ["amide", "ester", None, "C=O"]})
    assert ask(f"SELECT matches('{NYLON_6}', name) m FROM g", g=groups)["m"] == [True, False, None, True]


def test_a_bad_pattern_raises_its_own_error():
    with pytest.raises(PolyscreenError, match=r"^'amid' is neither .* Did you mean amide[a-z ]*\?$"):
        ask("SELECT matches('*CC*', 'amid')")


def test_importing_the_functions_imports_no_chemistry():
    code = "import sys, polylib.storage.sql.functions; print({'rdkit', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_copolymer_is_most_like_its_main_unit():
    series = [f"*CC(*)C#N.*CC(*)c1ccccc1|{share}|{100 - share}" for share in (90, 50, 10)]
    to_nitrile = similarity_to(identify(series), "*CC(*)C#N")
    assert 1 > to_nitrile[0] > to_nitrile[1] > to_nitrile[2]
    assert similarity_to(identify(series), series[1])[1] == 1


def test_the_reference_may_be_a_name_and_a_misspelt_one_gets_the_nearest():
    assert similarity_to(identify([NYLON_6]), "nylon 6")[0] == 1
    with pytest.raises(PolyscreenError, match=r"'Kaptonn'.*Kapton\b"):
        similarity_to(identify(UNITS), "Kaptonn")
