"""Notebook cells as HTML that is safe to put in a page. `templates/cells.css` styles it."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from typing import Any

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder import markup
from autograder.formulas import typeset
from course.matching.cells import Cell

COLOUR_CODES = re.compile(r"\x1b\[[\d;]*m")  # in the tracebacks of a real kernel
DOCSTRING = re.compile(r'"""[\s\S]*?"""')
MAX_COLOURED = 50_000  # characters of code
LEXER = PythonLexer(stripnl=False)
FORMATTER = HtmlFormatter(nowrap=True)


def cell_html(cell: Cell, outputs: bool = True, marked_lines: Collection[int] = ()) -> Markup:
    if cell.kind == "markdown":
        return Markup('<div class="prose">{}</div>').format(text_html(cell.source, cell))
    shown = [output_html(output) for output in cell.outputs] if outputs else []
    code = [code_html(cell.source, marked_lines)] if cell.source else []
    return Markup("").join(code + shown)


def text_html(source: str, cell: Cell | None = None) -> Markup:
    """Markdown with its formulas, and with the pictures that are attached to its cell."""
    return Markup(typeset(markup.from_markdown(source, cell.attachments if cell else None)))


@lru_cache(maxsize=1000)  # these are the same on each student's page
def line_html(source: str) -> Markup:
    """The same for a title or a rubric's item, which is no paragraph."""
    return Markup(typeset(markup.from_markdown(source, one_line=True)))


def without_given_docstrings(cell: Cell, given: Cell) -> Cell:
    """A docstring that the student was given would push their own lines off the screen."""
    if cell.kind != "code":
        return cell
    source = cell.source
    for docstring in DOCSTRING.findall(given.source):
        if "\n" in docstring:
            source = source.replace(docstring, '"""…"""')
    return replace(cell, source=source)


def code_html(source: str, marked_lines: Collection[int] = ()) -> Markup:
    """Lines count from 1."""
    if len(source) > MAX_COLOURED:
        return Markup('<pre class="code">{}</pre>').format(source)
    lines = [
        f"<mark>{line}</mark>" if number in marked_lines else line
        for number, line in enumerate(_coloured(source).split("\n"), 1)
    ]
    return Markup('<pre class="code">' + "\n".join(lines) + "</pre>")


@lru_cache(maxsize=1000)  # many students leave a cell as it was, or answer alike
def _coloured(source: str) -> str:
    return highlight(source, LEXER, FORMATTER).removesuffix("\n")


def output_html(output: dict[str, Any]) -> Markup:
    if output["output_type"] == "error":
        return _plain("\n".join(output["traceback"]), "output bad")
    if output["output_type"] == "stream":
        return _plain(output["text"], "output")
    data = output["data"]
    for mime in ("image/png", "image/jpeg", "image/gif"):
        if mime in data:
            return Markup('<img class="output" alt="A plot" src="data:{};base64,{}">').format(
                mime, data[mime]
            )
    for mime, to_html in markup.TO_HTML.items():
        if mime in data:
            return Markup(f'<div class="output prose">{typeset(to_html(data[mime]))}</div>')
    return _plain(data.get("text/plain", ""), "output")


def _plain(text: str, classes: str) -> Markup:
    return Markup(f'<pre class="{classes}">{escape(COLOUR_CODES.sub("", text).rstrip())}</pre>')
