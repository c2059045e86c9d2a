"""A table with one row per example, or two such tables paired row by row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.target import LARGEST_NUMBER, require_moderate
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import find_column
from stats_engine.gating.measures import Units
from stats_engine.gating.pairing import ROLES, Pairing, pair_by_label, pair_by_position
from stats_engine.options.gate import GateOptions
from stats_engine.results.base import Note
from stats_engine.selection.designs import Design, named_design
from stats_engine.tables.roles import ROW, is_whole, repeats, require_times, stated_columns
from stats_engine.tables.row_labels import joined_labels, refuse_training_scores
from stats_engine.tables.table import Column, Table

_IDENTIFIER = re.compile(r"(?i).*[\W_](id|key|uuid)|uu?id|key|file(.?name)?|path")
#: These identify rows only if they are whole numbers that never repeat: `PassengerId`.
_SERIAL = re.compile(r"(?i).*(id|key|number|[\W_]n[or]|code)|sku|customer|account|order")


@dataclass
class Side:
    """One model's table."""

    role: str
    name: str | None
    table: Table
    has_own_file: bool
    #: The columns that may hold the model's output: not the truth, labels, groups or times.
    outputs: Sequence[Column]
    #: The table's rows that are used, in paired order.
    rows: Ints

    def output(self) -> Column:
        """The column that the model's name points to, or its file's only one."""
        if self.name is not None and (not self.has_own_file or find_column(self.table, self.name)):
            return self.table.column(self.name, self.role)
        if len(self.outputs) != 1:
            found = f"It could be {quote_all(c.name for c in self.outputs)}" * bool(self.outputs)
            raise InputError(
                f"Which column of the {self.role}'s file holds its output?"
                f" {found or 'None is left'}. Name it with '{self.role}'."
            )
        return self.outputs[0]

    def take(self, column: Column) -> Column:
        return replace(column, values=column.values[self.rows], written=None)

    def place(self, row: int) -> str:
        place = self.table.place(int(self.rows[row]))
        return f"{place} of the {self.role}'s file" if self.has_own_file else place


class Examples:
    def __init__(self, tables: Sequence[Table], options: GateOptions) -> None:
        self.options, self.design = options, example_design(options)
        _refuse_training_rows(tables, options)
        self.notes = [note for table in tables for note in table.notes]
        pair = tables[0], tables[-1]
        keys: list[list[Column]] = [[], []]
        if len(tables) == 1:
            rows = np.arange(tables[0].row_count)
            pairing = Pairing((rows, rows), [])
        else:
            keys = [_keys(pair[0], pair[1], options), _keys(pair[1], pair[0], options)]
            pairing = _pair(pair, keys, options)
        self.notes += pairing.notes
        self.sides = []
        for role, table, own_keys, rows in zip(ROLES, pair, keys, pairing.rows, strict=True):
            taken = [*own_keys, *_described(table, options)]
            outputs = [c for c in table.columns if c not in taken and not ROW.fullmatch(c.name)]
            name = getattr(options, role)
            self.sides.append(Side(role, name, table, len(tables) == 2, outputs, rows))

    def shared(self, option: str) -> tuple[Side, Column]:
        """The column that `target`, `group` or `time` names, from a file that has it."""
        name = getattr(self.options, option)
        side = next((side for side in self.sides if find_column(side.table, name)), self.sides[0])
        return side, side.table.column(name, option)

    def keep_complete(self, outputs: Sequence[Sequence[Column]]) -> None:
        """Settle the rows, given the columns that each side will read."""
        options = [o for o in ("target", "group", "time") if getattr(self.options, o) is not None]
        used = [self.shared(option) for option in options]
        for option, (_, column) in zip(options, used, strict=True):
            if any(column in columns for columns in outputs):
                raise InputError(f"Column {quote(column.name)} is both a model and the '{option}'.")
        used += [(s, c) for s, columns in zip(self.sides, outputs, strict=True) for c in columns]
        incomplete, first_gap = np.zeros(len(self.sides[0].rows), bool), ""
        for side, column in used:
            if self.options.group and column is self.shared("group")[1]:
                column = column.as_text()
            column.require_clean()
            if (np.abs(column.values) > LARGEST_NUMBER).any():
                require_moderate(column)
            gaps = np.isnan(column.values)[side.rows]
            if gaps.any() and not first_gap:
                place = side.place(int(gaps.argmax()))
                first_gap = f"Column {quote(column.name)} has no value in {place}"
            incomplete |= gaps
        if first_gap:
            share = f"{incomplete.sum():,} of {len(incomplete):,} rows"
            if self.options.missing != "drop_rows":
                raise InputError(
                    f"{first_gap} (values are missing in {share}). Fill them in, or set 'missing'"
                    " to drop_rows."
                )
            self.notes.append(Note(code="rows_dropped", message=f"Left out {share}. {first_gap}."))
            for side in self.sides:
                side.rows = side.rows[~incomplete]
        if len(self.sides[0].rows) < 2:
            raise InputError(
                f"A gate needs at least 2 complete rows; got {len(self.sides[0].rows)}."
            )
        for option in options:
            self._check_agreement(option)

    def _check_agreement(self, option: str) -> None:
        first, second = self.sides
        one, other = (find_column(side.table, getattr(self.options, option)) for side in self.sides)
        if one is None or other is None or one is other:
            return
        one, other = first.take(one), second.take(other)
        if one.levels == other.levels and np.array_equal(one.values, other.values):
            return
        if one.kind == other.kind == "number":  # one file may hold single precision
            differs = ~np.isclose(one.values, other.values, rtol=1e-6, atol=0)
        else:
            differs = np.array(one.labels(), object) != np.array(other.labels(), object)
        if differs.any():
            row = int(differs.argmax())
            raise InputError(
                f"Column {quote(one.name)} is {quote(one.labels()[row])} in {first.place(row)} but"
                f" {quote(other.labels()[row])} in {second.place(row)}; {differs.sum():,} rows"
                " differ. Both models must be scored on the same examples. If the files are in"
                " different orders, name a column that identifies the rows in 'row_column'."
            )

    def units(self) -> Units:
        rows = len(self.sides[0].rows)
        option = "group" if self.options.group is not None else "time"
        if getattr(self.options, option) is None:
            return Units(
                "periods" if self.design.name == "time_series" else "rows", np.arange(rows), rows
            )
        side, column = self.shared(option)
        if option == "time":
            require_times(column)
        values = (column if option == "time" else column.as_text()).values[side.rows]
        return units_of(option, column.name, values)


def units_of(option: str, column_name: str, values: Floats) -> Units:
    """The groups or periods, from each row's value in the column that `option` names."""
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(
            f"'{option}': column {quote(column_name)} has a single value, which says nothing"
            f" about other {option}s. Add more, or drop '{option}' to judge this one alone."
        )
    return Units("groups" if option == "group" else "periods", codes, len(distinct))


def _refuse_training_rows(tables: Sequence[Table], options: GateOptions) -> None:
    # `train` and `test` may be the very classes that the models predict.
    targets = [column for table in tables if (column := find_column(table, options.target))]
    classes = {level for column in targets for level in column.levels}
    columns = [column for table in tables for column in table.index + table.columns]
    refuse_training_scores([c for c in columns if not classes.issuperset(c.levels)])


def example_design(options: GateOptions) -> Design:
    """The design of rows that `target`, `group` or `time` shows to be examples."""
    name = named_design(options)
    if name not in (None, "independent", "time_series") or options.folds or options.test_fraction:
        raise InputError(
            "With 'target', 'group' or 'time', the rows are examples of one test set, so 'design'"
            " is independent or time_series, with no 'folds' or 'test_fraction'. To gate on"
            " resamples, give one score for each fold or split instead."
        )
    if options.time is not None and name == "independent":
        raise InputError("'time' makes the rows a time series, but 'design' is independent.")
    if options.group is not None and name == "time_series":
        raise InputError("'group' is for independent groups, but 'design' is time_series.")
    return Design("time_series" if options.time is not None else name or "independent")


def _described(table: Table, options: GateOptions) -> list[Column]:
    names = (options.target, options.group, options.time)
    return [column for name in names if (column := find_column(table, name))]


def _keys(table: Table, other: Table, options: GateOptions) -> list[Column]:
    """The columns of both files that identify a row."""
    if options.row_column is not None:
        return stated_columns(table, options.row_column, "row_column")
    outputs = [find_column(table, n) for n in (options.target, options.baseline, options.candidate)]
    common = [
        column
        for column in sorted(table.columns + table.index, key=lambda column: column.name.lower())
        if find_column(other, column.name) and column not in outputs
    ]
    keys = [
        column
        for column in common
        if column not in table.index
        and (
            ROW.fullmatch(column.name)
            or _IDENTIFIER.fullmatch(column.name)
            or (_SERIAL.fullmatch(column.name) and is_whole(column) and not repeats(column))
            or len(column.levels) == table.row_count > 10
        )
    ]
    # A saved index may have been reset after a shuffle, so it serves only if nothing else does.
    keys = keys or [column for column in common if column in table.index]
    return keys + [c for c in common if c in _described(table, options) and c not in keys]


def _pair(
    tables: Sequence[Table], keys: Sequence[Sequence[Column]], options: GateOptions
) -> Pairing:
    if keys[0] and keys[1]:
        labels = joined_labels(keys[0]), joined_labels(keys[1])
        # Labels that repeat, such as groups, leave the pairing to the order of the rows.
        if labels[0] != labels[1] or len(set(labels[0])) == len(labels[0]):
            return pair_by_label(*labels, may_drop=options.missing == "drop_rows")
    if options.target and sum(bool(find_column(table, options.target)) for table in tables) == 1:
        raise InputError(
            f"Only one file has the target {quote(options.target)}, and no row labels show that the"
            " other is in the same order. Add the target to both files, or a column of labels"
            " (named in 'row_column')."
        )
    return pair_by_position([table.row_count for table in tables])
