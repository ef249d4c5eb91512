"""All that the site does for one student. A call reaches only their work and their group's."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from nbgrader.api import Gradebook

from autograder.errors import TooMany, UserError
from autograder.lms.blank import is_blank
from autograder.lms.from_site import unzipped
from autograder.marking.look_again import MAX_TEXT, ask_to_look_again
from autograder.model import Key, Work
from autograder.policy.groups import REGROUPED
from autograder.policy.lateness import deadline_of
from autograder.policy.review import replies
from autograder.reports.explain import summaries
from autograder.reports.feedback_page import FeedbackPages
from autograder.sandbox.job import MB
from autograder.store.book import Book
from autograder.store.competitions import BUILT_IN, has_data
from autograder.store.files import files_of
from autograder.store.folder import Course
from autograder.store.gradebook import for_one_request
from autograder.store.hand_ins import Inbox, Upload
from autograder.store.masters import saved_at
from autograder.store.rubrics import load_rubrics
from autograder.tables import shown
from autograder.times import course_zone, now, spelled
from autograder.web.rate import PerMinute
from autograder.web.refusals import NotFound

MAX_UPLOAD = 25_000_000  # bytes
A_MINUTE = 10  # requests that change something, from one student
MAX_UPLOADS, MAX_STORED = 200, 500 * MB  # of one student on one assignment


@dataclass(frozen=True)
class Status:
    """Of one student on one assignment."""

    name: str
    due: datetime | None  # with any extension
    extended: bool
    late_after: datetime | None  # with the grace period too
    uploads: list[Upload]
    by_another_route: bool
    has_feedback: bool
    partners: list[str]  # the others in their group
    is_closed: bool  # to further uploads

    @property
    def counted(self) -> Upload | None:
        """The latest upload that is not known to be a wrong file."""
        for upload in reversed(self.uploads):
            receipt = upload.receipt()
            if receipt is None or not receipt.refusal:
                return upload
        return None

    def is_late(self, time: datetime) -> bool:
        return _is_after(self.late_after, time)


class Office:
    def __init__(self, course: Course, gradebook: Gradebook) -> None:
        self.course, self.gradebook = course, gradebook
        too_many = f"That is more than {A_MINUTE} in a minute. Nothing was saved. Wait a little."
        self._changes = PerMinute(A_MINUTE, too_many)
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._pages: dict[str, tuple[object, FeedbackPages]] = {}
        self._loading = threading.Lock()

    def assignments(self) -> list[str]:
        return sorted(set(self.course.assignments("release")) & set(self.course.assignments()))

    def is_announced(self, competition: str) -> bool:
        """Is it the instructor's own, or has an assignment with its data been released?"""
        released = self.assignments()
        return competition not in BUILT_IN or any(
            has_data(self.course, name, competition) for name in released
        )

    def spelled(self, time: datetime) -> str:
        return spelled(time, course_zone(self.course.config))

    def status(self, name: str, student: str) -> Status:
        with self._book(name) as book:
            work, members = book.read_counted(student), book.groups.with_partners(student)
            due = deadline_of(work, book.due)
            return Status(
                name,
                due,
                extended=due != book.due,
                late_after=_late_after(book, work),
                uploads=Inbox(self.course, name).of_group(members),
                by_another_route=work.came_by_another_route,
                has_feedback=self._has_feedback(book, work),
                partners=[member for member in members if member != student],
                is_closed=self._is_closed(book, work),
            )

    def uploads(self, name: str, student: str) -> list[Upload]:
        with self._book(name) as book:
            return Inbox(self.course, name).of_group(book.groups.with_partners(student))

    def is_late(self, name: str, student: str, time: datetime) -> bool:
        with self._book(name) as book:
            return _is_after(_late_after(book, book.read_counted(student)), time)

    def hand_in(self, name: str, student: str, content: bytes, time: datetime) -> Upload:
        self._require(name)
        inbox = Inbox(self.course, name)
        with self._locks[student]:
            self._changes.count(student, now())
            if not content.strip():
                raise UserError("That file is empty. Nothing was handed in.")
            if inbox.feedback_is_released:
                self._require_open(name, student)
            earlier = inbox.of(student)
            just_now = earlier and time - earlier[-1].time < timedelta(minutes=1)
            if just_now and earlier[-1].path.read_bytes() == content:  # a double click
                return earlier[-1]
            files = unzipped(content) if content.startswith(b"PK") else {f"{name}.ipynb": content}
            if is_blank(files, files_of(self.course, "release", name)):
                self._require_no_work(name, student)
            stored = sum(upload.path.stat().st_size for upload in earlier)
            if len(earlier) >= MAX_UPLOADS or stored > MAX_STORED:
                raise TooMany(f"You have handed in {name} too often. Ask your TA.")
            return inbox.add(student, time, content)

    def feedback(self, name: str, student: str, **values: object) -> str:
        with self._book(name) as book:
            work = self._with_feedback(book, student)
            standing, pages = book.standing(work), self._feedback_pages(book)
            summary = summaries(book, {work.student: work}, [standing])[work.student]
            questions = [question for question in standing.questions if question.max_score]
            return pages.page(
                work,
                replace(standing, student_id=student),
                summary,
                "students/feedback.html",
                titles={question.key: pages.outline.title(question) for question in questions},
                can_ask=[question.key for question in questions if not question.waiting],
                replies={key: replies(answer) for key, answer in work.grading.answers.items()},
                max_text=MAX_TEXT,
                spelled=self.spelled,
                **values,
            )

    def look_again(self, name: str, student: str, key: Key, text: str) -> None:
        self._changes.count(student, now())
        with self._book(name) as book:
            work = self._with_feedback(book, student)
            ask_to_look_again(book, work.student, key, text)

    def _require(self, name: str) -> None:
        if name not in (known := self.assignments()):
            listed = ", ".join(known) or "none"
            raise NotFound(f"There is no assignment {shown(name)}. These are out: {listed}.")

    def _require_open(self, name: str, student: str) -> None:
        with self._book(name) as book:
            if self._is_closed(book, book.read_counted(student)):
                raise UserError(
                    f"You have your feedback on {name}, so it can't be handed in again. "
                    "An extension from your TA opens it."
                )

    def _require_no_work(self, name: str, student: str) -> None:
        status = self.status(name, student)
        if status.counted or status.by_another_route:
            raise UserError(
                f"That is {name} as it was given out, with no answers. Nothing was handed in, and "
                "your earlier work still counts. Save your own copy, and choose that one."
            )

    @contextmanager
    def _book(self, name: str) -> Iterator[Book]:
        self._require(name)
        with for_one_request(self.gradebook):
            yield Book(self.course, self.gradebook, name)

    def _has_feedback(self, book: Book, work: Work) -> bool:
        if not self._is_feedback_time(book, work):
            return False
        standing = book.standing(work)  # a mistyped list of groups must not show a stranger's work
        return standing.score is not None and REGROUPED not in standing.doubts

    def _is_closed(self, book: Book, work: Work) -> bool:
        """Also while the work waits to be graded again: they may have read their feedback."""
        was_graded = work.in_gradebook and not work.grading.refusal
        return was_graded and self._is_feedback_time(book, work)

    def _is_feedback_time(self, book: Book, work: Work) -> bool:
        """Not while they may still hand in on time, since it tells of the hidden cases."""
        if not Inbox(self.course, book.name).feedback_is_released:
            return False
        late_after = _late_after(book, work)
        return late_after is None or _is_after(late_after, now())

    def _with_feedback(self, book: Book, student: str) -> Work:
        work = book.read_counted(student)
        if not self._has_feedback(book, work):
            raise NotFound(f"Your feedback on {book.name} is not out yet.")
        return work

    def _feedback_pages(self, book: Book) -> FeedbackPages:
        version = [saved_at(self.course, book.name), book.questions, load_rubrics(book)]
        with self._loading:
            if book.name not in self._pages or self._pages[book.name][0] != version:
                self._pages[book.name] = (version, FeedbackPages(book))
            return self._pages[book.name][1]


def _late_after(book: Book, work: Work) -> datetime | None:
    due = deadline_of(work, book.due)
    return due and due + timedelta(minutes=book.late_rules.settings.grace_minutes)


def _is_after(limit: datetime | None, time: datetime) -> bool:
    """The limit's own second is still in time."""
    return limit is not None and time.replace(microsecond=0) > limit
