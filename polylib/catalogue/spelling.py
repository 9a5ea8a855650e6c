"""Names as people type them: what counts as the same name, and which names are near."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain

MAX_NAME_LENGTH = 200  # characters; the longest name in the catalogue has about half as many
_MIN_LIKENESS = 0.5  # Dice coefficient of two names' letter pairs; one slip in five letters stays above it
_SHORTLIST = 12  # names that share the most trigrams with a text, and are then compared with it in full
_MAX_NAMES_PER_TRIGRAM = 60  # a commoner trigram, such as "pol", tells little and is slow to count

_TRADE_MARK = re.compile(r"[®™©]|\((?:TM|tm)\)|(?<=[a-z]{3})\(R\)")
_SYMBOLS = str.maketrans(
    {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ω": "omega", '"': "''"}
    | dict.fromkeys("′’‘´`ʹʼ", "'")
    | dict.fromkeys("″”“", "''")
)
# Here alone letter case tells names apart: PESu and PPSu are succinates, but PESU and PPSU are sulfones.
_SUCCINATE = re.compile(r"(?<=P[A-Z])Su\b")
_TERTIARY = re.compile(r"(?<![a-z])t(?=[-‐‑– ]?butyl)")
_SEPARATORS = r"[-‐‑‒–—−\s_,.()\[\]{}]"
_BETWEEN_DIGITS = re.compile(rf"(?<=\d){_SEPARATORS}+(?=\d)")
# People leave out the prime of 4,4', and nothing else can be meant. That of 3,4' tells two isomers apart.
_IDLE_PRIME = re.compile(r"(?<!\d)(\d),\1'(?!')")
_IDLE_SEPARATOR = re.compile(rf"(?!(?<=\d),\d){_SEPARATORS}")


def name_key(text: str) -> str:
    """The name without letter case, trade marks, brackets, spaces or dashes.

    A break between two digits stays, so that nylon 11 is not nylon 1,1.
    """
    text = _TRADE_MARK.sub("", text) if "(" in text or not text.isascii() else text
    if not text.isascii() or '"' in text or "`" in text:
        # Symbols go first, since Unicode would spell the prime ´ as a space with an accent.
        text = unicodedata.normalize("NFKC", text.translate(_SYMBOLS)).casefold().translate(_SYMBOLS)
    if "Su" in text:
        text = _SUCCINATE.sub("succinate", text)
    text = text.lower().replace("sulph", "sulf")
    if "butyl" in text:
        text = _TERTIARY.sub("tert", text)
    text = _IDLE_SEPARATOR.sub("", _BETWEEN_DIGITS.sub(",", text))
    return _IDLE_PRIME.sub(r"\1,\1", text) if "'" in text else text


class NearestNames:
    """An index of trigrams, which finds the names most like a text without a comparison to each."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for name in names:
            self._names.setdefault(name_key(name), name)
        self._bigrams = {key: set(_grams(key, 2)) for key in self._names}
        holders = defaultdict(list)
        for key in sorted(self._names, key=len):  # on a tie, the shorter name is the nearer
            for trigram in set(_grams(key, 3)):
                holders[trigram].append(key)
        self._holders = {gram: keys for gram, keys in holders.items() if len(keys) <= _MAX_NAMES_PER_TRIGRAM}

    def to(self, text: str, count: int = 3) -> list[str]:
        """Up to ``count`` names, the nearest first."""
        key = name_key(text[:MAX_NAME_LENGTH])
        shared = Counter(chain.from_iterable(filter(None, map(self._holders.get, _grams(key, 3)))))
        if not shared:
            return []
        bigrams = set(_grams(key, 2))
        likeness = {
            other: 2 * len(bigrams & self._bigrams[other]) / (len(bigrams) + len(self._bigrams[other]))
            for other in sorted(shared, key=shared.__getitem__, reverse=True)[:_SHORTLIST]
        }
        nearest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:count]
        return [self._names[other] for other in nearest if likeness[other] >= _MIN_LIKENESS]


def _grams(key: str, size: int) -> list[str]:
    padded = f" {key} "
    return [padded[start : start + size] for start in range(len(padded) - size + 1)]


def either(names: Iterable[str]) -> str:
    """The names as a list in a sentence. They are quoted, since many hold commas."""
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} or {last}" if others else last
