"""Queries whose SQL is written once.

Django takes several times longer to build a query than the database takes to answer it, and an
annotator waits for a dozen or two at every step.
"""

import secrets
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache, lru_cache, wraps
from itertools import count
from typing import Any, Final, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BooleanField, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Shape = tuple[Any, Any]  # an argument's type, and what of it the SQL depends on

# Values that no query holds for a reason of its own mark where the real ones will go.
_FIRST_MARK: Final = 2_000_000_000
_TEXT_MARK: Final = secrets.token_hex(8)
_MOST_STATEMENTS: Final = 512


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Makes a function that returns a query return its rows, with the SQL of an earlier call.

    `build` sees stand-ins, and must depend on nothing but its positional arguments. It may only
    pass an id, a string or a list of them on to a plain comparison. It may branch on None, a flag
    or an enum, since each combination has its own SQL. Of a model it may use the same: the keys,
    the flags and choices, and the related rows that are loaded.
    """

    @wraps(build)
    def rows(*arguments: Any) -> list[Row]:
        return _rows(build, arguments)

    return rows  # type: ignore[return-value]


def first(rows: list[Row]) -> Row | None:
    return rows[0] if rows else None


def _rows(build: Callable[..., Any], arguments: tuple[Any, ...]) -> list[Any]:
    values: list[Any] = []
    return _statement(build, _shape_of(arguments, values)).run(values)


@lru_cache(_MOST_STATEMENTS)
def _statement(build: Callable[..., Any], shape: Shape) -> "_Statement":
    return _Statement(build(*_stand_in(shape, count())))


class _Statement:
    def __init__(self, queryset: Any) -> None:
        self._queryset = queryset
        self._compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        try:
            self._sql, self._parameters = self._compiler.as_sql()
        except EmptyResultSet:
            self._sql = ""
            return
        self._places = [_place_of(parameter) for parameter in self._parameters]
        columns = [column for column, *_rest in self._compiler.select]
        converters = self._compiler.get_converters(columns)
        self._compiler.get_converters = lambda _columns: converters

    def run(self, values: list[Any]) -> list[Any]:
        if not self._sql:
            return []
        given = zip(self._places, self._parameters, strict=True)
        parameters = tuple(fixed if place is None else values[place] for place, fixed in given)
        # Django still runs it and makes the rows, through a compiler that has its answer ready.
        compiler = _copy(
            self._compiler,
            connection=connections[DEFAULT_DB_ALIAS],
            as_sql=lambda: (self._sql, parameters),
        )
        query = _copy(self._queryset.query, get_compiler=lambda *_args, **_options: compiler)
        queryset = _copy(self._queryset, _query=query, _db=DEFAULT_DB_ALIAS)
        return list(queryset._iterable_class(queryset))


def _copy(original: Any, **changes: Any) -> Any:
    """`copy.copy` would run a queryset."""
    copy = object.__new__(type(original))
    copy.__dict__ = vars(original) | changes
    return copy


def _shape_of(argument: Any, values: list[Any]) -> Shape:
    """What the SQL does not depend on is added to `values`."""
    if argument is None or isinstance(argument, bool | Enum):
        return None, argument
    if isinstance(argument, int | str):
        values.append(argument)
        return type(argument), None
    if isinstance(argument, list | tuple):
        return list, tuple(_shape_of(each, values) for each in argument)
    row = getattr(argument, "_wrapped", argument)  # a request's user is behind a proxy
    keys, choices, relations = _fields_of(row._meta)
    loaded, related = vars(row), row._state.fields_cache
    return type(row), (
        *((name, _shape_of(loaded[name], values)) for name in keys if name in loaded),
        *((name, (None, loaded[name])) for name in choices if name in loaded),
        *((name, _shape_of(related[name], values)) for name in relations if name in related),
    )


def _stand_in(shape: Shape, places: Iterator[int]) -> Any:
    kind, content = shape
    if kind is None:
        return content
    if kind is int:
        return _FIRST_MARK + next(places)
    if kind is str:
        return f"{_TEXT_MARK}{next(places)}"
    if kind is list:
        return [_stand_in(each, places) for each in content]
    row = kind.from_db(DEFAULT_DB_ALIAS, [], [])  # so that reading any other field fails
    for name, each in content:
        setattr(row, name, _stand_in(each, places))
    return row


def _place_of(parameter: object) -> int | None:
    if isinstance(parameter, int) and parameter >= _FIRST_MARK:
        return parameter - _FIRST_MARK
    if isinstance(parameter, str) and _TEXT_MARK in parameter:
        return int(parameter.removeprefix(_TEXT_MARK))
    return None


@cache
def _fields_of(meta: Any) -> tuple[list[str], list[str], list[str]]:
    fields = meta.concrete_fields
    return (
        [each.attname for each in fields if each.primary_key or each.is_relation],
        [each.attname for each in fields if each.choices or isinstance(each, BooleanField)],
        [each.name for each in fields if each.is_relation],
    )
