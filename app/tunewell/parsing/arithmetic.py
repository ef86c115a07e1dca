"""Verification of the arithmetic equations in a model's reasoning."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction

_NUMBER = r"[$€£]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_OPERAND = rf"\(* ?{_NUMBER}%? ?\)*"
# The lookahead rejects a right-hand side that continues as a percentage, a time, a fraction or an expression.
_EQUATION = re.compile(
    rf"(?P<expression>{_OPERAND}(?: ?[-+*/x×÷] ?{_OPERAND}){{1,12}}) ?= ?[$€£]?(?P<result>-?{_NUMBER})"
    r"(?![\d%:]|[.,]\d| ?[-+*/x×÷(] ?[$€£(]?\d| \d+/\d)"
)
# An expression that follows an operator, a variable or another number is only part of the left-hand side.
_EXPRESSION_PREFIX = re.compile(r"(?:[\w.,)^]|(?:[\d)]|\w ?[+*/×÷^]|\w [-x]|\w-|[\d%] of|[\d)%] ?[-+*/x×÷^]) ?|-)\Z")
_MAX_PREFIX_LENGTH = 6
# By convention, 100 + 20% is 120 and not 100.2.
_ADDED_PERCENTAGE = re.compile(r"[-+] ?[\d.]+% ?\Z")
_PERCENTAGE = re.compile(r"([\d.]+)%")
_CURRENCY_OR_GROUPING = re.compile(r"[$€£,]")
_PYTHON_OPERATOR_TABLE = str.maketrans("x×÷", "**/")
_OPERATIONS: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_RESULT_DECIMAL_COUNT = 4


def correct_first_arithmetic_error(reasoning: str) -> str | None:
    """Truncate `reasoning` after its first incorrect equation, and correct that result. Return None if it has none."""
    for equation in _EQUATION.finditer(reasoning):
        if not _is_verifiable(equation, reasoning):
            continue
        value = _evaluate_expression(equation["expression"])
        if value is not None and not _matches_value(equation["result"], value):
            return reasoning[: equation.start("result")] + _format_result(value)
    return None


def _is_verifiable(equation: re.Match[str], reasoning: str) -> bool:
    """Return whether `equation` includes its whole left-hand side, and has its literal meaning."""
    expression = equation["expression"]
    start = equation.end("expression") - len(expression.lstrip())
    prefix = reasoning[max(start - _MAX_PREFIX_LENGTH, 0) : start]
    return not _EXPRESSION_PREFIX.search(prefix) and not _ADDED_PERCENTAGE.search(expression)


def _evaluate_expression(expression: str) -> Fraction | None:
    """Return the exact value of `expression`, or None if it is malformed or divides by zero."""
    source = _CURRENCY_OR_GROUPING.sub("", expression).translate(_PYTHON_OPERATOR_TABLE).strip()
    source = _PERCENTAGE.sub(r"(\1/100)", source)
    try:
        return _evaluate_node(ast.parse(source, mode="eval").body)
    except SyntaxError, ValueError, KeyError, ZeroDivisionError:
        return None


def _evaluate_node(node: ast.expr) -> Fraction:
    if isinstance(node, ast.BinOp):
        return _OPERATIONS[type(node.op)](_evaluate_node(node.left), _evaluate_node(node.right))
    return Fraction(ast.unparse(node))


def _matches_value(result_text: str, value: Fraction) -> bool:
    """Return whether `result_text` equals `value`. A decimal may differ by one unit in its last digit."""
    result_text = _CURRENCY_OR_GROUPING.sub("", result_text)
    fraction_digits = result_text.partition(".")[2]
    tolerance = Fraction(1, 10 ** len(fraction_digits)) if fraction_digits else 0
    return abs(Fraction(result_text) - value) <= tolerance


def _format_result(value: Fraction) -> str:
    if value.is_integer():
        return str(value)
    return f"{float(value):.{_RESULT_DECIMAL_COUNT}f}".rstrip("0")
