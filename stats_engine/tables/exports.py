"""Tables as scikit-learn, caret, tidymodels and MLflow write them."""

import re
from dataclasses import replace

import numpy as np

from stats_engine.errors import InputError
from stats_engine.tables.draft import Draft, Request, means_only, names_from, stacked, varied
from stats_engine.tables.long import pivot
from stats_engine.tables.roles import ROW, is_label, varies
from stats_engine.tables.table import Column, Table, text_column
from stats_engine.tables.wide import wide

_SPLIT = re.compile(r"(split\d+)[_ ]test[_ ](.+)", re.IGNORECASE)


def read_export(request: Request) -> Draft | None:
    """The export's matrix, or None if the table is not one."""
    columns = request.table.index + request.table.columns
    header = "\n".join([column.name for column in columns]).lower().replace(" ", "_")
    if not any(sign in header for sign in ("_test_", ".metric", "metrics.", "~", "sd")):
        return None
    by_name = dict(zip(header.split("\n"), columns, strict=True))
    if any(map(_SPLIT.fullmatch, by_name)):
        return _scikit_learn(request, by_name)
    if any(name.startswith("mean_test_") for name in by_name):
        raise means_only("Export all of cv_results_, with its split0_test_... columns.")
    if ".metric" in by_name:
        return _tidymodels(request, by_name)
    if any(name.startswith("metrics.") for name in by_name) and any(
        name == "run_id" or name.startswith("params.") for name in by_name
    ):
        return _mlflow(request)
    if scores := caret_columns(request.table):
        return _caret(request, scores)
    if any(name + "sd" in by_name for name in ("accuracy", "rmse", "roc", "logloss")):
        raise means_only(
            "In caret, export resamples(...)$values, or fit$resample with returnResamp = 'all'."
        )
    return None


def caret_columns(table: Table) -> list[Column]:
    """The columns of scores if all are named like `GLM~Accuracy`; otherwise none."""
    scores = [column for column in table.columns if not is_label(column)]
    return scores if all(column.name.count("~") == 1 for column in scores) else []


def _scikit_learn(request: Request, by_name: dict[str, Column]) -> Draft:
    splits = [(match, c) for c in by_name.values() if (match := _SPLIT.fullmatch(c.name))]
    metrics = list(dict.fromkeys(match[2] for match, _ in splits))
    if request.table.metric and metrics == ["score"] and request.options.metric != "score":
        metric = metrics[0]
        request.choose_metric([request.table.metric])
    else:
        metric = request.choose_metric(metrics, has_primary=True)
    chosen = {m[1].lower(): column for m, column in splits if m[2] == metric}
    names = sorted(chosen, key=lambda split: (len(split), split))
    values, percent = stacked([chosen[split] for split in names])

    rows = np.arange(request.table.row_count)
    if "n_resources" in by_name and "iter" in by_name:
        rounds = np.nan_to_num(by_name["iter"].values)
        rows = rows[rounds == rounds.max()]
        request.note(
            "last_round_only",
            "Only the candidates of the halving search's last round were read, since earlier rounds"
            " were scored with fewer resources.",
        )
    request.check_models(len(rows))
    stated = by_name["params"].labels() if "params" in by_name else [None] * len(values[0])
    parameters = {}
    traits = {}
    for key, column in by_name.items():
        if key.startswith("param_"):
            name, labels = column.name[6:], column.labels()
            # An empty cell is either None or a parameter that the candidate's own grid lacks.
            parameters[name] = [
                labels[row] or ("None" if f"'{name}'" in (stated[row] or f"'{name}'") else None)
                for row in rows.tolist()
            ]
        elif key.startswith("mean_"):
            labels = column.labels()
            traits[column.name] = [labels[row] for row in rows.tolist()]
    grid = varied(parameters)
    models = names_from(grid or parameters) or [f"candidate {row}" for row in rows.tolist()]
    labels_column = text_column("split", np.arange(len(chosen)), names)
    return Draft(
        "transposed",
        values[:, rows],
        models,
        [labels_column],
        lambda _, model: request.table.place(int(rows[model])),
        percent,
        export="scikit-learn",
        traits=parameters | traits,
        grid=tuple(grid),
        source_rows=rows.tolist(),
    )


def _caret(request: Request, scores: list[Column]) -> Draft:
    parts = [column.name.split("~") for column in scores]
    metric = request.choose_metric(list(dict.fromkeys(m for _, m in parts)), has_primary=True)
    models = [
        replace(column, name=model)
        for column, (model, its_metric) in zip(scores, parts, strict=True)
        if its_metric == metric
    ]
    labels = [column for column in request.table.columns if is_label(column)]
    return replace(wide(request, models, labels or request.table.index), export="caret")


def _mlflow(request: Request) -> Draft:
    def under(prefix: str) -> list[Column]:
        columns = [c for c in request.table.columns if c.name.lower().startswith(prefix)]
        return [replace(column, name=column.name[len(prefix) :]) for column in columns]

    metrics = {column.name: column for column in under("metrics.")}
    parameters = [column for column in under("params.") if varies(column)]
    # Boosting's `iterations` and `rounds` describe the model.
    resamples = [c for c in parameters if ROW.fullmatch(c.name) and not c.name.endswith("s")]
    models = [column for column in parameters if column not in resamples]
    if not (metrics and resamples) or request.options.row_column:
        raise InputError(
            "The table is a log of MLflow runs. Log one run for each model and fold, with a"
            " parameter such as fold or seed, or name the columns with 'model_column',"
            " 'row_column' and 'value_column'."
        )
    value = metrics[request.choose_metric(list(metrics))]
    # Runs stand newest first, which says nothing about complexity.
    return replace(pivot(request, models, resamples, value, ()), shuffled=True)


def _tidymodels(request: Request, by_name: dict[str, Column]) -> Draft:
    if ".estimate" not in by_name or "id" not in by_name:
        raise means_only("In tidymodels, export collect_metrics(summarize = FALSE).")
    request.keep_one_metric(by_name[".metric"], has_primary=True)
    labels = request.table.column("id", "id").labels()
    if rows := "Apparent" in labels and [i for i, text in enumerate(labels) if text != "Apparent"]:
        request.table = request.table.take(np.array(rows))
        request.note("rows_dropped", "Left out 'Apparent': it is scored on the training rows.")
    by_name = {c.name.lower(): c for c in request.table.index + request.table.columns}
    resamples = [column for name, column in by_name.items() if re.fullmatch(r"id\d?", name)]
    models = [by_name[name] for name in ("wflow_id", ".config") if name in by_name]
    others = [c for c in by_name.values() if c.name[0] != "." and c not in resamples + models]
    if len(models) == 2 and len(models[1].levels) == 1:
        models.pop()
    draft = pivot(request, models or others, resamples, by_name[".estimate"], others)
    traits = {c.name: draft.traits[c.name] for c in others if c.name in draft.traits}
    grid = () if "wflow_id" in by_name and len(models) == 1 else tuple(varied(traits))
    return replace(draft, export="tidymodels", grid=grid)
