"""Grades out: a plain table, or the sheet that an LMS imports."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from autograder.errors import UserError
from autograder.inert import as_csv, for_spreadsheet
from autograder.lms import PLAIN
from autograder.lms.recognise import read_sheet, vendor_of
from autograder.lms.vendor import FinalGrade
from autograder.model import Kind, Standing, Status
from autograder.reports.reconcile import account_without_sheet, still_open, take_sheet
from autograder.store.book import standings
from autograder.store.folder import Course
from autograder.store.gradebook import open_gradebook
from autograder.store.roster import Roster
from autograder.tables import first_few

NO_GRADE = re.compile(r"-?|0+([.,]0+)?")  # what a 0 may be written over


@dataclass(frozen=True)
class Export:
    text: str
    notes: list[str]


def export_csv(course: Course, name: str) -> Export:
    everyone = standings(course, name)
    asked = everyone[0].questions if everyone else []
    several = len({question.notebook for question in asked}) > 1
    titles = [f"{q.notebook}/{q.name}" if several else q.name for q in asked]
    rows = [["student_id", "status", "score", "max_score", *titles, "late_penalty", "note"]]
    for standing in everyone:
        points = [None if q.waiting else q.score for q in standing.questions]
        numbers = [standing.score, standing.max_score, *points]
        penalty = None if standing.score is None or standing.late_doubt else standing.penalty
        note = "; ".join(filter(None, [str(standing.late), *standing.reasons]))
        student, note = for_spreadsheet(standing.student_id), for_spreadsheet(note)
        rows.append([student, standing.status, *map(as_number, [*numbers, penalty]), note])
    waiting = sum(standing.status == Status.NEEDS_REVIEW for standing in everyone)
    notes = [f"Scores that are not final (needs_review): {waiting}."] if waiting else []
    return Export(as_csv(rows), notes + still_open(course, name))


def fill_sheet(
    course: Course,
    name: str,
    path: Path,
    lms: str | None = None,
    column: str | None = None,
    scale: bool | None = None,
    zero_missing: bool = False,
    matches: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
) -> Export:
    """The LMS's own sheet with the final grades in it. Every other grade stays as it was."""
    course.require(name)
    sheet = read_sheet(path)
    if sheet.lms == PLAIN or lms not in (None, sheet.lms):
        raise UserError(
            f"{path.name} is not a grade sheet from {lms.title() if lms else 'an LMS'}. "
            "Use the file as it was downloaded."
        )
    target = sheet.column_for(name, column)
    title = sheet.table.header[target.index]
    ours, theirs = next((s.max_score for s in standings(course, name)), 0), target.points
    if theirs and ours and abs(theirs - ours) > 0.005 and scale is None:
        raise UserError(
            f"{name} is out of {ours:g}, but {path.name} is out of {theirs:g}. Give --scale to "
            "convert the scores, or --no-scale to write them as they are."
        )
    # This may enrol students, so nothing is refused after it.
    listed = take_sheet(course, name, sheet, matches or {}, ignore, zero_missing)
    everyone = {standing.student_id: standing for standing in standings(course, name)}
    factor = theirs / ours if scale and theirs and ours else 1
    rows, notes, written = sheet.rows_to_import(), listed.notes(), set()
    untrusted = sheet.typed_by_students()
    for index, person in sheet.people.items():
        row, standing = rows[index], everyone.get(listed.ids.get(person, ""))
        for at in untrusted:
            row[at] = for_spreadsheet(row[at])
        if standing is None or (score := _final(standing, zero_missing)) is None:
            continue
        score *= factor
        written.add(standing.student_id)
        if row[target.index].strip().upper() == "EX":
            notes.append(f"{standing.student_id}: left as excused.")
            continue
        if standing.status == Status.MISSING and not NO_GRADE.fullmatch(row[target.index].strip()):
            notes.append(f"{standing.student_id}: no 0, as the sheet has {row[target.index]!r}.")
            continue
        if not sheet.takes_bonus and theirs and round(score, 2) > theirs:
            maximum = f"{theirs:g}, {sheet.lms.title()}'s maximum"
            notes.append(f"{standing.student_id}: {score:g} cut to {maximum}.")
            score = theirs
        row[target.index] = as_number(round(score, 2))
    notes += _account(list(everyone.values()), written, title, "matches no row: see --match")
    notes += still_open(course, name)
    return Export(as_csv([sheet.table.header, *rows], vendor_of(sheet.lms).dialect), notes)


def new_sheet(
    course: Course,
    name: str,
    lms: str,
    column: str | None = None,
    zero_missing: bool = False,
    ignore: Collection[str] = (),
) -> Export:
    """A sheet of the final grades alone, from the ids that downloads and class lists have given."""
    everyone, title = standings(course, name), column or name
    with open_gradebook(course) as gradebook:
        roster = Roster(gradebook.db, name)
    vendor = vendor_of(lms)
    known = {s for s in roster.students for kind in vendor.import_keys if roster.key(s, kind)}
    graded = {standing.student_id for standing in everyone if standing.status == Status.GRADED}
    if graded and graded.isdisjoint(known):
        raise UserError(
            f"{lms.title()}'s ids for these students are not known. Download its grade sheet and "
            "give it with --sheet."
        )
    if zero_missing or ignore:
        account_without_sheet(course, name, known, ignore, zero_missing)
        everyone = standings(course, name)
    grades = {}
    for standing in everyone:
        score, student = _final(standing, zero_missing), standing.student_id
        if student in known and score is not None:
            keys = {kind: roster.key(student, kind) for kind in get_args(Kind)}
            grades[student] = FinalGrade(standing.name, keys, as_number(round(score, 2)))
    points = as_number(everyone[0].max_score if everyone else None)
    rows = vendor.new_sheet(title, points, list(grades.values()))
    notes = _account(everyone, set(grades), title, f"has no known id in {lms.title()}")
    notes.append(f"To be sure of filling in a column that {lms.title()} already has, use --sheet.")
    return Export(as_csv(rows, vendor.dialect), notes + still_open(course, name))


def _final(standing: Standing, zero_missing: bool) -> float | None:
    if standing.status == Status.MISSING and zero_missing and not standing.reasons:
        return 0
    return standing.score if standing.status == Status.GRADED else None


def _account(everyone: list[Standing], written: set[str], title: str, unmatched: str) -> list[str]:
    """What was written, and why the rest was not."""
    left: dict[str, list[str]] = {}
    notes = []
    for standing in everyone:
        if standing.student_id in written:
            continue
        if standing.status == Status.GRADED:
            notes.append(f"{standing.student_id}, who scored {standing.score:g}, {unmatched}.")
        else:
            left.setdefault(_why_no_grade(standing), []).append(standing.student_id)
    notes += [f"No grade for {first_few(students, 5)}: {why}." for why, students in left.items()]
    return [f"Final grades under {title!r}: {len(written)} of {len(everyone)}.", *notes]


def _why_no_grade(standing: Standing) -> str:
    if standing.reasons:
        return "; ".join(standing.reasons)
    return "nothing handed in" if standing.score is None else "written answers to mark"


def as_number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")
