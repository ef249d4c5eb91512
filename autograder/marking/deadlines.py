"""What staff decide about time: due dates, extensions, and how late a piece of work is."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from autograder.errors import UserError
from autograder.model import Work
from autograder.store.book import Book, open_book
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.store.roster import Roster
from autograder.times import course_zone, parse_deadline, spelled


def set_due(course: Course, name: str, when: str | None) -> str:
    """Set the due date if one is given. Returns it in words."""
    zone, lapsed = course_zone(course.config), []
    with open_book(course, name) as book:
        before = book.due
        if not when:
            return _in_words(name, before, zone)
        due = parse_deadline(when, zone)
        with book.editing(with_folders=False) as works:
            book.set_due(due)
            for work in works.values():
                ruled_late = work.attempt and work.attempt.days_late
                if work.attempt and ruled_late and _moves_their_deadline(work, before, due):
                    work.attempt.days_late = None
                    lapsed.append(work.student)
                if work.extension:
                    work.gradebook_extension = _beyond(work.extension, due)
    said = _in_words(name, due, zone)
    if lapsed:
        said += f" The rulings on how late they were have lapsed for {', '.join(lapsed)}."
    return said


def _beyond(extension: datetime | None, due: datetime | None) -> timedelta | None:
    """nbgrader counts an extension from the due date. It is told so that formgrader agrees."""
    return max(extension - due, timedelta()) if extension and due else None


def _in_words(name: str, due: datetime | None, zone: tzinfo | None) -> str:
    return f"{name} is due {spelled(due, zone)}." if due else f"{name} has no due date."


def _moves_their_deadline(work: Work, before: datetime | None, due: datetime | None) -> bool:
    """A ruling counts days from the student's deadline. A first due date only writes that down."""
    if before is None or before == due:
        return False
    return work.extension is None or work.extension < max(before, due or before)


def extend(course: Course, name: str, typed: str, when: str) -> str:
    """Give one student their own due date, even before they hand in."""
    zone = course_zone(course.config)
    with open_book(course, name) as book:
        deadline, due = parse_deadline(when, zone), book.due
        student = Roster(book.session, name).find(typed, course.submitters(name))
        if deadline and due and deadline < due:
            raise UserError(
                f"That is earlier than {name}'s due date, {spelled(due, zone)}. "
                "Nothing was changed."
            )
        said = f"is due {spelled(deadline, zone)}" if deadline else "has no extension"
        with book.editing(book.groups.with_partners(student)) as works:
            work = works[student]
            attempt = works[work.sender].attempt
            if work.group:
                said += ". The latest extension in their group counts for all of it"
            if attempt and attempt.days_late is not None and deadline != work.extension:
                said += ". The ruling on how late they were has lapsed"
                attempt.days_late = None
            work.extension = deadline
            work.gradebook_extension = _beyond(deadline, due)
    return f"For {student}, {name} {said}."


def rule(course: Course, name: str, typed: Sequence[str], days: int | None) -> str:
    """Record a person's word on how late the present attempts are; None takes it back.

    With nobody named it is for all who are in doubt, but makes nobody with an extension late.
    """
    course.require(name)
    with open_gradebook(course) as gradebook:
        book, roster = Book(course, gradebook, name), Roster(gradebook.db, name)
        handed_in = course.submitters(name)
        students = [book.read(roster.find(student, handed_in)).sender for student in typed]
        spared: list[str] = []
        if not typed:
            for work in _in_doubt(book):
                if days and work.is_extended:
                    spared.append(work.student)
                else:
                    students.append(work.student)
        with book.editing(students) as works:
            for student, work in works.items():
                if not work.folder or not work.attempt:
                    raise UserError(f"{student} has not handed in {name}. Nothing was changed.")
                work.attempt.days_late = days
    ruling = "Going by the LMS again" if days is None else f"Days late: {days}"
    rest = f" Still in doubt, as they have an extension: {', '.join(spared)}." if spared else ""
    return f"{ruling}, for {', '.join(students) or 'nobody'}.{rest}"


def _in_doubt(book: Book) -> list[Work]:
    counted = [work for work in book.read_many().values() if work.sender == work.student]
    return [work for work in counted if book.standing(work).late_doubt]
