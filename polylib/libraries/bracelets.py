"""Cyclic words, once each under rotation and reversal: the combinatorics of block chains."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int64]  # a word packed into an integer, its first letter in the highest bits
WORD_BITS = 63
_CHUNK = 1 << 16


def letter_bits(letters: int) -> int:
    return max(1, (letters - 1).bit_length())


def bracelets(length: int, mirror: Words, allowed: NDArray[np.bool_]) -> Iterator[Words]:
    """Stream the least spelling of each cyclic word that is not a multiple of a shorter one.

    ``mirror[a]`` is letter a read backwards, and ``allowed[a, b]`` says that b may follow a. This walks the
    Fredricksen-Kessler-Maiorana tree of necklace prefixes depth first, a chunk of nodes at a time.
    """
    letters = np.arange(len(mirror))
    bits = letter_bits(len(mirror))
    last = (1 << bits) - 1
    first_shift = bits * (length - 1)
    step = max(1, _CHUNK // len(mirror))

    def grow(words: Words, periods: Words, size: int) -> Iterator[Words]:
        if size == length:
            yield words[(periods == length) & allowed[words & last, words >> first_shift]]
            return
        for start in range(0, len(words), step):
            word, period = words[start : start + step], periods[start : start + step]
            least = (word >> bits * (period - 1)) & last
            parent, letter = np.nonzero((letters >= least[:, None]) & allowed[word & last])
            longer_periods = np.where(letter == least[parent], period[parent], size + 1)
            yield from grow(word[parent] << bits | letter, longer_periods, size + 1)

    for words in grow(letters, np.ones_like(letters), 1):
        backwards = np.zeros_like(words)
        for place in range(length):
            backwards = backwards << bits | mirror[(words >> bits * place) & last]
        keep = np.ones(len(words), bool)
        for _ in range(length):
            keep &= words <= backwards
            backwards = backwards >> bits | (backwards & last) << first_shift
        yield words[keep]
