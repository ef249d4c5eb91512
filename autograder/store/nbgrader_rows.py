"""The parts of students' work that are in nbgrader's own tables.

These are read and written as plain rows, along nbgrader's indexes. Its objects would add up every
score in the database, student by student.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Connection, Table, bindparam, func, select

from autograder.model import GradebookRow, Key, Question, Work, key_of
from autograder.store.tables import FEW
from autograder.times import on_the_clock, to_utc

ASSIGNMENT, NOTEBOOK, CELL = (
    kind.__table__ for kind in (api.Assignment, api.Notebook, api.BaseCell)
)
GRADE_CELL, TASK_CELL = api.GradeCell.__table__, api.TaskCell.__table__
STUDENT, GRADE, COMMENT = (kind.__table__ for kind in (api.Student, api.Grade, api.Comment))
SUBMISSION, HANDED = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
ENTRY_COLUMNS = [GRADE.c[field.name] for field in fields(GradebookRow)]


class NbgraderRows:
    """Those of one assignment."""

    def __init__(self, connection: Connection, name: str) -> None:
        self.connection = connection
        row = connection.execute(select(ASSIGNMENT).filter_by(name=name)).first()
        self.id: str | None = row.id if row else None
        self.due = to_utc(row.duedate, None) if row and row.duedate else None
        notebooks = select(NOTEBOOK.c.id, NOTEBOOK.c.name).filter_by(assignment_id=self.id)
        self.notebooks = {
            row.id: row.name for row in connection.execute(notebooks.order_by("name"))
        }
        self.questions: list[Question] = []
        self.graded: dict[Key, Any] = {}  # the cells that have a row of marks
        self.commented: dict[Key, Any] = {}
        for cell in connection.execute(self._cells()):
            notebook = self.notebooks[cell.notebook_id]
            if cell.type != "SolutionCell":
                points = cell.task_points if cell.type == "TaskCell" else cell.points
                self.questions.append(Question(notebook, cell.name, points))
                self.graded[key_of(notebook, cell.name)] = cell
            if cell.type != "GradeCell":
                self.commented[key_of(notebook, cell.name)] = cell

    def _cells(self) -> Any:
        points = (
            GRADE_CELL.c.max_score.label("points"),
            TASK_CELL.c.max_score.label("task_points"),
        )
        return (
            select(CELL, *points)
            .outerjoin(GRADE_CELL, GRADE_CELL.c.id == CELL.c.id)
            .outerjoin(TASK_CELL, TASK_CELL.c.id == CELL.c.id)
            .where(CELL.c.notebook_id.in_(self.notebooks))
            .order_by(CELL.c.name)
        )

    def names(self, students: Sequence[str] | None = None) -> dict[str, str]:
        """Of at least these students, or of all, if the gradebook has them."""
        query = select(STUDENT.c.id, STUDENT.c.first_name, STUDENT.c.last_name)
        if students is not None and len(students) <= FEW:
            query = query.where(STUDENT.c.id.in_(students))
        return {id: " ".join(filter(None, name)) for id, *name in self.connection.execute(query)}

    def emails(self) -> dict[str, str]:
        rows = self.connection.execute(select(STUDENT.c.id, STUDENT.c.email))
        return {student: email for student, email in rows if email}

    def set_due(self, due: datetime | None) -> None:
        row = ASSIGNMENT.update().filter_by(id=self.id)
        self.connection.execute(row.values(duedate=due and on_the_clock(due, None)))

    def totals(self) -> dict[str, float]:
        query = (
            select(SUBMISSION.c.student_id, func.sum(api.Grade.score))
            .join_from(api.Grade, HANDED, api.Grade.notebook_id == HANDED.c.id)
            .join(SUBMISSION, HANDED.c.assignment_id == SUBMISSION.c.id)
            .where(SUBMISSION.c.assignment_id == self.id)
            .group_by(SUBMISSION.c.student_id)
        )
        return {student: round(total, 4) for student, total in self.connection.execute(query)}

    def comments_on(self, key: Key) -> list[str]:
        """Each different one, the commonest first."""
        if key not in self.commented:
            return []
        text = COMMENT.c.manual_comment
        query = select(text).where(COMMENT.c.cell_id == self.commented[key].id, text != "")
        return list(self.connection.scalars(query.group_by(text).order_by(func.count().desc())))

    def load(self, works: Mapping[str, Work]) -> None:
        few = len(works) <= FEW
        owners = {}
        query = _among(SUBMISSION, "assignment_id", [self.id], "student_id", works, few)
        for row in self.connection.execute(query).all():
            if work := works.get(row.student_id):
                work.in_gradebook = True
                work.gradebook_time = row.timestamp and to_utc(row.timestamp, None)
                work.gradebook_extension = row.extension
                owners[row.id] = work
        by_notebook = {}
        query = _among(HANDED, "notebook_id", self.notebooks, "assignment_id", owners, few)
        for row in self.connection.execute(query).all():
            if work := owners.get(row.assignment_id):
                work.gradebook_penalty += row.late_submission_penalty or 0
                by_notebook[row.id] = work

        keys = {cell.id: key for key, cell in self.graded.items()}
        query = _among(GRADE, "cell_id", keys, "notebook_id", by_notebook, few)
        query = query.with_only_columns(GRADE.c.notebook_id, GRADE.c.cell_id, *ENTRY_COLUMNS)
        for notebook, cell, *entry in self.connection.execute(query).all():
            if work := by_notebook.get(notebook):
                work.entries[keys[cell]] = GradebookRow(*entry)

        keys = {cell.id: key for key, cell in self.commented.items()}
        query = _among(COMMENT, "cell_id", keys, "notebook_id", by_notebook, few)
        for row in self.connection.execute(query.where(COMMENT.c.manual_comment != "")).all():
            if work := by_notebook.get(row.notebook_id):
                work.comments[keys[row.cell_id]] = row.manual_comment

    def save(self, works: Sequence[Work], before: Mapping[str, Work]) -> None:
        """Write what differs from `before`, making the rows that are absent."""
        graded = [work.student for work in works if work.grading.files]
        for student in set(graded) - self.names(graded).keys():
            self.connection.execute(STUDENT.insert(), {"id": student})
        changed = [w for w in works if w.in_gradebook and _part(w) != _part(before[w.student])]
        for start in range(0, len(changed), FEW):
            self._save(changed[start : start + FEW], before)

    def _save(self, works: Sequence[Work], before: Mapping[str, Work]) -> None:
        times = {(self.id, work.student): _times(work) for work in works}
        submissions = self._put(SUBMISSION, "assignment_id", "student_id", times)
        pairs = [
            (notebook, submission)
            for notebook in self.notebooks
            for submission in submissions.values()
        ]
        handed = self._put(HANDED, "notebook_id", "assignment_id", {pair: {} for pair in pairs})
        grades, comments = {}, {}
        for work in works:
            submission, old = submissions[self.id, work.student], before[work.student]
            for key, entry in work.entries.items():
                if key in self.graded and entry != old.entries.get(key):
                    cell = self.graded[key]
                    grades[cell.id, handed[cell.notebook_id, submission]] = _columns(entry)
            for key, cell in self.commented.items():
                blank = key in work.entries and work.entries[key].auto_score == 0
                comments[cell.id, handed[cell.notebook_id, submission]] = {
                    "manual_comment": work.comments.get(key),
                    "auto_comment": "No response." if blank else None,
                }
        self._put(GRADE, "cell_id", "notebook_id", grades)
        self._put(COMMENT, "cell_id", "notebook_id", comments)

    def _put(
        self, table: Table, first: str, second: str, wanted: Mapping[Any, dict[str, Any]]
    ) -> dict[Any, str]:
        """Give each pair of the two columns a row with the wanted values. Returns the rows' ids."""
        if not wanted:
            return {}
        firsts, seconds = map(set, zip(*wanted, strict=True))
        rows = self.connection.execute(_among(table, first, firsts, second, seconds)).mappings()
        present = {(row[first], row[second]): row for row in rows}
        inserts, updates, ids = [], [], {}
        for pair, values in wanted.items():
            row = present.get(pair)
            values = {"id": row["id"] if row else api.new_uuid()} | values
            ids[pair] = values["id"]
            if row is None:
                inserts.append({first: pair[0], second: pair[1]} | values)
            elif any(row[column] != value for column, value in values.items()):
                updates.append({"old_id": row["id"]} | values)
        if inserts:
            self.connection.execute(table.insert(), inserts)
        if updates:
            self.connection.execute(table.update().filter_by(id=bindparam("old_id")), updates)
        return ids


def _among(
    table: Table, first: str, firsts: Any, second: str, seconds: Any, few: bool = True
) -> Any:
    """Each of these tables has a unique index on two columns. For many rows, one is enough."""
    query = select(table).where(table.c[first].in_(list(firsts)))
    if few:
        query = query.where(table.c[second].in_(list(seconds)))
    return query


def snapshot(work: Work) -> Work:
    """For `save` to compare with."""
    return replace(work, entries=dict(work.entries), comments=dict(work.comments))


def _part(work: Work) -> tuple[object, ...]:
    return (work.in_gradebook, work.entries, work.comments, _times(work))


def _times(work: Work) -> dict[str, Any]:
    """nbgrader keeps times in UTC with no zone."""
    time = work.gradebook_time and on_the_clock(work.gradebook_time, None)
    return {"timestamp": time, "extension": work.gradebook_extension}


def _columns(entry: GradebookRow) -> dict[str, Any]:
    """An entry that was set aside comes back with its id, by which a bonus knows its share."""
    columns = dict(vars(entry))
    if not entry.id:
        del columns["id"]
    return columns
