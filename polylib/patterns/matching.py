"""Whether polymers contain a named group or a SMARTS, on the endless chain."""

import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.identity.polymers import Polymers
from polylib.patterns.aromaticity import perceive_rings
from polylib.patterns.chains import batches
from polylib.patterns.groups import GROUPS, group_named, nearest_groups
from polylib.patterns.members import Members
from polylib.patterns.search import Search
from polylib.patterns.smarts import Fragment, NotSmartsError, parse_smarts

# PFOA and PFSA are valid SMARTS, but with a fluorine inside a chain they could never match.
_ACRONYM = re.compile(r"[A-Za-z]+F[A-Za-z]+")
_SHOWN = 80  # characters of a pattern in a message


def matches(polymers: Polymers, pattern: str) -> NDArray[np.bool_]:
    """For each polymer, whether its chain contains the pattern. A rejected structure contains nothing.

    Args:
        polymers: As `identify` gives them.
        pattern: The name of a group, such as ``"imide"``, or SMARTS.

    Example:
        >>> matches(identify(["*NCCCCCC(=O)*", "*CC*"]), "amide")
        array([ True, False])
    """
    fragments, members, found = read_pattern(pattern), Members(polymers), []
    for chains in batches(members.graphs):
        perceive_rings(chains)
        search = Search(chains)
        try:
            found.append(np.column_stack([search.polymers_with(fragment) for fragment in fragments]))
        except PolyscreenError as error:
            raise _unusable(pattern, error) from None
    # The parts of a SMARTS with a dot never compete for atoms: each can lie in a unit of its own.
    return np.asarray(members.of_any_chain(np.concatenate(found)).all(axis=1))


@lru_cache(maxsize=256)
def read_pattern(pattern: str) -> tuple[Fragment, ...]:
    """The fragments that a chain must contain. It also serves to check a pattern before any work is done."""
    text = pattern.strip()
    if name := group_named(text):
        return parse_smarts(GROUPS[name])
    if _ACRONYM.fullmatch(text):
        raise _unknown(text)
    try:
        return parse_smarts(text)
    except NotSmartsError:
        raise _unknown(text) from None
    except PolyscreenError as error:
        raise _unusable(text, error) from None


def _unknown(text: str) -> PolyscreenError:
    nearest = nearest_groups(text[:_SHOWN])
    advice = f"Did you mean {' or '.join(nearest)}?" if nearest else f"The groups are {', '.join(GROUPS)}."
    return PolyscreenError(f"{_shown(text)} is neither a named group nor valid SMARTS. {advice}")


def _unusable(text: str, reason: PolyscreenError) -> PolyscreenError:
    return PolyscreenError(f"The pattern {_shown(text)} cannot be used: {reason}.")


def _shown(text: str) -> str:
    return repr(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}...")
