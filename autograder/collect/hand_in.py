"""Puts one student's attempt in `submitted/`, unless what is there is the same or newer."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.collect.gather import Submission, left_out_doubt
from autograder.lms import VENDORS
from autograder.lms.class_list import is_news, uncollected_doubt
from autograder.lms.from_site import (
    TWO_ROUTES,
    exact_time,
    has_notebooks,
    is_unanswered,
    is_usable,
    notebooks_in,
)
from autograder.lms.vendor import Vendor
from autograder.lms.zips import Files, is_notebook, unpack
from autograder.model import SITE, Attempt, Work
from autograder.store.folder import Course
from autograder.store.incoming import Incoming
from autograder.store.masters import load_notebooks
from autograder.store.timestamps import STAMP, not_the_stamp
from autograder.times import as_stamp, course_zone, now, to_utc

BLANK = "their latest attempt has no answers, but an earlier one has, in replaced/ or on the LMS"


@dataclass(frozen=True)
class HandIn:
    course: Course
    assignment: str
    vendor: Vendor
    submission: Submission
    sent_as: str

    def take(self, work: Work, listed: datetime | None) -> str:
        """Make it the student's attempt, if it is new. `listed` is its time on the sheet.

        The files reach `submitted/` when the work is saved.
        """
        upload, digest = self.submission.upload, self.submission.digest
        last = work.attempt or Attempt()
        present = self.course.path("submitted", self.assignment, work.student).exists()
        for lms in VENDORS:  # whichever sheet told of it, the work is here now
            work.set_doubt(uncollected_doubt(lms), False)
        order = upload.order if last.route == self.vendor.name else 0
        if present and work.received[-1:] == [digest] and order in (0, last.order):
            self._refresh(work, last, listed)
            return "unchanged"
        seen_before = digest in work.received and not is_news(last, listed)
        if present and (order < last.order if order else seen_before):
            self.submission.notes.append("kept the work already here, which is newer.")
            return "unchanged"
        attempt = self._attempt(listed, (last.time or last.previous_time) if present else None)
        if present and last.route == SITE and self._yields_to_site(work, last, attempt):
            return "unchanged"
        if (present or self.submission.earlier) and self._blanks_out(work.student, last):
            attempt.doubts = sorted({*attempt.doubts, BLANK})
        work.add_attempt(attempt)
        work.received.append(digest)
        work.outdated = False
        if present:  # the new attempt must not inherit the old one's time
            work.gradebook_time = attempt.stamp
        self._stage(work, attempt, present)
        return "replaced" if present else "new"

    def _blanks_out(self, student: str, last: Attempt) -> bool:
        """Would a fresh download take the place of their work, here or in this download?"""
        if not self._is_blank(self.submission.files):
            return False
        earlier = [unpack(upload.files)[0] for upload in self.submission.earlier]
        earlier.append(notebooks_in(self.course.path("submitted", self.assignment, student)))
        worked = (files for files in earlier if any(map(is_notebook, files)))
        return BLANK in last.doubts or not all(map(self._is_blank, worked))

    def _is_blank(self, files: Files) -> bool:
        return is_unanswered(self.course, self.assignment, files)

    def _yields_to_site(self, work: Work, on_site: Attempt, attempt: Attempt) -> bool:
        on_site.return_as = attempt.return_as or on_site.return_as
        work.outdated = False
        there = notebooks_in(self.course.path("submitted", self.assignment, work.student))
        time = exact_time(self.course, attempt)
        if not has_notebooks(there, self.submission.files):
            masters = load_notebooks(self.course, self.assignment)
            if is_usable(self.submission.files, masters):
                is_later = time and on_site.stamp and time > on_site.stamp
                if is_later or not is_usable(there, masters) or self._is_blank(there):
                    return False
                if not time:
                    on_site.doubts = sorted({*on_site.doubts, TWO_ROUTES})
        self.submission.notes.append("kept the work that was handed in on the site.")
        return True

    def _refresh(self, work: Work, attempt: Attempt, listed: datetime | None) -> None:
        """The files are the same, but the LMS may say more of them now."""
        if attempt.route == self.vendor.name:  # an LMS lifts its mark for an extension
            attempt.marked_late = self.submission.upload.marked_late
        if is_news(attempt, listed):
            attempt.time, work.outdated = listed, False
        attempt.sent_as = self.sent_as
        attempt.doubts = sorted({*attempt.doubts, *self.submission.doubts})

    def _attempt(self, listed: datetime | None, previous_time: datetime | None) -> Attempt:
        upload = self.submission.upload
        attempt = Attempt(
            route=self.vendor.name,
            previous_time=previous_time,
            collected=now(),
            marked_late=upload.marked_late,
            timed_by_sheet=self.vendor.sheet.tells_of_work,
            order=upload.order,
            sent_as=self.sent_as,
            return_as=upload.return_as,
            doubts=sorted(set(self.submission.doubts)),
        )
        attempt.time = listed if is_news(attempt, listed) else upload.time
        attempt.stamp = attempt.time and to_utc(attempt.time, course_zone(self.course.config))
        return attempt

    def _stage(self, work: Work, attempt: Attempt, present: bool) -> None:
        files = {not_the_stamp(path): data for path, data in self.submission.files.items()}
        if attempt.stamp:
            files[PurePosixPath(STAMP)] = as_stamp(attempt.stamp).encode()
        incoming = Incoming(self.course, self.assignment)
        for path in incoming.add(work.student, work.received, files):
            cause = "a name that this disk does not take"
            self.submission.left_out.append(f"{path} was left out: {cause}.")
            attempt.doubts = sorted({*attempt.doubts, left_out_doubt(cause)})
        if present:
            where = incoming.shelf(work.student).relative_to(self.course.root)
            self.submission.notes.append(f"a new attempt. The one before is in {where}.")
