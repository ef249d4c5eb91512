"""The class's feedback pages in one zip."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.errors import UserError
from autograder.store.book import open_book
from autograder.store.folder import Course
from autograder.store.outputs import require_safe_output
from course.disk import replace_file


def pack_feedback(course: Course, assignment: str, zip_path: Path) -> str:
    """Name each page as the LMS named the student's work, so that it can hand the page back.

    Where the LMS takes no such zip, a page goes in a folder named after the student.
    Returns a line that says what was packed.
    """
    require_safe_output(course, zip_path)
    with open_book(course, assignment) as book:
        works = book.read_many().values()
        names = {work.student: work.attempt and work.attempt.return_as for work in works}
        partners = {work.student for work in works if work.sender != work.student}
        reached: set[str] = set()  # by a page under their group's name
        for work in works:
            attempt = work.attempt
            if (
                attempt
                and attempt.return_as
                and book.groups.is_name_of_group(work.student, attempt.sent_as)
            ):
                reached.update(book.groups.with_partners(work.student))
    pages = {
        (student, page.name): page
        for student in sorted({*course.submitters(assignment), *partners})
        for page in sorted(course.path("feedback", assignment, student).glob("*.html"))
    }
    if not pages:
        raise UserError(f"There is no feedback to pack. Run `mlcourse feedback {assignment}`.")
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for (student, name), page in pages.items():
            archive.write(page, (names[student] or f"{student}/") + name)
    replace_file(zip_path, packed.getvalue())
    by_hand = len({student for student, _ in pages if not names[student]} - reached)
    rest = f" Students whose pages the LMS can't place by itself: {by_hand}." if by_hand else ""
    return f"Feedback pages in {zip_path}: {len(pages)}.{rest}"
