"""Seeded tables, and jobs on them, for the service's tests and benchmarks."""

import io

import numpy as np

from tests.servers import eventually


def as_csv(values, names):
    text = io.BytesIO()
    np.savetxt(text, values, "%.6f", ",", header=",".join(names), comments="")
    return text.getvalue()


def matrix(seed=0, rows=30, models=25):
    """Skewed errors that fall with complexity, and then level off."""
    rng = np.random.default_rng(seed)
    level = 1 + 2 * np.exp(-np.arange(models) / 2)
    errors = level * rng.lognormal(0, 0.3, (rows, 1)) * rng.lognormal(0, 0.1, (rows, models))
    return as_csv(errors, [f"degree {number + 1}" for number in range(models)])


def curve(seed=0, rows=200):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, rows)
    return as_csv(np.c_[x, x**3 - 2 * x + rng.normal(0, 0.5, rows)], ["x", "y"])


def post(client, kind, table, headers=None, **options):
    return client.post(f"/v1/jobs/{kind}", content=table, params=options, headers=headers)


def compare(client, headers=None, **options):
    return post(client, "compare", matrix(), headers, **{"better": "lower", "wait": 60} | options)


def endless_fit(client, **options):
    """The path of a fit that would take minutes."""
    reply = post(client, "fit", curve(rows=30_000), target="y", resamples=10_000, **options)
    assert reply.status_code == 202, reply.text
    return reply.headers["Location"]


def await_progress(client, path):
    def has_progressed():
        job = client.get(path).json()
        assert job["status"] in ("queued", "running"), job
        return job["progress"] > 0

    eventually(has_progressed)
