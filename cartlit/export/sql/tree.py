"""A tree as nested CASEs.

A split is a test that is NULL when it cannot place the row, so a node with its
surrogates and fallback is a COALESCE. Each node nests its shallower branch and goes on
down the other in the same CASE, so a tree of n leaves nests at most log2(n) deep.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from cartlit.core.sides import LEFT, NO_SIDE, RIGHT
from cartlit.export.sql.columns import Reader
from cartlit.export.sql.dialects import DIALECTS, Dialect
from cartlit.model.fitted import Fitted
from cartlit.model.nodes import Node
from cartlit.model.splits import Split
from cartlit.model.values import list_some, plain
from cartlit.tables.limits import MAX_EXACT_INTEGER

_MOST_ARGUMENTS = 100  # SQLite allows a function 127


def to_sql(
    fitted: Fitted,
    dialect: str,
    *,
    probability_of: object,
    target: str | None,
    leaf_number: bool,
    short: bool,
    duration_unit: str | None,
    types: Mapping[str, str | None] | None,
) -> str:
    """Return an expression for the prediction, a class's probability or the leaf."""
    if dialect not in DIALECTS:
        raise ValueError(
            f"dialect must be one of {list_some(list(DIALECTS))}, not {dialect!r}."
        )
    if not isinstance(types, Mapping | None):
        raise TypeError(
            "types must map column names to SQL types, as {'age': 'INTEGER'} does, "
            f"but is a {type(types).__name__}."
        )
    engine = DIALECTS[dialect](fitted.schema.names, duration_unit)
    results = _results(fitted, probability_of, target, leaf_number)
    writer = _Writer(fitted, engine, results, short, types)
    if writer.nesting[0] > engine.most_nesting:
        raise ValueError(
            f"This tree needs {writer.nesting[0]} nested CASEs, and {dialect} is sure "
            f"to parse only {engine.most_nesting}. Use pruned() or another dialect."
        )
    expression = writer.expression()
    return engine.as_float(expression) if results.dtype.kind == "f" else expression


def _results(
    fitted: Fitted, probability_of: object, target: str | None, leaf_number: bool
) -> np.ndarray:
    for name, asked in {"probability_of": probability_of, "target": target}.items():
        if leaf_number and asked is not None:
            raise ValueError(f"Ask for {name} or for leaf_number, not both.")
    if leaf_number:
        return np.arange(len(fitted.tree.nodes))
    if probability_of is None or target is not None:
        return fitted.outcome.predictions_of(target)
    return fitted.outcome.probabilities_of(probability_of)


def _result_literal(engine: Dialect, result: Any) -> str:
    if isinstance(result, bool | np.bool_):
        return engine.truths[bool(result)]
    if isinstance(result, float | np.floating):
        return engine.result(float(result))
    if isinstance(result, int | np.integer) and not isinstance(result, np.timedelta64):
        return str(result)
    return engine.text(result if isinstance(result, str) else str(plain(result)))


def _nesting(nodes: np.ndarray) -> list[int]:
    """Return how many CASEs deep each branch is, which is its Strahler number."""
    nesting, rights = [0] * len(nodes), nodes["right"].tolist()
    for node in np.flatnonzero(nodes["n_splits"])[::-1].tolist():
        left, right = nesting[node + 1], nesting[rights[node]]
        nesting[node] = max(left, right) + (left == right)
    return nesting


def _coalesce(tests: list[str], indent: str) -> str:
    """Return the first test that is not NULL, with each on a line of its own."""
    while len(tests) > _MOST_ARGUMENTS:
        tests = [_coalesce(tests[:_MOST_ARGUMENTS], indent), *tests[_MOST_ARGUMENTS:]]
    if len(tests) == 1:
        return tests[0]
    return "COALESCE(" + f",\n{indent}  ".join(tests) + ")"


def _declared(types: Mapping[str, str | None] | None, name: str) -> str | None:
    if types is not None and name not in types:
        raise ValueError(
            f"types lacks column {name!r}, which the tree uses. "
            f"It has {list_some(list(types), 10)}."
        )
    return None if types is None else types[name]


class _Writer:
    """Writes one tree for one engine. The `short` form asks primary splits alone."""

    def __init__(
        self,
        fitted: Fitted,
        engine: Dialect,
        results: np.ndarray,
        short: bool,
        types: Mapping[str, str | None] | None,
    ) -> None:
        self.fitted, self.engine, self.results = fitted, engine, results
        self.short, self.nesting = short, _nesting(fitted.tree.nodes)
        self.readers: dict[int, Reader] = {}
        # The levels that some split lists. Any other is as good as a gap.
        self.listed: dict[int, set[int]] = {}
        inner = np.flatnonzero(self.nesting).tolist()
        self.routers = {number: self._routers(fitted.node(number)) for number in inner}
        for routers in self.routers.values():
            for split in routers:
                j = split.position
                if j not in self.readers:
                    self.readers[j] = Reader(
                        split.column, engine, _declared(types, split.column.name)
                    )
                listed = self.listed.setdefault(j, set())
                if split.column.has_levels:
                    listed.update(split.levels_on(LEFT), split.levels_on(RIGHT))

    def expression(self) -> str:
        """Return the tree over the readings of its columns."""
        if not self.readers:
            return self._result(0)
        self._refuse_same_names()
        readings = {
            reader.cell.raw: reader.reading(sorted(self.listed[j]), not self.short)
            for j, reader in sorted(self.readers.items())
            if not reader.is_bare
        }
        guards = [] if self.engine.enforces_types else self._build_type_guards()
        if self.short:
            guards.append(self._refusal_of_gaps())
        tree = "\n".join(["CASE", *guards, *self._clauses(0, "  "), "END"])
        return self.engine.select(tree, readings) if readings else tree

    def _build_type_guards(self) -> list[str]:
        """Return the clause, if any, that fails on a value of an undeclared type."""
        clauses = "".join(
            f"\n    WHEN {reader.build_type_mismatch_test()} "
            f"THEN {self.engine.text(reader.column.name + ' = ')} || {reader.cell.raw}"
            for reader in self.readers.values()
            if reader.is_bare
        )
        message = "A value is not of its declared type; give None in types for "
        failure = self.engine.failure(message, f"CASE{clauses} END", "boolean")
        return [f"  WHEN {failure} THEN NULL"] if clauses else []

    def _refusal_of_gaps(self) -> str:
        engine = self.engine
        clauses = "".join(
            f"\n    WHEN {reader.is_unknown(sorted(self.listed[j]))} "
            f"THEN {engine.text(reader.column.name)}"
            for j, reader in self.readers.items()
        )
        message = "A gap or an unknown value in "
        failure = engine.failure(message, f"CASE{clauses} END", "boolean")
        return f"  WHEN {failure} THEN NULL"

    def _result(self, node: int) -> str:
        return _result_literal(self.engine, self.results[node])

    def _routers(self, node: Node) -> list[Split]:
        """Return the splits that a node asks in turn, up to one that takes gaps."""
        splits = [node.split] if self.short else [node.split, *node.surrogates]
        takers = [k for k, split in enumerate(splits) if split.places_gaps]
        return splits[: takers[0] + 1] if takers else splits

    def _clauses(self, node: int, indent: str) -> list[str]:
        """Return the inside of a branch's CASE. Calls nest only as deep as CASEs do."""
        nesting, lines = self.nesting, []
        while not (inner := self.fitted.node(node)).is_leaf:
            children = inner.children
            side = (
                LEFT if nesting[children[LEFT]] <= nesting[children[RIGHT]] else RIGHT
            )
            test, can_stop = self._node_test(inner, side, indent)
            if can_stop:
                lines.append(f"{indent}WHEN ({test}) IS NULL THEN {self._result(node)}")
            nested, node = children[side], children[1 - side]
            if nesting[nested] == 0:
                lines.append(f"{indent}WHEN {test} THEN {self._result(nested)}")
            else:
                lines.append(f"{indent}WHEN {test} THEN CASE")
                lines += self._clauses(nested, indent + "  ")
                lines.append(f"{indent}END")
        return [*lines, f"{indent}ELSE {self._result(node)}"]

    def _node_test(self, node: Node, side: int, indent: str) -> tuple[str, bool]:
        """Return the test for going to `side`, and whether NULL means stopping."""
        *earlier, last = self.routers[node.number]
        tests = [self._split_test(split, side) for split in earlier]
        if self.short and self._places_every_level(last):
            return self._split_test(last, side), False
        if self.short and not last.places_gaps and node.surrogates:
            message = f"A surrogate is needed where {last.column.name} is "
            field = self.readers[last.position].field
            failure = self.engine.failure(message, field, "boolean")
            return _coalesce([self._split_test(last, side), failure], indent), False
        last_resort = last.gap_side if last.places_gaps else node.fallback
        tests.append(self._split_test(last, side, last_resort))
        if last_resort == side:  # otherwise NULL will do, as WHEN takes it for false
            tests.append(self.engine.truths[True])
        return _coalesce(tests, indent), last_resort == NO_SIDE

    def _places_every_level(self, split: Split) -> bool:
        """Whether each level that can reach the tree is one that `split` places."""
        if self.readers[split.position].is_bare and not self.short:
            return False
        return split.n_listed in (0, len(self.listed[split.position]))

    def _split_test(self, split: Split, side: int, otherwise: int = NO_SIDE) -> str:
        """Return the test for `side`. What it cannot place will go `otherwise`."""
        reader, truths = self.readers[split.position], self.engine.truths
        value, is_low = reader.field, split.low_side == side
        if reader.column.has_levels:
            here, there = split.levels_on(side), split.levels_on(1 - side)
            if here and (otherwise == 1 - side or self._places_every_level(split)):
                return reader.is_any_of(here)
            if there and otherwise == side:
                return f"NOT {reader.is_any_of(there)}"
            clauses = [
                f"WHEN {reader.is_any_of(codes)} THEN {truth}"
                for codes, truth in ((here, truths[True]), (there, truths[False]))
                if codes
            ]
            return f"CASE {' '.join(clauses)} END"
        if split.kind == "missing":
            return f"CASE WHEN {value} IS NOT NULL THEN {truths[is_low]} END"
        if reader.column.kind == "boolean":
            return f"NOT {value}" if is_low else value
        if (
            reader.column.kind == "numeric"
            and abs(split.threshold) >= MAX_EXACT_INTEGER
        ):
            value = f"CAST({value} AS DOUBLE PRECISION)"  # as `predict` rounds integers
        cut = reader.literal(split.threshold)
        return f"{value} {'<=' if is_low else '>'} {cut}"

    def _refuse_same_names(self) -> None:
        folded = [name.encode().lower() for name in self.fitted.schema.names]
        counts = Counter(folded)
        for j, reader in self.readers.items():
            if self.engine.folds_case and counts[folded[j]] > 1:
                raise ValueError(
                    f"Column {reader.column.name!r} differs from another only in "
                    "case, which this dialect ignores. Rename one and refit."
                )
