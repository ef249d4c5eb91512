"""Rubrics as instructors write them, and the order in which answers come."""

from itertools import pairwise

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.errors import UserError
from autograder.marking.piles import BATCH, Pile, Waiting, Written, similar_order
from autograder.policy.rubrics import following_master, in_use, split_rubric
from autograder.release.publish import release
from tests.courses import essay, light_cells, plain_course, role, write_master

ITEMS = [("Names the scale, at length", 1.5), ("Guesses", -1)]


@pytest.mark.parametrize(
    "rubric",
    [
        "Rubric:\n- 1.5: Names the scale, at length\n- -1: Guesses",
        "### RUBRIC\n\n* +1,5 points: Names the scale,\n  at length\n\n* −1 pt: Guesses",
        "**Rubric**\n1. (1.5) Names the scale, at length\n2. [-1] Guesses",
        "Rubric\n- Names the scale, at length (1.5 marks)\n- Guesses (-1).",
    ],
)
def test_a_rubric_is_read_as_people_write_it(rubric):
    assert split_rubric(f"Yes.\n\n{rubric}", is_code=False) == ("Yes.", ITEMS)
    comments = "\n".join(f"    # {line}" for line in rubric.split("\n"))
    assert split_rubric(f"x = 1\n{comments}", is_code=True)[1] == ITEMS


def test_no_rubric_is_released_and_a_faulty_item_is_named(tmp_path):
    why, item = essay("why", 2), "Says that the largest scale dominates"
    why.source += f"\n\nRubric:\n- 2: {item}\n- Is brief"
    course = plain_course(tmp_path, [*light_cells(), why])
    assert any("'Is brief' has no points" in note for note in release(course))
    assert item not in (course.path("release", "ps1") / "ps1.ipynb").read_text()

    write_master(course, [why, new_markdown_cell(f"Hint: {item}")])
    with pytest.raises(UserError, match="gives away the rubric of why"):
        release(course)
    source = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION\n# Rubric:\n# - 2: Is 1"
    plot = new_code_cell(source, metadata=role("plot", solution=True, grade=True, points=2))
    write_master(course, [plot])
    with pytest.raises(UserError, match="students would see the rubric"):
        release(course)


def test_an_items_opposite_is_not_taken_for_its_rewording():
    rubric = following_master([], [("Covers zero", 2)])
    assert [item.id for item in in_use(following_master(rubric, [("Covers zero too", 1)]))] == [1]
    assert [item.id for item in in_use(following_master(rubric, [("Forgets zero", -1)]))] == [2]


def test_similar_answers_come_one_after_another():
    kinds = ["the scale is large", "we overfit the noise", "因为尺度很大"]
    texts = [f"{kinds[number % 3]} {number}" for number in range(30)]
    order = [number % 3 for number in similar_order(texts)]
    assert sorted(order) == sorted([0, 1, 2] * 10)
    assert sum(kind != following for kind, following in pairwise(order)) == 2


def test_a_large_pile_is_read_only_as_the_markers_come_to_it():
    read = []

    def written(student):
        read.append(student)
        return Written(["the scale is large", "we overfit"][int(student) % 2])

    students = [str(number) for number in range(2 * BATCH + 1)]
    pile = Pile(written, {student: Waiting(student, "") for student in students})
    pile.order_the_top()
    assert len(read) == BATCH
    marked = []
    while pile.waiting:
        pile.order_the_top()
        marked.append(pile.waiting.pop(next(iter(pile.waiting))).student)
    assert sorted(marked) == sorted(read) == sorted(students)
    assert sum(int(one) % 2 != int(other) % 2 for one, other in pairwise(marked)) <= 4
