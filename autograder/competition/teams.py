"""Who competes: teams of gradebook ids, their tokens and their display names."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from autograder.competition.board import Board
from autograder.errors import UserError
from autograder.lms.sheets import GROUP, works_alone
from autograder.store.folder import Course
from autograder.store.leaderboard import Database, Team
from autograder.tables import caseless, read_table
from course.disk import replace_file

ID_TITLES = ("student_id", "id", "student")


def spelt_as(typed: str, students: Collection[str]) -> str | None:
    """The id among `students` that was meant, whatever its case."""
    if typed in students:
        return typed
    alike = [student for student in students if caseless(student) == caseless(typed.strip())]
    return alike[0] if len(alike) == 1 else None


def team_of(db: Database, student: str) -> int:
    return db.memberships()[_member(db, student)]


def _member(db: Database, typed: str) -> str:
    if (student := spelt_as(typed, db.memberships())) is None:
        raise UserError(f"{typed} has no team. `mlcourse leaderboard tokens` makes them.")
    return student


def own_team(board: Board, student: str) -> Team:
    """The student's team. One who has none gets one alone, with no token."""
    with board.transaction(only_reads=True) as db:
        team = db.team_of(student)
    if team is not None:
        return team
    with board.transaction() as db:  # asked again, since another request may have come first
        return db.team_of(student) or _new_team(db, [student])


def _new_team(db: Database, students: list[str]) -> Team:
    """Its name is random, since a student's id or place in the roster is nobody's business."""
    while db.has_name(name := f"Team {secrets.token_hex(2)}"):
        pass
    team = db.add_team(name)
    for student in students:
        db.set_team(student, team)
    return Team(team, name, baseline=False)


def groups_to_enrol(course: Course, path: Path | None) -> tuple[list[list[str]], list[str]]:
    """The teams in a file, or else each student alone; and the ids that the gradebook lacks."""
    from autograder.store.recorded import recorded_students  # the server can do without nbgrader

    students = recorded_students(course)
    listed = read_teams(path) if path else [[student] for student in students]
    if not listed:
        raise UserError(
            f"{path or 'The gradebook'} has no students. Add them with `mlcourse roster`, or "
            "name a CSV file with their ids under the header student_id."
        )
    known = set(students)
    groups = [[spelt_as(typed, known) or typed for typed in group] for group in listed]
    return groups, [student for group in groups for student in group if student not in known]


def read_teams(path: Path) -> list[list[str]]:
    """The groups in a CSV file with the columns `student_id` and, if not all work alone, `team`."""
    table = read_table(path, [*ID_TITLES, *GROUP])
    students, column = table.texts(table.index(*ID_TITLES)), table.find("team", *GROUP)
    labels = [""] * len(students) if column is None else table.texts(column)
    groups, seen = defaultdict(list), set()
    for row, (student, label) in enumerate(zip(students, labels, strict=True)):
        if not student or student.casefold() in seen:
            raise table.error(row, f"{student} appears twice." if student else "The id is empty.")
        seen.add(student.casefold())
        groups[row if works_alone(label) else caseless(label)].append(student)
    return list(groups.values())


def enrol(db: Database, groups: list[list[str]]) -> dict[str, str]:
    """Make a team of each group that is not one yet. Return the new tokens, by student."""
    known, without_token = db.memberships(), db.teams_without_token()
    sizes = Counter(known.values())
    # To have looked at the leaderboard on the course's site does not tie a student to a team.
    unused = {team for team in without_token if sizes[team] == 1 and not db.entries(team)}
    tokens: dict[str, str] = {}
    for group in groups:
        teams = {known.get(student) for student in group}
        if len(teams) > 1 and teams <= {None, *unused}:
            teams = {None}
        if len(teams) > 1:
            raise UserError(
                f"{', '.join(group)} can't form a team: some of them already have one. "
                "`mlcourse leaderboard join` adds a student to a team."
            )
        (team,) = teams
        if team is None:
            tokens |= dict.fromkeys(group, renew(db, _new_team(db, group).id))
        elif team in without_token:
            without_token.remove(team)
            members = [student for student in known if known[student] == team]
            tokens |= dict.fromkeys(members, renew(db, team))
    return tokens


def keep_tokens(board: Board, tokens: Collection[str]) -> None:
    """For `kept_tokens`. Call it within the transaction that made them."""
    path = board.competition.tokens_file
    path.touch(mode=0o600)
    replace_file(path, "\n".join(dict.fromkeys([*path.read_text().split(), *tokens])).encode())


def kept_tokens(board: Board, db: Database) -> dict[str, str]:
    """Each student's token. It is empty if it was revoked, or is known only by its hash."""
    path = board.competition.tokens_file
    kept = path.read_text().split() if path.exists() else []
    by_team = {team.id: token for token in kept if (team := db.holder(token))}
    return {student: by_team.get(team, "") for student, team in db.memberships().items()}


def identify(db: Database, typed: str, students: Collection[str]) -> str:
    """The gradebook's spelling, since the bonus goes by it; or the id of one who has a team."""
    if student := spelt_as(typed, students) or spelt_as(typed, db.memberships()):
        return student
    raise UserError(
        f"{typed} is not in the gradebook. Check the id, or add the student with `mlcourse roster`."
    )


def join(db: Database, student: str, teammate: str) -> None:
    """Move a student who has entered nothing, or add a new one."""
    _require_open(db)
    team = (db.team_of(teammate) or _new_team(db, [teammate])).id
    old = db.memberships().get(student)
    if old is not None and old != team and db.entries(old):
        raise UserError(
            f"{student} can't change teams: theirs has made entries. If they were put in it by "
            f"mistake, first run `mlcourse leaderboard leave {student}`."
        )
    db.set_team(student, team)
    if old is not None and old not in db.memberships().values():
        revoke(db, old)


def leave(db: Database, typed: str, students: Collection[str]) -> str | None:
    """The team keeps its entries. Return the token of the student's own, new team.

    An id that is not among `students` is only taken out.
    """
    _require_open(db)
    student, members = _member(db, typed), db.memberships()
    if list(members.values()).count(members[student]) == 1:
        raise UserError(f"{student} is in a team alone already.")
    if student not in students:
        db.remove_member(student)
        return None
    return renew(db, _new_team(db, [student]).id)


def _require_open(db: Database) -> None:
    if db.rules().closed:
        raise UserError("The competition is closed, so its teams can no longer change.")


def renew(db: Database, team: int) -> str:
    """Give the team a new token in place of its old one."""
    token = f"mlc_{secrets.token_hex(16)}"
    db.set_token(team, token)
    return token


def revoke(db: Database, team: int) -> None:
    """Its token becomes one that nobody knows, so that `enrol` does not give it another."""
    renew(db, team)
