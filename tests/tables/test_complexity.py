"""Which models count as simpler."""

import json

import pytest

from stats_engine import InputError
from stats_engine.tables.complexity import complexity_of
from tests.tables.helpers import codes, matrix, simplest_first


def scores(names):
    return {name: [0.25, 0.5] for name in names}


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ("small|medium|large", None),
        ("d1|d10|d2", "d1|d2|d10"),
        ("net 100k|net 20k|net 3k", "net 3k|net 20k|net 100k"),
        ("m3|m1|m2", None),
        ("50 neighbours|20 neighbours|5 neighbours", None),
        ("c3|c2|c1", None),
        ("alpha=0.001|alpha=1e-05|alpha=1", "alpha=1|alpha=0.001|alpha=1e-05"),
        ("20 neighbours|5 neighbours", None),
        ("knn_15|knn_3", None),
        ("knn_1|knn_5|knn_15", "knn_15|knn_5|knn_1"),
        ("k-NN(k=1)|k-NN(k=3)", "k-NN(k=3)|k-NN(k=1)"),
        ("ridge_1e-1|ridge_1e-2|ridge_1e-3", None),
        ("lasso_0.1|lasso_1", "lasso_1|lasso_0.1"),
        ("ridge_alpha_0.01|ridge_alpha_1", "ridge_alpha_1|ridge_alpha_0.01"),
        ("v1.10|v1.8|v1.9", "v1.8|v1.9|v1.10"),
        ("v1.8|v1.9|v1.10", None),
        ("penalty 1|penalty 0.1", None),
        ("max_depth=None|max_depth=4|max_depth=2", "max_depth=2|max_depth=4|max_depth=None"),
        ("tree(depth=8)|tree(depth=2)", "tree(depth=2)|tree(depth=8)"),
    ],
)
def test_order_from_names(names, order):
    source = scores(names.split("|"))
    assert simplest_first(source, better="lower") == (order or names).split("|")
    assert simplest_first(source, "order", better="lower") == names.split("|")
    assert ("reordered" in codes(complexity_of(matrix(source, better="lower"), None))) == bool(
        order
    )


@pytest.mark.parametrize(
    "names",
    [
        "resnet101|resnet50|resnet18",
        "resnet50|resnet18",
        "large|small",
        "bert-tiny|bert-large|bert-base",
        "opt-1.3b|opt-125m",
        "k=1|k=15|k=5",
    ],
)
def test_an_order_that_is_very_probably_wrong_is_refused(names):
    source = scores(names.split("|"))
    with pytest.raises(InputError, match=r"must stand simplest first.*'order'"):
        simplest_first(source, better="lower")
    assert simplest_first(source, "order", better="lower") == names.split("|")


@pytest.mark.parametrize(
    ("names", "is_doubted"),
    [
        ("k=1|k=5|k=15", True),
        ("k=15|k=3", True),
        ("pruned_90|pruned_50", True),
        ("1e-1|1e-2|1e-3", True),
        ("ridge1|ridge2", True),
        ("bert-large|t5-small", True),
        ("tiny|base|small|medium|xl", False),
        ("t5-small|t5-base|baseline", False),
        ("opt-350m|opt-1.3b", False),
        ("age8|age10|age12", False),
    ],
)
def test_a_doubtful_order_is_kept_with_a_note(names, is_doubted):
    found = complexity_of(matrix(scores(names.split("|")), better="lower"), None)
    assert found.values.tolist() == sorted(set(found.values))
    assert codes(found) == ["order_doubtful"] * is_doubted


@pytest.mark.parametrize("name", ["pca__n_components", "min_samples_leaf"])
def test_fractions_among_counts_need_complexity(name):
    def grid(*values):
        return {f"param_{name}": values} | {f"split{n}_test_score": [0.1, 0.2, 0.3] for n in (0, 1)}

    with pytest.raises(InputError, match="mixes fractions with counts"):
        simplest_first(grid(2, 5, 0.95))
    assert simplest_first(grid(2, 5, 0.95), "order")[-1] == f"{name}=0.95"
    assert simplest_first(grid(0.2, 0.9, 0.5))[1] == f"{name}=0.5"


def test_a_degree_is_its_own_complexity():
    read = matrix(scores(["degree 2", "degree 5"]), better="lower")
    assert complexity_of(read, None).values.tolist() == [2, 5]


def test_sorted_json_keys_need_complexity():
    source = scores(["forest", "linear", "tree"])
    with pytest.raises(InputError, match="alphabetical"):
        simplest_first(json.dumps(source), better="lower")
    assert simplest_first(json.dumps(source), "order", better="lower")[0] == "forest"
    assert codes(complexity_of(matrix(source, better="lower"), None)) == ["order_doubtful"]
    assert simplest_first(json.dumps(scores(["m1", "m2", "m3"])), better="lower")[0] == "m1"


def test_shuffled_long_rows_go_by_their_numbers():
    source = "fold,model,error\n1,m2,.1\n1,m1,.2\n2,m1,.3\n2,m2,.4\n"
    assert simplest_first(source) == ["m1", "m2"]


def test_a_map():
    source = scores(["a", "b"])
    assert simplest_first(source, {"A": 20, "b": 3, "gone": 1}, better="lower") == ["b", "a"]
    with pytest.raises(InputError, match=r"no number for 'b'\. It has 'c'"):
        simplest_first(source, {"a": 1, "c": 2}, better="lower")


@pytest.mark.parametrize(
    "source",
    [
        "model,size,kind,fold1,fold2\na,20,x,.1,.2\nb,3,y,.1,.2\n",
        "model,size,kind,fold,error\na,20,x,1,.1\na,20,x,2,.2\nb,3,y,1,.1\nb,3,y,2,.2\n",
    ],
)
def test_a_column(source):
    assert simplest_first(source, "size", better="lower") == ["b", "a"]
    assert simplest_first(source, "-size", better="lower") == ["a", "b"]
    with pytest.raises(InputError, match="Did you mean 'size'"):
        simplest_first(source, "sizes", better="lower")
    with pytest.raises(InputError, match="'x' for model 'a', which is not a number"):
        simplest_first(source, "kind", better="lower")
