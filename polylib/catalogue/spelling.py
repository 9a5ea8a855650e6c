"""Names as people type them: what counts as the same name, and which names are near."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

MAX_NAME_LENGTH = 200  # characters; the longest name in the catalogue has about half as many
_MIN_LIKENESS = 0.6  # difflib's usual cut-off for a close match
_SHORTLIST = 8  # names that share the most trigrams with a text, and are then compared with it in full
_MAX_NAMES_PER_TRIGRAM = 40  # a commoner trigram, such as "pol", tells little and is slow to count

_TRADE_MARK = re.compile(r"[®™©]|\((?:TM|tm)\)|(?<=[a-z]{3})\(R\)")
_SYMBOLS = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ω": "omega", '"': "''"}
    | dict.fromkeys("′’‘´`ʹʼ", "'")
    | dict.fromkeys("″”“", "''")
)
_TERTIARY = re.compile(r"(?<![a-z])t(?=[-‐‑– ]?butyl)")
_SEPARATORS = r"[-‐‑‒–—−\s_,.()\[\]{}]"
_BETWEEN_DIGITS = re.compile(rf"(?<=\d)(?:{_SEPARATORS}|/)+(?=\d)")
_IDLE_SEPARATOR = re.compile(rf"(?!(?<=\d),\d){_SEPARATORS}")


def name_key(text: str) -> str:
    """The name without letter case, trade marks, brackets, spaces or dashes.

    Primes stay, and so does a break between two digits, so that nylon 11 is not nylon 1,1.
    """
    text = text.lower() if text.isascii() and "(" not in text else _plain(text)
    text = _TERTIARY.sub("tert", text.translate(_SYMBOLS)).replace("sulph", "sulf")
    return _IDLE_SEPARATOR.sub("", _BETWEEN_DIGITS.sub(",", text))


def _plain(text: str) -> str:
    # Marks and primes go first, since Unicode would spell ™ as TM and ´ as a space with an accent.
    return unicodedata.normalize("NFKC", _TRADE_MARK.sub("", text).translate(_SYMBOLS)).casefold()


class NearestNames:
    """An index of trigrams, which finds the names most like a text without a comparison to each."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for name in names:
            self._names.setdefault(name_key(name), name)
        holders = defaultdict(list)
        for key in sorted(self._names, key=len):  # on a tie, the shorter name is the nearer
            for trigram in _trigrams(key):
                holders[trigram].append(key)
        self._holders = {gram: keys for gram, keys in holders.items() if len(keys) <= _MAX_NAMES_PER_TRIGRAM}

    def to(self, text: str, count: int = 3) -> list[str]:
        """Up to ``count`` names, the nearest first."""
        key = name_key(text[:MAX_NAME_LENGTH])
        shared = Counter(other for trigram in _trigrams(key) for other in self._holders.get(trigram, ()))
        matcher = SequenceMatcher(b=key, autojunk=False)
        likeness = {}
        for other, _ in shared.most_common(_SHORTLIST):
            matcher.set_seq1(other)
            if matcher.real_quick_ratio() >= _MIN_LIKENESS and matcher.quick_ratio() >= _MIN_LIKENESS:
                likeness[other] = matcher.ratio()
        nearest = sorted(likeness, key=lambda other: -likeness[other])[:count]
        return [self._names[other] for other in nearest if likeness[other] >= _MIN_LIKENESS]


def _trigrams(key: str) -> list[str]:
    padded = f" {key} "
    return list(dict.fromkeys(padded[start : start + 3] for start in range(len(key))))


def either(names: Iterable[str]) -> str:
    """The names as a list in a sentence. They are quoted, since many hold commas."""
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} or {last}" if others else last
