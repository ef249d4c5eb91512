"""Takes in what the LMS gives out: the class list, and the students' files."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.collect.gather import gather
from autograder.collect.hand_in import HandIn
from autograder.collect.mix_up import other_assignment
from autograder.collect.owners import Owners
from autograder.errors import UserError
from autograder.lms.class_list import (
    listed_times,
    not_collected,
    question_groups,
    require_overlap,
    take_statuses,
)
from autograder.lms.recognise import read_sheet, sort_out
from autograder.lms.vendor import Vendor
from autograder.lms.zips import open_download
from autograder.policy.lateness import Late
from autograder.store.folder import Course
from autograder.store.format_1 import NAMESAKE
from autograder.store.intake import taking_in
from autograder.store.roster import WhoIsWho
from autograder.store.unclaimed import Parcel
from autograder.tables import first_few


@dataclass
class Collected:
    lms: str
    outcomes: Counter[str] = field(default_factory=Counter)  # new, replaced, unchanged
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    unclaimed: list[Parcel] = field(default_factory=list)  # still open, from any download
    undecided: bool = False  # some of that came in this download


def add_roster(course: Course, path: Path, matches: Mapping[str, str]) -> WhoIsWho:
    sheet = read_sheet(path)
    with taking_in(course, "") as intake:
        listed = intake.roster.take_list(sheet.people.values(), matches)
    for name in filter(course.submitters, course.assignments()):
        with taking_in(course, name) as intake:
            question_groups(intake)
    return listed


def collect(
    course: Course,
    name: str,
    path: Path,
    sheet_path: Path | None = None,
    lms: str | None = None,
    matches: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
) -> Collected:
    """Put each student's latest attempt in `submitted/`. Any that it replaces is kept."""
    course.require(name)
    is_the_kit = path.resolve() in (course.root / "kit", course.root / "kit.zip")
    if is_the_kit or course.path("submitted", name, "anyone").is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course's own files. Give the LMS's download instead.")
    sheet = read_sheet(sheet_path) if sheet_path else None
    notebooks = [notebook.stem for notebook in course.path("source", name).glob("*.ipynb")]
    matches = matches or {}
    with open_download(path) as files, taking_in(course, name) as intake:
        roster, unclaimed = intake.roster, intake.unclaimed
        download = sort_out(files, [name, *notebooks], lms)
        is_dismissed = path.resolve().name in ignore
        if not is_dismissed and (other := other_assignment(course, name, download)):
            raise UserError(
                f"The notebooks in {path} are {other}'s, not {name}'s. Nothing was collected. "
                f"Give {name}'s download, or run `mlcourse collect {other}` with this one."
            )
        for_one = {key: student for key, student in matches.items() if "," not in student}
        listed = roster.take_list(sheet.people.values() if sheet else [], for_one)
        owners = Owners(
            roster, unclaimed, intake.groups, intake.works, matches, roster.has_class_list()
        )
        owners.share_out(download)
        if not download.uploads and not owners.shares:
            raise UserError(
                f"{path} holds no work that can be told to be a student's. Give the LMS's bulk "
                "download as it came, or a notebook or a folder for each student, named by id."
            )
        if is_dismissed:
            ignore = [key for key in ignore if key != path.resolve().name]
            _dismiss(path, owners)
        if sheet:
            require_overlap(sheet, listed, owners.senders)
        times = listed_times(course, sheet, listed) if sheet else {}
        result = Collected(download.vendor.name, notes=listed.notes())
        if owners.newcomers:
            result.notes.append(f"Added to the class: {first_few(owners.newcomers, 10)}.")
        for student, share in owners.shares.items():
            submission = gather(share.uploads, len(notebooks))
            hand_in = HandIn(course, name, share.vendor, submission, share.sent_as)
            result.outcomes[hand_in.take(intake.work_of(student), times.get(student))] += 1
            result.notes += [f"{student}: {note}" for note in submission.notes]
            result.left_out += [f"{student}: {line}" for line in submission.left_out]
            owners.forget_earlier_copies(submission)
        if sheet:
            uncollected = not_collected(times, {*owners.shares, *course.submitters(name)}, intake)
            take_statuses(sheet, listed, uncollected, intake)
        for work in intake.works.values():
            work.set_doubt(NAMESAKE, False)
        question_groups(intake)
        unclaimed.ignore(ignore)
        result.unclaimed = unclaimed.open
        result.undecided = any(parcel.owners is None for parcel in owners.parcels)
        result.left_out += map(str, unclaimed.open)
        result.notes += _lateness_notes(course, name, intake.due, download.vendor, bool(sheet))
    return result


def _dismiss(path: Path, owners: Owners) -> None:
    """The whole download was the wrong file, so nothing in it is anybody's work."""
    if owners.shares:
        raise UserError(
            f"{path} holds the work of {first_few(list(owners.shares), 3)}, so it can't be "
            "ignored whole. Give --ignore the key of each thing that is nobody's."
        )
    for parcel in owners.parcels:
        parcel.owners = []


def _lateness_notes(
    course: Course, name: str, due: datetime | None, vendor: Vendor, has_sheet: bool
) -> list[str]:
    notes = []
    if course.settings(Late).percent_per_day:
        if not due:
            notes.append(f"{name} has no due date yet: set one with `mlcourse due`.")
        if vendor.sheet.tells_of_work and not has_sheet:
            notes.append(
                f"To tell who is late, give {vendor.name.title()}'s worksheet with --sheet."
            )
    return notes
