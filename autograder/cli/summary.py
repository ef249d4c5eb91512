"""What the TA is told when grading ends."""

from collections import Counter
from collections.abc import Sequence

from autograder.engine.scoring.blank import IS_BLANK
from autograder.grading.batch import Run
from autograder.inert import for_terminal
from autograder.model import Standing, Status
from autograder.policy.causes import Cause, causes
from autograder.policy.groups import once_each
from autograder.tables import first_few

LISTED = 15  # lines in a part that needs no action, or students of one cause; the report has all
HOW = "`accept` lets the scores stand. Add --full-marks to give full marks for those questions."


def summary(name: str, run: Run, everyone: Sequence[Standing]) -> str:
    counts = Counter(standing.status for standing in once_each(everyone))
    states = ", ".join(f"{counts[status]} {status.replace('_', ' ')}" for status in Status)
    lines = [f"{name}: ran {len(run.graded)}, left {run.unchanged} unchanged. Now {states}."]
    lines += run.notes
    ran = set(run.graded)
    repaired = [
        f"{s.student_id}: {'; '.join(s.repairs)}"
        for s in everyone
        if s.repairs and s.student_id in ran
    ]
    moved = [f"{student}: {old:g} → {new:g}" for student, (old, new) in run.moved.items()]
    lines += _needs_a_person(name, everyone)
    lines += _part("Repaired or stopped", repaired[:LISTED] + _rest(name, repaired[LISTED:]))
    lines += _part("Scores that moved", moved)
    if missing := [s.student_id for s in everyone if s.status is Status.MISSING]:
        lines += ["", f"Missing: {', '.join(missing)}"]
    return _printable(lines + _to_mark(once_each(everyone)))


def waiting_for(slow: Sequence[str]) -> str:
    who = first_few(slow, LISTED)
    return for_terminal(f"All other results are saved. Now running the slow code of {who}.")


def after_accepting(name: str, settled: int, everyone: Sequence[Standing]) -> str:
    """With the causes that are left, since their handles may have changed."""
    lines = [
        f"Flags settled: {settled}.",
        *_needs_a_person(name, everyone),
        *_to_mark(once_each(everyone)),
    ]
    return _printable(lines)


def _needs_a_person(name: str, everyone: Sequence[Standing]) -> list[str]:
    found = causes(name, everyone)
    lines = [line for cause in found for line in _cause(name, cause)]
    if any(cause.command and cause.questions for cause in found):
        lines.append(HOW)
    return _part("Needs a person", lines)


def _cause(name: str, cause: Cause) -> list[str]:
    students = [standing.student_id for standing in cause.students]
    who = first_few(students, LISTED)
    if students[LISTED:]:
        who += f", in `mlcourse report {name}`"
    lines = [f"{who} ({cause.status.replace('_', ' ')}): {cause.text}"]
    if cause.questions:
        lines.append(f"    on {first_few(cause.questions, 6)}")
    if cause.command and cause.unscored:
        lines.append(f"    no score yet: enter one, or run {cause.command} --full-marks")
    elif cause.command and cause.text.startswith(IS_BLANK):
        lines.append("    the answer may be there: read it in `mlcourse mark`, before the 0 stands")
    elif cause.command:
        lines.append(f"    {cause.command}")
    return lines


def _to_mark(everyone: Sequence[Standing]) -> list[str]:
    written = sum(q.waiting and not q.doubt for s in everyone for q in s.questions)
    return ["", f"Answers that wait for a mark: {written}. Run `mlcourse mark`."] if written else []


def _part(title: str, lines: list[str]) -> list[str]:
    return ["", f"{title}:", *(f"  {line}" for line in lines)] if lines else []


def _rest(name: str, lines: list[str]) -> list[str]:
    return [f"and {len(lines)} more, in `mlcourse report {name}`"] if lines else []


def _printable(lines: list[str]) -> str:
    return "\n".join(map(for_terminal, lines))
