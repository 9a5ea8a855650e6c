"""The strings of polymer-chemprop (Aldeghi and Coley 2022, doi:10.1039/D2SC02839E).

They give units with numbered ends, their fractions, and the weight of each bond between two ends, as in
``[*:1]CC[*:2].[*:3]CCO[*:4]|0.5|0.5|<1-4:0.5:0.5<2-3:0.5:0.5``. A chain length after ``~`` is left out.
"""

import re
from collections.abc import Sequence

from polylib.errors import PolyscreenError
from polylib.notations.joining import joined
from polylib.notations.placeholders import with_star_ends

_END = re.compile(r"\[(?:\*:(\d{1,4})|(\d{1,4})\*)\]")
_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_RULE = re.compile(rf"<(\d+)-(\d+):({_NUMBER}):({_NUMBER})")
_TOLERANCE = 0.05  # of a probability
# The authors' blocks follow a unit with its like three times in four, which is a persistence of 0.5.
_LEAST_BLOCK_PERSISTENCE = 0.4

Bonds = dict[tuple[str, str], float]  # the weight from one numbered end to another


def from_chemprop(written: str, fractions: Sequence[str], rules: str) -> str:
    written = with_star_ends(written)
    units = [piece for piece in written.split(".") if "*" in piece]
    ends = [[after or before for after, before in _END.findall(unit)] for unit in units]
    if any(unit.count("*") > 2 for unit in units):
        raise PolyscreenError("a unit with more than two * ends: a branched, ladder or network polymer")
    bonds, numbers = _bonds(rules), [number for own in ends for number in own]
    if len(set(numbers)) != 2 * len(units) or not {end for pair in bonds for end in pair} <= set(numbers):
        raise PolyscreenError("the bond rules need units with two ends each, numbered as in the rules")
    if len(fractions) != len(units) or not all(re.fullmatch(_NUMBER, share) for share in fractions):
        raise PolyscreenError("a polymer-chemprop string needs one fraction for each unit")
    if any(not any(end in pair for pair in bonds) for end in numbers):
        raise PolyscreenError("the bond rules leave an end of a unit without a bond")
    if any((head, tail) not in bonds and (head, head) in bonds for head, tail in ends):
        raise PolyscreenError("the bond rules join units only head to head: write two units as one")
    shares = [float(share) for share in fractions]
    if shares == [1]:
        return written
    sequence = _sequence(ends, bonds, shares) if len(units) > 1 else "random"
    if sequence == "alternating" and len(bonds) == 4 and written.count(".") == 1:
        return joined(*units, turned=(ends[0][1], ends[1][0]) not in bonds)  # the rules fix the direction
    return "|".join([written, *fractions, sequence])


def _bonds(rules: str) -> Bonds:
    rules = "".join(rules.partition("~")[0].split())
    if _RULE.sub("", rules):
        raise PolyscreenError("a bond rule of this polymer-chemprop string is not of the form <1-2:0.5:0.5")
    bonds = {}
    for one, other, there, back in _RULE.findall(rules):
        if float(there) or float(back):
            bonds[one, other], bonds[other, one] = float(there), float(back)
    return bonds


def _sequence(ends: list[list[str]], bonds: Bonds, shares: list[float]) -> str:
    """Random, block or alternating, by the chance that each unit is followed by each other."""
    count = len(ends)
    unit_of = {end: place for place, own in enumerate(ends) for end in own}
    if count > 64:
        return "random"  # past the limit on units, which is checked later
    weights = [[0.0] * count for _ in ends]
    for (one, other), weight in bonds.items():
        weights[unit_of[one]][unit_of[other]] += weight
    chances = [[weight / (sum(row) or 1) for weight in row] for row in weights]
    repeats = sum(chances[place][place] for place in range(count))
    if repeats == count:
        return "blend"
    if not repeats and count == 2:
        if abs(shares[0] - 0.5) + abs(shares[1] - 0.5) > 0.01:
            raise PolyscreenError(
                "the bond rules make the two units alternate, which their fractions contradict: "
                "each must then be 0.5"
            )
        return "alternating"
    for expected in (shares, [1 / count] * count):  # the authors give equal weights at any composition
        if all(abs(a - b) <= _TOLERANCE for row in chances for a, b in zip(row, expected, strict=True)):
            return "random"
    if (repeats - 1) / (count - 1) >= _LEAST_BLOCK_PERSISTENCE:
        return "block"
    raise PolyscreenError("the bond rules describe a sequence that is not random, block or alternating")
