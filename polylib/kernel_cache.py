"""Compiled kernels on disk, each filed under a hash of everything that was compiled into it.

Numba's own cache watches only the file that defines a kernel, and misses a change to what it calls or reads.
"""

import os
import re
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching

from polylib.jit import Kernel

_FILE_NAME = re.compile(r"(?P<module>\w+)\.(?P<kernel>\w+)-(?P<hash>\w+)\.(?P<python>py\w+)\.(nbi|\d+\.nbc)")


class KernelCache(caching.NullCache):
    """Opens at a kernel's first call, when all that it refers to is defined. Failing to save is no error."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    @cached_property
    def _files(self) -> Any:
        try:
            return _Files(self._kernel)
        except RuntimeError:  # no folder is writable, so each process compiles for itself
            return caching.NullCache()

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._files.load_overload(signature, context)

    @property
    def is_empty(self) -> bool:
        return not isinstance(self._files, _Files) or not self._files._cache_file._load_index()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            self._files.save_overload(signature, compiled)


class _TemporaryLocator(caching.InTreeCacheLocator):
    """The user's own folder among the temporary files, for a read-only install with a read-only home."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        super().__init__(function, source)
        self._source = source

    def get_cache_path(self) -> str:
        folder = Path(tempfile.gettempdir(), f"polyscreen-kernels-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        # Cached kernels are run, so nobody else may be able to put one there.
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionError(f"{folder} is not private")
        return str(folder / self.get_suitable_cache_subpath(self._source))


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _TemporaryLocator)


class _Files(caching.FunctionCache):
    _impl_class = _Storage

    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel.function)
        self._hash = _closure_hash(kernel)
        name, _, line_and_python = self._impl.filename_base.rpartition("-")
        self._python = line_and_python.partition(".")[2]
        self._cache_file = caching.IndexDataCacheFile(
            self.cache_path, f"{name}-{self._hash}.{self._python}", self._hash
        )

    def save_overload(self, signature: Any, compiled: Any) -> None:
        super().save_overload(signature, compiled)
        for path in Path(self.cache_path).iterdir():
            if (name := _FILE_NAME.fullmatch(path.name)) and self._is_outdated(name):
                path.unlink(missing_ok=True)

    def _is_outdated(self, name: re.Match[str]) -> bool:
        """Whether a file holds another version of this kernel, or a kernel that is gone."""
        function = self._py_func
        source = Path(function.__code__.co_filename)
        if name["module"] != source.stem:
            return not source.with_stem(name["module"]).exists()
        if name["kernel"] != function.__name__:
            return name["kernel"] not in function.__globals__
        return name["python"] == self._python and name["hash"] != self._hash


def _closure_hash(kernel: Kernel) -> str:
    """A hash of a kernel and of all that it calls, directly or not."""
    reached, digest = [kernel], blake2b(digest_size=8)
    for caller in reached:
        own_hash, called = _contents(caller)
        digest.update(own_hash)
        reached += [callee for callee in called if callee not in reached]
    return digest.hexdigest()


@cache
def _contents(kernel: Kernel) -> tuple[bytes, list[Kernel]]:
    """A hash of one kernel's options, code and constants, and the kernels that it calls."""
    function, digest, called = kernel.function, blake2b(), []
    names = list(dict.fromkeys(_names(function.__code__)))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for value in used:  # grows by what is read as module.name
        if isinstance(value, ModuleType) and value.__name__.startswith(f"{__package__}."):
            used += [vars(value)[name] for name in names if name in vars(value)]
    options = tuple(sorted(kernel.options.items()))
    for value in _flattened((options, function.__code__, function.__defaults__, *used)):
        if isinstance(value, Kernel):
            called.append(value)
        digest.update(_as_bytes(value) + b"\0")
    return digest.digest(), called


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _flattened(value: object) -> Iterator[object]:
    if isinstance(value, CodeType):  # without its line numbers, so that moving a kernel costs nothing
        value = (value.co_code, value.co_names, value.co_varnames, value.co_consts)
    if isinstance(value, frozenset | set):
        value = tuple(sorted(value, key=repr))
    if isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def _as_bytes(value: object) -> bytes:
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape)).encode() + value.tobytes()
    if isinstance(value, int | float | complex | str | bytes | tuple | np.generic | np.dtype | None):
        return repr(value).encode()
    # Anything else counts by its name, as its repr may hold an address.
    return repr((getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None))).encode()
