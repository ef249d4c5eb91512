"""Draws a competition from labelled rows and a secret seed, and keeps it in a folder."""

import csv
import filecmp
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from autograder.errors import UserError
from autograder.store.folder import Course
from course.arrays import Vector
from course.competition import write_entry
from course.data import Dataset

POOLS = Path(__file__).parent / "pools"


@dataclass(frozen=True)
class Recipe:
    """What is asked, and how many rows go where. The unseen rows are as many as the test rows."""

    title: str
    metric: str
    train: int
    test: int


BUILT_IN = {
    "fashion": Recipe("Fashion-MNIST", "accuracy", train=10_000, test=4_000),
    "ames": Recipe("Ames house prices", "log-rmse", train=1_300, test=600),
}
HOMEWORK = {"fashion": "hw1", "ames": "hw2"}  # that each built-in competition belongs to


@dataclass(frozen=True)
class Split:
    train: Dataset
    test: Dataset
    unseen: Dataset  # never handed out: students' code is rerun on it
    ids: Vector  # of the test rows
    public: Vector  # which test rows the leaderboard scores before the close


@dataclass(frozen=True)
class Competition:
    """A drawn competition. All of its folder is secret, except `student_files`."""

    folder: Path
    title: str
    metric: str

    @classmethod
    def open(cls, course: Course, name: str) -> Self:
        known = drawn(course)
        if name not in known:
            raise UserError(
                f"There is no competition {name!r}. This course has: {', '.join(known) or 'none'}. "
                "`mlcourse leaderboard create` makes one."
            )
        folder = home(course) / name
        return cls(folder, **json.loads((folder / "about.json").read_bytes()))

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def student_files(self) -> Path:
        return self.folder / "data"

    @property
    def solution_file(self) -> Path:
        return self.folder / "solution.csv"

    @property
    def leaderboard_file(self) -> Path:
        return self.folder / "leaderboard.db"

    @property
    def tokens_file(self) -> Path:
        """The teams' tokens that staff were given, one a line, so that they can be listed again."""
        return self.folder / "tokens.txt"

    @property
    def course_folder(self) -> Path:
        return self.folder.parents[2]

    @property
    def backups(self) -> Path:
        """Its own folder among the course's backups."""
        private = self.folder.parent.parent
        return private / "backups" / self.name

    def train(self) -> Dataset:
        return Dataset.read(self.student_files / "train.npz")

    def class_names(self) -> list[str]:
        with np.load(self.student_files / "train.npz") as train:
            return train["class_names"].tolist()

    def unseen(self) -> Dataset:
        return Dataset.read(self.folder / "unseen.npz")


def home(course: Course) -> Path:
    return course.private / "competitions"


def drawn(course: Course) -> list[str]:
    """The names of the course's competitions."""
    return sorted(path.parent.name for path in home(course).glob("*/about.json"))


def draw(pool: Dataset, recipe: Recipe, seed: int) -> Split:
    random = np.random.default_rng(seed)
    ends = np.cumsum([recipe.train, recipe.test, recipe.test])
    train, test, unseen, _ = np.split(random.permutation(len(pool.y)), ends)
    ids = _new_ids(recipe.test, random)
    public = random.permutation(recipe.test) < recipe.test // 2
    return Split(pool.take(train), pool.take(test), pool.take(unseen), ids, public)


def _new_ids(count: int, random: np.random.Generator) -> Vector:
    return np.sort(random.choice(9 * count, count, replace=False)) + 10_000


def built_in_split(name: str, seed: int) -> Split:
    return draw(Dataset.read(POOLS / f"{name}.npz"), BUILT_IN[name], seed)


def write_student_files(name: str, seed: int, folder: Path) -> None:
    """Write what students get for a built-in competition. `course.competition.load` reads it."""
    _hand_out(built_in_split(name, seed), Path(folder))


def save(split: Split, recipe: Recipe, folder: Path) -> Competition:
    competition = Competition(folder, recipe.title, recipe.metric)
    _hand_out(split, competition.student_files)
    split.unseen.save(folder / "unseen.npz")
    usage = np.where(split.public, "Public", "Private")
    with competition.solution_file.open("w", newline="", encoding="utf-8") as file:
        rows = zip(split.ids.tolist(), split.test.y.tolist(), usage.tolist(), strict=True)
        csv.writer(file).writerows([("Id", "Label", "Usage"), *rows])
    # Written last: a folder without it is an interrupted draw, and may be drawn again.
    (folder / "about.json").write_text(json.dumps({"title": recipe.title, "metric": recipe.metric}))
    return competition


def set_up(course: Course) -> None:
    """Draw the built-in competitions that the course lacks, and give each homework its data."""
    for name, recipe in BUILT_IN.items():
        if not (home(course) / name / "about.json").exists():
            split = built_in_split(name, course.seed(f"competition {name}"))
            save(split, recipe, home(course) / name)
        files = Competition.open(course, name).student_files
        shutil.copytree(files, course.path("source", HOMEWORK[name]) / "data", dirs_exist_ok=True)


def carry_on(last: Competition, course: Course) -> Competition:
    """Last year's competition, for this course. Its test rows get a new order and new ids.

    Every row stays in its part. In a new draw, last year's kit would label this year's test rows.
    """
    with last.solution_file.open(newline="", encoding="utf-8") as file:
        solution = list(csv.DictReader(file))
    train = last.train()
    labels = np.array([float(row["Label"]) for row in solution]).astype(train.y.dtype)
    public = np.array([row["Usage"] == "Public" for row in solution])
    with np.load(last.student_files / "test.npz") as given:
        test = replace(train, X=given["X"], y=labels)

    random = np.random.default_rng(course.seed(f"competition {last.name}"))
    order, ids = random.permutation(len(labels)), _new_ids(len(labels), random)
    split = Split(train, test.take(order), last.unseen(), ids, public[order])
    recipe = Recipe(last.title, last.metric, len(train.y), len(labels))
    return save(split, recipe, home(course) / last.name)


def paired(course: Course, assignment: str | None, competition: str | None) -> tuple[str, str]:
    """Fill in whichever is not named: an assignment goes with the competition whose data it has."""
    if assignment and competition:
        return assignment, competition
    if assignment:
        found = [name for name in drawn(course) if has_data(course, assignment, name)]
        return assignment, found[0] if found else "fashion"
    if competition:
        found = [name for name in course.assignments() if has_data(course, name, competition)]
        return found[0] if len(found) == 1 else "hw1", competition
    return "hw1", "fashion"


def has_data(course: Course, assignment: str, competition: str) -> bool:
    given = course.path("source", assignment) / "data" / "train.npz"
    original = Competition.open(course, competition).student_files / "train.npz"
    return given.is_file() and filecmp.cmp(given, original, shallow=False)


def secret_files(course: Course) -> list[Path]:
    """The files with labels that students must predict. No copy of one may be released."""
    labels = [*home(course).glob("*/solution.csv"), *home(course).glob("*/unseen.npz")]
    return sorted([*labels, *POOLS.glob("*.npz")])


def _hand_out(split: Split, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    split.train.save(folder / "train.npz")
    np.savez_compressed(folder / "test.npz", X=split.test.X, ids=split.ids)
    one_guess = np.sort(split.train.y)[len(split.train.y) // 2]
    write_entry(split.ids, np.full(len(split.ids), one_guess), folder / "sample_entry.csv")
