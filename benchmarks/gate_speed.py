"""The gate from predictions, beside SciPy's paired bootstrap around scikit-learn's metric."""

from functools import partial

import numpy as np
from scipy import special, stats
from sklearn.metrics import f1_score, roc_auc_score

import stats_engine
from benchmarks.timing import Race, run_races

OPTIONS = {"target": "y", "baseline": "v1", "candidate": "v2", "margin": 0.01}
_SCORERS = {"auc": roc_auc_score, "f1": f1_score}


def predictions(rows, seed=0):
    """The truth, with a positive share of about a fifth, and two models' probabilities."""
    random = np.random.default_rng(seed)
    logit = random.normal(-2, 2, rows)
    v1, v2 = special.expit(logit + random.normal(0, 0.6, (2, rows)))
    return {"y": (random.random(rows) < special.expit(logit)).astype(int), "v1": v1, "v2": v2}


def scipy_bootstrap(data, metric, resamples=1000):
    """One-sided 95% bounds on the gap. Percentiles are far faster than SciPy's default, BCa."""
    score = _SCORERS[metric]
    pair = [data[name] > 0.5 if metric == "f1" else data[name] for name in ("v1", "v2")]
    return stats.bootstrap(
        (data["y"], *pair),
        lambda y, baseline, candidate: score(y, baseline) - score(y, candidate),
        n_resamples=resamples,
        batch=20,
        vectorized=False,
        paired=True,
        confidence_level=0.9,
        method="percentile",
        rng=0,
    ).confidence_interval


def races():
    for rows in (2_000, 100_000):
        data = predictions(rows)
        for metric in _SCORERS:
            yield Race(
                f"gate on {metric.upper()}, {rows:,} rows",
                "SciPy's bootstrap",
                partial(stats_engine.gate, data, metric=metric, **OPTIONS),
                partial(scipy_bootstrap, data, metric),
                floor=20,
            )


if __name__ == "__main__":
    run_races(races())
