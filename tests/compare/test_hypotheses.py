"""Our kernels against the libraries that they stand in for."""

import itertools

import numpy as np
import pandas as pd
import pingouin
import pytest
import scikit_posthocs
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from stats_engine import compare
from stats_engine.ranks import rank_rows
from stats_engine.selection.designs import Design, standard_errors
from stats_engine.selection.hypotheses.friedman import critical_difference, nemenyi_p
from stats_engine.selection.hypotheses.paired import holm, signed_rank_p
from stats_engine.selection.hypotheses.shapiro import shapiro_p


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("rows", [3, 4, 5, 6, 11, 12, 30, 500, 5000])
def test_shapiro_equals_scipy(random, rows):
    samples = np.vstack([random.normal(size=(4, rows)), random.exponential(size=(4, rows))])
    assert shapiro_p(samples) == approx(stats.shapiro(samples, axis=1).pvalue, rel=1e-6, abs=0)


def test_ranks_equal_scipy(random):
    for values in (random.integers(4, size=(20, 9)).astype(float), random.random((5, 7))):
        assert (rank_rows(values).ranks == stats.rankdata(values, axis=1)).all()


@pytest.mark.parametrize("models", [2, 3, 25, 30, 31, 200, 2000])
def test_nemenyi_equals_the_studentized_range(models):
    error, q = np.sqrt(models * (models + 1) / 120), np.linspace(0, 10, 21)
    expected = stats.studentized_range.sf(q, models, np.inf)
    assert nemenyi_p(q * error, models, 10) == approx(expected, abs=1e-9)
    quantile = stats.studentized_range.ppf(0.99, models, np.inf)
    assert critical_difference(models, 10, 0.01) == approx(quantile * error, rel=1e-7)


@pytest.mark.parametrize(("rows", "digits", "method"), [(20, 12, "exact"), (90, 1, "asymptotic")])
def test_signed_ranks_equal_scipy(random, rows, digits, method):
    differences = random.normal(0.2, 1, (12, rows)).round(digits)
    one_sided = stats.wilcoxon(differences, alternative="greater", method=method, axis=1).pvalue
    assert signed_rank_p(differences, np.zeros(12)) == approx(np.minimum(2 * one_sided, 1))


def test_signed_ranks_with_ties_equal_full_enumeration():
    differences = np.array([1, 1, -1, 2, 2, 0, 3, 3, 3, -2, 4.0])
    ranks = stats.rankdata(np.abs(differences[differences != 0]))
    observed = ranks[differences[differences != 0] > 0].sum()
    sums = np.array(list(itertools.product([0, 1], repeat=len(ranks)))) @ ranks
    assert signed_rank_p(differences[None], np.zeros(1)) == approx(2 * np.mean(sums >= observed))


def test_holm_equals_statsmodels(random):
    p = random.random(9) ** 3
    assert np.delete(holm(p, 4), 4) == approx(multipletests(np.delete(p, 4), method="holm")[1])


def test_newey_west_equals_statsmodels(random):
    series = np.convolve(random.normal(size=102), np.ones(3), "valid")
    options = {"maxlags": 4, "use_correction": True}
    fit = sm.OLS(series, np.ones(100)).fit(cov_type="HAC", cov_kwds=options)
    assert standard_errors(series[None], Design("time_series")) == approx(fit.bse)


def test_classic_tests_equal_pingouin_and_scikit_posthocs(random):
    values = random.normal(size=(24, 5)) * [1, 1, 2, 1, 1] + [1, 0.5, 0.3, -0.5, 0]
    frame = pd.DataFrame(values.round(1), columns=list("vwxyz"))
    result = compare(frame, better="lower")
    tests, anova = result.tests, pingouin.rm_anova(frame, correction=True).iloc[0]
    assert (tests.anova.f, tests.anova.p) == approx((anova["F"], anova["p_unc"]))
    assert (tests.anova.epsilon_gg, tests.anova.p_gg) == approx((anova["eps"], anova["p_GG_corr"]))
    sphericity = pingouin.sphericity(frame)
    assert (tests.mauchly.w, tests.mauchly.p) == approx((sphericity.W, sphericity.pval), rel=5e-3)
    friedman = stats.friedmanchisquare(*frame.to_numpy().T)
    assert (tests.friedman.chi2, tests.friedman.p) == approx(tuple(friedman))
    best = result.verdict.best
    pairs = scikit_posthocs.posthoc_nemenyi_friedman(frame)[best].drop(best)
    assert tests.nemenyi_vs_best == approx(pairs.to_dict(), abs=1e-8)
