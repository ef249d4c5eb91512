"""An exercise whose answer is a function, and how its cases are drawn."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from autograder.errors import UserError
from autograder.exercises.kind import Kind, Piece, require, require_points, with_markers
from course.checking.arguments import stored
from course.checking.call import Outcome, call
from course.checking.compare import agree
from course.checking.evidence import size_of
from course.checking.formula import Formula
from course.checking.plain import dumps
from course.checking.suite import Case, Pair, Suite
from course.checking.trial import trial

Function = Callable[..., Any]
Arguments = dict[str, Any]
Draw = Callable[[np.random.Generator], Sequence[Any]]

HIDDEN_DRAWS = 3  # cases for each property
ATTEMPTS = 30  # at drawing cases that tell all the known mistakes apart
MOST_PAIRS = 60  # of mistakes, whose results the kit holds
PAIR_ENTRIES = 40  # a larger result of a pair is left out
PAIR_STEPS = 3000  # two mistakes together may never end
SCALARS = (bool, int, float, str, "bool", "int", "float", "str")  # as annotations
READY_MADE = (
    *("sklearn", "statsmodels", "faiss", "course.search", "course.plots"),
    *("scipy.spatial", "scipy.stats", "scipy.optimize", "scipy.differentiate"),
)


def source_of(function: Function) -> str:
    """The function as students see it: without the library's decorators."""
    source = textwrap.dedent(inspect.getsource(function))
    return "\n".join(source.splitlines()[ast.parse(source).body[0].lineno - 1 :])


@dataclass(frozen=True)
class Mistake:
    """A wrong variant of the reference: each key of `edits` in its body replaced by the value."""

    advice: str
    edits: Mapping[str, str]


@dataclass(frozen=True)
class Exercise(Kind):
    """A function to write. `docs/exercises.md` explains each field."""

    reference: Function
    points: float
    example: Sequence[Any]  # arguments small enough to work by hand; the first visible case
    cases: Mapping[str, Draw]  # a property in words, and how to draw arguments that test it
    mistakes: Sequence[Mistake] = ()
    tolerance: float = 1e-6
    view: Formula | None = None  # `lambda answer, **arguments`: the part of an answer that counts
    ready_made: Sequence[str] = READY_MADE
    loops: bool = True

    def __post_init__(self) -> None:
        self._vet_reference()
        require_points(self.points)
        draws = list(self.cases.values()) if isinstance(self.cases, Mapping) else []
        edits = [getattr(mistake, "edits", None) for mistake in self.mistakes]
        require(isinstance(self.example, tuple | list), "example is a tuple of arguments")
        require(draws and all(map(callable, draws)), 'cases are {"a name": lambda rng: ...}')
        are_edits = all(isinstance(each, Mapping) for each in edits)
        require(are_edits, 'mistakes are [Mistake("", {old: new})]')
        require(isinstance(self.view, Formula | None), 'view is a Formula("lambda answer: ...")')
        require(not isinstance(self.ready_made, str), "ready_made is a list of names")

    def _vet_reference(self) -> None:
        reference = inspect.unwrap(self.reference)
        rule = "reference is a function written with def"
        require(not inspect.isclass(reference), f"{rule}. For a class, use ClassExercise")
        require(inspect.isfunction(reference), f"{rule}, not a {type(reference).__name__}")
        require(self.name.isidentifier(), f"{rule}, not a lambda")
        require(not inspect.iscoroutinefunction(reference), f"{rule}, not with async def")

    @property
    def signature(self) -> inspect.Signature:
        """The parameters that a case fills."""
        return inspect.signature(self.reference)

    @property
    def name(self) -> str:
        return self.reference.__name__

    @cached_property
    def parts(self) -> tuple[str, str]:
        """The head that students are given (signature and docstring), and the body they write."""
        source = source_of(self.reference)
        node, lines = ast.parse(source).body[0], source.splitlines()
        if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
            raise UserError(f"{self.name} needs a docstring: it is the students' specification.")
        end = node.body[0].end_lineno
        return "\n".join(lines[:end]), "\n".join(lines[end:])

    @cached_property
    def pieces(self) -> list[Piece]:
        head, body = self.parts
        return [Piece(head), Piece(body, is_answer=True, indent="    ")]

    def answer_cell(self) -> str:
        return with_markers(self.pieces)

    def source(self, mistake: Mistake | None = None) -> str:
        pieces = self.pieces
        for old, new in mistake.edits.items() if mistake else ():
            if not any(piece.is_answer and old in piece.text for piece in pieces):
                raise UserError(f"{self.name}: a mistake edits {old!r}, which is not in its body.")
            pieces = [
                replace(piece, text=piece.text.replace(old, new)) if piece.is_answer else piece
                for piece in pieces
            ]
        return "\n".join(piece.text for piece in pieces)

    def wrong_sources(self) -> list[str]:
        empty = (f"{p.indent}return None" if p.is_answer else p.text for p in self.pieces)
        return [*map(self.source, self.mistakes), "\n".join(empty)]

    def _surroundings(self) -> dict[str, Any]:
        return inspect.unwrap(self.reference).__globals__

    def function(self, mistake: Mistake | None = None) -> Function:
        namespace = dict(self._surroundings())
        with self._blaming(f"the mistake {mistake.advice!r}" if mistake else "the reference"):
            exec(self.source(mistake), namespace)
        return namespace[self.name]

    def visible(self) -> Suite:
        for about in self.cases:
            first, second = (self._draw(about, np.random.default_rng(0)) for _ in range(2))
            if dumps(first) != dumps(second):
                raise UserError(
                    f"{self.name}: the case {about!r} changes from run to run, and so would the "
                    "grades. Draw everything from its argument, rng."
                )
        with self._blaming("the example"):
            example = self._named(self.example)
        suite = self._suite(0, 1, [("the small example", example)])
        return replace(suite, pairs=tuple(self._pairs(suite)))

    def hidden(self, seed: int) -> Suite:
        return self._suite(seed, HIDDEN_DRAWS, [])

    def _suite(self, seed: int, draws: int, fixed: list[tuple[str, Arguments]]) -> Suite:
        """Draw until the cases catch every known mistake and give each its own advice."""
        rng = np.random.default_rng([seed, *self.name.encode()])
        for _ in range(ATTEMPTS):
            drawn = [(about, self._draw(about, rng)) for about in self.cases for _ in range(draws)]
            suite = self._suite_for(fixed + drawn, rng)
            missed = self._not_told_apart(suite)
            if not missed:
                self._prove(suite, rng)
                return suite
        raise UserError(
            f"{self.name}: no case tells the mistake {missed[0]!r} from the reference and from "
            "the other mistakes. Add a case that does."
        )

    def _empty_suite(self) -> Suite:
        return Suite(self.name, [], {}, self.tolerance, self.view, self.ready_made, self.loops)

    def _suite_for(self, drawn: list[tuple[str, Arguments]], rng: np.random.Generator) -> Suite:
        suite, mistakes = self._empty_suite(), {}
        reference = suite.probe(self.function())
        cases = [self._case(reference, about, arguments) for about, arguments in drawn]
        for mistake in self.mistakes:
            variant = suite.probe(self.function(mistake))
            mistakes[mistake.advice] = [_outcome(variant, case) for case in cases]
        return replace(suite, cases=cases, mistakes=mistakes)

    def _not_told_apart(self, suite: Suite) -> list[str]:
        return [advice for advice, row in suite.mistakes.items() if suite.advice(row) != advice]

    def _prove(self, suite: Suite, rng: np.random.Generator) -> None:
        """That a right answer passes. Where the reference's results are expected, one does."""

    def _pairs(self, suite: Suite) -> Iterator[Pair]:
        """What two mistakes at once return, unless one mistake alone looks the same."""
        mistakes = list({mistake.advice: mistake for mistake in self.mistakes}.values())
        small = [at for at, c in enumerate(suite.cases) if size_of(c.expected) <= PAIR_ENTRIES]
        for one, other in list(combinations(range(len(mistakes)), 2))[:MOST_PAIRS]:
            variant = self._with_both(mistakes[one], mistakes[other])
            if variant is None:
                continue
            results = {}
            for at in small:
                outcome, _ = trial(suite.probe(variant), suite.cases[at].arguments, PAIR_STEPS)
                if outcome is None:
                    break
                if outcome.kind == "returned" and size_of(outcome.value) <= PAIR_ENTRIES:
                    results[at] = outcome.value
            if all(_stands_out(results, alone) for alone in suite.mistakes.values()):
                yield Pair((one, other), results)

    def _with_both(self, one: Mistake, other: Mistake) -> Function | None:
        """None if they edit the same code, so that neither can follow the other."""
        if one.edits.keys() & other.edits.keys():
            return None
        for edits in ({**one.edits, **other.edits}, {**other.edits, **one.edits}):
            with suppress(UserError):
                return self.function(Mistake("", edits))
        return None

    def _draw(self, about: str, rng: np.random.Generator) -> Arguments:
        with self._blaming(f"the case {about!r}"):
            return self._named(self.cases[about](rng))

    def _named(self, values: Sequence[Any]) -> Arguments:
        """As they will reach a student's function."""
        signature, arguments = self.signature, {}
        try:
            bound = signature.bind(*values)
        except TypeError as error:
            raise TypeError(
                f"{error}. Give a tuple with a value for each of "
                f"({', '.join(signature.parameters)}); a tuple of one is written (x,)"
            ) from None
        for name, value in bound.arguments.items():
            if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
                raise TypeError(f"no case can fill *{name}. Take a list in its place")
            # `rng.integers` gives an int64, which overflows where the promised int would not.
            if isinstance(value, np.generic) and signature.parameters[name].annotation in SCALARS:
                value = value.item()
            arguments[name] = stored(value)
        return arguments

    @contextmanager
    def _blaming(self, part: str) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{self.name}, {part}: {type(error).__name__}: {error}") from error

    def _case(self, reference: Function, about: str, arguments: Arguments) -> Case:
        outcome = call(reference, arguments)
        if outcome.kind != "returned":
            raise UserError(f"{self.name}: the reference fails on {about}: {outcome.value}")
        return Case(about, arguments, outcome.value)


def _outcome(variant: Function, case: Case) -> Outcome:
    outcome = call(variant, case.arguments)
    return Outcome(outcome.kind, outcome.value)  # its line number would hint at the answer


def _stands_out(results: dict[int, Any], alone: Sequence[Outcome]) -> bool:
    """From one mistake's, by more than a single value, which a student might hit by chance."""
    differing = [value for at, value in results.items() if not agree(alone[at].value, value, 1e-9)]
    return size_of(differing) > 1
