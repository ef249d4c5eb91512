"""The book. Sphinx and its Furo theme give it navigation, search, and light and dark."""

import io
import re
import tempfile
import textwrap
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from bs4 import BeautifulSoup
from markupsafe import escape
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from autograder.pages import render
from autograder.site.blocks import FIGURES, Block, Kind, Page, line_html
from autograder.store.contents import entry_of
from course.disk import read_folder, write_files

UNDERLINES = '=-~^"+'  # reStructuredText's marks for a heading of each depth
COLOURS = ("color-brand-primary", "color-brand-content", "color-brand-visited")
SETTINGS = {
    "html_theme": "furo",
    "html_theme_options": {
        "light_css_variables": dict.fromkeys(COLOURS, "#00639c"),
        "dark_css_variables": dict.fromkeys(COLOURS, "#6cc0f0"),
        "top_of_page_buttons": [],
    },
    "html_css_files": ["blocks.css", "book.css"],
    "html_js_files": [
        "formulas.js",
        ("mathjax/tex-chtml.js", {"defer": "defer"}),
        ("sliders.js", {"defer": "defer"}),
        ("book.js", {"defer": "defer"}),
        ("excerpts.js", {"defer": "defer"}),
    ],
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "html_show_sphinx": False,
    "pygments_style": "a11y-light",
    "pygments_dark_style": "github-dark",
    "smartquotes": False,
}


def book(title: str, pages: Sequence[Page], has_kit: bool) -> dict[str, bytes]:
    sources = {f"{page.notebook.page}.rst": _chapter(page, has_kit) for page in pages}
    sources["index.rst"] = _front_page(title, pages, has_kit)
    with tempfile.TemporaryDirectory() as temporary, docutils_namespace():
        source, built, trees = (Path(temporary, name) for name in ("source", "built", "trees"))
        write_files(source, {name: text.encode() for name, text in sources.items()})
        # docutils refuses a line of over 10,000 characters, such as a picture pasted in Markdown.
        (source / "conf.py").touch()
        (source / "docutils.conf").write_text("[general]\nline_length_limit: 1000000000\n")
        settings = SETTINGS | {"project": title, "html_title": str(escape(title))}
        quiet = io.StringIO()
        with patch_docutils(source):
            Sphinx(source, source, built, trees, "html", settings, quiet, quiet).build()
        made = {n: c for n, c in read_folder(built).items() if not n.endswith(".map")}
    return made | _static_files()


def _static_files() -> dict[str, bytes]:
    static = read_folder(Path(__file__).with_name("static"))
    mathjax = Path(str(files("mathjax"))) / "static" / "mathjax"
    static["mathjax/LICENSE"] = (mathjax / "LICENSE").read_bytes()
    static["mathjax/tex-chtml.js"] = (mathjax / "es5" / "tex-chtml.js").read_bytes()
    for part in ("input/tex/extensions", "output/chtml/fonts/woff-v2"):
        static |= {f"mathjax/{part}/{n}": c for n, c in read_folder(mathjax / "es5" / part).items()}
    return {f"_static/{name}": content for name, content in static.items()}


def title_of(page: Page) -> tuple[Block, list[Block]]:
    """Its first top heading, or else its file's name, and all the other blocks."""
    for index, block in enumerate(page.blocks):
        if block.level == 1:
            return block, page.blocks[:index] + page.blocks[index + 1 :]
    name = page.notebook.page
    return Block(Kind.HEADING, str(escape(name)), name, 1), page.blocks


def _front_page(title: str, pages: Sequence[Page], has_kit: bool) -> str:
    cards = []
    for page in pages:
        entry = entry_of(page.notebook.path, page.notebook.cells)
        cards.append(
            {
                "notebook": page.notebook,
                "title": title_of(page)[0].html,
                "sections": [line_html(section) for section in entry.sections],
                "entry": entry,
                "cover": _cover(page),
            }
        )
    contents = "".join(f"   /{page.notebook.page}\n" for page in pages)
    return "\n".join(
        [
            ":hide-toc:\n",
            _heading(str(escape(title)), 0),
            _raw(render("site/front.html", cards=cards, has_kit=has_kit)),
            f".. toctree::\n   :hidden:\n\n{contents}",
        ]
    )


def _cover(page: Page) -> str:
    """The picture of its first slider, or else its first figure."""
    figures = [block.html for block in page.blocks if block.kind is Kind.FIGURE]
    soup = BeautifulSoup("".join(figures), "html.parser")
    image = soup.select_one(".slider img") or soup.select_one(f'img[src^="../{FIGURES}/"]')
    return str(image["src"]).removeprefix("../") if image else ""


def _chapter(page: Page, has_kit: bool) -> str:
    title, blocks = title_of(page)
    links = render("site/links.html", notebook=page.notebook, has_kit=has_kit)
    parts = [_heading(title.html, 0), _raw(links)]
    levels: list[int] = []  # of the sections that are open; Markdown may skip one, and Sphinx not
    for block in blocks:
        if block.kind is Kind.HEADING:
            levels = [*(level for level in levels if level < block.level), block.level]
            parts.append(_heading(block.html, min(len(levels), len(UNDERLINES) - 1)))
            jupyter_id = escape(block.text.replace(" ", "-"))  # which the notebook's links use
            parts.append(_raw(f'<span id="{jupyter_id}"></span>'))
        else:
            parts.append(_raw(block.html))
    return "\n".join(parts)


def _heading(html: str, depth: int) -> str:
    """As plain text with formulas, since it also goes in the contents and the search index."""
    text = " ".join(BeautifulSoup(html, "html.parser").get_text().split())
    line = re.sub(r"([!-/:-@[-`{-~])", r"\\\1", text)
    return f"{line}\n{UNDERLINES[depth] * 2 * max(len(line), 2)}\n"


def _raw(html: str) -> str:
    return f".. raw:: html\n\n{textwrap.indent(html, '   ')}\n"
