"""A notebook and its outputs as a list of blocks of HTML, which the book and the slides share."""

import base64
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from urllib.parse import quote, unquote

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from autograder import markup
from autograder.display import COLOUR_CODES, code_html
from autograder.pages import render
from autograder.site.frames import SLIDER
from autograder.site.pictures import compact
from autograder.site.running import WAITING, Output, Released, outputs_of
from course.matching.cells import PLACEHOLDER, Role, role_of

FIGURES = "_figures"  # the site's folder of all figures and frames
QUALITY = 85
WIDGET = "application/vnd.jupyter.widget-view+json"
STRINGS = r'(?:\s*f?"(?:[^"\\\n]|\\.)*")+'
DESCRIBE = re.compile(rf"(?m)^ *describe\({STRINGS},?\s*\)$\n?")
SLIDER_ALT = re.compile(rf",\s*alt={STRINGS}")
IMPORT = re.compile(r"(?m)^(?:from \S+ )?import (?:\([^)]*\)|.*)|^[%#].*")
# Markdown shows these tags as they were typed, which suits an answer but not a lecture.
NOT_SHOWN = re.compile(r"(?is)<(script|style|iframe)\b[^<>]*>.*?</\1>")
INLINE = re.compile("a|b|br|code|del|em|i|ins|kbd|mark|s|small|span|strong|sub|sup|tt|u")


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    DISPLAY = auto()  # a formula on its own line, a list or a table
    ANSWER = auto()  # folded away
    SETUP = auto()
    CODE = auto()
    STUB = auto()
    TEST = auto()
    DRAWING = auto()  # code that makes a figure
    OUTPUT = auto()
    FIGURE = auto()


@dataclass(frozen=True)
class Block:
    kind: Kind
    html: str
    text: str = ""  # for code, its source
    level: int = 0  # of a heading
    slide_type: str = ""  # as set in Jupyter's property inspector, on the cell that it came from


@dataclass
class Page:
    notebook: Released
    blocks: list[Block] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # that it shows or links to


def read_page(notebook: Released, runs: Path, notebooks: Collection[str]) -> Page:
    """`notebooks` are the paths of all that have a page, for links between them."""
    page, outputs = Page(notebook), outputs_of(notebook, runs)
    for frame in (runs / notebook.key).glob("*.webp"):
        page.files[f"{FIGURES}/{frame.name}"] = frame.read_bytes()
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "markdown":
            blocks = _markdown(cell, page, notebooks)
        elif number in outputs and cell.source.strip():
            shown = [_output(output, page, notebooks) for output in outputs[number]]
            blocks = [_code(cell, shown), *shown]
        else:
            continue
        slide_type = cell.metadata.get("slideshow", {}).get("slide_type", "")
        for block in blocks:
            _add(page.blocks, replace(block, slide_type=slide_type))
            if slide_type in ("slide", "subslide"):  # only its first block starts a slide
                slide_type = ""
    return page


def _add(blocks: list[Block], block: Block) -> None:
    """Setup cells in a row are folded as one, and a reader has no need to be told to run them."""
    if block.kind is Kind.SETUP and blocks:
        if blocks[-1].kind is Kind.SETUP:
            block = code_block(Kind.SETUP, f"{blocks.pop().text}\n\n{block.text}")
        elif blocks[-1].text.startswith("Run this setup cell"):
            blocks.pop()
    blocks.append(block)


def line_html(source: str) -> str:
    """A line of Markdown, such as a title."""
    return str(_with_formulas(markup.from_markdown(source, one_line=True)))


def code_block(kind: Kind, source: str) -> Block:
    html = render("site/code.html", kind=kind.name.lower(), code=code_html(source))
    return Block(kind, html, source)


def _markdown(cell: NotebookNode, page: Page, notebooks: Collection[str]) -> list[Block]:
    source, notes = cell.source, []
    if role_of(cell.metadata) is Role.ANSWER:  # its placeholder says what to do in Jupyter
        source = PLACEHOLDER.sub("", source)
        notes = [_note("Write your answer in the notebook.")]
    html = markup.from_markdown(source, cell.get("attachments"))
    return [*_prose(_linked(html, page, notebooks)), *notes]


def _code(cell: NotebookNode, outputs: list[Block]) -> Block:
    role, source = role_of(cell.metadata), cell.source.strip("\n")
    if role is Role.ANSWER:
        return code_block(Kind.STUB, source)
    if role is Role.TEST:
        return code_block(Kind.TEST, source)
    source = DESCRIBE.sub("", source).rstrip()  # alt text belongs to the figure
    if any(output.kind is Kind.FIGURE for output in outputs):
        return code_block(Kind.DRAWING, SLIDER_ALT.sub("", source))
    if "setup" in cell.metadata.get("tags", []):
        return code_block(Kind.SETUP, source)
    if "import " in source and not IMPORT.sub("", source).strip():
        return code_block(Kind.SETUP, source)
    return code_block(Kind.CODE, source)


def _output(output: Output, page: Page, notebooks: Collection[str]) -> Block:
    data = output.get("data", {})
    if output == WAITING:
        return _note("Solve the exercises above in your notebook to see what this gives.")
    if SLIDER in data:
        return Block(Kind.FIGURE, render("site/slider.html", folder=FIGURES, **data[SLIDER]))
    if WIDGET in data:
        return _note("This is interactive in the notebook.")
    for mime in ("image/png", "image/jpeg"):
        if mime in data:
            picture = compact(base64.b64decode(data[mime]), QUALITY)
            page.files[f"{FIGURES}/{picture.name}"] = picture.content
            alt = output["metadata"].get(mime, {}).get("alt", "A figure made by the code above")
            html = render("site/figure.html", folder=FIGURES, picture=picture, alt=alt)
            return Block(Kind.FIGURE, html)
    for mime, to_html in markup.TO_HTML.items():
        if mime in data:
            shown = _linked(to_html(data[mime]), page, notebooks)
            kind = Kind.FIGURE if shown.img else Kind.OUTPUT
            return Block(kind, f'<div class="result wide">{shown}</div>', shown.get_text())
    text = COLOUR_CODES.sub("", output.get("text") or data.get("text/plain", ""))
    return text_block(text.rstrip())


def text_block(text: str) -> Block:
    return Block(Kind.OUTPUT, render("site/output.html", text=text), text)


def _note(text: str) -> Block:
    return Block(Kind.OUTPUT, f'<p class="remark">{text}</p>', text)


def _prose(soup: BeautifulSoup) -> Iterator[Block]:
    for typed in soup.find_all(string=NOT_SHOWN):
        if not typed.find_parent(["code", "pre"]):
            typed.replace_with(NOT_SHOWN.sub("", str(typed)))
    for table in soup.select("table"):
        table.wrap(soup.new_tag("div", attrs={"class": "wide"}))
    for element in _parts(soup):
        text = element.get_text().strip()
        if not text and not element.img and element.name != "img":
            continue
        if text and re.fullmatch("h[1-6]", element.name):
            yield Block(Kind.HEADING, element.decode_contents(), text, int(element.name[1]))
        elif element.name == "details":
            yield Block(Kind.ANSWER, str(element), text)
        elif element.name == "img" or (element.img and not text):
            yield Block(Kind.FIGURE, f"<figure>{element}</figure>")
        elif element.name == "p" and not text.startswith(r"\["):
            yield Block(Kind.PARAGRAPH, str(element), text)
        else:
            yield Block(Kind.DISPLAY, str(element), text)


def _parts(soup: BeautifulSoup) -> Iterator[Tag]:
    """Its top elements. Words that raw HTML leaves between them become a paragraph."""
    loose = soup.new_tag("p")
    for element in list(soup.children):
        if isinstance(element, Tag) and not INLINE.fullmatch(element.name):
            yield from (loose, element)
            loose = soup.new_tag("p")
        else:
            loose.append(element)
    yield loose


def _with_formulas(html: str) -> BeautifulSoup:
    """With MathJax's own delimiters, so that it takes no other dollar for a formula."""
    soup = BeautifulSoup(html, "html.parser")
    for formula in soup.select("span.math"):
        typed = formula.get_text().strip()
        if typed.startswith("$") and not typed.startswith("$$"):
            formula.string = rf"\({typed[1:-1]}\)"
        else:
            formula.string = rf"\[{typed.removeprefix('$$').removesuffix('$$')}\]"
    return soup


def _linked(html: str, page: Page, notebooks: Collection[str]) -> BeautifulSoup:
    """Links lead to pages, and a picture on another host becomes a link to it."""
    soup = _with_formulas(html)
    for image in soup.select("img[src]"):
        address = str(image["src"])
        if re.match("(?i)(https?:)?//", address):
            link = soup.new_tag("a", href=address, string=f"{image.get('alt', 'Picture')} ↗")
            image.replace_with(link)
        else:
            page.files |= _file_at(address, page.notebook)
    for link in soup.select("a[href]"):
        address, mark, place = str(link["href"]).partition("#")
        if (path := _in_kit(address, page.notebook)) in notebooks:
            link["href"] = f"../{quote(path.removesuffix('.ipynb'))}.html{mark}{place}"
        elif path.endswith(".ipynb") and ":" not in address and path not in page.notebook.files:
            link.unwrap()  # it is not released yet
        else:
            page.files |= _file_at(address, page.notebook)
    return soup


def _in_kit(address: str, notebook: Released) -> str:
    path = unquote(address.partition("?")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(notebook.path), path))


def _file_at(address: str, notebook: Released) -> Mapping[str, bytes]:
    path = _in_kit(address, notebook)
    return {path: notebook.files[path]} if path in notebook.files else {}
