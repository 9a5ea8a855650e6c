"""Names for the code that is installed, so that no stored result is reused after that code has changed."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_SCIENCE = (
    "properties", "catalogue", "notations", "identity", "libraries", "routes", "patterns", "features",
    "models",
)  # fmt: skip


def screening_edition() -> str:
    """Changes with any code that could read a row, or describe, predict or judge a polymer, differently."""
    return _edition(*_SCIENCE, "screening", "storage", "tasks")


def study_edition() -> str:
    """Changes with any code that could fit a study's model differently."""
    return _edition(*_SCIENCE, "explaining", "studies")


@cache
def _edition(*folders: str) -> str:
    """A hash of RDKit's version, the package's top modules, the catalogue and these folders' sources."""
    package = Path(__file__).parent
    sources = [*package.glob("*.py"), *(package / "catalogue").glob("*.csv")]
    sources += [path for name in folders for path in (package / name).rglob("*.py")]
    digest = hashlib.sha256(version("rdkit").encode())
    for source in sorted(sources, key=Path.as_posix):
        digest.update(source.read_text("utf-8").encode())  # as text, so that line endings do not count
    return digest.hexdigest()[:12]
