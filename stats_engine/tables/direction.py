"""Which scores are better: by the options, the table's own names and the scores' sign."""

from typing import NamedTuple

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, quote
from stats_engine.options.base import Better
from stats_engine.tables.draft import Request
from stats_engine.tables.metric_names import direction_of, has_one_sign, may_be_negative, opposite
from stats_engine.tables.roles import VALUE, names_detail


class Direction(NamedTuple):
    metric: str | None
    better: Better
    #: Where `better` came from, in a few words.
    source: str
    #: What the names and the sign say, whatever the option does. None if they leave a doubt.
    implied: Better | None


def settle_direction(request: Request, values: Floats, export: str | None = None) -> Direction:
    options, in_table = request.options, request.metric
    metric = in_table if request.metrics else options.metric or in_table
    if metric and VALUE.fullmatch(metric) and not direction_of(metric):
        metric = None
    negative = bool(values.max() <= 0 and values.min() < 0)
    if metric and in_table and metric != in_table and not negative:
        _refuse_relabelling(metric, in_table)
    name, source = metric or "", f"the metric {quote(metric)}"
    if not direction_of(name) and in_table:
        name, source = in_table, f"the column {quote(in_table)}"

    implied, doubt = direction_of(name), None
    cause = f"For {source} {implied} is better, but the scores are"
    if export == "scikit-learn":
        if implied == "lower" and not negative:  # a scorer that it wasn't told to negate?
            implied, doubt = None, f"{cause} not negated, as scikit-learn's are."
        else:
            implied, source = "higher", "scikit-learn's export"
    elif implied and negative and not may_be_negative(name):
        doubt, source = f"{cause} negative, as if negated.", f"the negative sign of {source}"
        # An MSE below zero must have been negated. A plain `loss` may just be negative.
        implied = opposite(implied) if has_one_sign(name) else None

    if options.better:
        _note_doubts(request, implied, source, negative=negative)
        return Direction(metric, options.better, "the option 'better'", implied)
    if implied is None or doubt:
        unknown = f"{quote(metric)} is not a known metric." if metric else "No metric is named."
        raise InputError(
            f"Which scores are better? {doubt or unknown} Set 'better' to lower (errors, losses) or"
            " higher (accuracy, AUC)."
        )
    return Direction(metric, implied, source, implied)


def _refuse_relabelling(metric: str, in_table: str) -> None:
    """`metric` may say what a column `error` or `cost` measures, but not turn it round."""
    stated = direction_of(metric)
    own = direction_of(in_table) or ("lower" if names_detail(in_table) else None)
    if stated and own and stated != own:
        raise InputError(
            f"'metric' is {quote(metric)}, of which {stated} is better, but the table calls its"
            f" scores {quote(in_table)}. Correct 'metric' or, if it is right, rename them."
        )


def _note_doubts(request: Request, implied: Better | None, source: str, *, negative: bool) -> None:
    better = request.options.better
    if implied not in (None, better):
        request.note(
            "direction_doubtful",
            f"'better' is {better}, which was followed, but {source} says that {implied} is"
            " better. If that is right, the worst model was favoured.",
        )
    elif implied is None and better == "lower" and negative:
        request.note(
            "direction_doubtful",
            "'better' is lower, but all the scores are negative. If they are negated errors,"
            " such as scikit-learn's neg_mean_squared_error, set 'better' to higher.",
        )
