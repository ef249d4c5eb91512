"""`mlcourse score` and `mlcourse leaderboard`."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from autograder.cli.serve import HOST, PORT, Host, Port
from autograder.inert import csv_for_terminal, for_terminal

if TYPE_CHECKING:
    from autograder.competition.board import Board

app = typer.Typer()
leaderboard = typer.Typer(no_args_is_help=True)
app.add_typer(leaderboard, name="leaderboard", help="Run a competition and award its bonus.")

Name = Annotated[
    str,
    Option("--competition", "-c", help="fashion (HW1's), ames (HW2's), or one that you created."),
]
Metric = Annotated[str, Option(help="accuracy, macro-f1, log-loss, auc, rmse, log-rmse or mae.")]
Assignment = Annotated[
    str | None, Argument(help="By default, the one that has the competition's data, or hw1.")
]
ItsCompetition = Annotated[
    str | None,
    Option("--competition", "-c", help="By default, the one whose data it has, or fashion."),
]
Student = Annotated[str, Argument(help="A student's id in the gradebook.")]


@app.command()
def score(
    solution: Annotated[Path, Argument(help="A CSV file with Id, the target and Usage.")],
    submission: Annotated[Path, Argument(help="An entry, or a folder of entries to rank.")],
    metric: Metric,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score competition entries. Needs no server and no course folder."""
    from autograder.competition.metrics import find_metric, show
    from autograder.competition.scoring import score_file, score_folder
    from autograder.competition.solution import read_solution

    truth = read_solution(solution, find_metric(metric))
    if not submission.is_dir():
        scores = asdict(score_file(submission, truth))
        lines = (f"{part:<8} {show(value)}" for part, value in scores.items())
        print(json.dumps(scores) if as_json else "\n".join(lines))
        return
    ranked, refused = score_folder(submission, truth, skip=solution)
    if as_json:
        rows = [{"file": file, **asdict(scores)} for file, scores in ranked.items()]
        print(json.dumps({"ranked": rows, "refused": refused}))
        return
    print(f"{'rank':>4} {'private':>10} {'public':>10}  file")
    for rank, (file, each) in enumerate(ranked.items(), 1):
        _say(f"{rank:>4} {show(each.private):>10} {show(each.public):>10}  {file}")
    for file, why in refused.items():
        _say(f"{'-':>4} {'refused':>21}  {file}: {why}")


@leaderboard.command()
def create(
    name: Annotated[str, Argument(help="A short name, for --competition.")],
    data: Annotated[Path, Argument(help="A CSV file with a header and a row per example.")],
    target: Annotated[str, Option(help="The column to predict.")],
    metric: Metric,
    drop: Annotated[list[str] | None, Option(help="A column to leave out; repeatable.")] = None,
    title: Annotated[str | None, Option(help="The pages' heading.")] = None,
) -> None:
    """Make a competition from your own data."""
    from autograder.competition import custom
    from autograder.competition.metrics import find_metric
    from autograder.store.folder import Course

    made = custom.create(Course.open(), name, data, target, find_metric(metric), drop or [], title)
    _say(f"Features: {', '.join(made.train().feature_names)}")
    print(f"Students get {made.student_files}, which the server offers for download.")
    print(f"Next: mlcourse leaderboard tokens -c {name}")


@leaderboard.command()
def rules(
    deadline: Annotated[str | None, Option(help='Like "2027-03-01 23:59", or none.')] = None,
    daily_limit: Annotated[int | None, Option(min=1, max=1000, help="Entries per team.")] = None,
    ladder: Annotated[bool | None, Option(help="Show only gains above their noise.")] = None,
    competition: Name = "fashion",
) -> None:
    """Show or change the rules. A running server follows at once."""
    from autograder.competition.rules import change_rules

    print(change_rules(_board(competition), daily_limit, deadline, ladder).summary())


@leaderboard.command()
def tokens(
    teams: Annotated[
        Path | None, Argument(help="A CSV file of student_id and team. Default: everyone, alone.")
    ] = None,
    competition: Name = "fashion",
) -> None:
    """Print every student's token as CSV. Those who have none get one; the rest keep theirs."""
    from autograder.competition.teams import enrol, groups_to_enrol, keep_tokens, kept_tokens
    from autograder.store.folder import Course
    from autograder.tables import first_few

    board = _board(competition)
    groups, strangers = groups_to_enrol(Course.open(), teams)
    with board.transaction() as db:
        new = enrol(db, groups)
        keep_tokens(board, new.values())
        everyone = kept_tokens(board, db)
    print(csv_for_terminal([("student_id", "token"), *everyone.items()]), end="")
    print(f"{len(new)} new, {len(everyone)} students in all.", file=sys.stderr)
    if blank := [student for student, token in everyone.items() if not token]:
        print(
            f"No token can be shown for {for_terminal(first_few(blank, 5))}. Either it was "
            "revoked, or an earlier mlcourse made it and it still works. "
            "`revoke ID --renew` makes a new one.",
            file=sys.stderr,
        )
    if strangers:
        names = for_terminal(", ".join(strangers))
        print(f"Not in the gradebook so far: {names}.", file=sys.stderr)


@leaderboard.command()
def revoke(
    student: Student,
    renew: Annotated[bool, Option("--renew", help="Print a new token for the team.")] = False,
    competition: Name = "fashion",
) -> None:
    """Cancel the token of a student's team. Its entries stay."""
    from autograder.competition import teams

    board = _board(competition)
    with board.transaction() as db:
        team = teams.team_of(db, student)
        if renew:
            said = teams.renew(db, team)
            teams.keep_tokens(board, [said])
        else:
            teams.revoke(db, team)
            said = "Revoked. --renew makes a new token."
    print(said)


@leaderboard.command()
def join(student: Student, teammate: Student, competition: Name = "fashion") -> None:
    """Put a student in a teammate's team, to share its token. `leave` undoes it."""
    from autograder.competition import teams
    from autograder.store.folder import Course
    from autograder.store.recorded import recorded_students

    students = recorded_students(Course.open())
    with _board(competition).transaction() as db:
        student, teammate = (teams.identify(db, typed, students) for typed in (student, teammate))
        teams.join(db, student, teammate)
    _say(f"{student} is in the team of {teammate}, and uses its token or their personal one.")


@leaderboard.command()
def leave(student: Student, competition: Name = "fashion") -> None:
    """Take a student out of a team, which keeps its entries, and print their new token."""
    from autograder.competition import teams
    from autograder.store.folder import Course
    from autograder.store.recorded import recorded_students

    board, students = _board(competition), recorded_students(Course.open())
    with board.transaction() as db:
        if token := teams.leave(db, student, students):
            teams.keep_tokens(board, [token])
    _say(f"{student} is now alone, with the token {token}" if token else f"{student} is taken out.")
    print("If they know the old team's token, replace it: `revoke TEAMMATE --renew`.")


@leaderboard.command()
def rename(student: Student, name: str, competition: Name = "fashion") -> None:
    """Change the display name of a student's team."""
    from autograder.competition import names, teams

    with _board(competition).transaction() as db:
        names.rename(db, teams.team_of(db, student), name)
    _say(f"The team of {student} is now called {name}.")


@leaderboard.command()
def serve(host: Host = HOST, port: Port = PORT, competition: Name = "fashion") -> None:
    """Serve the leaderboard until Ctrl-C."""
    import uvicorn

    from autograder.web.leaderboard.server import create_app

    uvicorn.run(create_app(_board(competition)), host=host, port=port)


@leaderboard.command()
def standings(competition: Name = "fashion") -> None:
    """Print the teams as CSV, with students' ids and private scores. For staff only."""
    from autograder.competition.ranking import staff_rows

    print(csv_for_terminal(staff_rows(_board(competition))), end="")


@leaderboard.command()
def close(
    early: Annotated[bool, Option("--early", help="Even if no deadline has passed.")] = False,
    competition: Name = "fashion",
) -> None:
    """End the competition and show everyone the private scores. This can't be undone."""
    from autograder.competition import rules
    from autograder.times import now

    rules.close(_board(competition), now(), early)
    print("Closed. The leaderboard now shows the final ranks.")


@leaderboard.command()
def rerun(
    assignment: Assignment = None,
    student: Annotated[
        list[str] | None, Option(metavar="ID", help="Run again, though unchanged; repeatable.")
    ] = None,
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Runs at a time.")] = None,
    unconfined: Annotated[bool, Option("--unconfined", help="As for `grade`.")] = False,
    competition: ItsCompetition = None,
) -> None:
    """Score students' code on rows they have not seen, and show what bonus it would earn."""
    from autograder.cli.progress import progress_bar
    from autograder.competition.bonus.reruns import rerun_class
    from autograder.competition.bonus.review import review, summary, write_page
    from autograder.store.competitions import paired
    from autograder.store.folder import Course

    course = Course.open()
    assignment, competition = paired(course, assignment, competition)
    board = _board(competition)
    with progress_bar(f"Rerunning {assignment}") as progress:
        rerun_class(course, board, assignment, student or (), jobs, unconfined, progress)
    found = review(course, board, assignment, is_preview=True)
    _say(*summary(found))
    print(f"Read the winners' code in {os.path.relpath(write_page(course, board, found))}")


@leaderboard.command()
def bonus(assignment: Assignment = None, competition: ItsCompetition = None) -> None:
    """Write the bonus into the gradebook as extra credit. Safe to repeat."""
    from autograder.competition.bonus.credit import write_credit
    from autograder.competition.bonus.review import review, summary
    from autograder.store.competitions import paired
    from autograder.store.folder import Course

    course = Course.open()
    assignment, competition = paired(course, assignment, competition)
    found = review(course, _board(competition), assignment)
    _say(*summary(found))
    _say(*write_credit(course, assignment, competition, found.awards))


def _say(*lines: str) -> None:
    """For lines that hold what others chose: ids, names of files, cells of an entry."""
    for line in lines:
        print(for_terminal(line))


def _board(name: str) -> "Board":
    from autograder.competition.board import open_board
    from autograder.store.competitions import Competition
    from autograder.store.folder import Course
    from autograder.times import course_zone

    course = Course.open()
    return open_board(Competition.open(course, name), course_zone(course.config))
