"""Damaged input gives a result or an InputError, and both CSV parsers agree on which."""

import contextlib
import os
import random

import numpy as np

from stats_engine import InputError
from stats_engine.tables import delimited
from stats_engine.tables.complexity import complexity_of
from tests.tables.helpers import FORMS, matrix, table, text
from tests.tables.test_exports import CARET, TIDYMODELS
from tests.tables.test_formats import PEOPLE
from tests.tables.test_matrix import LAYOUTS

ROUNDS = int(os.environ.get("LEANPICK_FUZZ_ROUNDS", "1500"))
PIECES = [
    *',;\t|"\n\r %-.#~[]{}:\x00\u2212é\u0663²',
    *("NA", "inf", "1e999", "1e308", "9" * 30, "1,234", "mean", "Total", "fold", "Fold1", "model"),
    *("metric", "index", "true", "null", "2024-01-05", "01/02/2024", "\\ud800", "split0_test_a"),
    *(".metric", "id", "param_", "value", "auc", "0", "1", "\n\n", "", "", ""),
]
OPTIONS = [
    *[{}] * 10,
    *({"layout": "long"}, {"layout": "transposed"}, {"layout": "wide"}),
    *({"missing": "drop_rows"}, {"missing": "drop_models"}, {"metric": "auc"}, {"header": 0}),
    *({"row_column": "fold"}, {"model_column": "model"}, {"value_column": "small"}, {"header": 2}),
    *({"decimal": "comma"}, {"text_columns": "fold"}, {"only": ["small", "large"]}),
]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 3, 4])):
        piece = rng.choice(PIECES).encode()
        if rng.random() < 0.5:
            at = rng.randrange(len(data) + 1)
            data = data[:at] + piece + data[at + rng.choice([0, 0, 1, 5, 50, 10**6]) :]
        else:  # every copy of one cell
            data = data.replace(rng.choice(data.replace(b"\n", b",").split(b",")) or b"?", piece)
    return data


def test_only_results_or_input_errors():
    seeds = [CARET, TIDYMODELS, "param_C,split0_test_score,split1_test_score\n1,.5,.6\n2,.7,.8\n"]
    seeds += [layout.to_csv() for layout in LAYOUTS.values()]
    seeds += [
        form([["fold", "small", "large"], *(row[:3] for row in PEOPLE[1:])])
        for form in FORMS.values()
    ]
    seeds = [s.encode() if isinstance(s, str) else s for s in seeds if isinstance(s, str | bytes)]
    results = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        data = damaged(rng.choice(seeds), rng)
        with contextlib.suppress(InputError):
            read = matrix(data, better="lower", **rng.choice(OPTIONS))
            assert np.isfinite(read.values).all(), data
            assert read.values.shape == (read.reading.rows, len(set(read.models))), data
            assert np.isfinite(complexity_of(read, None).values).all(), data
            read.reading.model_dump_json()
            results += 1
    assert results > ROUNDS / 10


def test_both_parsers_agree(monkeypatch):
    def outcome(data, large_rows):
        monkeypatch.setattr(delimited, "LARGE_ROWS", large_rows)
        try:
            read = table(data)
        except InputError:
            return None
        cells = [(c.name, c.kind, bool(c.fault), c.fault or c.labels()) for c in read.columns]
        return [cell[:3] if cell[2] else cell for cell in cells], read.place(read.row_count - 1)

    seeds = [text(PEOPLE).encode(), FORMS["decimal commas"](PEOPLE).encode()]
    for seed in range(ROUNDS // 4):
        rng = random.Random(seed)
        data = damaged(rng.choice(seeds), rng)
        assert outcome(data, 0) == outcome(data, 100), data
