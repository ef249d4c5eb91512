"""Which students and assignments the gradebook holds. Their folders may since have gone."""

from nbgrader.api import Assignment, SubmittedAssignment
from sqlalchemy import select

from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook


def recorded_students(course: Course) -> list[str]:
    with open_gradebook(course) as gradebook:
        return sorted(student.id for student in gradebook.students)


def recorded_assignments(course: Course) -> tuple[set[str], set[str]]:
    """The names of all, and of those that have grades."""
    names = select(Assignment.name)
    with_grades = names.join(SubmittedAssignment).distinct()
    with open_gradebook(course) as gradebook:
        return set(gradebook.db.scalars(names)), set(gradebook.db.scalars(with_grades))
