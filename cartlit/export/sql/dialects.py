"""How each SQL engine spells names, literals, failures and the reading of a cell."""

import math
from abc import ABC, abstractmethod
from datetime import timedelta
from typing import ClassVar, NamedTuple

import numpy as np

from cartlit.model.values import GAP_MARKS, Kind

# What `str.strip` removes.
_SPACE_CODES = ",".join(str(code) for code in range(0x3001) if chr(code).isspace())
_GAPS = [f"'{mark}'" for mark in sorted({"", "nan", "+nan", "-nan", *GAP_MARKS})]
_MICROSECONDS = {"s": "1e6", "ms": "1e3", "us": "1.0", "ns": "1e-3"}
_SECONDS = "(:[0-5][0-9]([.][0-9]{1,6}0*)?)?"
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = f"([01][0-9]|2[0-3]):[0-5][0-9]{_SECONDS}"


class Cell(NamedTuple):
    """A column's quoted name, and its text without outer spaces."""

    raw: str
    text: str


class Clause(NamedTuple):
    """One WHEN and its THEN."""

    condition: str
    value: str


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}.")
    return mark + text.replace(mark, mark * 2) + mark


def _unused(name: str, names: list[str]) -> str:
    while name in map(str.lower, names):
        name += "_"
    return name


def _is_short(x: float) -> bool:
    """Whether the digits and the power of ten of `x` are each exact as floats."""
    digits = repr(x)
    return "e" not in digits and len(digits.strip("-").replace(".", "")) <= 15


def _clock(microseconds: float) -> str:
    """Return an ISO date and time without trailing zeros, which sorts as it should."""
    stamp = str(np.datetime64(math.floor(microseconds), "us")).replace("T", " ")
    return stamp[:-7] + stamp[-7:].rstrip(".0")


class Dialect(ABC):
    """What the engines share. Times are given in microseconds.

    Each `read_` method returns the test that a cell is of that kind, whatever type the
    table gives it, and the cell in a form that the kind's literals compare with.
    """

    most_nesting = 100
    folds_case = True
    has_time_types = True
    enforces_types = True
    truths = ("FALSE", "TRUE")
    # How to write a column of each family of types that needs no checks.
    bare: ClassVar[dict[str, str]] = {
        "double": "NULLIF({}, 'NaN')",
        "text": "TRIM({})",
        **dict.fromkeys(["whole", "boolean", "unzoned", "zoned", "time"], "{}"),
    }

    def __init__(self, names: list[str], duration_unit: str | None) -> None:
        if duration_unit not in (None, *_MICROSECONDS):
            raise ValueError(
                f"duration_unit must be 's', 'ms', 'us' or 'ns', not {duration_unit!r}."
            )
        self.duration_unit = duration_unit
        self.spaces, self.gaps, self.typed, self.row = (
            _unused(name, names) for name in ("_spaces", "_gaps", "_not_text", "_row")
        )

    def name(self, name: str) -> str:
        """Return a quoted identifier."""
        return _quoted(name, '"')

    def field(self, name: str) -> str:
        """Return how the tree refers to a column that has been read."""
        return self.name(name)

    def text(self, text: str) -> str:
        """Return a string literal."""
        return _quoted(text, "'")

    def number(self, x: float) -> str:
        """Return a literal that equals exactly this float64 when compared with one."""
        return f"'{x}'::FLOAT8" if math.isinf(x) else repr(x).removesuffix(".0")

    def result(self, x: float) -> str:
        """Return a literal for a leaf's number."""
        return self.number(x)

    def as_float(self, results: str) -> str:
        """Return a choice among such literals as a float64."""
        return results

    def moment(self, microseconds: float, zoned: bool) -> str:
        """Return a literal for a date and time."""
        stamp = _clock(microseconds)
        return f"TIMESTAMPTZ '{stamp}+00'" if zoned else f"TIMESTAMP '{stamp}'"

    def time(self, microseconds: float) -> str:
        """Return a literal for a time of day."""
        return f"TIME '{_clock(microseconds).split()[1]}'"

    def span(self, microseconds: float) -> str:
        """Return a literal for a duration."""
        # Each field is signed: IntervalStyle=sql_standard would extend a leading sign.
        sign = "-" if microseconds < 0 else ""
        length = abs(timedelta(microseconds=math.floor(microseconds)))
        clock = timedelta(0, length.seconds, length.microseconds)
        return f"INTERVAL '{sign}{length.days} days {sign}{clock}'"

    @abstractmethod
    def select(self, tree: str, readings: dict[str, str]) -> str:
        """Return `tree` over the columns as read, with the constants that they use."""

    @abstractmethod
    def failure(self, message: str, cell: str, kind: Kind, zoned: bool = False) -> str:
        """Return an error that quotes `cell`, or for NULL a gap, typed as `kind`."""

    def trimmed(self, column: str) -> str:
        """Return a column as text without its outer spaces."""
        return f"TRIM({column}::TEXT, {self.spaces})"

    def bytewise(self, text: str) -> str:
        """Return text that compares byte by byte, whatever its column's collation."""
        return f'{text} COLLATE "C"'

    @abstractmethod
    def is_typed(self, cell: Cell) -> str:
        """Return the test that a cell holds something other than text."""

    def is_filled(self, cell: Cell) -> str:
        """Return the test that a cell is not blank, NaN or a mark such as "NA"."""
        return f"LOWER({cell.text}) NOT IN {self.gaps}"

    def number_clauses(self, cell: Cell, failure: str) -> list[Clause]:
        """Read a column of numbers and gaps, and fail on anything else."""
        return [self.read_number(cell), Clause(self.is_filled(cell), failure)]

    @abstractmethod
    def read_number(self, cell: Cell) -> Clause:
        """Read a float64."""

    @abstractmethod
    def read_whole(self, cell: Cell) -> Clause:
        """Read an integer that may be too long for a float64."""

    def read_moment(self, cell: Cell, zoned: bool) -> Clause:
        """Read a date and time, which must have a zone if and only if `zoned`."""
        clock = f"[ T]{_CLOCK} ?(Z|[-+][0-9:]+)" if zoned else f"([ T]{_CLOCK})?"
        cast = "TIMESTAMPTZ" if zoned else "TIMESTAMP"
        return Clause(f"{cell.text} ~ '^{_DATE}{clock}$'", f"{cell.text}::{cast}")

    def read_time(self, cell: Cell) -> Clause:
        """Read a time of day."""
        return Clause(f"{cell.text} ~ '^{_CLOCK}$'", f"{cell.text}::TIME")

    @abstractmethod
    def read_span(self, cell: Cell) -> Clause:
        """Read a duration."""


def _needed(constants: dict[str, str], readings: dict[str, str]) -> dict[str, str]:
    text = "".join(readings.values())
    return {name: value for name, value in constants.items() if name in text}


def _aliases(values: dict[str, str]) -> str:
    return ",".join(f"\n  {value} AS {name}" for name, value in values.items())


def _one_row(readings: dict[str, str], constants: dict[str, str]) -> str:
    """Return the query that reads the columns.

    Without its OFFSET, planners would copy a reading into every test of its column.
    """
    needed = _needed(constants, readings)
    source = f"\nFROM (SELECT{_aliases(needed)}) AS constants" if needed else ""
    return f"SELECT{_aliases(readings)}{source} LIMIT 1 OFFSET 0"


class DuckDB(Dialect):
    """DuckDB."""

    bare = Dialect.bare | {
        "single": "NULLIF({}::DOUBLE, 'NaN')",
        "decimal": "{}::DOUBLE",
        "interval": "EPOCH_US({})",
    }

    def field(self, name: str) -> str:
        return f"{self.row}.{self.name(name)}"

    def number(self, x: float) -> str:
        # Without an exponent it is a DECIMAL, and a long one is misrounded in a cast.
        return super().number(x) if _is_short(x) else self.result(x)

    def result(self, x: float) -> str:
        return super().number(x) if math.isinf(x) or "e" in repr(x) else f"{x!r}e0"

    def span(self, microseconds: float) -> str:
        return f"EPOCH_US({super().span(microseconds)})"

    def select(self, tree: str, readings: dict[str, str]) -> str:
        # A subquery would become a join, which reorders the rows.
        fields = ",".join(f"\n  {name}: {sql}" for name, sql in readings.items())
        row = f"{{{fields}\n}}"
        constants = {
            self.spaces: f"ARRAY_TO_STRING([CHR(c) FOR c IN [{_SPACE_CODES}]], '')",
            self.gaps: f"[{', '.join(_GAPS)}]",
        }
        for name, value in _needed(constants, readings).items():
            row = f"[{row}\nFOR {name} IN [{value}]][1]"
        return f"[{tree}\nFOR {self.row} IN [{row}]][1]"

    def failure(self, message: str, cell: str, kind: Kind, zoned: bool = False) -> str:
        return f"ERROR({self.text(message)} || {cell})"

    def is_typed(self, cell: Cell) -> str:
        return f"TYPEOF({cell.raw}) !~ '(?s)VARCHAR.*|ENUM.*|UUID'"

    def number_clauses(self, cell: Cell, failure: str) -> list[Clause]:
        is_number, cast = self.read_number(cell)  # a cast fails by itself
        return [Clause(f"{is_number} OR {self.is_filled(cell)}", cast)]

    def read_number(self, cell: Cell) -> Clause:
        return Clause(f"TRY_CAST({cell.raw} AS DOUBLE) <> 'nan'", f"{cell.raw}::DOUBLE")

    def read_whole(self, cell: Cell) -> Clause:
        is_whole = f"TRY_CAST({cell.raw} AS DOUBLE) % 1 = 0"
        return Clause(is_whole, f"{cell.raw}::HUGEINT")

    def read_span(self, cell: Cell) -> Clause:
        return Clause(
            f"TYPEOF({cell.raw}) IN ('INTERVAL', 'TIME')",
            f"EPOCH_US({cell.raw}::TEXT::INTERVAL)",
        )


# PostgreSQL compares intervals with 360 days to a year, and psycopg reads 365.
_CLIENT_INTERVAL = "({0} + DATE_PART('year', {0}) * INTERVAL '5 days')"


class PostgreSQL(Dialect):
    """PostgreSQL, in a UTF-8 database."""

    folds_case = False
    bare = Dialect.bare | {
        "single": "NULLIF({}, 'NaN')::TEXT::FLOAT8",  # the number that a client is sent
        "decimal": "NULLIF({}::FLOAT8, 'NaN')",
        "interval": _CLIENT_INTERVAL,
    }

    def text(self, text: str) -> str:
        if "\\" in text:  # this form reads the same under every server setting
            return "E" + super().text(text.replace("\\", "\\\\"))
        return super().text(text)

    def as_float(self, results: str) -> str:
        return f"{results}::FLOAT8"

    def select(self, tree: str, readings: dict[str, str]) -> str:
        codes = "".join(f"\\u{int(code):04x}" for code in _SPACE_CODES.split(","))
        types = "int2,int4,int8,numeric,float4,float8,bool,date,timestamp,timestamptz"
        constants = {
            self.spaces: f"E'{codes}'",
            self.gaps: f"ARRAY[{', '.join(_GAPS)}]",
            self.typed: f"'{{{types},time,interval}}'::REGTYPE[]",
        }
        # Compiling a large tree takes far longer than running it, and is done if the
        # estimated cost is high. The first of a thousand copies is put at a thousandth
        # of their cost, and the WHERE brings all of the tree's cost into that.
        return (
            f"(SELECT result FROM (SELECT (SELECT {tree}\n"
            f"FROM ({_one_row(readings, constants)}) AS cells\n"
            f"WHERE {self.row}) AS result, GENERATE_SERIES(1, 1000) /* avoids JIT */\n"
            f"FROM (SELECT TRUE AS {self.row} OFFSET 0) AS one) AS copies LIMIT 1)"
        )

    def failure(self, message: str, cell: str, kind: Kind, zoned: bool = False) -> str:
        # A failed cast quotes its input. CONCAT keeps the planner from trying it early.
        cast = {
            "numeric": "FLOAT8",
            "boolean": "BOOLEAN",
            "datetime": "TIMESTAMPTZ" if zoned else "TIMESTAMP",
            "time": "TIME",
            "duration": "INTERVAL",
        }.get(kind, "INT::TEXT")
        return f"(CONCAT({self.text(message)}) || {cell})::{cast}"

    def is_typed(self, cell: Cell) -> str:
        # COALESCE looks through a domain to its type.
        return f"PG_TYPEOF(COALESCE({cell.raw}, NULL)) = ANY({self.typed})"

    def is_filled(self, cell: Cell) -> str:
        return f"LOWER({cell.text}) <> ALL({self.gaps})"

    def number_clauses(self, cell: Cell, failure: str) -> list[Clause]:
        return [Clause(self.is_filled(cell), self.read_number(cell).value)]

    def read_number(self, cell: Cell) -> Clause:
        is_number = f"{cell.raw}::TEXT ~* '^ *[-+]?([.0-9][-+.0-9e ]*$|inf)'"
        # By way of its text, a REAL is the number that a client is sent.
        return Clause(is_number, f"{cell.raw}::TEXT::FLOAT8")

    def read_whole(self, cell: Cell) -> Clause:
        return Clause(f"{cell.text} ~ '^[-+]?[0-9]+([.]0*)?$'", f"{cell.text}::NUMERIC")

    def read_span(self, cell: Cell) -> Clause:
        is_span = f"PG_TYPEOF({cell.raw}) IN ('interval', 'time')"
        return Clause(is_span, _CLIENT_INTERVAL.format(f"{cell.raw}::TEXT::INTERVAL"))


class SQLite(Dialect):
    """SQLite, where any cell may have any type and times are ISO text."""

    most_nesting = 11  # before version 3.46 the parser's stack has 100 places
    has_time_types = False
    enforces_types = False
    truths = ("0", "1")  # TRUE would be a column, if there were one of that name
    # An import from CSV leaves a gap as empty text, whatever the column's type.
    bare = {"text": "TRIM({})"} | dict.fromkeys(
        ["whole", "double", "single", "decimal"], "NULLIF({}, '')"
    )

    def name(self, name: str) -> str:
        # In double quotes, the name of a column that is absent would be a string.
        return _quoted(name, "`")

    def number(self, x: float) -> str:
        if math.isinf(x):
            return "9e999" if x > 0 else "-9e999"
        if _is_short(x) and _is_clear_of_ties(repr(x)):
            return super().number(x)
        # The parser may misround a decimal, but arithmetic on integers is exact.
        fraction, exponent = math.frexp(x)
        n_full, rest = divmod(abs(exponent - 53), 62)
        factors = [int(fraction * 2**53), *[2**62] * n_full, 2**rest]
        operator = " * " if exponent > 53 else " / "
        return f"/* {x!r} */ (1.0 * {operator.join(map(str, factors))})"

    def result(self, x: float) -> str:
        if "e" in repr(x) or math.isinf(x):
            return self.number(x)
        return repr(x) if _is_clear_of_ties(repr(x)) else f"{x:#.18g}"

    def moment(self, microseconds: float, zoned: bool) -> str:
        return self.text(_clock(microseconds))

    def time(self, microseconds: float) -> str:
        return self.text(_clock(microseconds).split()[1])

    def span(self, microseconds: float) -> str:
        return self.number(microseconds)

    def select(self, tree: str, readings: dict[str, str]) -> str:
        gaps = _needed({self.gaps: f"VALUES ({'), ('.join(_GAPS)})"}, readings)
        row = _one_row(readings, {self.spaces: f"CHAR({_SPACE_CODES})"})
        tables = "".join(f"WITH {name} AS ({rows})\n" for name, rows in gaps.items())
        return f"(SELECT {tree}\nFROM ({tables}{row}))"

    def failure(self, message: str, cell: str, kind: Kind, zoned: bool = False) -> str:
        # An expression cannot raise an error, except that a bad JSON path is quoted.
        # A valid path starts with "$", as a column name may, so the prefix is needed.
        return f"JSON_TYPE(0, {self.text('cartlit: ' + message)} || {cell})"

    def trimmed(self, column: str) -> str:
        return f"TRIM({column}, {self.spaces})"

    def bytewise(self, text: str) -> str:
        return text

    def is_typed(self, cell: Cell) -> str:
        return f"TYPEOF({cell.raw}) IN ('integer', 'real')"

    def read_number(self, cell: Cell) -> Clause:
        # The cast has text read as a number. Any that is not sorts after every number.
        return Clause(f"{cell.raw} <= CAST(9e999 AS REAL)", f"{cell.raw} * 1.0")

    def read_whole(self, cell: Cell) -> Clause:
        return Clause(self.read_number(cell).condition, f"{cell.raw} + 0")

    def read_moment(self, cell: Cell, zoned: bool) -> Clause:
        day = f"SUBSTR({cell.text}, 1, 10)"
        is_date = f"DATE({day}, '+0 days') = {day}"
        return self._read_clock(cell, "DATETIME", 19, is_date, zoned)

    def read_time(self, cell: Cell) -> Clause:
        is_time = f"{cell.text} GLOB '[0-2][0-9]:*'"
        return self._read_clock(cell, "TIME", 8, is_time, False)

    def _read_clock(
        self, cell: Cell, function: str, width: int, starts_well: str, zoned: bool
    ) -> Clause:
        # SQLite's own functions round to milliseconds, so the fraction is read apart.
        tail = f"SUBSTR({cell.text}, {width + 1})"
        zone = f"LTRIM({tail}, '.0123456789')"
        whole = f"{function}(SUBSTR({cell.text}, 1, {width}) || {zone})"
        fraction = f"RTRIM(REPLACE({tail}, {zone}, ''), '.0')"
        tests = [
            starts_well,
            f"{cell.text} {'' if zoned else 'NOT '}GLOB '*:*[-+Z]*'",
            f"LENGTH({fraction}) <= 7",
            f"TIME({whole}) < '24'",
        ]
        return Clause("\n      AND ".join(tests), f"{whole}\n      || {fraction}")

    def read_span(self, cell: Cell) -> Clause:
        if self.duration_unit is None:
            raise ValueError(
                f"SQLite has no type for durations, so {cell.raw} must hold numbers. "
                "Give their unit as duration_unit: 's', 'ms', 'us' or 'ns'."
            )
        microseconds = f"ROUND({cell.raw} * {_MICROSECONDS[self.duration_unit]}, 3)"
        return Clause(self.read_number(cell).condition, microseconds)


def _is_clear_of_ties(digits: str) -> bool:
    """Whether a decimal is so near one float64 that SQLite's parser must choose it.

    The parser keeps 11 bits to spare, and may lose a little at each decimal place.
    """
    mantissa, _, exponent = digits.partition("e")
    whole, _, fraction = mantissa.partition(".")
    x, n_places = float(digits), len(fraction) - int(exponent or 0)
    top, bottom = x.as_integer_ratio()
    up, down = 10 ** max(-n_places, 0), 10 ** max(n_places, 0)
    error = abs(int(whole + fraction) * up * bottom - top * down) / (bottom * down)
    error /= math.ulp(x)
    return error < 0.5 - (n_places + 1) / 1024


DIALECTS: dict[str, type[SQLite | DuckDB | PostgreSQL]] = {
    "sqlite": SQLite,
    "duckdb": DuckDB,
    "postgresql": PostgreSQL,
}
