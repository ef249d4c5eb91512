"""What can be said about a wrong answer that is no known mistake."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from course.checking.call import Outcome
from course.checking.compare import agree, as_array, differences, frame_fault
from course.checking.evidence import entries, size_of
from course.checking.frames import Frame
from course.checking.relations import relation
from course.checking.suite import Suite

MOST_COMPARED = 500  # entries
ERRORS = {
    "bitwise_xor": "In Python a power is written **, not ^.",
    "be broadcast|core dimension|not aligned": "Two shapes do not fit. Print each array's .shape.",
    "truth value of an array": "Python's if, and, or, min and max need single values, but were "
    "given an array. NumPy's where, &, |, minimum and maximum work entry by entry.",
    "as a data type": "Give a shape as one tuple, in brackets of its own: np.zeros((2, 3)).",
    "convert string to float|invalid literal for int": "An array of numbers cannot hold strings. "
    "Collect the results in a list, and make the array last.",
    "Cannot cast ufunc": "An array of integers cannot take fractions in place. Make a new array.",
    "Cannot cast array data|no negative elements": "A function on that line takes only some kinds "
    "of number, and this input holds other values.",
    "used as indices must be": "Indices must be integers. np.zeros makes floats, unless you pass "
    "dtype=int.",
    "list indices must|'list' object has no|integer scalar arrays": "A list is used as if it were "
    "an array. Convert it with np.array; it may come from an earlier function of yours.",
    "NoneType": "A value here is None. That is what you get from a function "
    "that reaches no return, and from methods such as .sort() and .append().",
    "kth": "np.argpartition counts positions from 0, and leaves the entries unsorted.",
    "out of bounds|index out of range": "An index is past the end. Positions run from 0 to the "
    "length minus 1.",
    "^NameError": "That name is misspelt or was never imported, or the cell that defines it has "
    "an error or was not run.",
    "its type is .*(function|method)": "A call lacks its brackets, as in x.sum for x.sum().",
}


def hints(suite: Suite, outcomes: Sequence[Outcome], passes: Sequence[bool]) -> list[str]:
    """About the first case that fails, and about what all that fail have in common."""
    rows = zip(suite.cases, outcomes, passes, strict=True)
    failed = [(case, outcome) for case, outcome, ok in rows if not ok]
    case, outcome = failed[0]
    if outcome.kind == "raised":
        said = str(outcome.value)[:500]  # the grader gets it from the student's process
        if said.startswith(f"NameError: name '{suite.name}' is not defined"):
            return [
                f"Nothing is called {suite.name}. Run its answer cell: it may have a syntax error, "
                "or stop before the definition, or use another name."
            ]
        return [next((text for error, text in ERRORS.items() if re.search(error, said)), "")]
    if outcome.kind != "returned":
        return []
    if outcome.value is None:
        return [_on_none(outcomes)]
    results = [(o.value, c.expected, c.arguments) for c, o in failed if o.kind == "returned"]
    if related := _related(results, suite):
        return [related]
    return [_on_value(outcome.value, case.expected, suite).strip(), _on_strangers(suite, results)]


def _on_strangers(suite: Suite, results: list[tuple[Any, Any, dict[str, Any]]]) -> str:
    """Where the task is to pick among an argument's values, such as labels."""

    def strangers(value: Any, among: Any) -> list[Any]:
        known = entries(among)[:MOST_COMPARED]
        return [entry for entry in entries(value)[:MOST_COMPARED] if entry not in known]

    for name, value in suite.cases[0].arguments.items():
        if not isinstance(value, np.ndarray):
            continue
        if any(strangers(case.expected, case.arguments[name]) for case in suite.cases):
            continue
        for actual, _, arguments in results:
            if size_of(arguments[name]) <= MOST_COMPARED and strangers(actual, arguments[name]):
                return f"Each expected value is one of those in {name}, but not each of yours is."
    return ""


def _on_none(outcomes: Sequence[Outcome]) -> str:
    if any(outcome.kind == "returned" and outcome.value is not None for outcome in outcomes):
        return (
            "For this input the function returns nothing, though for others it returns a value. "
            "Every way through it must end in a `return`."
        )
    return (
        "The function returns nothing. Either it reaches no `return`, or it returns the result "
        "of a call that gives None. Printing a value does not return it."
    )


def _related(results: list[tuple[Any, Any, dict[str, Any]]], suite: Suite) -> str:
    """Several values that are returned together are looked at one by one."""
    first = results[0][1]
    if not isinstance(first, tuple):
        words = relation(results)
        return f"Where it is wrong, your result {words}." if words else ""
    for actual, expected, _ in results:
        both = (actual, expected)
        if not all(isinstance(v, list | tuple) and len(v) == len(first) for v in both):
            return ""
    if len(first) == 2 and all(agree(a[::-1], e, suite.tolerance) for a, e, _ in results):
        return "The two values are right, but in the wrong order."
    sentences = []
    for at in range(len(first)):
        parts = [(actual[at], expected[at], arguments) for actual, expected, arguments in results]
        wrong = [part for part in parts if not agree(part[0], part[1], suite.tolerance)]
        if wrong and (words := relation(wrong)):
            sentences.append(f"Where it is wrong, value {at + 1} of {len(first)} {words}.")
    return " ".join(sentences)


def _on_value(actual: Any, expected: Any, suite: Suite) -> str:
    if isinstance(expected, Frame):
        return "" if suite.view else frame_fault(actual, expected, suite.tolerance) or ""
    if isinstance(expected, dict):
        return _on_dict(actual, expected, suite)
    if isinstance(expected, set | frozenset):
        return "" if isinstance(actual, set | frozenset) else "The task asks for a set."
    if isinstance(expected, list | tuple):
        if not isinstance(actual, list | tuple) or len(actual) != len(expected):
            return _on_length(actual, expected)
        for place, (ours, theirs) in enumerate(zip(actual, expected, strict=True), 1):
            if not suite.view and not agree(ours, theirs, suite.tolerance):
                return f"Look at value {place} of {len(actual)}. {_on_value(ours, theirs, suite)}"
        return ""
    wrong = differences(actual, expected, suite.tolerance)
    if wrong is None:
        ours, theirs = _form(actual), _form(expected)
        return "" if ours == theirs else f"You give {ours}; the task asks for {theirs}."
    if not wrong.any():
        return ""
    actual, expected = as_array(actual), np.asarray(expected)
    are_real = expected.dtype.kind == "f" and actual.dtype.kind != "c"
    cause = _on_numbers(actual, expected, wrong) if are_real else ""
    if not cause and np.unique(expected).size > 2 and _same_once_sorted(actual, expected):
        return "These are the right values in the wrong order."
    if wrong.size > 4 and not suite.view:  # a view lets some entries differ
        at = tuple(np.argwhere(wrong)[0].tolist())
        style = ".7g" if are_real and actual.dtype.kind == "f" else ""
        ours, theirs = format(actual[at], style), format(expected[at], style)
        return f"They first differ at {list(at)}: {ours}, not {theirs}. {cause}"
    return cause


def _on_dict(actual: Any, expected: dict[Any, Any], suite: Suite) -> str:
    if not isinstance(actual, dict):
        return "The task asks for a dict."
    if suite.view or suite.format == 1:
        return ""
    for key in expected:
        if key not in actual:
            return f"The key {key!r} is missing."
        if not agree(actual[key], expected[key], suite.tolerance):
            return f"Look at the key {key!r}. {_on_value(actual[key], expected[key], suite)}"
    return "There are more keys than the task asks for."


def _on_length(actual: Any, expected: list[Any] | tuple[Any, ...]) -> str:
    if isinstance(actual, np.ndarray) and actual.shape[:1] == (len(expected),):
        return ""
    if isinstance(expected, tuple) and len(expected) > 1:
        return f"Return {len(expected)} values, with a comma between them."
    return f"The task asks for a sequence of length {len(expected)}."


def _same_once_sorted(actual: np.ndarray, expected: np.ndarray) -> bool:
    try:
        return np.array_equal(np.sort(actual), np.sort(expected))
    except TypeError:  # text beside bytes has no order
        return False


def _on_numbers(actual: np.ndarray, expected: np.ndarray, wrong: np.ndarray) -> str:
    if not np.isfinite(actual[wrong]).all():
        return (
            "NaN and inf come from a division by zero, an overflow, the mean of nothing, or the "
            "root of a negative number, even one that only rounding made negative."
        )
    if np.abs(actual).max() > 1e4 * (1 + np.abs(expected).max()):
        return "Some values are huge. If a tiny number stands in for 0, give 0 a rule of its own."
    if actual.dtype.kind in "iu" and np.array_equal(actual, np.trunc(expected)):
        return "The fractions are cut off. An array of integers cannot hold them: use floats."
    if np.allclose(actual, expected, rtol=2e-3, atol=2e-4):
        return (
            "This is close, but not close enough. Do not round or add a small number for safety. "
            "If you do neither, a small term of the formula is wrong."
        )
    return ""


def _form(value: Any) -> str:
    if isinstance(value, dict | set | frozenset):
        return f"a {type(value).__name__}"
    array = as_array(value)
    if array is None:
        return "rows of unequal length"
    return f"shape {array.shape}" if array.shape else "a single value"
