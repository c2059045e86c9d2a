"""What is made from a result or a table on request. The API runs these in a child process."""

import json

lazy from stats_engine import reports
lazy from stats_engine.options.reading import ReadOptions
lazy from stats_engine.predicting import predict
lazy from stats_engine.results.any import load_result
lazy from stats_engine.runtime import Limits
lazy from stats_engine.tables.read import read_table


def report(result: str, format: str) -> str:
    return reports.render(load_result(result), format)


def table(result: str, name: str) -> str:
    return reports.table_csv(load_result(result), name)


def plot(result: str, name: str) -> str:
    return reports.plot_svg(load_result(result), name)


def predictions(result: str, source: bytes, options: ReadOptions, limits: Limits) -> str:
    return predict(load_result(result), source, options, limits).model_dump_json()


def columns(source: bytes, options: ReadOptions, limits: Limits) -> str:
    table = read_table(source, options, limits)
    described = [{"name": column.name, "kind": column.kind} for column in table.columns]
    return json.dumps({"rows": table.row_count, "columns": described})


def warm_up() -> None:
    """Nothing: what is needed depends on the request."""
