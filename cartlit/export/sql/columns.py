"""Reading a column in SQL as `Column.encode` reads it, or else failing.

The table's types need not be those of training: a reader of CSV picks them afresh for
every file. So unless they are declared, a reading asks each cell what it holds.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, time
from functools import cached_property
from itertools import product
from typing import Any
from unicodedata import normalize

from cartlit.export.sql.declared import bare_reading
from cartlit.export.sql.dialects import Cell, Clause, Dialect
from cartlit.model.schema import Column
from cartlit.model.values import kind_of, list_some, parse, parse_interval
from cartlit.tables.limits import MAX_EXACT_INTEGER

_TRUTHS = {"true": 1, "false": 0}
_WANTED = {
    "boolean": "true or false",
    "datetime": "ISO dates {} a time zone, to the microsecond",
    "time": "ISO times of day, to the microsecond",
    "duration": "durations",
}


def _case(clauses: Iterable[Clause]) -> str:
    lines = [f"WHEN {condition} THEN {value}" for condition, value in clauses]
    return "CASE " + "\n    ".join(lines) + " END"


def _is_among(value: str, literals: Iterable[str]) -> str:
    return f"{value} IN ({', '.join(literals)})"


def _respellings(level: str) -> set[str]:
    """Return the texts that mean a level: an accent has two, and so has a bin's end."""
    texts = {normalize("NFC", level), normalize("NFD", level)}
    if interval := parse_interval(level):
        opening, *ends, closing = interval
        forms = [
            {f"{end}", f"{end}.0" if type(end) is int else f"{end}"} for end in ends
        ]
        texts |= {f"{opening}{low}, {high}{closing}" for low, high in product(*forms)}
    return texts


class Reader:
    """Writes the reading of one column, and the literals to compare that with.

    The tree tests `field`. If it `is_bare`, that is the table's own column, and needs
    no `reading`.
    """

    def __init__(
        self, column: Column, engine: Dialect, declared: object = None
    ) -> None:
        self.column, self.engine = column, engine
        name = engine.name(column.name)
        self.cell = Cell(name, engine.trimmed(name))
        bare = bare_reading(column, declared, engine)
        self.is_bare, self.field = bool(bare), bare or engine.field(column.name)

    def literal(self, number: float) -> str:
        """Return the literal for an encoded quantity."""
        if self.column.kind == "datetime":
            return self.engine.moment(number, self.column.timezone is not None)
        if self.column.kind == "time":
            return self.engine.time(number)
        if self.column.kind == "duration":
            return self.engine.span(number)
        return self.engine.number(number)

    def level(self, code: int) -> str:
        """Return the literal for a level, which is read as its text."""
        return self.engine.text(str(self.column.levels[code]))

    def is_any_of(self, codes: Iterable[int]) -> str:
        """Return the test that `field` is one of some levels."""
        if not self.is_bare:
            return _is_among(self.field, map(self.level, codes))
        literals: list[str] = []
        for code in codes:
            if isinstance(level := self.column.levels[code], str):
                literals += map(self.engine.text, [level, *self._other_spellings(code)])
            else:
                literals.append(str(level))
        return _is_among(self.field, literals)

    def is_unknown(self, codes: list[int]) -> str:
        """Return the test for a gap, or for a level that is not among `codes`."""
        if self.is_bare and self.column.has_levels:
            return f"({self.is_any_of(codes)}) IS NOT {self.engine.truths[True]}"
        return f"{self.field} IS NULL"

    def build_type_mismatch_test(self) -> str:
        """Return SQLite's test for a value that a bare column should not hold.

        Every number sorts before the empty string, and all other text after it.
        """
        is_text = any(isinstance(level, str) for level in self.column.levels)
        return f"{self.cell.raw} {'<' if is_text else '>'} ''"

    def _other_spellings(self, code: int) -> list[str]:
        return sorted(_respellings(self.column.levels[code]) - self._known)

    @cached_property
    def _known(self) -> set[Any]:
        return set(self.column.levels)

    def reading(self, codes: list[int], allows_gaps: bool) -> str:
        """Return the column's value, or NULL for a gap or a level not among `codes`.

        Where the caller refuses every NULL, a bad cell need not be told from a gap.
        """
        kind, engine = self.column.kind, self.engine
        if self.column.has_levels:
            return _case(self._level_clauses(codes))
        clauses = self._truth_clauses() if kind == "boolean" else [self._quantity()]
        if not allows_gaps:
            return _case(clauses)
        if kind == "numeric":
            return _case(engine.number_clauses(self.cell, self._failure("numbers")))
        wanted = _WANTED[kind].format("with" if self.column.timezone else "without")
        return _case([*clauses, self._refusal(wanted)])

    def _truth_clauses(self) -> list[Clause]:
        return [
            Clause(
                f"LOWER({self.cell.text}) IN ('{word}', '{bit}', '{bit}.0')",
                self.engine.truths[bit],
            )
            for word, bit in _TRUTHS.items()
        ]

    def _refusal(self, wanted: str) -> Clause:
        return Clause(self.engine.is_filled(self.cell), self._failure(wanted))

    def _failure(self, wanted: str) -> str:
        return self.engine.failure(
            f"{self.column.name} should hold {wanted}: ",
            self.cell.raw,
            self.column.kind,
            self.column.timezone is not None,
        )

    def _quantity(self) -> Clause:
        if self.column.kind == "datetime":
            return self.engine.read_moment(self.cell, self.column.timezone is not None)
        if self.column.kind == "time":
            return self.engine.read_time(self.cell)
        if self.column.kind == "duration":
            return self.engine.read_span(self.cell)
        return self.engine.read_number(self.cell)

    def _level_clauses(self, codes: list[int]) -> list[Clause]:
        """Match text with the text levels, and a value with the level that it is."""
        engine, cell, levels = self.engine, self.cell, self.column.levels
        if len(set(map(str, levels))) < len(levels):
            raise ValueError(
                f"Column {self.column.name!r} mixes types, as no SQL column can: "
                f"{list_some(levels)}. Convert it to text and refit."
            )
        words = [code for code in codes if isinstance(levels[code], str)]
        own = {
            level: self.level(code)
            for code in codes
            if not isinstance(level := levels[code], str)
        }
        if not any(isinstance(level, str) for level in levels):
            return [*self._value_clauses(own), self._refusal("values like its levels")]

        spelt, text = self._spelt_values(set(codes)), engine.bytewise(cell.text)
        by_value = self._failure("text")
        if spelt or own:
            by_value = _case([*self._value_clauses(spelt | own), self._refusal("text")])
        clauses = [Clause(engine.is_typed(cell), by_value)]
        if words:
            clauses.append(Clause(_is_among(text, map(self.level, words)), text))
        clauses += [
            Clause(_is_among(text, map(engine.text, others)), self.level(code))
            for code in words
            if (others := self._other_spellings(code))
        ]
        if not engine.has_time_types:  # such text may or may not have been a time
            own |= {
                value: self._failure("text as it was spelt in training")
                for value in spelt
                if isinstance(value, datetime | time)
            }
        return clauses + self._value_clauses(own)

    def _spelt_values(self, codes: set[int]) -> dict[Any, str]:
        """Return what each value means that a text level spells, as "01" does 1."""
        spellings = defaultdict(list)
        for code, level in enumerate(self.column.levels):
            if isinstance(level, str) and (value := parse(level)) not in (level, None):
                spellings[value].append(code)
        unclear = self._failure("text, as its levels spell this in two ways")
        return {
            value: unclear if others else self.level(code) if code in codes else "NULL"
            for value, (code, *others) in spellings.items()
        }

    def _value_clauses(self, meanings: dict[Any, str]) -> list[Clause]:
        """Give each value its meaning, reading the cell as each kind among them."""
        by_kind: dict[Column, dict[Any, str]] = defaultdict(dict)
        for value, meaning in meanings.items():
            kind = "numeric" if isinstance(value, bool) else kind_of(value)
            zone = "UTC" if getattr(value, "tzinfo", None) else None
            by_kind[Column(self.column.name, kind, timezone=zone)][value] = meaning
        return [
            clause
            for column, own in by_kind.items()
            for clause in Reader(column, self.engine)._look_up(own)
        ]

    def _look_up(self, meanings: dict[Any, str]) -> list[Clause]:
        """Read this quantity, and give each of its values a meaning."""
        clauses = []
        literals = [self.literal(self.column.encode(value)) for value in meanings]
        read = self._quantity()
        if self.column.kind == "numeric":
            clauses = [
                Clause(f"LOWER({self.cell.text}) = '{word}'", meanings[bit])
                for word, bit in _TRUTHS.items()
                if bit in meanings
            ]
            if all(isinstance(value, int) for value in meanings) and (
                max(map(abs, meanings)) >= MAX_EXACT_INTEGER
            ):
                read = self.engine.read_whole(self.cell)
                literals = [str(int(value)) for value in meanings]
        if len(set(literals)) < len(literals):
            raise ValueError(
                f"Column {self.column.name!r} has levels that float64 cannot tell "
                f"apart: {list_some(list(meanings))}. Round them and refit."
            )
        pairs = zip(literals, meanings.values(), strict=True)
        choices = " ".join(f"WHEN {value} THEN {meaning}" for value, meaning in pairs)
        return [*clauses, Clause(read.condition, f"CASE {read.value} {choices} END")]
