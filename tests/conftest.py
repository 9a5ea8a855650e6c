import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets. Tests that need it skip without it, except in CI."""
    folder = os.environ.get("POLYSCREEN_DATA")
    if folder and (Path(folder) / "4-block-polymer_data.csv").exists():
        return Path(folder).resolve()
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("needs the public data sets: run `polyscreen data --fetch` and set POLYSCREEN_DATA")
