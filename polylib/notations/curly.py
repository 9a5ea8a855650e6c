"""Homopolymers in CurlySMILES (Drefahl 2011, doi:10.1186/1758-2946-3-1), such as ``C{-}C{+n}(F)``."""

import re
from collections import Counter

from polylib.errors import PolyscreenError

REPEAT_MARK = re.compile(r"\{(?:-|\+[nmrs][^{}]*|n\+)\}")
_UNIT = re.compile(r"([^{}*]+)\{-\}([^{}*]*)\{(?:\+n|n\+)\}([^{}*]*)")  # data sets often have n+ for +n
_ATOM = re.compile(r"\[[^\]]*\]|Cl|Br|[A-Za-z]")
_RING_LABEL = re.compile(r"%\d\d|\d")


def from_curly(text: str) -> str:
    """The unit runs from the atom before ``{-}`` to the atom before ``{+n}``."""
    found = _UNIT.fullmatch(text)
    if not found:
        raise PolyscreenError("of CurlySMILES, only a homopolymer with one {-} and then one {+n} is read")
    head, middle, tail = found[1].removeprefix("[H]"), found[2], found[3].removesuffix("[H]")
    skeleton = _ATOM.sub("A", head), _ATOM.sub("A", middle), _ATOM.sub("A", tail.partition(".")[0])
    leads_in = _on_main_line(skeleton[0]) > 1 and not _is_open(skeleton[0][: skeleton[0].rfind("A")])
    leads_out = _on_main_line(skeleton[2]) > 0 and not _is_open(skeleton[0] + skeleton[1])
    if leads_in or leads_out:
        raise PolyscreenError(
            "CurlySMILES with atoms before {-} or after {+n}, which may be end groups or side groups: "
            "leave end groups out, and put side groups in parentheses"
        )
    return f"{head}(*){middle}(*){tail}"


def _on_main_line(skeleton: str) -> int:
    """How many atoms stand outside parentheses."""
    depth = count = 0
    for symbol in skeleton:
        depth += (symbol == "(") - (symbol == ")")
        count += symbol == "A" and depth <= 0
    return count


def _is_open(skeleton: str) -> bool:
    """Whether a ring or a branch is unfinished, so that the atoms on both sides belong together."""
    rings = Counter(_RING_LABEL.findall(skeleton))
    return skeleton.count("(") > skeleton.count(")") or any(count % 2 for count in rings.values())
