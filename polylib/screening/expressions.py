"""The arithmetic of a derived quantity. Its text is parsed into steps, and is never run as code."""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from polylib.errors import PolyscreenError

MAX_CHARACTERS, MAX_STEPS = 1_000, 100

# By the step that stands for it: each operation, and how many operands it takes. No column has such a name.
_OPERATIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "+": (np.add, 2),
    "-": (np.subtract, 2),
    "*": (np.multiply, 2),
    "/": (np.divide, 2),
    "**": (np.power, 2),
    "-()": (np.negative, 1),
    "+()": (np.positive, 1),
    "abs()": (np.abs, 1),
    "sqrt()": (np.sqrt, 1),
    "exp()": (np.exp, 1),
    "log()": (np.log, 1),
    "log10()": (np.log10, 1),
    "min()": (np.minimum, 2),
    "max()": (np.maximum, 2),
}
_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.USub: "-()", ast.UAdd: "+()",
}  # fmt: skip
FUNCTIONS = [step.removesuffix("()") for step in _OPERATIONS if step[0].isalpha()]
_ALLOWED = f"Use numbers, names, + - * / **, brackets and the functions {', '.join(FUNCTIONS)}."
_TOKEN = re.compile(
    r"""(?P<text>'[^']*'|"[^"]*") | (?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?
    | `(?P<quoted>[^`]+)` | (?P<name>[^\W\d]\w*) | (?P<sign>[\^−×·\#]|\s+)""",
    re.VERBOSE,
)
_SIGNS = {"^": "**", "−": "-", "×": "*", "·": "*", "#": "?"}  # Python would drop all that follows a #


@dataclass(frozen=True)
class Input:
    """A name in an expression, with any conditions, as in ``eps(frequency='1 kHz')``."""

    name: str
    conditions: Mapping[str, Any]


def parse(expression: str) -> list[str | float | Input]:
    """The steps in postfix order: numbers, inputs, and operations on the results before them."""
    if len(expression) > MAX_CHARACTERS:
        raise PolyscreenError(f"An expression may have {MAX_CHARACTERS:,} characters.")
    words: dict[str, str] = {}

    def stand_in(token: re.Match[str]) -> str:
        """Names and texts are taken out, so that a column called ``yield`` is no keyword."""
        if token["sign"]:
            return _SIGNS.get(token["sign"], " ")
        if not token.lastgroup:
            return token[0]
        key = f"{token.lastgroup}{len(words)}"
        words[key] = token["text"][1:-1] if token["text"] else token[token.lastgroup]
        return f" {key} "

    try:
        tree = ast.parse(_TOKEN.sub(stand_in, expression).strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise PolyscreenError(f"{expression!r} is not arithmetic. {_ALLOWED}") from error
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > MAX_STEPS:
        raise PolyscreenError(f"An expression may have {MAX_STEPS} numbers, names and operations.")
    try:
        return list(_steps(tree.body, words))
    except (SyntaxError, OverflowError, KeyError) as error:
        raise PolyscreenError(f"{expression!r} is not arithmetic. {_ALLOWED}") from error


def evaluate(steps: Sequence[str | float], columns: Mapping[str, np.ndarray]) -> np.ndarray:
    """NaN wherever a step is undefined or infinite. The columns broadcast against each other."""
    stack: list[Any] = []
    with np.errstate(all="ignore"):
        for step in steps:
            if not isinstance(step, str):
                stack.append(np.float64(step))
            elif step in _OPERATIONS:
                operation, count = _OPERATIONS[step]
                result = operation(*stack[-count:])
                defined = np.isfinite(result)
                if step == "**":  # NumPy gives 1 for NaN ** 0 and for 1 ** NaN
                    defined &= np.isfinite(stack[-1]) & np.isfinite(stack[-2])
                stack[-count:] = [result if defined.all() else np.where(defined, result, np.nan)]
            else:
                stack.append(np.asarray(columns[step], np.float64))
    return stack[0]


def columns_in(steps: Sequence[str | float]) -> list[str]:
    return list(dict.fromkeys(step for step in steps if isinstance(step, str) and step not in _OPERATIONS))


def _steps(node: ast.expr, words: Mapping[str, str]) -> Iterator[str | float | Input]:
    match node:
        case ast.Constant(value=int() | float() as number) if math.isfinite(number):
            yield float(number)
        case ast.Name(id=key) if not key.startswith("text"):
            yield Input(words[key], {})
        case ast.BinOp(left=left, op=operator, right=right):
            yield from _steps(left, words)
            yield from _steps(right, words)
            yield _OPERATORS[type(operator)]
        case ast.UnaryOp(op=sign, operand=operand):
            yield from _steps(operand, words)
            yield _OPERATORS[type(sign)]
        case ast.Call(func=ast.Name(id=key), args=[], keywords=keywords) if keywords:
            yield Input(words[key], {words[own.arg or ""]: _setting(own.value, words) for own in keywords})
        case ast.Call(func=ast.Name(id=key), args=operands, keywords=[]):
            function = words[key].lower()
            if function not in FUNCTIONS:
                raise PolyscreenError(
                    f"{words[key]} is not a function. The functions are {', '.join(FUNCTIONS)}. "
                    "A condition goes by its name, as in eps(frequency='1 kHz')."
                )
            if len(operands) != (count := _OPERATIONS[f"{function}()"][1]):
                raise PolyscreenError(f"{function} takes {'one number' if count == 1 else 'two numbers'}.")
            for operand in operands:
                yield from _steps(operand, words)
            yield f"{function}()"
        case _:
            raise SyntaxError


def _setting(node: ast.expr, words: Mapping[str, str]) -> Any:
    match node:
        case ast.Name(id=key):
            return words[key]
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
    raise SyntaxError
