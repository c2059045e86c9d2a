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


def test_a_degree_is_its_own_complexity():
    read = matrix(scores(["degree 2", "degree 5"]), better="lower")
    assert complexity_of(read, None).values.tolist() == [2, 5]


def test_sorted_json_keys_need_complexity():
    source = scores(["large", "medium", "small"])
    with pytest.raises(InputError, match="alphabetical"):
        simplest_first(json.dumps(source), better="lower")
    assert simplest_first(json.dumps(source), "order", better="lower")[0] == "large"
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
