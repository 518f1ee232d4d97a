"""The base of the small results, such as a word."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Any, ClassVar

_classes: dict[tuple[str, ...], type[Record]] = {}


def class_with(fields: Iterable[str]) -> type[dict[str, Any]]:
    """The class that the native module gives a struct with these fields."""
    return _classes.get(tuple(fields), dict)


class Record(dict[str, Any]):
    """Named fields, like a row of a database: `word.text`, `word["text"]` and `word[0]` are one.

    It is a dict, so pyarrow, pandas and json take it as it is. But it unpacks, and compares with a
    tuple, by its values. Like `os.stat_result`, it may have further fields by name alone.
    """

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]
    _unpacked: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, unpacks: int | None = None) -> None:
        if own := tuple(cls.__annotations__):
            cls._fields = (*getattr(cls, "_fields", ()), *own)
            cls._unpacked = cls._fields[:unpacks]
            _classes[cls._fields] = cls
            type.__setattr__(cls, "__match_args__", cls._fields)
            for name in cls._fields:
                setattr(cls, name, property(itemgetter(name), doc=""))

    def __init__(self, *values: Any, **named: Any) -> None:
        given = dict(zip(self._fields, values, strict=False), **named)
        fits = set(self._unpacked) <= given.keys() <= set(self._fields)
        if not fits or len(given) != len(values) + len(named):
            raise TypeError(f"{type(self).__name__}() takes {', '.join(self._fields)}, each once")
        super().__init__({name: given.get(name) for name in self._fields})

    def __missing__(self, key: Any) -> Any:
        if isinstance(key, int):
            return tuple(self)[key]
        raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        return islice(self.values(), len(self._unpacked))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, (tuple, type(self))):
            return tuple(self) == tuple(other)
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.values())

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.items())
        return f"{type(self).__name__}({fields})"
