import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from stats_engine import gate
from stats_engine.options.gate import GateOptions

NAMES = {"baseline": "v1", "candidate": "v2"}
RULES = "auc:0.01,log_loss:2%,cost:0.5:lower"


@pytest.fixture(scope="module")
def long():
    random = np.random.default_rng(0)
    means = {"auc": 0.9, "log_loss": 0.4, "cost": 3}
    rows = [
        (f"Fold{fold:02}", model, metric, random.normal(mean, 0.002))
        for fold in range(1, 11)
        for model in ("v1", "v2")
        for metric, mean in means.items()
    ]
    return pd.DataFrame(rows, columns=["fold", "model", "metric", "value"])


def spread(frame, columns):
    return frame.pivot(index="fold", columns=columns, values="value")


@pytest.mark.parametrize(
    "metrics",
    [
        "auc:0.01, cost:lower",
        ["auc:0.01", "cost:2%:lower"],
        '[{"name": "auc", "margin": 0.01}, {"name": "cost", "better": "lower"}]',
    ],
)
def test_text_forms(metrics):
    options = GateOptions.parse({"metrics": metrics, "margin": "2%"})
    rules = [(rule.name, rule.better, rule.margin) for rule in options.rules]
    assert rules == [("auc", None, 0.01), ("cost", "lower", "2%")]
    assert GateOptions.parse(options.model_dump()) == options


def test_every_layout_gives_each_metric_its_own_scores(long):
    alone = [
        gate(spread(long[long.metric == rule.name], "model"), metrics=[rule], **NAMES).metrics[0]
        for rule in GateOptions.parse({"metrics": RULES}).rules
    ]
    assert [metric.better for metric in alone] == ["higher", "lower", "lower"]
    own = [long[long.model == model] for model in ("v1", "v2")]
    for sources in (
        [long],
        [spread(long.assign(name=long.model + "_" + long.metric), "name")],
        [spread(frame, "metric") for frame in own],
        [frame.drop(columns="model") for frame in own],
    ):
        result = gate(*sources, metrics=RULES, **NAMES)
        assert result.verdict.decision == "pass"
        assert [metric.bounds for metric in result.metrics] == [metric.bounds for metric in alone]


def test_a_caret_export(reference):
    path, models = (
        reference / "exports/caret_resamples.csv",
        {"baseline": "GLM", "candidate": "KNN"},
    )
    result = gate(path, metrics="accuracy:0.01,kappa:0.01", **models)
    frame = pd.read_csv(path)
    gaps = [(frame[f"GLM~{name}"] - frame[f"KNN~{name}"]).mean() for name in ("Accuracy", "Kappa")]
    assert [metric.gap for metric in result.metrics] == pytest.approx(gaps)


def test_all_must_pass_and_holm_guards_a_fail(examples):
    def run(**margins):
        rules = [{"name": name, "margin": margin} for name, margin in margins.items()]
        return gate(examples / "predictions.csv", target="y", metrics=rules, **NAMES)

    lower, upper = run(auc=0).verdict.bounds
    assert run(auc=upper + 1e-6, brier=0.1, f1=0.1).verdict.decision == "pass"
    assert run(auc=upper - 1e-6, brier=0.1, f1=0.1).verdict.decision == "inconclusive"
    margins = {"brier": 0.0, "auc": lower - 1e-4, "f1": 0.1}
    assert run(auc=margins["auc"]).verdict.decision == "fail"
    result = run(**margins)
    assert result.metrics[1].decision == result.verdict.decision == "inconclusive"
    assert "not after allowing for 3 metrics" in result.verdict.summary
    alone = [run(**{name: margin}).metrics[0].p_fail for name, margin in margins.items()]
    expected = multipletests(alone, method="holm")[1]
    assert [metric.p_fail for metric in result.metrics] == pytest.approx(expected)
    failed = run(brier=0.1, auc=-0.1, f1=-0.015).verdict
    assert (failed.decision, failed.metric, failed.margin) == ("fail", "auc", -0.1)
    assert "Failed: auc; in doubt: f1; passed: brier." in failed.summary
