import os
import shutil
import subprocess
from pathlib import Path

import pytest

from polylib.catalogue.monomers import all_monomers
from polylib.catalogue.polymers import all_polymers

OPSIN = Path("/usr/share/java/opsin-cli.jar")


@pytest.fixture(scope="session")
def opsin():
    """OPSIN's SMILES for every name in the catalogue, or "" where it reads none."""
    if not (OPSIN.exists() and shutil.which("java")):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs OPSIN: install Debian's libopsin-java and a Java runtime")
    names = [name for entry in (*all_monomers(), *all_polymers()) for name in entry.names]
    read = subprocess.run(
        ["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-jar", OPSIN, "-osmi"],
        input="\n".join(names) + "\n",
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return dict(zip(names, read.stdout.splitlines(), strict=True))
