"""`mlcourse collect`, `roster`, `export` and `report`: from the LMS, and back to it."""

import os
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from autograder.cli.course import Name
from autograder.errors import UserError
from autograder.lms import PLAIN, VENDORS

app = typer.Typer()
LMSES = sorted(VENDORS.keys() - {PLAIN})
DownloadFormat = StrEnum("DownloadFormat", [*LMSES, PLAIN])  # type: ignore[misc]
ExportFormat = StrEnum("ExportFormat", ["csv", *LMSES])  # type: ignore[misc]
Matches = Annotated[
    list[str] | None,
    Option("--match", metavar="KEY=ID", help="Say who is who. May be repeated."),
]
Ignored = Annotated[
    list[str] | None,
    Option("--ignore", metavar="KEY", help="Say that it is no student's work. May be repeated."),
]
Without = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="Leave an assignment out of the term. May be repeated."),
]


@app.command()
def collect(
    name: Name,
    download: Annotated[Path, Argument(exists=True, help="The LMS's zip, or a folder.")],
    sheet: Annotated[
        Path | None, Option(help="The LMS's grade sheet, for the class list and its times.")
    ] = None,
    format: Annotated[
        DownloadFormat | None, Option(help="Needed only if it is not recognised.")
    ] = None,
    matches: Matches = None,
    ignore: Ignored = None,
) -> None:
    """Put each student's latest attempt in submitted/."""
    from autograder.collect.collect import collect
    from autograder.store.folder import Course
    from autograder.store.unclaimed import HOW_TO_SETTLE

    lms = str(format) if format else None
    result = collect(Course.open(), name, download, sheet, lms, _pairs(matches), ignore or [])
    counts = ", ".join(f"{number} {outcome}" for outcome, number in result.outcomes.items())
    _tell([*result.notes, *result.left_out])
    if result.unclaimed:
        _tell([HOW_TO_SETTLE])
    if result.outcomes:
        rest = ", and some files left out" if result.left_out else ""
        print(f"{result.lms.title()} download: {counts}{rest}. Next: mlcourse grade {name}")
    else:
        print(f"Nothing was collected from {download}.")
        if result.undecided:
            key = shlex.quote(download.resolve().name)
            print(f"If it is the wrong file, run this again with --ignore {key} to forget it.")


@app.command()
def roster(
    sheet: Annotated[Path, Argument(help="A class list or an LMS's grade sheet, as CSV.")],
    matches: Matches = None,
    groups: Annotated[
        str | None, Option(metavar="NAME", help="The file lists this assignment's groups.")
    ] = None,
) -> None:
    """Add the class list, so that students who hand in nothing show as missing."""
    from autograder.collect.collect import add_roster
    from autograder.collect.groups import set_groups
    from autograder.store.folder import Course

    if groups is not None:
        if matches:
            raise UserError("Give --match with the class list, and then the groups without it.")
        print(set_groups(Course.open(), groups, sheet))
        return
    listed = add_roster(Course.open(), sheet, _pairs(matches))
    _tell(listed.notes())
    print(f"Students in {sheet.name}: {listed.new} new, {len(listed.ids) - listed.new} known.")


@app.command()
def export(
    name: Annotated[str | None, Argument(help="The assignment, such as hw1.")] = None,
    whole_term: Annotated[
        bool, Option("--all", help="The term's table: each assignment, and a total.")
    ] = False,
    without: Without = None,
    format: Annotated[
        ExportFormat | None, Option(help="The sheet's LMS by default, or else csv.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A file to write.")] = None,
    sheet: Annotated[Path | None, Option(help="The LMS's grade sheet, to fill in.")] = None,
    column: Annotated[str | None, Option(help="The assignment's title in the LMS.")] = None,
    scale: Annotated[
        bool | None, Option(help="Convert to the sheet's maximum, if it differs.")
    ] = None,
    zero_missing: Annotated[
        bool, Option("--zero-missing", help="Give 0 for nothing handed in, in a sheet or --all.")
    ] = False,
    matches: Matches = None,
    ignore: Ignored = None,
) -> None:
    """Write an assignment's or the term's grades as CSV, or fill in an LMS's sheet."""
    from autograder.reports.export import export_csv, fill_sheet, new_sheet
    from autograder.reports.term_export import export_term
    from autograder.store.folder import Course
    from autograder.store.outputs import require_safe_output, require_writable
    from course.disk import replace_file

    if whole_term == (name is not None) or (without and not whole_term):
        raise UserError("Give either an assignment's name, or --all with any --without.")
    course, ignore = Course.open(), ignore or []
    lms = str(format) if format in LMSES else None
    is_for_a_sheet = sheet or matches or scale is not None
    is_for_an_lms = column or zero_missing or ignore
    if output:  # before a sheet's students are enrolled
        if output.suffix.lower() in (".xlsx", ".ods"):
            raise UserError(f"`export` writes CSV. Name the file {output.with_suffix('.csv')}.")
        require_safe_output(course, output)
        require_writable(output)
    if name is None:
        if is_for_a_sheet or lms or column:
            raise UserError("--all writes plain CSV. For an LMS's sheet, name one assignment.")
        result = export_term(course, zero_missing, ignore, without or [])
    elif sheet and format != "csv":
        result = fill_sheet(
            course, name, sheet, lms, column, scale, zero_missing, _pairs(matches), ignore
        )
    elif is_for_a_sheet or (is_for_an_lms and not lms):
        raise UserError("Those options fill in an LMS's sheet: give --sheet, and not --format csv.")
    elif lms:
        result = new_sheet(course, name, lms, column, zero_missing, ignore)
    else:
        result = export_csv(course, name)
    if output:  # with the mark by which Excel knows UTF-8, where a person may open the file
        encoding = "utf-8-sig" if sheet or lms or whole_term else "utf-8"
        replace_file(output, result.text.encode(encoding))
    else:
        typer.echo(result.text.encode(), nl=False)
    _tell(result.notes)


@app.command()
def report(
    name: Annotated[str | None, Argument(help="The assignment. With none, the term.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Not in reports/.")] = None,
    without: Without = None,
) -> None:
    """Write one page on an assignment or the term: who needs attention, and why."""
    from autograder.reports.report import write_report
    from autograder.reports.term_report import write_term_report
    from autograder.store.folder import Course
    from autograder.store.outputs import require_safe_output

    course = Course.open()
    if output:
        require_safe_output(course, output)
    if name is None:
        page = write_term_report(course, output, without or [])
    elif without:
        raise UserError("--without is for the term's report. Give it with no assignment's name.")
    else:
        page = write_report(course, name, output)
    print(f"Wrote {output or os.path.relpath(page)}")


def _pairs(matches: list[str] | None) -> dict[str, str]:
    pairs = [match.rpartition("=") for match in matches or []]  # a file's name may have = in it
    if not all(key and student for key, _, student in pairs):
        raise UserError("Write --match as KEY=ID: the LMS's number or username, then the student.")
    return {key: student for key, _, student in pairs}


def _tell(notes: list[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)
