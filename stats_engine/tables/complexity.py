"""Which models are simpler. An order that came about by accident never decides."""

import math
import re
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, quote, quote_all, suggest
from stats_engine.results.base import Note
from stats_engine.tables.name_sizes import counts_size, larger_first, numbered, version_ranks
from stats_engine.tables.scores import Complexity, ScoreMatrix
from stats_engine.tables.table import find_name

_LARGER_IS_COMPLEX = """
    degree deg max_depth maxdepth depth tree_depth interaction_depth max_leaf_nodes num_leaves
    leaves n_estimators ntree n_trees trees nrounds n_components ncomp num_comp n_knots deg_free
    num_terms nprune hidden_units n_features_to_select n_clusters c cost
"""
_LARGER_IS_SIMPLE = """
    alpha lambda penalty reg_alpha reg_lambda weight_decay decay ccp_alpha cp cost_complexity
    n_neighbors neighbors min_samples_leaf min_samples_split min_child_weight min_child_samples
    min_n min_node_size min_impurity_decrease
"""
_SIGNS = dict.fromkeys(_LARGER_IS_COMPLEX.split(), 1) | dict.fromkeys(_LARGER_IS_SIMPLE.split(), -1)
#: After another word, these may mean something else: `lr_decay`, `model_c`.
_ONLY_ALONE = ("c", "cost", "cp", "decay")
#: A fraction of these is a share of the rows or the variance, and a whole number is a count.
_SHARE_OR_COUNT = ("n_components", "n_features_to_select", "min_samples_leaf", "min_samples_split")
_NEIGHBOURS = re.compile(
    r"(?i)(?<![a-z])(?:k-?nn|k?neighbou?rs)[\W_]*(?:k[\W_]*)?#|#[\W_]*(?:nn\b|neighbou?r)"
)
_PENALISED = re.compile(r"(?i)(?<![a-z])(?:ridge|lasso|elastic.?net|enet|l[12](?=\D))[\W_]*$")
_HOW = (
    "Set 'complexity' to a map from each model to a number such as its size, or to 'order' if they"
    " already stand simplest first."
)


def complexity_of(matrix: ScoreMatrix, complexity: str | dict[str, float] | None) -> Complexity:
    if isinstance(complexity, dict):
        return _from_map(matrix.models, complexity)
    if complexity == "order":
        return _in_order(matrix)
    if complexity is not None:
        return _from_trait(matrix, complexity)
    if matrix.grid and len(matrix.models) > 1:
        name = matrix.grid[0]
        if len(matrix.grid) == 1 and (known := _by_meaning(name, matrix.traits[name])):
            return known
        raise InputError(
            f"The models are a grid over {quote_all(matrix.grid)}, and its order doesn't say which"
            f" is simpler. Set 'complexity' to a parameter, such as {quote(name)}, or"
            f" {quote('-' + name)} if larger is simpler; to a map from each model to a number; or"
            " to 'order'."
        )
    return _from_names(matrix)


def _in_order(matrix: ScoreMatrix, *notes: Note) -> Complexity:
    where = "columns" if matrix.reading.layout == "wide" else "models in the table"
    return Complexity(np.arange(1.0, len(matrix.models) + 1), f"the order of the {where}", notes)


def _from_map(models: Sequence[str], sizes: dict[str, float]) -> Complexity:
    names = list(sizes)
    found = [model if model in sizes else None for model in models]
    for position, model in enumerate(models):
        if found[position] is None and (close := find_name(model, names)) is not None:
            found[position] = None if names[close] in models else names[close]
    if lacking := [model for model, name in zip(models, found, strict=True) if name is None]:
        unused = [name for name in names if name not in found]
        hint = f" It has {quote_all(unused)}, which the table doesn't." if unused else ""
        raise InputError(f"'complexity' has no number for {quote_all(lacking)}.{hint}")
    return Complexity(
        np.array([sizes[name] for name in found if name is not None]), "the given map"
    )


def _from_trait(matrix: ScoreMatrix, option: str) -> Complexity:
    traits = dict(matrix.traits)
    if not traits and (parts := numbered(matrix.models)) and (stem := _stem(parts[0])):
        traits[stem] = parts[1]
    names = list(traits)
    wanted = option.removeprefix("-")
    position = find_name(wanted, names)
    if position is None:  # param_tree__max_depth, tree__max_depth and max_depth are one
        position = find_name(wanted.removeprefix("param_"), names)
    if (
        position is None
        and (short := [name.rpartition("__")[2] for name in names]).count(wanted) == 1
    ):
        position = short.index(wanted)
    if position is None:
        choices = suggest(wanted, ["order", *names]) if names else _HOW
        raise InputError(f"'complexity': no column {quote(wanted)} describes the models. {choices}")
    name = names[position]
    values = _numbers(name, traits[name])
    if np.isnan(values).any():
        model = int(np.isnan(values).argmax())
        raise InputError(
            f"'complexity': {quote(name)} is {quote(traits[name][model] or 'empty')} for model"
            f" {quote(matrix.models[model])}, which is not a number. {_HOW}"
        )
    return _ordered(name, values, -1 if option.startswith("-") else 1)


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.rpartition("__")[2].lower())


def _numbers(name: str, texts: Sequence[str | None]) -> Floats:
    """A parameter's values, with "no limit" as infinity and anything else as NaN."""
    is_limit = _key(name) in ("max_depth", "maxdepth", "depth", "max_leaf_nodes", "n_components")

    def number(text: str | None) -> float:
        if is_limit and text in ("None", "-1"):
            return math.inf
        try:
            return float(text or "nan")
        except ValueError:
            return math.nan

    return np.array([number(text) for text in texts])


def _ordered(name: str, values: Floats, sign: int) -> Complexity:
    """The values themselves where they can stand for complexity, and their ranks otherwise."""
    finite = values[np.isfinite(values)]
    if _key(name) in _SHARE_OR_COUNT and (finite % 1).any() and (finite >= 1).any():
        raise InputError(
            f"{quote(name)} mixes fractions with counts, so its values don't say which model is"
            f" simpler. {_HOW}"
        )
    if sign < 0 or not np.isfinite(values).all():
        values = np.unique(sign * values, return_inverse=True)[1] + 1.0
    return Complexity(values, f"{quote(name)} ({'larger' if sign < 0 else 'smaller'} is simpler)")


def _by_meaning(name: str, texts: Sequence[str | None]) -> Complexity | None:
    sign = _SIGNS.get(_key(name))
    if sign is None or np.isnan(values := _numbers(name, texts)).any():
        return None
    return _ordered(name, values, sign)


def _stem(before: str) -> str:
    """The parameter that stands before a number. `c1` is just a name; `C=1` is a parameter."""
    stem = before.strip(" =_-:(") if len(before) > 2 or before.endswith("=") else ""
    return re.split(r"[(,] ?", stem)[-1]


def _parameter(before: str, numbers: Sequence[str], after: str) -> str:
    """The parameter that the numbers in names are of: alpha in `ridge_alpha_1` and `ridge_1`."""
    stem = _stem(before)
    if _key(stem) in _SIGNS:
        return stem
    if _NEIGHBOURS.search(f"{before[-30:]}#{after[:30]}"):
        return "neighbors"
    # ridge1, ridge2 and ridge3 may only count the models.
    if _PENALISED.search(before) and numbers != [str(n + 1) for n in range(len(numbers))]:
        return "penalty"
    words = _key(stem).split("_")[-4:]
    endings = ("_".join(words[start:]) for start in range(len(words)))
    return next((end for end in endings if end in _SIGNS and end not in _ONLY_ALONE), stem)


def _from_names(matrix: ScoreMatrix) -> Complexity:
    models = list(matrix.models)
    if parts := numbered(models):
        return _from_numbers(matrix, *parts)
    pair = larger_first(models)
    why = pair and f"{quote(pair[0])} stands before {quote(pair[1])}, which is named as smaller"
    if pair and pair[2]:
        raise InputError(f"Models must stand simplest first, but {why}. {_HOW}")
    if len(models) > 2 and models in (sorted(models), sorted(models, key=str.casefold)):
        return _alphabetical(matrix)
    if matrix.shuffled:
        return _doubtful(matrix, "that is only where each first appears among shuffled rows")
    return _doubtful(matrix, why) if why else _in_order(matrix)


def _from_numbers(matrix: ScoreMatrix, before: str, texts: list[str], after: str) -> Complexity:
    models, name = list(matrix.models), _parameter(before, texts, after)
    if known := _by_meaning(name, texts):
        return known if (np.diff(known.values) > 0).all() else _reordered(models, known)
    values = version_ranks(before, texts)
    values = _numbers(name, texts) if values is None else values
    if np.isnan(values).any():
        return _in_order(matrix)
    rises, falls = (np.diff(values) > 0).all(), (np.diff(values) < 0).all()
    is_accident = models == sorted(models) or matrix.shuffled
    # k counts clusters or neighbours, and a small fraction is a penalty as often as a size.
    is_two_way = re.search(r"(?i)(?<![a-z])(?<!top.)k ?[=_]$", before) or _PENALISED.search(before)
    if is_two_way or (falls and 0 < values[-1] < 1):
        if rises or falls:
            return _doubtful(matrix, "their names don't show if a larger number is simpler")
    elif rises:
        return _in_order(matrix)
    elif is_accident:
        return _reordered(models, Complexity(values, "the numbers in the models' names"))
    why = f"the numbers in their names {'fall' if falls else 'are out of order'}"
    if is_accident or counts_size(before, after):
        raise InputError(
            f"Models must stand simplest first, but {why}: {quote_all(models, 4)}. {_HOW}"
        )
    return _doubtful(matrix, why)


def _doubtful(matrix: ScoreMatrix, why: str) -> Complexity:
    message = (
        f"The models were taken to stand simplest first ({quote_all(matrix.models, 4)}), but {why}."
        " If that order is wrong, set 'complexity'."
    )
    return _in_order(matrix, Note(code="order_doubtful", message=message))


def _reordered(models: Sequence[str], complexity: Complexity) -> Complexity:
    order = quote_all(models[i] for i in np.argsort(complexity.values, kind="stable").tolist())
    message = (
        f"The models were ordered by {complexity.source}: {order}. Set 'complexity' to 'order' to"
        " keep the table's order."
    )
    return Complexity(
        complexity.values, complexity.source, (Note(code="reordered", message=message),)
    )


def _alphabetical(matrix: ScoreMatrix) -> Complexity:
    names = quote_all(matrix.models, 4)
    if matrix.keyed:
        raise InputError(
            f"The models ({names}) are JSON keys in alphabetical order. Many clients sort keys, so"
            f" this may not be the order of complexity. {_HOW}"
        )
    return _doubtful(matrix, "they are in alphabetical order, as a pivot or a sort leaves them")
