"""With `group` or `time`, scores are read and checked as they are without."""

import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError, gate

NAMES = {"baseline": "v1", "candidate": "v2", "margin": 0.01}
ROWS = 40
PATIENTS = np.arange(ROWS) // 2
pooled = pytest.mark.parametrize("by", [{"group": "patient"}, {"time": "patient"}], ids=str)


def scores(seed=0, **means):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(mean, 0.005, ROWS) for name, mean in means.items()}
    return pd.DataFrame({"id": range(ROWS), "patient": PATIENTS} | columns)


ACCURACY, LOSS = scores(v1=0.9, v2=0.8), scores(1, v1=0.3, v2=0.6)
BOTH = pd.concat([ACCURACY.assign(metric="accuracy"), LOSS.assign(metric="log_loss")])
LONG = ACCURACY.melt(["id", "patient"], var_name="model", value_name="accuracy")


def own_files(frame):
    return [
        frame.drop(columns=other).rename(columns={name: "value"})
        for name, other in (("v1", "v2"), ("v2", "v1"))
    ]


@pooled
def test_a_metric_column_narrows_the_rows(by):
    alone = [
        gate(frame, metric=metric, **NAMES, **by).metrics[0].bounds
        for frame, metric in ((ACCURACY, "accuracy"), (LOSS, "log_loss"))
    ]
    for sources in ([BOTH], own_files(BOTH)):
        one = gate(*sources, metric="accuracy", **NAMES, **by)
        assert (one.verdict.decision, one.verdict.bounds) == ("fail", alone[0])
        several = gate(*sources, metrics="accuracy,log_loss", **NAMES, **by)
        assert [metric.bounds for metric in several.metrics] == alone
        with pytest.raises(InputError, match="several metrics"):
            gate(*sources, better="higher", **NAMES, **by)


@pooled
def test_training_scores_are_refused(by):
    mixed = pd.concat(
        [ACCURACY.assign(split="test"), scores(v1=0.8, v2=0.99).assign(split="train")]
    )
    with pytest.raises(InputError, match="training scores are mixed"):
        gate(mixed, metric="accuracy", **NAMES, **by)


def test_predictions_on_training_rows_are_refused():
    y = np.arange(ROWS) % 2
    split = np.where(np.arange(ROWS) < 10, "test", "train")
    with pytest.raises(InputError, match="training scores are mixed"):
        gate({"split": split, "y": y, "v1": y, "v2": y}, target="y", metric="accuracy", **NAMES)
    as_classes = dict.fromkeys(["y", "v1", "v2"], split)
    assert gate(as_classes, target="y", metric="accuracy", **NAMES).metrics[0].candidate == 1


@pooled
def test_negated_losses_keep_their_direction(by):
    negated = scores(v1=-0.3, v2=-0.6)
    assert gate(negated, metric="neg_log_loss", **NAMES, **by).verdict.decision == "fail"
    for metric in ("neg_log_loss", "log_loss"):
        with pytest.raises(InputError, match="Set 'better' to higher"):
            gate(negated, metric=metric, better="lower", **NAMES, **by)


@pooled
def test_two_files_must_hold_the_metric_that_is_meant(by):
    with pytest.raises(InputError, match="Write the same metric in both"):
        gate(scores(accuracy=0.9), scores(loss=0.95), better="higher", margin=0.01, **by)
    with pytest.raises(InputError, match="calls its scores 'error'"):
        gate(scores(error=0.1), scores(error=0.4), metric="accuracy", margin=0.01, **by)


@pooled
def test_a_file_with_several_models_is_narrowed_to_the_named_one(by):
    expected = gate(ACCURACY, metric="accuracy", **NAMES, **by).verdict.bounds
    assert gate(LONG, LONG, metric="accuracy", **NAMES, **by).verdict.bounds == expected
    with pytest.raises(InputError, match="Name the model with 'baseline'"):
        gate(LONG, LONG, metric="accuracy", margin=0.01, **by)


@pytest.mark.parametrize("by", [{"group": "patient"}, {"design": "independent"}], ids=str)
@pytest.mark.parametrize("spelling", ["{}_acc", "{}~acc", "Accuracy {}", "{}_test_accuracy"])
def test_a_model_and_a_metric_in_one_name(by, spelling):
    names = {model: spelling.format(model) for model in ("v1", "v2")}
    losses = {f"{model}~loss": LOSS[model] for model in names}
    result = gate(ACCURACY.rename(columns=names).assign(**losses), metric="accuracy", **NAMES, **by)
    assert result.verdict.bounds == gate(ACCURACY, metric="accuracy", **NAMES, **by).verdict.bounds


@pytest.mark.parametrize("by", [{"group": "patient"}, {"design": "independent"}], ids=str)
def test_a_columns_own_name_has_the_sign(by):
    negated = scores(v1_neg_mse=-0.3, v2_neg_mse=-0.6)
    assert gate(negated, metric="mse", **NAMES, **by).verdict.decision == "fail"
    with pytest.raises(InputError, match="Write the same metric in both"):
        gate(scores(v1_neg_mse=-0.3, v2_mse=0.6), metric="mse", **NAMES, **by)


@pytest.mark.parametrize("group", ["patient", "clinic"])
def test_a_long_table_with_groups(group):
    expected = gate(ACCURACY, metric="accuracy", group="patient", **NAMES).metrics[0]
    long = LONG.rename(columns={"patient": group}).sample(frac=1, random_state=0)
    result = gate(long.to_csv(index=False).encode(), group=group, **NAMES).metrics[0]
    assert (result.bounds, result.method) == (pytest.approx(expected.bounds), expected.method)


def test_a_long_table_needs_one_group_for_each_example():
    long = LONG.rename(columns={"patient": "clinic"})
    with pytest.raises(InputError, match="Row '0' has one 'clinic' in row 1 and another in row 41"):
        gate(long.assign(clinic=np.r_[PATIENTS, PATIENTS[::-1]]), group="clinic", **NAMES)
    with pytest.raises(InputError, match="'clinic' has no value in row 3"):
        gate(long.assign(clinic=long.clinic.where(long.id != 2)), group="clinic", **NAMES)
    transposed = b"model,team,iris,wine,sonar\nv1,a,.1,.2,.3\nv2,b,.2,.2,.4\n"
    with pytest.raises(InputError, match="or in a long table"):
        gate(transposed, group="team", better="lower", **NAMES)


@pytest.mark.parametrize("design", [{"design": "kfold"}, {"design": "independent"}, {"folds": 5}])
def test_time_overrides_no_design(design):
    for table in (ACCURACY, LONG):
        with pytest.raises(InputError, match="'time'"):
            gate(table.drop(columns="patient"), metric="accuracy", time="id", **design, **NAMES)


def test_files_that_share_only_the_group_are_paired_in_order_with_a_note():
    options = {"metric": "accuracy", "group": "patient", "margin": 0.01}
    assert gate(*own_files(ACCURACY), **options).notes == []
    notes = gate(*own_files(ACCURACY.drop(columns="id")), **options).notes
    assert [note.code for note in notes] == ["paired_by_position"]
