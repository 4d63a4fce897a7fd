"""Evaluates arithmetic on fractions, so that 0.1 + 0.2 is 0.3, within fixed bounds."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from plait.support.errors import PlaitError, shorten

Number = Fraction | float

MAX_LENGTH = 2_000
MAX_DIGITS = 1_000
_MAX_BITS = int(MAX_DIGITS * math.log2(10))
_SHOWN_DIGITS = 15
_TOO_LARGE = f"The result would have over {MAX_DIGITS:,} digits."
_AS_PYTHON = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "π": "pi"})
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_LEADING_ZEROS = re.compile(r"(?<![\w.])0+(?=\d)")
_PERCENT_OF = re.compile(r"(?<![\w.])([\d.]+) ?% ?(?:of\b|\*(?!\*))")
_TIMES_PERCENT = re.compile(r"(?<!\*)\* ?([\d.]+) ?%(?= ?(?:$|[)*/]))")
_TIMES = re.compile(r"(?<=[\d)])\s+[xX]\s+(?=[\d(])")


def calculate(expression: str) -> str:
    if len(expression) > MAX_LENGTH:
        raise PlaitError(f"The expression is over {MAX_LENGTH:,} characters long.")
    source = " ".join(expression.translate(_AS_PYTHON).split()).rstrip("= ")
    if not re.search(r"[a-z]\w*\s*\(", source):  # In a call, a comma parts the arguments.
        source = _GROUPED.sub(lambda number: number[0].replace(",", ""), source)
    elif _GROUPED.search(source):
        raise PlaitError("Write numbers without commas, and put a space after each other comma.")
    source = _LEADING_ZEROS.sub("", _TIMES.sub("*", source))
    source = _TIMES_PERCENT.sub(r"* (\1/100)", _PERCENT_OF.sub(r"(\1/100) *", source))
    try:
        return _show(_evaluate(ast.parse(source, mode="eval").body, source.encode()))
    except SyntaxError:
        raise PlaitError(f"'{shorten(expression)}' is not arithmetic. {_HINT}") from None
    except ZeroDivisionError:
        raise PlaitError("That divides by zero.") from None
    except OverflowError:
        raise PlaitError("The result is too large.") from None
    except (RecursionError, MemoryError):
        raise PlaitError("The expression is nested too deeply.") from None
    except (ValueError, TypeError) as error:
        raise PlaitError(f"That has no answer: {error}.") from None


def _evaluate(node: ast.expr, source: bytes) -> Number:
    match node:
        case ast.Constant(value=int() as whole) if not isinstance(whole, bool):
            value: Any = whole
        case ast.Constant(value=float()):
            written = Decimal(source[node.col_offset : node.end_col_offset].decode())
            if abs(written.adjusted()) > MAX_DIGITS:
                raise PlaitError(_TOO_LARGE)
            value = Fraction(written)
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            value = _evaluate(operand, source)
            value = -value if isinstance(sign, ast.USub) else value
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(left, source), _evaluate(right, source))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), keywords=[]) if (
            name in _FUNCTIONS
        ):
            value = _FUNCTIONS[name](*(_evaluate(each, source) for each in node.args))
        case _:
            raise SyntaxError
    if isinstance(value, complex):
        raise ValueError("it is not a real number")
    if isinstance(value, float):
        if not math.isfinite(value):
            raise OverflowError
        return value
    exact = Fraction(value)
    if _bits(exact) <= _MAX_BITS:
        return exact
    if not -1e300 < exact < 1e300:
        raise PlaitError(_TOO_LARGE)
    return float(exact)


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _power(base: Number, exponent: Number) -> Any:
    if isinstance(base, Fraction) and (_bits(base) - 1) * max(exponent, -exponent) > _MAX_BITS:
        if base.denominator == 1 and exponent > 0:
            raise PlaitError(_TOO_LARGE)
        return float(base) ** float(exponent)
    return base**exponent


def _square_root(number: Number) -> Number:
    if isinstance(number, Fraction) and number >= 0:
        root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
        if root * root == number:
            return root
    return math.sqrt(number)


def _whole(number: Number, most: float = math.inf) -> int:
    if number != int(number):
        raise ValueError("it needs a whole number")
    if not -most <= number <= most:
        raise PlaitError(_TOO_LARGE)
    return int(number)


def _round(number: Number, places: Number = Fraction(0)) -> Fraction:
    """Halves go away from zero, as on paper."""
    scale = Fraction(10) ** _whole(places, MAX_DIGITS)
    rounded = math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale
    return rounded if number >= 0 else -rounded


def _show(number: Number) -> str:
    if isinstance(number, float):
        return f"{number + 0:.{_SHOWN_DIGITS}g}"
    exact = Context(prec=4 * MAX_DIGITS).divide(number.numerator, number.denominator)
    if Fraction(exact) == number and exact.as_tuple().exponent >= -30:  # type: ignore[operator]
        return f"{exact:f}"
    digits = max(_SHOWN_DIGITS, exact.adjusted() + 7)
    return f"{Context(prec=digits).create_decimal(exact):g}"


_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_FROM_MATH = "floor ceil exp log log2 log10 sin cos tan asin acos atan atan2 radians degrees hypot"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
    "ln": math.log,
    "abs": abs,
    "min": min,
    "max": max,
    "pow": _power,
    "sqrt": _square_root,
    "round": _round,
    "factorial": lambda number: math.factorial(_whole(number, 500)),
    "gcd": lambda *numbers: math.gcd(*map(_whole, numbers)),
}
_HINT = f"Use numbers, + - * / // % ** ( ), pi, e and: {', '.join(_FUNCTIONS)}."
