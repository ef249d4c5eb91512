"""`mlcourse demo`: release HW1, then grade and return a simulated class's work."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from rich.console import Console
from rich.table import Table

from autograder.cli.demo.leaderboard import fill_leaderboard
from autograder.cli.demo.students import simulate
from autograder.cli.demo.written import written_answer
from autograder.cli.progress import progress_bar
from autograder.cli.summary import summary
from autograder.grading.batch import grade
from autograder.marking.decide import NONE_APPLY, Verdict, apply_verdict
from autograder.model import Standing
from autograder.release.init import init
from autograder.release.publish import release
from autograder.reports.export import export_csv
from autograder.reports.feedback import write_feedback
from autograder.reports.report import write_report
from autograder.sandbox.launch import cannot_confine
from autograder.store.book import open_book, standings
from autograder.store.folder import CONFIG, PRIVATE, Course
from autograder.store.rubrics import load_rubrics

NAME, SIZE = "hw1", 30
NEXT = """
Look next, in {folder}:
  reports/hw1.html                   the class report
  feedback/student-02/hw1/hw1.html   one student's feedback
  grades.csv                         what `mlcourse export hw1` writes
  kit/                               what students get

Or try these, after `cd {folder}`:
  {program} mark                the marking pages, with six students left to mark
  {program} leaderboard rerun   score the students' own models for the bonus
  {program} leaderboard serve   the filled leaderboard
student-01 signs in there with {token}"""
console = Console(highlight=False, markup=False, soft_wrap=True)


def tell(folder: Path) -> None:
    console.rule("Release HW1")
    course = _fresh_course(folder)
    console.print(*release(course, [NAME]), sep="\n")

    console.rule(f"Grade a simulated class of {SIZE}")
    students = simulate(course, NAME, SIZE)
    if why := cannot_confine():
        console.print(f"These notebooks are our own, so they run without confinement: {why}.")
    with progress_bar("Grading") as progress:
        run = grade(course, NAME, unconfined=bool(why), progress=progress)
    _mark_written_answers(course, students[:-6])
    everyone = standings(course, NAME)
    console.print(summary(NAME, run, everyone))

    console.rule("Grades, with simulated marks for the written answers")
    console.print(_table(everyone))
    write_feedback(course, NAME)
    write_report(course, NAME)
    (course.root / "grades.csv").write_text(export_csv(course, NAME).text, newline="")
    tokens = fill_leaderboard(course, students)
    paths = [os.path.relpath(sys.argv[0], course.root), str(Path(sys.argv[0]).absolute())]
    program = "mlcourse" if shutil.which("mlcourse") else min(paths, key=len)
    console.print(
        NEXT.format(
            folder=shlex.quote(str(folder)), program=shlex.quote(program), token=tokens[students[0]]
        )
    )


def _fresh_course(folder: Path) -> Course:
    """Only a folder that an earlier demo made is replaced."""
    stamp = folder / PRIVATE / "demo"
    if stamp.exists():
        _empty(folder, last=stamp)
    init(folder)
    stamp.touch()
    with (folder / CONFIG).open("a") as config:
        config.write("\nc.Limits.exercise_seconds = 2  # the demo has an endless loop to stop\n")
    return Course.open(folder)


def _empty(folder: Path, last: Path) -> None:
    """The folder stays, since the user's shell may be in it. Until `last` goes, it is a demo."""
    for path in sorted(folder.iterdir(), key=last.is_relative_to):
        if path in last.parents:
            _empty(path, last)
            path.rmdir()
        elif path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def _mark_written_answers(course: Course, students: list[str]) -> None:
    with open_book(course, NAME) as book:
        rubrics = load_rubrics(book)
        with book.editing(students) as works:
            for student, work in works.items():
                for question in book.standing(work).questions:
                    if question.waiting and question.score is None:
                        items = written_answer(question.name, student)[1] or (NONE_APPLY,)
                        key, verdict = question.key, Verdict(items=items)
                        apply_verdict(work, question, key, rubrics[key], verdict, "a simulated TA")


def _table(everyone: list[Standing]) -> Table:
    """In two halves, side by side."""
    rows = [
        (s.student_id, "" if s.score is None else f"{s.score:6.2f}", s.status.replace("_", " "))
        for s in everyone
    ]
    table = Table(*["student", " score", "status"] * 2, box=None)
    for left, right in zip(rows[: SIZE // 2], rows[SIZE // 2 :], strict=True):
        table.add_row(*left, *right)
    return table
