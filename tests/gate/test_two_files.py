"""Each model in a file of its own."""

import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError, gate

NAMES = {"baseline": "v1", "candidate": "v2"}
AUC = {"target": "y", "metric": "auc", "margin": 0.01}


def as_file(frame):
    return frame.to_csv(index=False).encode()


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


@pytest.fixture
def folds(examples):
    both = pd.read_csv(examples / "folds.csv")
    return [both[["fold", name]].rename(columns={name: "accuracy"}) for name in ("v1", "v2")]


@pytest.fixture
def predictions(examples):
    both = pd.read_csv(examples / "predictions.csv").rename_axis("id").reset_index()
    return [both[["id", "y", name]].rename(columns={name: "p"}) for name in ("v1", "v2")]


def test_scores_are_paired_by_label(examples, folds):
    expected = gate(examples / "folds.csv", metric="accuracy", margin=0.005, **NAMES)
    result = gate(as_file(folds[0]), as_file(shuffled(folds[1])), margin=0.005)
    assert (result.metrics, result.notes) == (expected.metrics, [])
    assert result.verdict.summary.startswith("Pass: the candidate may replace the baseline.")


def test_rows_that_one_file_lacks_are_named(folds):
    files = as_file(folds[0].drop(2)), as_file(folds[1].drop([5, 6]))
    named = (
        r"baseline's file lacks row 'Fold03'. The candidate's file lacks rows 'Fold06', 'Fold07'"
    )
    with pytest.raises(InputError, match=named):
        gate(*files, margin=0.005)
    result = gate(*files, margin=0.005, folds=10, missing="drop_rows")
    assert result.metrics[0].rows == 7
    assert any(named in note.message for note in result.notes)


def test_unlabelled_rows_are_paired_in_order_with_a_note(folds):
    old, new = (frame[["accuracy"]] for frame in folds)
    result = gate(as_file(old), as_file(new), margin=0.005, folds=10)
    assert result.verdict == gate(*folds, margin=0.005).verdict
    assert [note.code for note in result.notes] == ["paired_by_position"]
    with pytest.raises(InputError, match="10 rows and the candidate's 9"):
        gate(as_file(old), as_file(new[1:]), margin=0.005, folds=10)


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (("accuracy", "f1"), {}, "Write the same metric in both"),
        (("neg_mse", "mse"), {"metric": "mse"}, "Write the same metric in both"),
        (("accuracy", "accuracy"), {"better": "lower"}, "higher is better"),
        (("v2", "v1"), NAMES | {"better": "higher"}, "baseline's file first"),
        (("accuracy", "accuracy"), {"metrics": "accuracy,auc"}, "In the baseline's file.*'auc'"),
    ],
)
def test_files_that_do_not_match_are_refused(folds, names, options, message):
    files = [f.rename(columns={"accuracy": name}) for f, name in zip(folds, names, strict=True)]
    with pytest.raises(InputError, match=message):
        gate(*files, margin=0.005, **options)


@pytest.mark.parametrize("drop", [[], ["y"]])
def test_predictions_are_paired_by_label(examples, predictions, drop):
    expected = gate(examples / "predictions.csv", **AUC, **NAMES).metrics
    old, new = predictions
    assert gate(as_file(old), as_file(shuffled(new).drop(columns=drop)), **AUC).metrics == expected
    assert gate(old.set_index("id"), shuffled(new).set_index("id"), **AUC).metrics == expected


def test_probabilities_of_each_class_in_each_file(predictions):
    files = [f.assign(proba_0=1 - f.p).rename(columns={"p": "proba_1"}) for f in predictions]
    assert gate(*files, **AUC).metrics == gate(*predictions, **AUC).metrics


def test_another_order_without_labels_is_caught(predictions):
    old, new = (frame.drop(columns="id") for frame in predictions)
    with pytest.raises(InputError, match=r"of the baseline's file but.*different orders"):
        gate(as_file(old), as_file(shuffled(new)), **AUC)
    with pytest.raises(InputError, match="Only one file has the target"):
        gate(as_file(old), as_file(new[["p"]]), **AUC)


def test_unclear_files_of_predictions_are_refused(predictions):
    old, new = predictions
    with pytest.raises(InputError, match="2 rows labelled '1'"):
        gate(old, new.assign(id=np.maximum(new.id, 1)), **AUC)
    with pytest.raises(InputError, match=r"It could be 'p', 'age'\. Name it with 'candidate'"):
        gate(old, new.assign(age=40), **AUC)
    with pytest.raises(InputError, match=r"lacks rows '1950'.* and 30 more"):
        gate(old, new[:1950], **AUC)


@pytest.mark.parametrize("name", ["PassengerId", "customerid", "order_number", "sku"])
def test_a_serial_number_pairs_the_rows(predictions, name):
    baseline, candidate = (frame.rename(columns={"id": name}) for frame in predictions)
    result = gate(as_file(baseline), as_file(shuffled(candidate).drop(columns="y")), **AUC)
    assert result.verdict == gate(*map(as_file, predictions), **AUC).verdict


def test_files_of_costs_are_not_relabelled(folds):
    files = [frame.rename(columns={"accuracy": "cost"}) for frame in folds]
    with pytest.raises(InputError, match="calls its scores 'cost'"):
        gate(*files, metric="accuracy", margin=0.005)
