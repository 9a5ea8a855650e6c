"""Where an output may go, and how it gets there: it appears only when it is complete."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from polylib.errors import PolyscreenError
from polylib.storage.paths import expanded, file_of
from polylib.storage.store import FOLDERS, MARKER, Store


def checked_output(
    output: str | Path,
    suffixes: Collection[str],
    inputs: Iterable[str | Path] = (),
    store: Store | None = None,
) -> Path:
    """The path to write to. It may not be an input, a table that a store was fed, or a store's own file."""
    path = expanded(output)
    if path.suffix.lower() not in suffixes:
        raise PolyscreenError(f"Cannot tell how to write {path}: end its name in {' or '.join(suffixes)}.")
    for folder in path.resolve().parents:
        if folder.name in FOLDERS and (folder.parent / MARKER).exists():
            raise PolyscreenError(
                f"{path} is among the files of the store {folder.parent}. Write it elsewhere."
            )
    if not path.exists():
        return path
    if not path.is_file():
        raise PolyscreenError(f"{path} is not a file. Choose another name.")
    files = [file_of("/dev/stdin" if source == "-" else source) for source in inputs]
    if any(file.exists() and file.samefile(path) for file in files):
        raise PolyscreenError(f"--output would overwrite the input {path}. Choose another name.")
    from polylib.storage.sources import is_source  # only an existing file needs the store to be read

    if is_source(Store(store), path):
        raise PolyscreenError(
            f"--output would overwrite {path}, taken for the input of a run, model or study. Name another."
        )
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file in a scratch folder, which takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        partial = Path(folder) / "output"
        yield partial
        if path.exists():  # a private file stays private
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
