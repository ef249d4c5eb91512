"""Search what students are about to get for anything that they must not see."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from autograder.engine.assignment import Master
from autograder.policy.rubrics import split_rubric
from autograder.store.competitions import secret_files
from autograder.store.folder import Course
from course.matching.cells import Role

MARKER = re.compile(
    r"(?m)^.*(?:(?i:(?:#|==)\W*(?:begin|end|start)[ _-]*(?:sol[a-z]*n|hidden|mark[ _-]*scheme))"
    r"|#[# ]*(?:BEGIN|END)[ _-]+[A-Z]{3}|^ *#+ *(?:SOLUTION|HIDDEN)(?: TESTS?)? *#* *$"
    r"|^[ #`]*%%?(?i:ask|show|written|plot)\s"  # a directive, also commented out or mistyped
    r"|^[ #`]*%+ ?(?i:writ|plot)\w* +\S+ +[\d.]+ *$).*"
)
SHARE = 0.6  # of a secret's text that makes a leak
DISTINCTIVE = 24  # characters; anything shorter leaks only under its function's name


@dataclass(frozen=True)
class Secret:
    name: str
    lines: frozenset[str]
    functions: frozenset[str] = frozenset()

    def is_in(self, lines: set[str], squeezed: str) -> bool:
        found = sum(len(line) for line in self.lines if _holds(lines, squeezed, line))
        named = any(f"def{function}(" in squeezed for function in self.functions)
        enough = found >= SHARE * sum(map(len, self.lines))
        return enough and (found >= DISTINCTIVE or (named and found > 0))


def secrets_of(assignment: str, notebooks: Mapping[str, Master]) -> Iterator[Secret]:
    """All that the master has and the release lacks: answers, hidden tests, mark schemes."""
    for notebook in notebooks.values():
        for cell in notebook.cells:
            if (
                "not-secret" in cell.metadata.get("tags", [])
                or cell.solved.source == cell.released.source
            ):
                continue
            name, is_code = f"{cell.name} of {assignment}", cell.solved.kind == "code"
            answer, rubric = split_rubric(cell.solved.source, is_code)
            if removed := _lines(MARKER.sub("", answer)) - _lines(cell.released.source):
                yield Secret(name, frozenset(removed), frozenset(cell.solved.functions))
            # In a task, a rubric outside the mark scheme is there for students to read.
            if cell.role is Role.TASK and split_rubric(cell.released.source, is_code)[1]:
                continue
            if items := _lines("\n".join(text for text, _ in rubric)):
                yield Secret(f"the rubric of {name}", frozenset(items))


def private_files(course: Course) -> dict[str, bytes]:
    """The seed, the hidden cases and the competitions' labels, by what a message calls them."""
    paths = [
        *secret_files(course),
        *course.private.glob("seed"),
        *course.private.glob("hidden/*/*"),
    ]
    return {f"the secret {p.parent.name}/{p.name}": p.read_bytes().strip() for p in paths}


def find_leaks(
    files: Mapping[str, bytes], secrets: Iterable[Secret], private: Mapping[str, bytes]
) -> list[str]:
    leaks, secrets = [], list(secrets)
    for path, content in files.items():
        leaks += [f"{path} holds {name}" for name, text in private.items() if text in content]
        for place, text in _texts(path, content):
            lines, squeezed = _lines(text), "".join(text.split())
            leaks += [f"{place} gives away {s.name}" for s in secrets if s.is_in(lines, squeezed)]
            if path.endswith((".ipynb", ".py")) and (marker := MARKER.search(text)):
                leaks.append(f"{place} has a marker that nothing acted on: {marker[0].strip()}")
    return leaks


def _texts(path: str, content: bytes) -> Iterator[tuple[str, str]]:
    if path.endswith(".ipynb"):
        for number, cell in enumerate(json.loads(content)["cells"], 1):
            yield f"{path}, cell {number},", "".join(cell["source"])
    elif b"\0" not in content[:1000]:
        yield path, content.decode(errors="replace")


def _lines(text: str) -> set[str]:
    """Without spaces, and without what any code may share: comments and imports."""
    lines = (
        re.sub(r"(?:^| )# .*|^\s*(?:import|from \S+ import) .*", "", line[:2000])
        for line in text.splitlines()
    )
    return {"".join(line.split()) for line in lines} - {""}


def _holds(lines: set[str], squeezed: str, line: str) -> bool:
    expression = line.removeprefix("return")
    return line in lines or (len(expression) >= DISTINCTIVE and expression in squeezed)
