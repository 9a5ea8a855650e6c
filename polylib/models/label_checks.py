"""Whether another column of a table accounts for the differences among one polymer's labels.

Labels of one polymer are merged as replicates. That is wrong if they differ because the temperature, the
laboratory or even the property differs. Every argument here is a plain array with an entry for each label.
"""

import numpy as np

from polylib.models.sample import Floats, Rows

_SIGNIFICANCE = 1e-3  # strict, since every column of the table is tried
_LEAST_SHARE = 0.3  # of the scatter within polymers, for a column to account for it
_MOST_LEVELS = 12  # a numeric column with more settings than this is fitted as a line
_MIXED_SCATTER = 0.1  # of the labels' variance; more scatter within polymers suggests several properties


def groups_of(*columns: np.ndarray) -> Rows:
    """A number for each label, from 0, shared by those that agree in every column.

    Example:
        >>> groups_of(np.array(["a", "a", "b"]), np.array([25, 25, 25]))
        array([0, 0, 1])
    """
    codes = np.column_stack([np.unique(column, return_inverse=True)[1] for column in columns])
    return np.unique(codes, axis=0, return_inverse=True)[1].ravel()


def widest_span(groups: Rows, settings: Floats) -> float:
    """The largest difference between two settings of one group."""
    lowest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(lowest, groups, settings)
    return float(np.max(settings - lowest[groups]))


def changes_with(groups: Rows, settings: np.ndarray, values: Floats) -> bool:
    """Whether any group's labels differ between settings, and are not just copied down its rows."""
    at_setting = groups_of(groups, settings)
    richest = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(richest, groups, _distinct_within(at_setting, values)[at_setting])
    return bool(np.any(_distinct_within(groups, values) > richest))


def identifies_samples(polymers: Rows, names: np.ndarray) -> bool:
    """Whether most labels have a name that no other polymer has, as with the ids of samples."""
    levels = groups_of(names)
    return bool(np.mean(_distinct_within(levels, polymers)[levels] == 1) > 0.5)


def looks_chosen(polymers: Rows, settings: np.ndarray) -> bool:
    """Whether a few settings recur from polymer to polymer, as chosen ones do and measured ones do not."""
    levels = groups_of(settings)
    polymers_at_level = _distinct_within(levels, polymers)
    replicated = np.count_nonzero(np.bincount(polymers) > 1)
    recurring = float(np.median(polymers_at_level)) >= max(2, int(replicated) / 3)
    return recurring and len(polymers_at_level) <= _MOST_LEVELS


def explains_scatter(groups: Rows, settings: np.ndarray, values: Floats) -> bool:
    """Whether the settings account for much of the scatter within groups, by an F test.

    Args:
        groups: Labels that would be merged have the same number; see `groups_of`.
        settings: Numbers, or else categories.
        values: The labels. Their ranks are tried too, so that one wild label cannot hide an effect.
    """
    if _distinct_within(groups, settings).max() < 2 or _distinct_within(groups, values).max() < 2:
        return False
    from scipy.special import fdtrc

    replicated = np.bincount(groups)[groups] > 1
    groups, settings, values = groups_of(groups[replicated]), settings[replicated], values[replicated]
    levels = groups_of(settings)
    as_line = settings.dtype.kind == "f" and levels.max() >= _MOST_LEVELS
    columns = [settings, levels] if as_line else [levels == level for level in range(1, levels.max() + 1)]
    design = np.column_stack([_centred(groups, column) for column in columns])
    freedom = len(values) - groups.max() - 1
    for response in (values, groups_of(values)):
        scatter = _centred(groups, response)
        coefficients, _, rank, _ = np.linalg.lstsq(design, scatter, rcond=1e-9)
        if not 0 < rank < freedom:
            return False
        total = float(scatter @ scatter)
        left = max(float(np.sum((scatter - design @ coefficients) ** 2)), total * 1e-12)
        variance_left = left / (freedom - rank)
        by_chance = fdtrc(rank, freedom - rank, (total - left) / rank / variance_left)
        if by_chance < _SIGNIFICANCE and variance_left < (1 - _LEAST_SHARE) * total / freedom:
            return True
    return False


def mixes_properties(groups: Rows, kinds: np.ndarray, values: Floats) -> bool:
    """Whether each group has about one label of each kind, and the kinds differ widely: a long table."""
    scatter = _centred(groups, values)
    if np.var(scatter) <= _MIXED_SCATTER * np.var(values):
        return False
    repeats = len(values) - groups_of(groups, kinds).max() - 1
    once_a_kind = repeats < 0.1 * (len(values) - groups.max() - 1)
    return bool(once_a_kind and np.var(_centred(groups_of(kinds), scatter)) < 0.9 * np.var(scatter))


def _centred(groups: Rows, values: np.ndarray) -> Floats:
    return values - (np.bincount(groups, values) / np.bincount(groups))[groups]


def _distinct_within(groups: Rows, values: np.ndarray) -> Rows:
    firsts = np.unique(groups_of(groups, values), return_index=True)[1]
    return np.bincount(groups[firsts])
