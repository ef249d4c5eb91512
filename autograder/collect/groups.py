"""Takes in the list of an assignment's groups."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import UserError
from autograder.lms.class_list import question_groups
from autograder.lms.sheets import (
    EMAIL,
    FIRST,
    FULL,
    GROUP,
    LAST,
    LOGIN,
    NAME_AND_ID_TITLES,
    NUMBER,
    bare_id,
    works_alone,
)
from autograder.model import Kind, Person
from autograder.policy.groups import REGROUPED
from autograder.store.folder import Course
from autograder.store.intake import Intake, taking_in
from autograder.store.names import plain
from autograder.store.roster import Roster
from autograder.tables import Table, caseless, first_few, read_table, shown

KEYS: list[tuple[Kind, list[str]]] = [
    ("user", ["canvas_user_id"]),
    ("login", [*LOGIN, *NUMBER, "ID"]),
    ("email", EMAIL),
]


def set_groups(course: Course, name: str, path: Path) -> str:
    """Replace the assignment's groups with those in the file. Returns what was done, in words."""
    course.require(name)
    table = read_table(path, [*GROUP, *NAME_AND_ID_TITLES])
    with taking_in(course, name) as intake:
        groups = intake.groups
        names = _read_groups(table, intake.roster)
        before = {student: groups.with_partners(student) for student in {*names, *groups.names}}
        groups.replace(names)
        doubted = _doubt_regrouped(intake, before)
        question_groups(intake)
    said = f"Groups for {name}: {len(groups.members)}, with {len(names)} students."
    if doubted:
        said += f" Sent for review, as work was graded before this: {first_few(doubted, 10)}."
    return said


def _doubt_regrouped(intake: Intake, before: dict[str, list[str]]) -> list[str]:
    """Those with other partners than `before`, if that may change a grade."""
    doubted = []
    for student, old in sorted(before.items()):
        new = intake.groups.with_partners(student)
        if old != new and any(intake.work_of(each).in_gradebook for each in {*old, *new}):
            work = intake.work_of(student)
            work.set_doubt(REGROUPED)
            if work.attempt:
                work.attempt.accepted_doubts.pop(REGROUPED, None)
                work.attempt.return_as = None  # by that name the LMS may reach the former group
            doubted.append(student)
    return doubted


def _read_groups(table: Table, roster: Roster) -> dict[str, str]:
    """The name of each member's group."""
    names: dict[str, str] = {}
    spellings: dict[str, str] = {}
    unknown = []
    rows = zip(table.texts(table.index(*GROUP)), _people(table), strict=True)
    for row, (group, person) in enumerate(rows):
        if works_alone(group) or not (person.keys or person.name):
            continue
        first = spellings.setdefault(plain(group) or group, group)
        if caseless(first).split() != caseless(group).split():
            problem = (
                f"are {shown(first)} and {shown(group)} one group? Spell them alike, or less so."
            )
            raise table.error(row, problem)
        student = roster.by_key(person)
        if student is None:
            unknown.append(person)
        elif names.setdefault(student, first) != first:
            raise table.error(
                row, f"{student} is in both {shown(names[student])} and {shown(first)}."
            )
    if unknown:
        labels = [shown(person.keys[-1][1] if person.keys else person.name) for person in unknown]
        raise UserError(
            f"{table.name} has students whom the class list lacks: {first_few(labels, 10)}. "
            "Give each one's id, username or email, and add the class first with "
            "`mlcourse roster`. Nothing was changed."
        )
    _refuse_other_layouts(table, names)
    return names


def _refuse_other_layouts(table: Table, names: dict[str, str]) -> None:
    """Those that would pass for a list of groups, and leave partners out."""
    groups = set(names.values())
    if names and len(groups) == len(names):
        raise UserError(
            f"No two students in {table.name} are in one group. "
            "Give each student a row, with their group's name in it."
        )
    for student, name in names.items():
        parts = name.split(", ")  # as Moodle lists a student's several groups
        if len(parts) > 1 and not groups.isdisjoint(parts):
            raise UserError(f"{table.name} has {student} in several groups: {shown(name)}.")


def _people(table: Table) -> list[Person]:
    """One for each row. A name serves only in messages, unless it is an id."""
    keys = [(kind, column) for kind, titles in KEYS for column in _columns(table, titles)]
    name_columns = _columns(table, FULL)[:1] or _columns(table, [*FIRST, *LAST])
    if not keys:
        keys = [("login", table.index("ID", *FULL, "Member"))]
    people = []
    for row in table.rows:
        name = " ".join(row[column] for column in name_columns)
        cells = [(kind, bare_id(row[at].strip())) for kind, at in keys]
        people.append(Person.named(name, *cells))
    return people


def _columns(table: Table, titles: Sequence[str]) -> list[int]:
    return [column for title in titles if (column := table.find(title)) is not None]
