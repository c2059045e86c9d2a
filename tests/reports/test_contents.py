"""What the reports say."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from stats_engine import InputError, compare, fit, gate, reports
from stats_engine.results.bic import Step

KINDS = ["compare", "curve", "bic", "gate"]


def prose(result):
    return " ".join(result.report().split())


def methods(result):
    return prose(result).partition("Methods -------")[2].partition("The analysis was run")[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_report_leads_with_the_verdict_and_holds_every_note(stored, kind):
    result = stored(kind)
    title, summary, *_ = str(result).split("\n\n")
    assert title.startswith("Gate: fail" if kind == "gate" else "Selected: ")
    assert summary.split() == result.verdict.summary.split()
    assert all(prose(result).count(note.message) == 1 for note in result.notes)


def test_each_rule_is_shown_with_its_own_pick(stored):
    result = stored("curve")
    assert len(set(result.rules.values())) > 1
    for rule, name in result.rules.items():
        assert f"{rule} {'(used) ' * (rule == 'guarded')}{name} " in prose(result)


def test_a_doubt_about_the_verdict_stands_beside_it(examples):
    result = fit(examples / "curve.csv", target="response", max_complexity=2)
    assert str(result).split("\n\n")[2].startswith("Caution: The top rung")


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "this design was assumed", "2%"),
        ({"folds": 5}, "5-fold cross-validation, repeated 6 times", "assumed"),
        ({"design": "bootstrap", "alpha": 0.01}, "Bengio, 2003), at the 1% level", "5%"),
        ({"design": "time_series"}, "Newey and West", "Bengio"),
        ({"design": "independent"}, "30 independent cases", "Bengio"),
        ({"test_fraction": 0.3}, "holding out 30%", "fold"),
        ({"design": "bootstrap", "margin": "5%"}, "(5% of the best mean)", "Holm"),
        ({"rule": "classic"}, "took the scores to be independent", "Bengio"),
        ({"rule": "one_se"}, "one standard error", "significantly"),
        ({"rule": "best"}, "the model with the best mean", "standard error"),
    ],
)
def test_the_methods_of_a_comparison_follow_its_settings(scores, options, said, unsaid):
    text = methods(compare(scores(["m1", "m2", "m3"]), better="lower", **options))
    assert said in text
    assert unsaid not in text


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "validated on 250 held-out rows", "cross-validation"),
        ({"test_fraction": 0, "criterion": "aic"}, "no model was validated", "BIC"),
        ({"design": "kfold", "folds": 3}, "rerun in 3-fold cross-validation", "held-out rows"),
        ({"features": "plan,age", "ranking": "given"}, "in a given order", "mutual"),
        ({"features": "age"}, "M3 held no candidate feature", "M3 was to be"),
        ({"engine": "repeated_measures", "resamples": 4}, "stratified by class", "M3"),
    ],
)
def test_the_methods_of_a_fit_follow_its_settings(examples, options, said, unsaid):
    text = methods(fit(examples / "churn.csv", target="churned", **options))
    assert said in text
    assert unsaid not in text


def test_the_stated_tolerance_of_a_fit_is_the_one_that_was_used(examples):
    result = fit(examples / "curve.csv", target="response", folds=10, resamples=10)
    best = next(row for row in result.models if row.name == result.verdict.best)
    assert result.tolerance == pytest.approx(0.02 * best.mean)
    assert result.tolerance < best.se
    assert f"within {result.tolerance:.3g} of the best mean (the smaller of 2%" in methods(result)


def test_a_brief_table_keeps_the_verdict_and_its_nearest_simpler_rival(scores):
    result = compare(scores([f"m{size}" for size in range(1, 201)]), better="lower")
    rows = {line.split()[0] for line in str(result).splitlines() if line[1:2].isdigit()}
    assert {
        result.verdict.selected,
        result.verdict.best,
        f"m{result.verdict.complexity - 1}",
    } < rows
    assert "170 more rows" in prose(result)


def test_means_with_a_large_offset_still_look_different(scores):
    shifted = {name: values + 1e9 for name, values in scores(["m1", "m2"]).items()}
    result = compare(shifted, better="lower")
    shown = re.findall(r"1,000,000,00\d\.\d+", result.report().partition("Models\n")[2])
    means = [float(text.replace(",", "")) for text in shown]
    assert means == pytest.approx([row.mean for row in result.models], abs=1e-3)


@pytest.mark.parametrize(("margin", "decision"), [(1, "pass"), (0, "inconclusive"), (-1, "fail")])
def test_only_a_pass_is_green_in_junit(margin, decision):
    noise = np.tile([0.01, -0.01], 5)
    table = {"v1": 0.5 + noise, "v2": 0.5 - noise}
    result = gate(table, better="higher", folds=10, baseline="v1", candidate="v2", margin=margin)
    suite = ElementTree.fromstring(result.report("junit")).find("testsuite")
    failures = [failure.get("type") for failure in suite.iter("failure")]
    assert failures == ([] if decision == "pass" else [decision])
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(len(failures)))
    assert result.report("markdown").splitlines()[0].endswith(f"Gate: {decision}")


def test_junit_has_a_case_for_each_metric(stored):
    cases = list(ElementTree.fromstring(stored("gate").report("junit")).iter("testcase"))
    assert [case.get("name").partition(":")[0] for case in cases] == ["auc", "accuracy", "brier"]
    assert [case.find("failure") is None for case in cases[:2]] == [True, False]


@pytest.mark.parametrize(
    ("function", "name", "advice"),
    [
        (reports.render, "junit", "Only a gate"),
        (reports.render, "markdwn", "Did you mean 'markdown'"),
        (reports.table_csv, "errors", "'models', 'pairs'"),
        (reports.plot_svg, "canvas", "no plot 'canvas'"),
    ],
)
def test_what_a_result_lacks_is_refused(stored, function, name, advice):
    with pytest.raises(InputError, match=advice):
        function(stored("compare"), name)


def test_text_markdown_and_junit_load_no_numerical_library(stored):
    script = """
import sys
from stats_engine import load_result, reports
for result in map(load_result, sys.stdin):
    str(result), result.report("markdown"), reports.plot_names(result), reports.table_names(result)
result.report("junit")
print(sorted({"numpy", "scipy", "matplotlib"} & sys.modules.keys()))
"""
    results = "\n".join(stored(kind).model_dump_json() for kind in KINDS)
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=results, text=True) == "[]\n"
    )


def test_a_notebook_gets_a_fragment_with_the_first_plot_open(stored):
    fragment = stored("gate")._repr_html_()
    assert "<html" not in fragment
    assert fragment.index("</h1>") < fragment.index("<img") < fragment.index("<details>")


def test_the_path_to_m3_is_spelled_out(stored):
    steps = [
        Step(action="drop", added=[], dropped=["a"], criterion=2),
        Step(action="swap", added=["d"], dropped=["b", "c"], criterion=1),
    ]
    result = stored("bic").model_copy(update={"steps": steps})
    assert "From M1 to M3: drop 'a' and swap 'b' + 'c' for 'd'." in prose(result)
