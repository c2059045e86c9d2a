import numpy as np
import pytest
from scipy.special import digamma
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from sklearn.metrics import mutual_info_score

import stats_engine
from stats_engine.regression import mutual_information as mi


@pytest.mark.parametrize("sizes", [(300, 300), (400, 30, 9, 1)])
def test_classes_without_ties_match_scikit_learn(sizes):
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = random.normal(size=(4, len(y))) + np.outer([0.5, 1, 2, 4], y)
    expected = mutual_info_classif(x.T, y, random_state=0)
    assert mi.numbers_with_classes(x, y).clip(0) == pytest.approx(expected, abs=1e-12)


def test_ties_and_tiny_classes_match_a_plain_count():
    y = np.repeat([0, 1, 2, 3], [60, 25, 3, 2])
    x = np.random.default_rng(0).poisson(6 + 4 * y).astype(float)
    terms = []
    for value, label in zip(x, y, strict=True):
        own = np.sort(np.abs(x[y == label] - value))
        radius = max(own[min(3, len(own) - 1)], 0.5)
        counts = [len(y), (own < radius).sum(), len(own), (np.abs(x - value) < radius).sum()]
        terms.append(digamma(counts) @ [1, 1, -1, -1])
    assert mi.numbers_with_classes(x[None] / 10, y)[0] == pytest.approx(np.mean(terms))


def test_numbers_without_ties_match_scikit_learn():
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    y = x**2 + noise
    expected = mutual_info_regression(x[:, None], y, random_state=0)[0]
    assert mi.numbers_with_numbers(x / x.std(), y / y.std()) == pytest.approx(expected, abs=1e-12)


def test_categories_match_scikit_learn_less_the_bias():
    random = np.random.default_rng(0)
    first = random.integers(6, size=900)
    second = (first + random.integers(2, size=900)) % 3
    expected = mutual_info_score(first, second) - 5 * 2 / 1800
    assert mi.classes_with_classes(first, second) == pytest.approx(expected)


TIED = {
    "binary": lambda x: 1.0 * (x > 0),
    "rounded": lambda x: x.round(1),
    "zero-inflated": lambda x: np.maximum(x - 1, 0),
    "evenly spaced": lambda x: 0.1 * x.argsort().argsort(),
}


@pytest.mark.parametrize("tie", TIED.values(), ids=TIED)
def test_ties_bring_no_information_and_no_dependence_on_order(tie):
    random = np.random.default_rng(1)
    x = np.array([tie(column) for column in random.normal(size=(30, 600))])
    labels, y = 1 * (random.random(600) < 0.3), random.normal(size=600).round(1)
    with_labels = mi.numbers_with_classes(x, labels)
    with_numbers = [mi.numbers_with_numbers(column / column.std(), y) for column in x]
    assert abs(with_labels.mean()) < 0.01
    assert abs(np.mean(with_numbers)) < 0.02
    order = random.permutation(600)
    assert (mi.numbers_with_classes(x[:, order], labels[order]) == with_labels).all()
    assert mi.numbers_with_numbers(x[0, order] / x[0].std(), y[order]) == with_numbers[0]


def test_a_discrete_number_gets_the_information_of_its_table():
    random = np.random.default_rng(0)
    x = random.integers(4, size=4000)
    y = 1 * (random.random(4000) < 0.15 + 0.2 * x)
    found = mi.numbers_with_classes(1.0 * x[None], y)[0]
    assert found == pytest.approx(mutual_info_score(x, y), abs=1e-3)


def test_the_result_reports_scikit_learns_values_in_order(make_table):
    table = make_table(400, 5, [2, 1])
    result = stats_engine.fit(table, target="y", test_fraction=0)
    x = np.column_stack([table[feature.name] for feature in result.ranking])
    found = [feature.mutual_information for feature in result.ranking]
    assert found == pytest.approx(mutual_info_classif(x, table["y"], random_state=0), abs=1e-9)
    assert found == sorted(found, reverse=True)
