import os
import subprocess
import sys

import pytest

CALLER = """
from polylib.jit import kernel
from called import scaled

@kernel
def answer():
    return scaled(2)

print(answer(), "loaded" if answer.for_python.stats.cache_hits else "compiled")
"""
CALLED = """
from polylib.jit import kernel
from constants import FACTOR

@kernel
def scaled(value):
    return value * FACTOR
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "package"
    folder.mkdir()
    for name, text in {"caller": CALLER, "called": CALLED, "constants": "FACTOR = 3"}.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(package, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", "import caller"]
    return subprocess.check_output(command, cwd=package, env=environment, text=True).strip()


def test_a_kernel_is_compiled_again_exactly_when_what_it_uses_has_changed(package):
    cache = package / "__pycache__"
    cache.mkdir()
    for old in ("caller.answer-5", "caller.renamed-9", "removed.kernel-1"):
        (cache / f"{old}.py{sys.version_info.major}{sys.version_info.minor}.nbi").touch()
    assert run(package) == "6 compiled"
    (package / "constants.py").write_text("FACTOR = 3\nUNUSED = 1")
    (package / "called.py").write_text("# A comment moves the kernel.\n" + CALLED)
    assert run(package) == "6 loaded"
    (package / "called.py").write_text(CALLED.replace("*", "+"))
    assert run(package) == "5 compiled"
    (package / "constants.py").write_text("FACTOR = 10")
    assert run(package) == "12 compiled"
    assert sorted(path.suffix for path in cache.iterdir()) == [".nbc", ".nbi"]


def test_kernels_run_when_neither_the_install_nor_the_home_is_writable(package, tmp_path):
    blocked = package / "__pycache__"
    blocked.touch()  # a file in a folder's place stops root too
    places = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "TMPDIR": str(tmp_path)}
    assert [run(package, **places), run(package, **places)] == ["6 compiled", "6 loaded"]
    (tmp_path / f"polyscreen-kernels-{os.getuid()}").chmod(0o777)
    assert run(package, **places) == "6 compiled"
