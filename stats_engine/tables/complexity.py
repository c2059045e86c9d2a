"""Which models are simpler. An order that came about by accident never decides."""

import math
import re
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, quote, quote_all, suggest
from stats_engine.results.base import Note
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
_NUMBER = re.compile(r"((?:(?<=[= ])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?|(?<=[=_ ])None$)")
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
    if not traits and (numbered := _numbered(matrix.models)) and numbered[0]:
        traits[numbered[0]] = numbered[1]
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
    if sign < 0 or not np.isfinite(values).all():
        values = np.unique(sign * values, return_inverse=True)[1] + 1.0
    return Complexity(values, f"{quote(name)} ({'larger' if sign < 0 else 'smaller'} is simpler)")


def _by_meaning(name: str, texts: Sequence[str | None]) -> Complexity | None:
    sign = _SIGNS.get(_key(name))
    if sign is None or np.isnan(values := _numbers(name, texts)).any():
        return None
    return _ordered(name, values, sign)


def _numbered(models: Sequence[str]) -> tuple[str, list[str]] | None:
    """For names that differ only by a number: the words before it, and the numbers."""
    if len(models) < 2 or len(first := _NUMBER.split(models[0])) == 1:
        return None
    second = _NUMBER.split(models[1])
    differing = [i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    if len(differing) != 1 or differing[0] % 2 == 0:
        return None
    before, after = "".join(first[: differing[0]]), "".join(first[differing[0] + 1 :])
    numbers = [model[len(before) : len(model) - len(after)] for model in models]
    if not all(
        model == before + number + after
        and (number.isdecimal() or _NUMBER.fullmatch(f"={number}", 1))
        for model, number in zip(models, numbers, strict=True)
    ):
        return None
    # `c1` is just a name; `C=1` is a parameter.
    stem = before.strip(" =_-:(") if len(before) > 2 or before.endswith("=") else ""
    return re.split(r"[(,] ?", stem)[-1], numbers


def _from_names(matrix: ScoreMatrix) -> Complexity:
    models = list(matrix.models)
    numbered = _numbered(models)
    if numbered is None:
        if len(models) > 2 and models in (sorted(models), sorted(models, key=str.casefold)):
            return _alphabetical(matrix)
        if matrix.shuffled:
            return _doubtful(matrix, "that is only where each first appears among shuffled rows")
        return _in_order(matrix)
    stem, texts = numbered
    if known := _by_meaning(stem, texts):
        if (np.diff(known.values) > 0).all():
            return known
        return _reordered(models, known)
    values = _numbers(stem, texts)
    steps = np.diff(values)
    if np.isnan(values).any() or (steps > 0).all():
        return _in_order(matrix)
    if models == sorted(models) or matrix.shuffled:
        return _reordered(models, Complexity(values, "the numbers in the models' names"))
    if (steps < 0).all():
        return _in_order(matrix)
    return _doubtful(matrix, "the numbers in their names are out of order")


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
