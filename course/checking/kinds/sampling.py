"""A function that takes a generator, judged by properties of many draws."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from course.checking.arguments import live
from course.checking.call import Outcome
from course.checking.compare import agree, as_array
from course.checking.explain import broken_rule, explain_calls, show
from course.checking.formula import Formula
from course.checking.frames import Frame
from course.checking.suite import Case, Suite, Verdict

REPEATED = 20  # draws that are made again from the same seed
ROUNDING = 1e-12  # all that two such draws may differ by
IGNORES_RNG = "the same rng gives the same result"
CONSTANT = "the result varies from call to call"
FRACTIONS = "This earns no points: a right draw has only whole numbers."
NOISE = "This earns no points: what does hold is also true of arbitrary numbers."
WAY_OUT = "Take all randomness from the argument rng: not from np.random, or a new generator."


@dataclass(frozen=True, kw_only=True)
class RandomSuite(Suite):
    """A case's argument `rng` is a seed, and it expects nothing: it holds one right draw.

    A mistake has one outcome, whose value is what `symptoms` finds.
    """

    properties: Mapping[str, Formula]
    draws: int
    kind: str = "random"
    is_plain_function = False

    def probe(self, answer: Any) -> Callable[..., Any]:
        def draw(values: Sequence[Any], seed: int, times: int) -> list[Any]:
            rng = np.random.default_rng(seed)
            return [answer(*map(deepcopy, values), rng) for _ in range(times)]

        def sample(*values: Any) -> list[list[Any]]:
            *others, seed = values
            return [draw(others, seed, self.draws), draw(others, seed, min(REPEATED, self.draws))]

        return sample

    def passes(self, outcomes: Sequence[Outcome]) -> list[bool]:
        return self.verdict(outcomes).passes

    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        """Each property earns its share if it holds on every case, unless the draws are noise."""
        if broken_rule(self, outcomes):
            return Verdict([False] * len(self.cases), 0, list(self.properties))
        if misuse := self._misuse(outcomes):
            return Verdict([False] * len(self.cases), 0, [misuse])
        found = self._findings(outcomes)
        failed = [name for name in self.properties if not all(row[name] for row in found)]
        passes = [all(row.values()) for row in found]
        if failed and self._why_noise(outcomes, failed):
            return Verdict(passes, 0, failed)
        return Verdict(passes, 1 - len(failed) / len(self.properties), failed)

    def symptoms(self, outcomes: Sequence[Outcome]) -> list[str]:
        """What a mistake is known by. Empty for right draws, and for those of the wrong form."""
        if errors := {str(outcome.value) for outcome in outcomes if outcome.kind == "raised"}:
            return sorted(errors)
        if any(None in row.values() for row in self._findings(outcomes)):
            return []
        failed = self.verdict(outcomes).failed
        if failed and self._has_stray_fractions(outcomes):
            return [*failed, FRACTIONS]  # or they would get the advice for wrong whole numbers
        return failed

    def advice(self, outcomes: Sequence[Outcome], passes: Sequence[bool] = ()) -> str | None:
        symptoms = self.symptoms(outcomes)
        fitting = (text for text, (mistake,) in self.mistakes.items() if mistake.value == symptoms)
        return next(fitting, None) if symptoms else None

    def report(self, outcomes: Sequence[Outcome]) -> str:
        verdict = self.verdict(outcomes)
        is_unsolved = all(outcome.kind == "unsolved" for outcome in outcomes)
        if not verdict.failed or is_unsolved or broken_rule(self, outcomes):
            return explain_calls(self, outcomes)
        first = verdict.passes.index(False)
        case, outcome = self.cases[first], outcomes[first]
        given = ", ".join(f"{name}={show(value)}" for name, value in _given(case).items())
        if sample := self._sample(outcome):
            result = f"your first draws were {show(sample[0][:3])}"
        else:
            where = f"`{outcome.code}`" if outcome.code else "your code"
            result = f"{where} raised {outcome.value if outcome.kind == 'raised' else 'an error'}"
        lines = [
            f"✗ {self.name}: {sum(verdict.passes)} of {len(self.cases)} checks pass",
            f"For {given or case.about}, {result}. One right draw is {show(case.expected)}.",
            f"Over {self.draws} draws, this does not hold: {'; '.join(verdict.failed)}.",
            self.advice(outcomes) or (WAY_OUT if self._misuse(outcomes) else ""),
        ]
        if set(verdict.failed) < set(self.properties):
            lines.append(self._why_noise(outcomes, verdict.failed))
        return "\n  ".join(filter(None, lines))

    def _why_noise(self, outcomes: Sequence[Outcome], failed: list[str]) -> str:
        """Why draws that fail these properties earn nothing for the others; or else empty."""
        if self._has_stray_fractions(outcomes):
            return FRACTIONS
        if any(mistake.value == failed for (mistake,) in self.mistakes.values()):
            return ""
        if not all(_is_made_of("biuf", case.expected) for case in self.cases):
            return ""  # there is no noise to put in the place of text
        held = [test for name, test in self.properties.items() if name not in failed]
        rng = np.random.default_rng(0)
        for case in self.cases:
            noise = [_noise_like(case.expected, rng) for _ in range(self.draws)]
            if not all(_holds(test, noise, case) for test in held):
                return ""
        return NOISE

    def _has_stray_fractions(self, outcomes: Sequence[Outcome]) -> bool:
        """Where a right draw holds integers only, such as row numbers."""
        if not all(_is_made_of("iu", case.expected) for case in self.cases):
            return False
        for sample in filter(None, map(self._sample, outcomes)):
            if any((floats != np.round(floats)).any() for floats in _floats_in(sample[0])):
                return True
        return False

    def _sample(self, outcome: Outcome) -> list[list[Any]] | None:
        """The draws, and the repeated ones. A student's process may have sent anything."""
        match outcome.kind, outcome.value:
            case "returned", [list(draws), list(_)] if len(draws) == self.draws:
                return outcome.value
        return None

    def _misuse(self, outcomes: Sequence[Outcome]) -> str | None:
        samples = [sample for outcome in outcomes if (sample := self._sample(outcome))]
        if any(not self._alike(again, draws[:REPEATED]) for draws, again in samples):
            return IGNORES_RNG
        is_constant = (all(self._alike(draw, draws[0]) for draw in draws) for draws, _ in samples)
        return CONSTANT if samples and all(is_constant) else None

    @staticmethod
    def _alike(one: Any, other: Any) -> bool:
        try:
            return agree(one, other, ROUNDING)
        except (TypeError, ValueError):  # `agree` assumes that the second is a reference's result
            return False

    def _findings(self, outcomes: Sequence[Outcome]) -> list[dict[str, bool | None]]:
        """On each case, whether each property holds. None where it can't even be worked out."""
        found = []
        for case, outcome in zip(self.cases, outcomes, strict=True):
            row: dict[str, bool | None] = dict.fromkeys(self.properties)
            if sample := self._sample(outcome):
                row = {
                    name: _holds(test, sample[0], case) for name, test in self.properties.items()
                }
            found.append(row)
        return found


def _given(case: Case) -> dict[str, Any]:
    return {name: value for name, value in case.arguments.items() if name != "rng"}


def _noise_like(value: Any, rng: np.random.Generator) -> Any:
    """In the shape of `value`, with a random fraction for each of its numbers."""
    if isinstance(value, list | tuple):
        return [_noise_like(item, rng) for item in value]
    if isinstance(value, np.ndarray):
        return rng.random(value.shape)
    return rng.random()


def _is_made_of(kinds: str, value: Any) -> bool:
    """Does it hold numbers of these kinds, in NumPy's letters, and nothing else?"""
    if isinstance(value, list | tuple):
        return bool(value) and all(_is_made_of(kinds, item) for item in value)
    is_numeric = isinstance(value, int | float | np.generic | np.ndarray)
    return is_numeric and np.size(value) > 0 and np.asarray(value).dtype.kind in kinds


def _floats_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _floats_in(item)
    elif isinstance(value, float | np.floating):
        yield np.asarray(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        yield value


def _holds(test: Formula, draws: Any, case: Case) -> bool | None:
    try:
        if not isinstance(case.expected, Frame):
            draws = _as_arrays(draws)
        with np.errstate(all="ignore"):
            return bool(test.evaluate()(live(draws), **live(_given(case))))
    except Exception:  # a property may assume draws of the right form
        return None


def _as_arrays(value: Any) -> Any:
    """So that a property need not mind whether a student returns lists, tuples or arrays."""
    if not isinstance(value, list | tuple | Frame):
        return value
    if isinstance(value, Frame):
        return as_array(value)
    items = [_as_arrays(item) for item in value]
    if all(isinstance(item, np.ndarray) for item in items):
        is_regular = len({(item.shape, item.dtype.kind in "US") for item in items}) <= 1
        return np.array(items) if is_regular else items
    array = as_array(items)
    return items if array is None else array
