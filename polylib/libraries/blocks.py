"""The seven building blocks of Mannodi-Kanakkithodi et al. (doi:10.1038/srep20952), and sequences of them."""

import re
import unicodedata

from polylib.errors import PolyscreenError

# Each is written from end to end, so a chain is a plain concatenation.
BLOCKS = {
    "CH2": "*C*",
    "CO": "*C(=O)*",
    "CS": "*C(=S)*",
    "NH": "*N*",
    "O": "*O*",
    "C6H4": "*c1ccc(cc1)*",  # para
    "C4H2S": "*c1ccc(s1)*",  # 2,5
}
DASHES = "-‐‑‒–—−－"

_BODY = {name: smiles[1:-1] for name, smiles in BLOCKS.items()}
_DASH = re.compile(f"[{DASHES}]")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?\d*|[()]\d*)+")


def as_smiles(text: str) -> str:
    """Spell a block sequence such as ``CH2-CO-NH-CS`` as SMILES; return any other text stripped."""
    text = text.strip()
    if "*" in text:
        return text
    try:
        return f"*{''.join([_BODY[name] for name in text.split('-')])}*" if "-" in text else _typeset(text)
    except KeyError:
        return _typeset(text)


def _typeset(text: str) -> str:
    """The slower road, for sequences with subscripts, long dashes, spaces or another letter case."""
    if not _DASH.search(text):
        return text
    names = [name.strip() for name in _DASH.split(unicodedata.normalize("NFKC", text).strip(DASHES))]
    unknown = [name for name in names if name.upper() not in _BODY]
    if not unknown and "h" not in text:  # unless the whole is in title case, as in Ch2-Co, these are metals
        unknown = [name for name in names if name in ("Co", "Cs")]
    if not unknown:
        return f"*{''.join(_BODY[name.upper()] for name in names)}*"
    known = len(names) - len(unknown)
    if known > len(unknown) or (known and all(_FORMULA.fullmatch(name) for name in unknown)):
        fault = (
            f"unknown block {unknown[0][:40]!r}" if unknown[0] else "a block is missing between two hyphens"
        )
        raise PolyscreenError(
            f"{fault}: the blocks are {', '.join(BLOCKS)}; write any other unit as SMILES with two * ends"
        )
    return text
