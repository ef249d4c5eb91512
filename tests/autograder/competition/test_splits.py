import numpy as np
import pytest

from autograder.competition import baselines
from autograder.competition.metrics import find_metric
from autograder.competition.scoring import score_file
from autograder.competition.solution import read_solution
from autograder.store import competitions as splits
from autograder.store.competitions import Competition
from course import data
from course.competition import load, write_entry


@pytest.fixture(scope="module", params=splits.BUILT_IN)
def competition(course, request):
    splits.set_up(course)
    return Competition.open(course, request.param)


def test_no_row_is_in_two_of_lectures_training_test_and_rerun(competition):
    X_train, _, X_test, _ = load(competition.student_files)
    rows = np.vstack([getattr(data, competition.name)().X, X_train, X_test, competition.unseen().X])
    assert len({row.tobytes() for row in rows}) == len(rows)


def test_the_solution_holds_the_pools_labels_for_the_students_test_rows(competition, tmp_path):
    pool = data.Dataset.read(splits.POOLS / f"{competition.name}.npz")
    label = {row.tobytes(): y for row, y in zip(pool.X, pool.y, strict=True)}
    _, _, X_test, ids = load(competition.student_files)
    entry = write_entry(ids, [label[row.tobytes()] for row in X_test], tmp_path / "entry.csv")
    solution = read_solution(competition.solution_file, find_metric("mae"))
    assert score_file(entry, solution).private == score_file(entry, solution).public == 0
    assert score_file(competition.student_files / "sample_entry.csv", solution).public > 1


def test_hw1_gets_the_students_files_and_no_secret(course, competition):
    folder = course.path("source", "hw1") / "data"
    assert {path.name for path in folder.iterdir()} == {"train.npz", "test.npz", "sample_entry.csv"}
    assert np.load(folder / "test.npz").files == ["X", "ids"]
    assert competition.solution_file in splits.secret_files(course)


def test_the_seed_alone_decides_the_files(tmp_path):
    for folder, seed in {"a": 2**200, "b": 2**200, "c": 2**200 + 1}.items():
        splits.write_student_files("ames", seed, tmp_path / folder)
    for name in ("train.npz", "test.npz", "sample_entry.csv"):
        a, b, c = ((tmp_path / folder / name).read_bytes() for folder in "abc")
        assert a == b != c


def unit_edges(X, train):
    edges = baselines.edge_histograms(np.sqrt(X, dtype=np.float32), train, directions=10)
    return edges / np.linalg.norm(edges, axis=1, keepdims=True)


def ridge_weighted(X, train):
    Z, y = baselines.standardised(train.X, train), np.log(train.y)
    weights = np.linalg.solve(Z.T @ Z + 300 * np.eye(Z.shape[1]), Z.T @ y)
    return baselines.standardised(X, train) * weights


def test_plain_knn_beats_neither_baseline_and_careful_work_beats_both(competition):
    train, unseen, metric = (
        competition.train(),
        competition.unseen(),
        find_metric(competition.metric),
    )
    careful = unit_edges if competition.name == "fashion" else ridge_weighted
    worst_first = [
        baselines.predict(lambda X, _: X, train, unseen.X, metric),
        *baselines.baselines(competition, unseen.X).values(),
        baselines.predict(careful, train, unseen.X, metric),
    ]
    costs = [metric.cost(metric.score(unseen.y, predicted)) for predicted in worst_first]
    assert (np.diff(costs) < 0).all(), costs
