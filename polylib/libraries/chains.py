"""Every distinct periodic chain of a set of building blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.libraries.blocks import BLOCKS, DASHES
from polylib.libraries.bracelets import WORD_BITS, bracelets, letter_bits
from polylib.libraries.fragments import Fragment, fragment, join

REVERSED = "'"  # follows the name of an unsymmetric block that is read from its second star
Run = tuple[str, Fragment]


def chains(
    lengths: int | Iterable[int],
    blocks: Mapping[str, str] = BLOCKS,
    forbidden: Iterable[str | tuple[str, str]] = (),
) -> Iterator[tuple[str, str]]:
    """Stream (sequence, SMILES) for each chain, once whatever its rotation, direction or multiple.

    ``blocks`` maps names to SMILES with two stars; an unsymmetric block enters in both directions.
    ``forbidden`` lists neighbours such as ``"O-O"``, in either order and also across the unit's ends.
    """
    counts = sorted({lengths} if isinstance(lengths, int) else set(lengths))
    letters, mirror = _alphabet(blocks)
    allowed = _allowed([name.removesuffix(REVERSED) for name, _ in letters], forbidden)
    longest = WORD_BITS // letter_bits(len(letters))
    if not counts or counts[0] < 1 or counts[-1] > longest:
        raise PolyscreenError(f"With these blocks, a chain can have from 1 to {longest} of them.")
    return _spell(counts, letters, np.array(mirror), allowed)


def _spell(
    counts: list[int], letters: list[Run], mirror: NDArray[np.int64], allowed: NDArray[np.bool_]
) -> Iterator[tuple[str, str]]:
    bits = letter_bits(len(letters))

    def spell(word: int, size: int) -> Run:
        if size == 1:
            return letters[word]
        half = size // 2
        left_name, left = run(word >> bits * half, size - half)
        right_name, right = run(word & (1 << bits * half) - 1, half)
        return f"{left_name}-{right_name}", join(left, right)

    run = lru_cache(maxsize=1 << 17)(spell)  # millions of chains share a few thousand halves
    done: set[int] = set()
    for count in counts:
        for period in range(1, count + 1):
            if count % period or period in done:
                continue
            done.add(period)
            repeated = sum(1 << bits * start for start in range(0, count, period))
            for words in bracelets(period, mirror, allowed):
                for word in (words * repeated).tolist():
                    name, piece = spell(word, count)
                    yield name, piece.smiles


def _alphabet(blocks: Mapping[str, str]) -> tuple[list[Run], list[int]]:
    """Each block in each of its directions, and the place of each one's reverse."""
    if not blocks:
        raise PolyscreenError(f"Name at least one block, such as {', '.join(BLOCKS)}.")
    letters: list[Run] = []
    mirror: list[int] = []
    names: dict[str, str] = {}
    for name, smiles in blocks.items():
        if not name or re.search(rf"[{DASHES}\s*{REVERSED}]", name):
            raise PolyscreenError(f"A block's name holds no hyphen, space, * or {REVERSED}: rename {name!r}.")
        forwards, backwards = _directions(name, smiles)
        built_in = BLOCKS.get(name.upper())
        if built_in and forwards != _directions(name, built_in)[0]:
            raise PolyscreenError(f"{name} is the built-in block {built_in}: give {smiles} another name.")
        twin = names.setdefault(min(forwards, backwards), name)
        if twin != name:
            raise PolyscreenError(f"The blocks {twin} and {name} are the same: keep one.")
        place = len(letters)
        letters.append((name, fragment(built_in or forwards)))
        if forwards == backwards:
            mirror.append(place)
        else:
            letters.append((name + REVERSED, fragment(backwards)))
            mirror += [place + 1, place]
    return letters, mirror


def _directions(name: str, smiles: str) -> tuple[str, str]:
    from polylib.libraries.ends import both_directions  # RDKit loads only when it is needed

    directions = both_directions(smiles)
    if directions is None:
        raise PolyscreenError(
            f"The block {name} must be a valid SMILES with two * ends on single bonds, such as *C(F)(F)*, "
            f"not {smiles!r}."
        )
    return directions


def _allowed(names: list[str], forbidden: Iterable[str | tuple[str, str]]) -> NDArray[np.bool_]:
    allowed = np.ones((len(names), len(names)), bool)
    upper = np.array([name.upper() for name in names])
    for pair in forbidden:
        sides = re.split(f"[{DASHES}]", pair) if isinstance(pair, str) else pair
        matches = [upper == side.strip().upper() for side in sides]
        if len(matches) != 2 or not all(match.any() for match in matches):
            raise PolyscreenError(
                f"Forbidden neighbours are two of {', '.join(dict.fromkeys(names))} with a hyphen between "
                f"them, not {'-'.join(sides)!r}."
            )
        allowed &= ~np.outer(*matches)
    return allowed & allowed.T
