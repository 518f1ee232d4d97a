"""The values of a form's fields, as programs and tables have them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

# Text, a number, a Boolean, None, or a list of options. numpy's scalars will do too.
Values = Mapping[str, Any]
FieldValues = list[tuple[str, str | bool | list[str]]]


def field_values(values: Values, place: str = "") -> FieldValues:
    """`place` comes first in the message of an error."""
    try:
        if not hasattr(values, "items"):
            raise TypeError(f"the values must be a mapping of names, not {type(values).__name__}")
        return [(_checked_name(name), _value(name, value)) for name, value in values.items()]
    except (TypeError, ValueError) as error:
        raise type(error)(f"{place}{error}") from None


def rows_of(table: Any) -> Iterable[Values]:
    """A pandas.DataFrame would give the names of its columns."""
    rows: Iterable[Values] = table.to_dict("records") if hasattr(table, "itertuples") else table
    return rows


def _checked_name(name: object) -> str:
    if name is None:  # As from csv.DictReader.
        raise TypeError("a value has no field's name; has the row more cells than the heading?")
    if not isinstance(name, str):
        raise TypeError(f"a field's name must be a str, not {name!r}")
    return _text(name, name)


def _value(name: str, value: Any) -> str | bool | list[str]:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return value
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_text(name, item) for item in value]
    return _text(name, value)


def _text(name: str, value: object) -> str:
    # pandas has these for an empty cell, and then floats for the column's whole numbers.
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:
        return str(int(value))
    if isinstance(value, bool) or not isinstance(value, (str, Number)):
        kind = type(value).__name__
        raise TypeError(f"field {name!r} cannot take a {kind}; give it as a str")
    text = value if isinstance(value, str) else str(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"field {name!r} has a lone surrogate, which is no character") from None
    return text
