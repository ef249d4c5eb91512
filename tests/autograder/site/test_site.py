"""A small course of an instructor's own notebooks, published and read in a browser."""

import io
import math
import shutil
import zipfile
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from autograder.errors import UserError
from autograder.site.blocks import read_page
from autograder.site.frames import MAX_FRAMES, thinned
from autograder.site.publish import publish
from autograder.site.running import OUTPUTS, Released
from autograder.store.folder import Course
from course.disk import read_folder
from course.matching.cells import WRITTEN_STUB

ANSWER = "sum(value * value for value in values) / len(values)"
STUB = "def mean_square(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
SOLVED = (
    f"def mean_square(values):\n    ### BEGIN SOLUTION\n    return {ANSWER}\n    ### END SOLUTION"
)
ROLE = {"schema_version": 3, "grade": False, "solution": True, "locked": False, "task": False}
ESSAY = ROLE | {"grade_id": "why", "grade": True, "points": 1}
SLIDER = """\
import matplotlib.pyplot as plt
from course.plots.sliders import slider

def paint(red, blue):
    plt.figure(figsize=(2, 1), facecolor=(red, 0, blue))

slider(paint, red=([0, 0.5, 1], 0), blue=([0, 1], 1), alt="A patch of colour")"""


def lecture(answer):
    essay = WRITTEN_STUB if answer == STUB else "A negative times a negative is positive."
    return [
        new_markdown_cell("# Squares & *roots*\n\nIt costs $5 to $10.\n\nYet $x^2 \\ge 0$."),
        new_markdown_cell("### Parabolas\n\n![far](https://example.invalid/a.png)\n\n$$y = x^2$$"),
        new_code_cell(SLIDER),
        new_markdown_cell(
            "Why?\n\n<details><summary>Answer</summary>\n\nSigns cancel.\n\n</details>"
        ),
        new_code_cell(answer, metadata={"nbgrader": ROLE | {"grade_id": "mean_square"}}),
        new_code_cell("result = mean_square([3, 4])"),
        new_code_cell("print(result)"),
        new_code_cell("\n".join(f"print('line', {n} * 111)" for n in range(50))),
        new_markdown_cell(essay, metadata={"nbgrader": ESSAY}),
        new_markdown_cell("## Long\n\n" + "A sentence that goes on. " * 90),
        new_markdown_cell("\n".join(f"1. Item {n}" for n in range(40))),
    ]


def save(course, step, cells, name="week 1/notes.ipynb"):
    path = course.root / step / name
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    (folder / "nbgrader_config.py").write_text("c.Mlcourse.title = 'DS <310>'")
    course = Course.open(folder)
    save(course, "source", lecture(SOLVED))
    save(course, "release", lecture(STUB))
    publish(course)
    return course


@pytest.fixture
def course(published, tmp_path):
    return Course.open(shutil.copytree(published.root, tmp_path / "course"))


def test_the_book_and_the_slides_in_a_browser(published, browser):
    site, page, asked, errors = published.root / "site", browser.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))

    def colour():
        page.wait_for_selector(".slider:not(.behind) img")
        with Image.open(io.BytesIO(page.locator(".slider img").screenshot())) as shown:
            centre = shown.convert("RGB").getpixel((shown.width // 2, shown.height // 2))
        return [round(2 * part / 255) / 2 for part in centre]

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "index.html").as_uri())
    assert page.title() == "DS <310>"
    page.click(".card .name")
    page.wait_for_selector("mjx-container[display]")
    text = page.inner_text("article")
    assert "It costs $5 to $10." in text and "line 5439" in text and "# YOUR CODE HERE" in text
    assert page.locator(".math").first.evaluate("formula => formula.lastChild.data") == "."
    assert "Write your answer in the notebook." in text and "Double-click" not in text
    assert "12.5" not in text and "Error:" not in text
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert colour() == [0, 0, 1]
    page.get_by_label("red").press("ArrowRight")
    page.get_by_label("blue").press("ArrowLeft")
    assert colour() == [0.5, 0, 0]

    page.set_viewport_size({"width": 1280, "height": 720})
    page.click(".links >> text=Slides")
    page.wait_for_selector("mjx-container", state="attached")
    revealed = 0
    for _ in range(page.locator(".slide").count()):
        if page.locator(".current .slider").count():
            page.keyboard.press("ArrowUp")
            assert colour() == [0.5, 0, 1]
        if page.locator(".current details").count():
            assert not page.is_visible("text=Signs cancel")
            page.keyboard.press("Space")
            revealed += page.is_visible("text=Signs cancel")
        bottom, right = page.evaluate("""() => {
            const boxes = [...document.querySelectorAll('.current .body > *')]
                .map(each => each.getBoundingClientRect());
            return ['bottom', 'right'].map(side => Math.max(...boxes.map(box => box[side])));
        }""")
        assert bottom <= 720 and right <= 1280
        page.keyboard.press("ArrowRight")
    assert revealed == 1 and "Item 39" in page.inner_text(".current")

    page.goto((site / "search.html").as_uri() + "?q=cancel")
    page.wait_for_selector("#search-results a:has-text('Squares & roots')")
    assert all(url.startswith((site.as_uri(), "data:")) for url in asked)

    def serve(route):
        route.fulfill(path=site / unquote(urlsplit(route.request.url).path[1:]))

    page.route("http://localhost/**", serve)  # only a served site has excerpts
    page.goto("http://localhost/search.html?q=costs")
    page.wait_for_selector("#search-results .context mjx-container >> nth=1")
    excerpt = page.inner_text("#search-results .context")
    assert "$5 to $10. Yet" in excerpt and "\\" not in excerpt and "Slides" not in excerpt
    assert errors == []


def test_an_edit_to_the_prose_runs_nothing_and_keeps_the_instructors_files(course):
    (course.root / "site" / "CNAME").write_text("ml.example.edu")
    (course.root / "site/.git/refs/heads").mkdir(parents=True)
    save(course, "release", [*lecture(STUB), new_markdown_cell("A new remark.")])
    assert publish(course).ran == []
    assert "A new remark." in (course.root / "site/week 1/notes.html").read_text()
    assert (course.root / "site" / "CNAME").exists()
    assert (course.root / "site/.git/refs/heads").is_dir()


def test_a_failing_cell_is_named_and_the_last_site_stays(course):
    before = read_folder(course.root / "site")
    cells = [new_markdown_cell("# Two"), new_code_cell("import solutions.descent")]
    save(course, "release", cells, "week 2/more.ipynb")
    with pytest.raises(UserError, match=r"more.ipynb, cell 2 \(`import solutions.*ModuleNotFound"):
        publish(course)
    assert read_folder(course.root / "site") == before


def test_an_answer_in_the_prose_stops_the_site(course):
    save(course, "release", [*lecture(STUB), new_markdown_cell(f"Try `{ANSWER}`.")])
    with pytest.raises(UserError, match=r"notes\.html gives away mean_square of week 1"):
        publish(course)
    assert ANSWER not in (course.root / "site/week 1/notes.html").read_text()


def test_a_withdrawn_notebook_is_not_published_in_the_kit(course):
    (course.root / "release").rename(course.root / "out")
    (course.root / "nbgrader_config.py").write_text("c.CourseDirectory.release_directory = 'out'")
    course = Course.open(course.root)
    with zipfile.ZipFile(course.root / "kit.zip", "w") as kit:
        for name in ("start.ipynb", "week 1/notes.ipynb", "exam/exam.ipynb"):
            kit.writestr(f"kit/{name}", '{"cells": []}')
    with pytest.raises(UserError, match=r"kit\.zip still holds exam/exam\.ipynb"):
        publish(course)
    assert not (course.root / "site" / "kit.zip").exists()


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("<div>a</div>\nOne <b>whole</b> line", ["<div>a</div>", "<p>\nOne <b>whole</b> line</p>"]),
        ("<style>\np > b { color: red }\n</style>\n\nText", ["<p>Text</p>"]),
        ("`<style>a</style>`", ["<p><code>&lt;style&gt;a&lt;/style&gt;</code></p>"]),
        ("See [week 9](../w9/later.ipynb).", ["<p>See week 9.</p>"]),
        (
            "<details><table><tbody><tr><td>1</td></tr></tbody></table></details>",
            [
                '<details><div class="wide"><table><tbody><tr><td>1</td></tr></tbody></table></div>'
                "</details>"
            ],
        ),
    ],
)
def test_raw_html_and_links(tmp_path, typed, shown):
    notebook = Released("w1/notes.ipynb", [new_markdown_cell(typed)], {}, frozenset())
    (tmp_path / notebook.key).mkdir()
    (tmp_path / notebook.key / OUTPUTS).write_text("[]")
    assert [block.html for block in read_page(notebook, tmp_path, []).blocks] == shown


def test_someone_elses_site_is_not_replaced(course):
    (course.root / "site" / ".published").unlink()
    with pytest.raises(UserError, match="did not write"):
        publish(course)


@pytest.mark.parametrize("lengths", [(450,), (5000,), (33, 51), (20, 20, 20), (2,) * 12])
def test_thinning_keeps_the_first_setting_and_even_steps(lengths):
    kept = thinned({f"x{n}": (range(size), size // 3) for n, size in enumerate(lengths)})
    assert MAX_FRAMES / 2 < math.prod(map(len, kept.values())) <= MAX_FRAMES
    for values, size in zip(kept.values(), lengths, strict=True):
        assert size // 3 in values
        assert len({b - a for a, b in pairwise(values)}) <= 1
