"""Which students' work a run has to grade."""

from collections.abc import Sequence

from autograder.digests import digest
from autograder.errors import UserError
from autograder.model import Work
from autograder.store.book import is_storable
from autograder.store.folder import Course


def choose(course: Course, name: str, students: Sequence[str]) -> tuple[list[str], list[str]]:
    """These students, or all who handed in; and a note on each whom the gradebook can't hold."""
    submitters = course.submitters(name)
    if unknown := sorted(set(students) - set(submitters)):
        raise UserError(f"{course.path('submitted', name, unknown[0])} does not exist.")
    excluded = str(course.config.CourseDirectory.get("student_id_exclude", "")).split(",")
    chosen = list(dict.fromkeys(students)) or [s for s in submitters if s not in excluded]
    garbled = [s for s in chosen if not is_storable(s)]
    notes = [f"{student}: rename the folder, whose name is not UTF-8." for student in garbled]
    return [student for student in chosen if student not in garbled], notes


def is_current(course: Course, name: str, work: Work, master: str, limits: str) -> bool:
    """Was it graded as it is now, against this master and under these limits? Both are digests."""
    grading, files = work.grading, work.folder.files if work.folder else ""
    if (grading.files, grading.master, grading.limits) != (files, master, limits):
        return False
    if not grading.refusal and not work.in_gradebook:  # its rows were removed with nbgrader
        return False
    folder = course.path("autograded", name, work.student)
    return all(
        (folder / file).is_file() and digest(folder / file) == written
        for file, written in grading.written.items()
    )
