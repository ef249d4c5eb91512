"""A marker sees all that the student wrote, and none of it runs."""

import pytest
from bs4 import BeautifulSoup

from autograder.display import text_html, without_given_docstrings
from autograder.markup import from_markdown
from course.matching.cells import Cell


@pytest.mark.parametrize(
    "text",
    ["if k<n and n>3 then", "a<b and b>c", "a List<T>", "<script>alert(1)</script>", "$a<b_1*c*$"],
)
def test_what_only_looks_like_a_tag_stays_as_it_was_typed(text):
    page = BeautifulSoup(from_markdown(text), "html.parser")
    assert page.text.strip() == text and not page.find(["script", "b", "em"])


@pytest.mark.parametrize(("name", "typed"), [("Größe.png", "Größe.png"), ("a b.png", "a%20b.png")])
def test_a_pasted_picture_is_shown_whatever_its_name(name, typed):
    shown = from_markdown(f"![](attachment:{typed})", {name: {"image/png": "AAAA"}})
    assert 'src="data:image/png;base64,AAAA"' in shown


@pytest.mark.parametrize("link", ["javascript:alert(1)", "javascript&#58;1", "data:text/html,a"])
def test_no_link_runs_a_script(link):
    assert "href" not in from_markdown(f'<a href="{link}">a</a> [b]({link})')


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("2*3*4 and (a)*(b)*(c), *so*", "2*3*4 and (a)*(b)*(c), so"),
        ("from $5 to $10, or \\$2", "from $5 to $10, or $2"),
        ("`$a$` and\n\n    $b_1$\n\n```\n$c$\n```", "$a$ and $b_1$ $c$"),
        ("We have\n$$\na\n=\nb\n- c\n$$", "We have a=b−c"),
        ("so \\begin{equation}a \\not= b\\label{x}\\end{equation}", "so a≠b"),
        ("$p = 95% - q$", "p=95%−q"),
        ("|a|b|\n|-|-|\n|$P(x|y)$|high|", "a b P(x|y) high"),
        ("|a|\n|-|\n|1|2|", "|a| |-| |1|2|"),
        ("[a]: yes", "[a]: yes"),
        ("<p>k<n holds</p>", "k<n holds"),
        ("if a<b then c=d and e>f", "if a<b then c=d and e>f"),
        ("<!-- not closed\n\nyes", "<!-- not closed yes"),
        ("<font color='red'>Yes</font><!-- a note -->", "Yes"),
        ("$\\text{a<max b}$", "$\\text{a<max b}$"),
    ],
)
def test_no_part_of_an_answer_is_lost_or_changes_its_meaning(typed, seen):
    page = BeautifulSoup(text_html(typed), "html.parser")
    assert "".join(page.text.split()) == "".join(seen.split())


def test_a_formula_keeps_its_lines_and_what_is_struck_out():
    page = BeautifulSoup(text_html(r"$$a = b \\ c = \cancel{d}$$"), "html.parser")
    assert [row.text for row in page.select("mtr")] == ["a=b", "c=d"]
    assert page.select_one("[notation*=strike]").text == "d"


def test_only_a_docstring_that_was_given_is_folded():
    given = Cell("code", 'def f():\n    """Do it.\n    Well."""\n')
    own = '    """My own\n    note."""\n'
    folded = without_given_docstrings(Cell("code", given.source + own), given)
    assert folded.source == 'def f():\n    """…"""\n' + own
