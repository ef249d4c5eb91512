"""The one owner of students' state on an assignment: all reading and changing of `Work`."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from nbgrader.api import Gradebook
from nbgrader.plugins import LateSubmissionPlugin
from sqlalchemy import select
from traitlets.utils.importstring import import_item

from autograder.errors import UserError
from autograder.model import FOLDER, Attempt, Folder, Key, Question, Standing, Work
from autograder.policy import status
from autograder.policy.groups import membership
from autograder.policy.lateness import Late, LateRules
from autograder.store import our_rows
from autograder.store.by_stock import has_new_work
from autograder.store.files import Submitted, content_digest, stats_digest
from autograder.store.folder import CONFIG, Course
from autograder.store.gradebook import find_assignment, open_gradebook
from autograder.store.groups import Groups
from autograder.store.hand_ins import Inbox
from autograder.store.incoming import Incoming
from autograder.store.nbgrader_rows import NbgraderRows, snapshot
from autograder.store.tables import FEW, MASTERS, VERSION
from autograder.store.timestamps import submission_time
from autograder.times import course_zone


@contextmanager
def open_book(course: Course, name: str) -> Iterator["Book"]:
    """For an assignment that has been released or graded."""
    course.require(name)
    with open_gradebook(course) as gradebook:
        find_assignment(gradebook, name)
        book = Book(course, gradebook, name)
        if Incoming(course, name).folder.exists():
            with course.locked():
                book.finish_collecting()
        yield book


def standings(course: Course, name: str, known: dict[str, Work] | None = None) -> list[Standing]:
    """Everyone in the gradebook or in `submitted/`, by id. `known` work is not read again."""
    with open_book(course, name) as book:
        if not known:
            return book.standings()
        others = {*book.students(), *book.groups.names} - known.keys()
        works = known | book.read_many(sorted(others))
        return book.standings_of({student: works[student] for student in sorted(works)})


def is_storable(student: str) -> bool:
    """A folder's name need not be UTF-8, but an id in a database must."""
    return student.encode(errors="replace").decode() == student


class Book:
    """It looks at the master and at each student's folder once, so make one for each job."""

    def __init__(self, course: Course, gradebook: Gradebook, name: str) -> None:
        self.course, self.name, self.session = course, name, gradebook.db
        self._folders: dict[str, Folder | None] = {}
        self._inbox = Inbox(course, name)

    def read(self, student: str) -> Work:
        return self.read_many([student])[student]

    def read_counted(self, student: str) -> Work:
        """The work that gives them their grade: their own, or a partner's."""
        work = self.read(student)
        return work if work.sender == student else self.read(work.sender)

    def read_many(self, students: Sequence[str] | None = None) -> dict[str, Work]:
        """By default, of everyone in the gradebook or in `submitted/`."""
        works, _ = self._load(self._rows(), students)
        self._look_at_folders(works)
        self._join_groups(works)
        return works

    def students(self) -> list[str]:
        return sorted({*self._rows().names(), *self.submitted.students()})

    def emails(self) -> dict[str, str]:
        return self._first_rows.emails()

    def totals(self) -> dict[str, float]:
        """Each student's points as nbgrader adds them up, before any penalty."""
        return self._rows().totals()

    def comments_on(self, key: Key) -> list[str]:
        return self._rows().comments_on(key)

    @contextmanager
    def editing(
        self, students: Sequence[str] | None = None, with_folders: bool = True
    ) -> Iterator[dict[str, Work]]:
        """Their work as it is now, saved with all else in the session if the block succeeds.

        Other writers wait meanwhile, so keep the block short. A student may be added to the dict.
        """
        try:
            self.session.execute(VERSION.update().values(number=VERSION.c.number))  # takes the lock
            works, ours = self._load(self._rows(), students)
            theirs = {student: snapshot(work) for student, work in works.items()}
            if with_folders:
                self._look_at_folders(works)
                self._join_groups(works)
            yield works
            self.session.flush()
            storable = [work for work in works.values() if is_storable(work.student)]
            our_rows.save(self.session.connection(), self.name, storable, ours)
            self._rows().save(storable, theirs)  # the block may have changed the cells
            self.session.commit()
        except BaseException:
            self.session.rollback()
            raise

    def finish_collecting(self) -> None:
        """Move in the attempts that a `collect` has saved, even a killed one. Hold the lock."""
        incoming = Incoming(self.course, self.name)
        if incoming.folder.exists():
            works, _ = self._load(self._rows(), None)
            incoming.finish({student: work.received for student, work in works.items()})

    @property
    def due(self) -> datetime | None:
        return self._first_rows.due

    def set_due(self, due: datetime | None) -> None:
        """Inside `editing`."""
        self._rows().set_due(due)

    def standing(self, work: Work) -> Standing:
        """That of this very work, even if a partner's counts in its place."""
        return status.standing(work, self.questions, self._master, self.late_rules)

    def standings(self) -> list[Standing]:
        return self.standings_of(self.read_many())

    def standings_of(self, works: dict[str, Work]) -> list[Standing]:
        """Each member of a group has that of the hand-in which counts. Give whole groups."""
        questions, master, rules = self.questions, self._master, self.late_rules
        found = {
            student: status.standing(work, questions, master, rules)
            for student, work in works.items()
            if work.sender == student
        }
        return [
            found.get(student) or replace(found[work.sender], student_id=student, name=work.name)
            for student, work in works.items()
        ]

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.session, self.name)

    @cached_property
    def questions(self) -> list[Question]:
        """The gradebook does not know their order, but the master does."""
        questions, texts = self._first_rows.questions, {}
        for notebook in {question.notebook for question in questions}:
            path = self.course.path("source", self.name) / f"{notebook}.ipynb"
            texts[notebook] = path.read_text("utf-8-sig") if path.exists() else ""

        def place(question: Question) -> tuple[str, int]:
            written = f'"grade_id": {json.dumps(question.name)}'
            return question.notebook, texts[question.notebook].find(written)

        return sorted(questions, key=place)

    @cached_property
    def submitted(self) -> Submitted:
        return Submitted(self.course, self.name)

    @cached_property
    def _first_rows(self) -> NbgraderRows:
        return self._rows()

    @cached_property
    def _master(self) -> str | None:
        return self.session.scalar(select(MASTERS.c.digest).filter_by(assignment=self.name))

    @cached_property
    def late_rules(self) -> LateRules:
        settings, zone = self.course.settings(Late), course_zone(self.course.config)
        return LateRules(self.name, self.due, settings, zone, _plugin(self.course))

    def _rows(self) -> NbgraderRows:
        return NbgraderRows(self.session.connection(), self.name)

    def _load(
        self, rows: NbgraderRows, students: Sequence[str] | None
    ) -> tuple[dict[str, Work], dict[str, our_rows.Saved]]:
        names = rows.names(students and list(filter(is_storable, students)))
        if students is None:
            students = sorted({*names, *self.submitted.students(), *self.groups.names})
        works = {student: Work(student, names.get(student, "")) for student in students}
        # Ours last: if `grade` saves in between, its scores must not pass for stock nbgrader's.
        storable = {student: work for student, work in works.items() if is_storable(student)}
        rows.load(storable)
        return works, our_rows.load(rows.connection, self.name, storable)

    def _look_at_folders(self, works: dict[str, Work]) -> None:
        on_site = works if len(works) <= FEW else set(self._inbox.students())
        for student, work in works.items():
            if student not in self._folders:
                self._folders[student] = self._folder_of(work)
            work.folder = self._folders[student]
            work.misplaced = None if work.folder else self.submitted.misplaced(student)
            _notice_attempt(work)
            if student in on_site and (uploads := self._inbox.of(student)):
                work.waits_on_site = not work.site_seen or uploads[-1].time > work.site_seen

    def _join_groups(self, works: dict[str, Work]) -> None:
        names = {self.groups.names[student] for student in works if student in self.groups.names}
        everyone = dict(works)
        if absent := [s for name in names for s in self.groups.members[name] if s not in works]:
            partners, _ = self._load(self._rows(), absent)
            self._look_at_folders(partners)
            everyone |= partners
        for name in names:
            members = [everyone[student] for student in self.groups.members[name]]
            group = membership(name, members, self.late_rules)
            for work in members:
                work.group = group

    def _folder_of(self, work: Work) -> Folder | None:
        course, name, student = self.course, self.name, work.student
        if not os.path.isdir(course.path("submitted", name, student)):  # noqa: PTH112
            return None
        files = self.submitted.own_files(student)
        stats, known = stats_digest(files), work.grading
        unchanged = stats and stats == known.file_stats
        stamp, faults = submission_time(course, name, student)
        by_stock = work.in_gradebook and not known.files
        return Folder(
            files=known.files if unchanged else content_digest(files),
            file_stats=stats,
            stamp=stamp,
            stamp_fault="; ".join(faults),
            newer_than_stock=by_stock
            and has_new_work(course, name, student, files, work.gradebook_time),
        )


def _notice_attempt(work: Work) -> None:
    """Files that nbgrader's exchange or a person put in submitted/ are an attempt too."""
    stamp = work.folder.stamp if work.folder else None
    if work.attempt is None:
        if work.folder or work.in_gradebook:
            work.add_attempt(Attempt(stamp=stamp))
    elif work.attempt.route == FOLDER and stamp:
        if work.attempt.stamp in (None, stamp):
            work.attempt.stamp = stamp
        else:
            work.add_attempt(Attempt(stamp=stamp))


def _plugin(course: Course) -> Callable[[str, float, float], float | None] | None:
    """The rule for late work of a stock course, if it has one."""
    kind = course.config.AssignLatePenalties.get("plugin_class")
    if not kind and course.config.LateSubmissionPlugin.get("penalty_method", "none") == "none":
        return None
    if str(course.root) not in sys.path:  # where nbgrader looks for it too
        sys.path.append(str(course.root))
    try:
        kind = import_item(kind) if isinstance(kind, str) else kind or LateSubmissionPlugin
        return kind(config=course.config).late_submission_penalty
    except Exception as error:
        raise UserError(f"{CONFIG}: the late-work plugin does not load: {error}") from error
