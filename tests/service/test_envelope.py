"""Splitting a JSON body, against the standard parser."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from service.api.envelope import split
from stats_engine import InputError

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.dictionaries(st.text(), VALUES, max_size=2), max_size=2),
    VALUES,
    st.sampled_from([None, 2]),
)
def test_the_parts_are_what_json_reads(data, option, indent):
    body = json.dumps({"a": option, "data": data, "b": 1}, indent=indent, ensure_ascii=False)
    options, table = split(body.encode())
    assert (options, json.loads(table)) == ([("a", option), ("b", 1)], data)


def test_data_is_passed_on_as_written():
    assert split(b'\xef\xbb\xbf {"data" : {"b": [1.10], "b":[2]} }\n') == (
        [],
        b'{"b": [1.10], "b":[2]}',
    )


def test_a_frame_may_have_options_among_its_own_keys():
    options, table = split(b'{"columns": ["a"], "better": "lower", "data": [[1]]}')
    assert (options, json.loads(table)) == (
        [("better", "lower")],
        {"columns": ["a"], "data": [[1]]},
    )


@pytest.mark.parametrize(
    "body",
    [b"{}", b'{"a": [1], "b": [2]}', b'{"data": [1, 2], "y": [3, 4]}', b'{"data": 1}\n{"data": 2}'],
)
def test_a_table_is_not_taken_for_an_envelope(body):
    assert split(body) is None


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b'{"a"',
        b'{"a": 1',
        b'{"a": 1,}',
        b"{1: 2}",
        b'{"\xff": 1}',
        b'{"data": {}, "data": {}}',
    ],
)
def test_broken_json_is_refused(body):
    with pytest.raises(InputError, match="JSON"):
        split(body)
