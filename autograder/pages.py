"""Fills in the HTML templates. Values are escaped, so users' text stays text."""

from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.display import cell_html, line_html, text_html
from course.disk import replace_file


def points(number: float, digits: int = 2) -> str:
    return f"{round(number, digits) + 0.0:g}"  # adding 0.0 turns -0.0 into 0.0


def mailto(address: str) -> str:
    return f"mailto:{quote(address, safe='@/')}"


def unticked(message: str) -> str:
    """A terminal's message, without the backticks around its commands."""
    return message.replace("`", "")


ENVIRONMENT = Environment(
    loader=PackageLoader("autograder"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters |= {
    show.__name__: show for show in (cell_html, line_html, text_html, mailto, unticked)
}
ENVIRONMENT.globals["points"] = points


def render(template: str, **values: object) -> str:
    """`template` is a path under autograder/templates."""
    return ENVIRONMENT.get_template(template).render(values)


def save_page(path: Path, html: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, html.encode(errors="replace"))
    return path
