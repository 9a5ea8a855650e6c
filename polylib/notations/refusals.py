"""A row that the reader of tables cannot turn into a structure, and that is to be rejected with its reason.

Rows reach `identify` as text, often by way of the store, so the reason travels in the text.
"""

from polylib.errors import PolyscreenError

_MARK = " |not read: "


def refusal(written: str, reason: str) -> str:
    return f"{written or '?'}{_MARK}{reason}"


def is_refusal(text: str) -> bool:
    return _MARK in text


def without_reason(text: str) -> str:
    return text.partition(_MARK)[0]


def raise_refusal(text: str) -> None:
    _, mark, reason = text.rpartition(_MARK)
    if mark:
        raise PolyscreenError(reason)
