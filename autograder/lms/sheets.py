"""Class lists and grade sheets, as an LMS or a spreadsheet saved them."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from autograder.errors import UserError
from autograder.model import Kind, Person
from autograder.store.names import plain
from autograder.tables import Table, fold

# Any sheet may have these, since people make class lists out of an LMS's columns.
LOGIN = ["SIS Login ID", "Username", "Login", "Login ID", "NetID", "User ID"]
NUMBER = ["Student ID", "SIS User ID", "OrgDefinedId", "ID number", "Student number"]
EMAIL = ["Email", "Email address"]
FIRST = ["First name", "Given name"]
LAST = ["Last name", "Surname", "Family name"]
FULL = ["Student", "Full name", "Name", "Student name"]
GROUP = ["Group name", "Group", "Groups", "Team name", "Team", "Pair"]
NO_GROUP = {"", "nogroup", "nogroups", "defaultgroup"}  # as Moodle words it, spelled plainly
NAME_AND_ID_TITLES = ["ID", *LOGIN, *NUMBER, *EMAIL, *FULL, *FIRST, *LAST]
MAIL = re.compile("mail|corre|courriel", re.IGNORECASE)
ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+")
NUMERAL = r"\d+(?:[.,]\d+|\s\d{3})*"
# A point before three digits is a decimal point, unless they end in a 0 that it would not need.
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3}|\.\d\d0)")
KeyColumns = list[tuple[Kind, int | None]]


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    points: float | None


class Sheet:
    """A vendor's subclass gives `fits` and `grade_title`, and overrides what is different there."""

    # Matches the header of a column that takes grades, with the groups `title` and maybe `points`.
    grade_title: ClassVar[re.Pattern[str]]
    # What shows where the table starts, if none of the usual titles does:
    id_titles: ClassVar[tuple[str, ...]] = ()
    first_cell: ClassVar[re.Pattern[str] | None] = None  # of each student's row
    tells_of_work: ClassVar[bool] = False  # it has `times` and `drafts`, and the download has none
    takes_bonus: ClassVar[bool] = True  # the LMS imports a grade above the maximum

    def __init__(self, lms: str, table: Table) -> None:
        self.lms, self.table = lms, table
        self.name_columns = self.find_name_columns()
        self.people = self._read_people()  # by row
        self.columns = self.find_grade_columns()

    @classmethod
    def fits(cls, table: Table) -> bool:
        """Whether this vendor's LMS wrote it."""
        return False

    # Who is in it.

    def find_name_columns(self) -> list[int]:
        """The columns that together give `Last, First`, or the one with the whole name."""
        if (last := self.table.find(*LAST)) is not None:
            return [column for column in (last, self.table.find(*FIRST)) if column is not None]
        if (full := self.table.find(*FULL)) is not None:
            return [full]
        return []

    def own_key_columns(self) -> KeyColumns:
        """The LMS's own numbers, which count before any username or email."""
        return [("user", self.table.find("lms_user_id"))]

    def key_in(self, kind: Kind, text: str) -> str:
        return bare_id(text)

    def holds_emails(self, title: str, texts: list[str]) -> bool:
        """Asked of each column, if none has the usual title."""
        return bool(MAIL.search(title)) and "@" in "".join(texts)

    def is_student(self, row: int, person: Person) -> bool:
        return bool(person.keys)

    # What it says of their work.

    def times(self) -> dict[Person, datetime]:
        """When the LMS took each student's work."""
        return {}

    def drafts(self) -> set[Person]:
        """Those who saved work and did not submit it."""
        return set()

    # How it is filled in.

    def find_grade_columns(self) -> list[GradeColumn]:
        columns = []
        for at, title in enumerate(self.table.header):
            if match := self.grade_title.fullmatch(title.strip()):
                text = self.written_points(at, match)
                if THOUSANDS.fullmatch(text):
                    text = re.sub("[.,]", "", text)
                columns.append(GradeColumn(at, match["title"], read_points(text)))
        return columns

    def written_points(self, column: int, title: re.Match[str]) -> str:
        return title.groupdict().get("points") or ""

    def column_for(self, assignment: str, title: str | None = None) -> GradeColumn:
        """The column called `title`, or else the one that is named after the assignment."""
        wanted, header = title or assignment, self.table.header
        exact = [c for c in self.columns if fold(wanted) in (fold(c.title), fold(header[c.index]))]
        found = exact or [c for c in self.columns if _words(wanted) in _words(c.title)]
        if len(found) == 1:
            return found[0]
        if not self.columns:
            raise UserError(
                f"{self.table.name} has no column that takes points. Make the assignment in the "
                "LMS, graded in points, and download the sheet again."
            )
        listed = ", ".join(repr(header[column.index]) for column in found or self.columns)
        raise UserError(
            f"Which column of {self.table.name} is {wanted}? Give --column with one of {listed}."
        )

    def rows_to_import(self) -> list[list[str]]:
        """A copy of its rows, as the LMS will read them back."""
        return [list(row) for row in self.table.rows]

    def typed_by_students(self) -> list[int]:
        return self.name_columns

    def _read_people(self) -> dict[int, Person]:
        people = {}
        for row, keys in enumerate(self._keys_by_row()):
            parts = [self.table.rows[row][at] for at in self.name_columns]
            if len(parts) == 2:  # a comma in a surname, as before Jr., does not end it
                parts[0] = parts[0].replace(",", " ")
            person = Person.named(",".join(parts), *keys)
            if self.is_student(row, person):
                people[row] = person
        if not people:
            raise UserError(
                f"{self.table.name} lists no student with an id, a username or an email."
            )
        return people

    def _keys_by_row(self) -> list[list[tuple[Kind, str]]]:
        table = self.table
        columns: KeyColumns = [
            *self.own_key_columns(),
            *(("login", table.find(title)) for title in LOGIN + NUMBER),
            ("email", self._email_column()),
        ]
        keys: list[list[tuple[Kind, str]]] = [[] for _ in table.rows]
        for kind, column in columns:
            texts = [] if column is None else table.texts(column)
            uses = Counter(texts)
            for row, text in enumerate(texts):
                if ROUNDED.fullmatch(text):
                    problem = f"a spreadsheet has rounded an id to {text}."
                    raise table.error(row, f"{problem} Use the file as downloaded.")
                key = self.key_in(kind, text)
                if key and not (keys[row] and uses[text] > 1):  # a filler such as N/A is nobody's
                    keys[row].append((kind, key))
        return keys

    def _email_column(self) -> int | None:
        if (column := self.table.find(*EMAIL)) is not None:
            return column
        for column, title in enumerate(self.table.header):
            if self.holds_emails(title, [text for text in self.table.texts(column) if text]):
                return column
        return None


def bare_id(text: str) -> str:
    """Without the # that keeps an id as text, or the .0 that pandas puts after a number."""
    return re.sub(r"^(\d+)\.0$", r"\1", text.removeprefix("#"))


def works_alone(group: str) -> bool:
    """Going by what a sheet has in a student's column for the group."""
    return (plain(group) or group) in NO_GROUP


def has_column(table: Table, *titles: str) -> bool:
    """With any of these titles."""
    return table.find(*titles) is not None


def read_points(text: str) -> float | None:
    """The last point or comma is the decimal mark, and any before it part thousands."""
    if not re.fullmatch(NUMERAL, text.strip()):
        return None
    return float(re.sub(r"\s|[.,](?=.*[.,])", "", text).replace(",", "."))


def _words(title: str) -> str:
    """`Homework 01: kNN` is ` hw 1 knn `, so that hw1 is found in it and not in `HW 10`."""
    words = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", title.casefold().replace("homework", "hw"))
    return f" {' '.join(word.lstrip('0') or '0' for word in words)} "
