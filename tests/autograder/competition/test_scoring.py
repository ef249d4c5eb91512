import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.competition.metrics import find_metric
from autograder.competition.scoring import read_entry, score_file
from autograder.competition.solution import Scores, read_solution
from autograder.errors import UserError

SOLUTION = "Id,Label,Usage\n11,3,Public\n12,1,Public\n13,2,Private\n14,,Ignored\n"
ENTRY = "Id,Label\n11,3\n12,2\n13,2\n14,1\n"
FRAME = pd.DataFrame({"Id": [11, 12, 13, 14], "Label": [3, 2, 2, 1]})


@pytest.fixture
def solve(tmp_path):
    def read(text=SOLUTION, metric="accuracy"):
        (tmp_path / "solution.csv").write_text(text)
        return read_solution(tmp_path / "solution.csv", find_metric(metric))

    return read


def scores(entry, solution):
    return solution.scores(read_entry(entry.encode(), "entry.csv", solution))


@pytest.mark.parametrize(
    "write",
    [
        lambda path: FRAME.to_csv(path, index=False),
        lambda path: FRAME[::-1][["Label", "Id"]].to_csv(path),
        lambda path: FRAME.reset_index().rename(columns={"Label": "Guess"}).to_csv(path),
        lambda path: FRAME.set_index("Id").rename_axis(None).to_csv(path),
        lambda path: FRAME.astype(float).to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
        lambda path: FRAME.rename(columns=str.upper).to_csv(path, sep="\t", encoding="utf-16"),
        lambda path: np.savetxt(path, FRAME),
        lambda path: np.savetxt(path, FRAME, header="Id Label"),
        lambda path: np.savetxt(path, FRAME, delimiter=",", header="Id,Label"),
        lambda path: np.savetxt(path, FRAME, delimiter=",", fmt="%5d"),
        lambda path: path.write_text("My id and label, try 2\n\n" + ENTRY + ",\n"),
    ],
)
def test_all_writers_score_alike(write, solve, tmp_path):
    write(tmp_path / "entry.csv")
    assert score_file(tmp_path / "entry.csv", solve()) == Scores(0.5, 1.0)


@pytest.mark.parametrize(
    ("old", "new", "metric", "message"),
    [
        ("13,2\n", "", "accuracy", "no row for Id 13"),
        ("13,", "11.0,", "accuracy", r"line 4: Id 11.0 appears twice \(first on line 2\)"),
        ("13,", "99,", "accuracy", "line 4: Id '99' is not in the test data"),
        ("13,2", "13,NaN", "accuracy", "line 4: Label is 'NaN'"),
        ("13,2", "13,", "rmse", "line 4: Label is empty"),
        ("13,2", "13,1e200", "rmse", "line 4: Label is '1e200'"),
        ("13,2", "13,0", "log-rmse", "line 4: .* above 0"),
        ("13,2", "13,Coat", "accuracy", "line 4: Label is 'Coat', not a number"),
        ("13,2", "13,0.7", "accuracy", "line 4: 0.7 is not a label"),
        ("Label", "a,b", "accuracy", "no column Label"),
        pytest.param("\n", "\n" * 500_000, "accuracy", "limit of 2 MB", id="oversized"),
    ],
)
def test_bad_entries_are_refused_by_line_or_id(old, new, metric, message, solve):
    with pytest.raises(UserError, match=message):
        scores(ENTRY.replace(old, new), solve(metric=metric))


@pytest.mark.parametrize(
    ("text", "metric", "message"),
    [
        (SOLUTION.replace("Private", "Secret"), "mae", "line 4: Usage"),
        (SOLUTION.replace("13,", "11,"), "mae", "line 4: Id 11 appears twice"),
        (SOLUTION.replace("13,2", "13,"), "accuracy", "line 4: Label is empty"),
        ("Id,a,b,Usage\n1,2,3,Public", "mae", "one target"),
        (SOLUTION, "auc", "two classes"),
        ("Id,y,Usage\n1,1,Public\n2,1,Public", "auc", "both classes"),
        (SOLUTION, "speed", "Choose from accuracy"),
    ],
)
def test_bad_solutions_are_refused(text, metric, message, solve):
    with pytest.raises(UserError, match=message):
        solve(text, metric)


def test_words_serve_as_ids_and_labels(solve):
    solution = solve("Photo,Animal,Usage\na,cat,public\nb,dog,public\nc,dog,public", "macro-f1")
    assert scores("photo,animal\nC,Dog\nb,emu\na,cat", solution).public == pytest.approx(5 / 9)
    with pytest.raises(UserError, match="'0' is no label"):
        scores("photo,animal\na,0\nb,1\nc,1", solution)


def test_true_is_one_and_without_usage_all_rows_are_public(solve):
    assert scores("Id,y\n1,True\n2,FALSE", solve("Id,y\n1,1\n2,0")) == Scores(1.0, None)


def test_ids_too_long_for_floats_stay_apart(solve):
    text = f"Id,y\n{2**60},1\n{2**60 + 1},2"
    assert scores(text, solve(text)).public == 1


def test_the_command_scores_a_file_and_ranks_a_folder(solve, tmp_path, monkeypatch):
    solve()
    monkeypatch.chdir(tmp_path)
    for name, text in {"a": ENTRY.replace("13,2", "13,1"), "b": ENTRY, "c": "Id,Label"}.items():
        (tmp_path / f"{name}.csv").write_text(text)

    def run(*arguments):
        command = ["score", "solution.csv", *arguments, "--metric", "accuracy"]
        return CliRunner().invoke(app, command, catch_exceptions=False).stdout

    assert json.loads(run("b.csv", "--json")) == {"public": 0.5, "private": 1.0}
    folder = json.loads(run(".", "--json"))
    assert [row["file"] for row in folder["ranked"]] == ["b.csv", "a.csv"]
    assert list(folder["refused"]) == ["c.csv"]
    assert run(".").splitlines()[1].split() == ["1", "1.0000", "0.5000", "b.csv"]
