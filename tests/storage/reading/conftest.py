import pytest

import polylib
from polylib.identity.polymers import identify


@pytest.fixture
def check_rows():
    """Checks a table's polymers, row by row. An entry without a * is a part of a reject's reason."""

    def check(source, expected, **options):
        found = polylib.identify(source, **options)
        assert len(found) == len(expected)
        for row, wanted in zip(found.astype(object).fillna("").itertuples(), expected, strict=True):
            if "*" in wanted:
                assert (row.psmiles, row.reason) == (identify([wanted]).psmiles[0].as_py(), "")
            else:
                assert wanted in row.reason
        return found

    return check
