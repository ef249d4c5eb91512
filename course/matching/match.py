"""Decide which of a student's cells stands for which cell of the master.

Students copy, move, delete and retype cells, and some editors drop the metadata. So:

1. Weigh the evidence that each of their cells is each of the master's.
2. Choose the pairs with the most weight that keep both notebooks in order.
3. Add the pairs that are sure though out of order: those cells were moved.

Every table here has a row for each of the student's cells and a column for each of the master's.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from course.matching.cells import Cell, MasterCell, Role

# The weight of each kind of evidence.
SAME_GRADE_ID = 100
SAME_ID = 60
SAME_TEXT = 30
SAME_FUNCTION = 20
SIMILAR_TEXT = 10
HINT = 1

SURE = 20  # from this weight up, a pair holds wherever the cell has been moved
ANSWER_FACTOR = 3  # sure answers are the cells to hold still: the student's own cells go with them
SIMILAR = 0.7  # the share of their text that similar cells have in common
UNEDITED = 85  # the same, in per cent, for a cell that still counts as the master's text
COMPARED = 400  # characters, from the start of each cell


@dataclass(frozen=True)
class Match:
    """The student's cell that stands for one of the master's."""

    index: int  # in the student's notebook
    in_order: bool
    sure: bool  # False if little but its place speaks for it


def match(cells: Sequence[Cell], master_cells: Sequence[MasterCell]) -> dict[int, Match]:
    """The match for each of the master's cells that has one, by its place in the master."""
    if _keeps_its_shape(cells, master_cells):
        return {at: Match(at, in_order=True, sure=True) for at in range(len(cells))}
    weights = _weights(cells, master_cells)
    sure_answers = (weights >= SURE) & _answer_columns(master_cells)
    matches = {}
    for row, column in _align(np.where(sure_answers, ANSWER_FACTOR * weights, weights)):
        sure = weights[row, column] >= SURE or _fits_answer(cells[row], master_cells[column])
        matches[column] = Match(row, in_order=True, sure=bool(sure))
    return _with_moved_cells(matches, weights)


def _keeps_its_shape(cells: Sequence[Cell], master_cells: Sequence[MasterCell]) -> bool:
    """The usual case: each cell has both ids of the master's in its place. Nothing outweighs it."""
    theirs = [(cell.id, cell.grade_id) for cell in cells]
    given = [(cell.released.id, cell.name) for cell in master_cells]
    return theirs == given and all(cell.id for cell in cells)


def _with_moved_cells(matches: dict[int, Match], weights: np.ndarray) -> dict[int, Match]:
    """Add each sure pair, the heaviest first. It displaces a guess, but no other sure pair."""
    sure_pairs = np.argwhere(weights >= SURE).tolist()
    sure_pairs.sort(key=lambda pair: -weights[pair[0], pair[1]])
    for row, column in sure_pairs:
        if column in matches and matches[column].sure:
            continue
        if any(other.index == row and other.sure for other in matches.values()):
            continue
        matches = {at: other for at, other in matches.items() if other.index != row}
        matches[column] = Match(row, in_order=False, sure=True)
    return matches


def is_merged(
    at: int, cells: Sequence[Cell], master_cells: Sequence[MasterCell], matches: dict[int, Match]
) -> bool:
    """Is this given code now part of a neighbour? If it were put back, it would run twice."""
    given = master_cells[at].released
    if master_cells[at].role is not Role.GIVEN or given.kind != "code":
        return False
    for near in (at - 1, at + 1):
        if near not in matches or not master_cells[near].editable:
            continue
        if given.text in master_cells[near].released.text:  # it was there all along
            continue
        theirs = cells[matches[near].index]
        if theirs.kind == "code" and f"\n{given.source.strip()}\n" in f"\n{theirs.source}\n":
            return True
    return False


def likeness(
    cells: Sequence[Cell], master_cells: Sequence[MasterCell], matches: dict[int, Match]
) -> float:
    """The share of the master's functions that is here, or of its given text if that is more.

    Ids don't count: other assignments often have the same ones.
    """
    defined = {name for cell in cells for name in cell.functions}
    has_function, has_text = [], []
    for at, master_cell in enumerate(master_cells):
        if master_cell.role is Role.ANSWER:
            if asked := master_cell.solved.functions:
                has_function.append(bool(asked & defined))
        elif given := master_cell.released.text:
            theirs = cells[matches[at].index].text if at in matches else ""
            has_text.append(fuzz.ratio(theirs[:COMPARED], given[:COMPARED]) >= UNEDITED)
    return max(_share(has_function), _share(has_text))


def _share(facts: list[bool]) -> float:
    return sum(facts) / len(facts) if facts else 0


def _weights(cells: Sequence[Cell], master_cells: Sequence[MasterCell]) -> np.ndarray:
    """How much speaks for each pair."""
    released = [master_cell.released for master_cell in master_cells]
    same_grade_id = _same([c.grade_id for c in cells], [c.grade_id for c in released])
    same_id = _same([c.id for c in cells], [c.id for c in released])
    same_text = _same([c.text for c in cells], [c.text for c in released])
    # All blank answers read alike, so their text says nothing about which one this is.
    same_text &= ~_answer_columns(master_cells)

    weights = np.zeros((len(cells), len(master_cells)))
    weights += SAME_GRADE_ID * same_grade_id
    weights += SAME_ID * same_id
    weights += SAME_TEXT * same_text
    weights += SAME_FUNCTION * _defines_what_is_asked(cells, master_cells)

    # Weaker evidence counts only among the cells, on both sides, that no id accounts for.
    identified = same_grade_id | same_id
    rows = np.flatnonzero(~identified.any(axis=1)).tolist()
    columns = np.flatnonzero(~identified.any(axis=0)).tolist()
    weights[np.ix_(rows, columns)] += _weak_weights(
        [cells[row] for row in rows], [master_cells[column] for column in columns]
    )
    return weights


def _weak_weights(cells: Sequence[Cell], master_cells: Sequence[MasterCell]) -> np.ndarray:
    """From similar text and from hints. Together they stay below SURE."""
    theirs = [cell.text[:COMPARED] for cell in cells]
    given = [master_cell.released.text[:COMPARED] for master_cell in master_cells]
    # These are 32-bit floats. Their 64-bit sums in `_align` are exact, so ties stay ties.
    in_common = process.cdist(theirs, given, scorer=fuzz.ratio) / 100
    weights = SIMILAR_TEXT * in_common * (in_common >= SIMILAR)
    # Any cell in an answer's place may be that answer, and more so if it keeps some of the stub.
    weights += HINT * (1 + in_common) * _answer_columns(master_cells)
    for column, master_cell in enumerate(master_cells):
        if master_cell.role is Role.ANSWER:
            weights[:, column] += [HINT * _fits_answer(cell, master_cell) for cell in cells]
    same_kind = np.equal.outer(
        [cell.kind == "code" for cell in cells],
        [master_cell.released.kind == "code" for master_cell in master_cells],
    )
    return weights * same_kind


def _answer_columns(master_cells: Sequence[MasterCell]) -> np.ndarray:
    return np.array([master_cell.role is Role.ANSWER for master_cell in master_cells], dtype=bool)


def _same(theirs: list[str], masters: list[str]) -> np.ndarray:
    """True where the two strings are equal and not empty."""
    columns_with = defaultdict(list)
    for column, value in enumerate(masters):
        columns_with[value].append(column)
    table = np.zeros((len(theirs), len(masters)), dtype=bool)
    for row, value in enumerate(theirs):
        if value:
            for column in columns_with[value]:
                table[row, column] = True
    return table


def _defines_what_is_asked(cells: Sequence[Cell], master_cells: Sequence[MasterCell]) -> np.ndarray:
    """True where the student's cell defines a function that the answer is meant to."""
    table = np.zeros((len(cells), len(master_cells)), dtype=bool)
    for column, master_cell in enumerate(master_cells):
        if master_cell.role is Role.ANSWER:
            asked = master_cell.solved.functions
            table[:, column] = [bool(asked & cell.functions) for cell in cells]
    return table


def _fits_answer(cell: Cell, master_cell: MasterCell) -> bool:
    """For an answer with no function: is the cell still blank, or does it set what is asked for?"""
    if master_cell.role is not Role.ANSWER or master_cell.solved.functions:
        return False
    return cell.text == master_cell.released.text or bool(cell.names & master_cell.solved.names)


def _align(weights: np.ndarray) -> list[tuple[int, int]]:
    """The (row, column) pairs with the most weight in which rows and columns both keep order.

    This is Needleman and Wunsch's alignment with free gaps. A tie goes to the earlier column.
    """
    rows, columns = weights.shape
    # best[r, c] is the most weight to be had from the first r rows and the first c columns.
    best = np.zeros((rows + 1, columns + 1))
    for row in range(rows):
        without_row = best[row, 1:]
        with_pair = best[row, :-1] + weights[row]
        # The running maximum is the third choice: to do without the column.
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(without_row, with_pair))

    # Walk back from the far corner, and see which choice gave each total.
    pairs = []
    row, column = rows, columns
    while row > 0 and column > 0:
        if best[row, column] == best[row, column - 1]:
            column -= 1
        elif best[row, column] == best[row - 1, column]:
            row -= 1
        else:
            row -= 1
            column -= 1
            pairs.append((row, column))
    return pairs
