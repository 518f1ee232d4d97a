"""From keywords to the library's options.

The library's table has each option's name, default, range and rules. This only checks a value's
Python type, and writes it as the text that the library reads.
"""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from . import _native
from ._box import Box, as_crop
from ._native import Kind

Texts = tuple[bytes, ...]

_TABLE = {option.name: option for option in _native.all_options()}
# Python has other ways to say these.
_NOT_KEYWORDS = {"output", "extract", "files_from", "null", "keep_open", "worker_path"}
_RENDERER = {name for name, option in _TABLE.items() if option.of_renderer} - _NOT_KEYWORDS
_EVERY = _TABLE.keys() - _NOT_KEYWORDS | {"storage_options", "progress", "errors"}

OPEN_KEYWORDS = _RENDERER | {"password", "password_file", "storage_options"}
IMAGE_KEYWORDS = {name for name, option in _TABLE.items() if option.of_request}
TEXT_KEYWORDS = {name for name in IMAGE_KEYWORDS if _TABLE[name].bears_on_text} - {"image", "text"}
READ_KEYWORDS = OPEN_KEYWORDS | IMAGE_KEYWORDS | {"pages"}
MARKDOWN_KEYWORDS = (OPEN_KEYWORDS | TEXT_KEYWORDS | {"pages", "progress"}) - {"text_format"}
PAGES_KEYWORDS = _EVERY - {"name", "root", "resume"}
EXTRACT_KEYWORDS = OPEN_KEYWORDS | {"pages", "root", "progress"}
RENDER_KEYWORDS = _EVERY - {"ordered", "errors"}


class Settings:
    """Checked keywords. It never changes once it is made, and can be pickled.

    Attributes:
        native: The library's options.
        encoded: The caller asked for image files, not pixels.
    """

    def __init__(self) -> None:
        self._texts: dict[str, Texts] = {}
        self.native = _native.Options({})
        self.errors = "raise"
        self.progress = False
        self.storage_options: dict[str, Any] = {}
        self.encoded = True

    def replace(self, **keywords: Any) -> Settings:
        """A copy with these keywords set. One that is None is left as it is."""
        other = Settings.__new__(Settings)
        vars(other).update(vars(self))
        texts = other._texts = dict(self._texts)
        for keyword, value in keywords.items():
            if value is None or (keyword == "crop" and isinstance(value, Box)):
                continue
            with _naming(keyword):
                if keyword in _OWN:
                    setattr(other, keyword, _OWN[keyword](value))
                elif keyword == "words" and value is False:
                    texts.pop(keyword, None)  # Keywords have no order, so it leaves `parts` alone.
                else:
                    texts[keyword] = _texts_of(_TABLE[keyword], value)
        other.native = _native.Options(texts)
        if texts.pop("password_file", None):  # Once: it may be a pipe, or on this machine alone.
            texts["password"] = tuple(other.native.passwords)
        if isinstance(box := keywords.get("crop"), Box):
            return other.replace(crop=as_crop(box, other.native))
        return other

    def in_memory(self) -> Settings:
        """With what a `Page` implies: its text if it has no picture, and a way to carry pixels."""
        if not self.native.image:
            return self.replace(text=True)
        if self.native.format:
            return self
        # The others go as ink. to_bytes() gives these two as a PNG and a PBM file.
        raw = self.replace(format={"RGBA": "png", "1": "ppm"}.get(self.native.mode))
        raw.encoded = False
        return raw

    def renderer_texts(self) -> dict[str, Texts]:
        """Those that say which workers to use. A default that is spelled out says nothing."""
        return {name: self._texts[name] for name in _RENDERER if not self.native.is_default(name)}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"native": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, native=_native.Options(state["_texts"]))


def settle(call: str, allowed: Collection[str], given: Mapping[str, Any]) -> Settings:
    """Checks the keywords of a call."""
    for keyword in given:
        if keyword not in allowed:
            from difflib import get_close_matches

            close = get_close_matches(keyword, allowed, 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise TypeError(f"{call}() got an unexpected keyword argument {keyword!r}{hint}")
    return Settings().replace(**given)


def path_of(keyword: str, value: Any) -> str:
    with _naming(keyword):
        return _path(value)


@contextmanager
def _naming(keyword: str) -> Iterator[None]:
    """Puts the keyword in the message of a check."""
    try:
        yield
    except TypeError as error:
        raise TypeError(f"{keyword}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{keyword}: {error}") from None


def _texts_of(option: _native.Option, value: Any) -> Texts:
    if option.name == "pages":
        return (_pages(value).encode(),)
    return tuple(_text_of(option, one) for one in (_each(value) if option.repeatable else [value]))


def _text_of(option: _native.Option, value: Any) -> bytes:
    match option.kind:
        case Kind.flag:
            return b"true" if _flag(value) else b"false"
        case Kind.integer:
            return _integer(value).encode()
        case Kind.number:
            return _number(value).encode()
        case Kind.numbers:
            shape = f"({option.value.replace('/', ',').replace(',', ', ')})"
            _expect(_is_several(value) and not isinstance(value, Box), shape, value)
            return ("/" if "/" in option.value else ",").join(map(_number, value)).encode()
        case Kind.file:
            return os.fsencode(_path(value))
        case Kind.folder:
            return os.fsencode(_path(value) and os.path.abspath(_path(value)))
        case Kind.choice | Kind.text:
            try:
                return _str(value).encode(errors="surrogateescape")
            except UnicodeError:  # Its message would quote a part of a password.
                raise ValueError("it is not valid Unicode") from None


def _expect(holds: bool, what: str, value: object) -> None:
    if not holds:
        raise TypeError(f"expected {what}, got {type(value).__name__}")


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _each(value: Any) -> Iterable[Any]:
    return value if _is_several(value) else [value]


def _flag(value: Any) -> bool:
    _expect(value in (True, False), "True or False", value)
    return bool(value)


def _integer(value: Any) -> str:
    _expect(hasattr(value, "__index__") and not isinstance(value, bool), "an int", value)
    return str(operator.index(value))


def _number(value: Any) -> str:
    _expect(hasattr(value, "__float__") and not isinstance(value, bool), "a number", value)
    try:
        return repr(float(value)).removesuffix(".0")
    except OverflowError:
        return "inf"


def _str(value: Any) -> str:
    _expect(isinstance(value, str), "a str", value)
    if "\0" in value:
        raise ValueError("it holds a NUL")
    return str.__str__(value)


def _path(value: Any) -> str:
    _expect(isinstance(value, str | os.PathLike), "a path", value)
    return _str(os.fsdecode(value))


def _pages(value: Any) -> str:
    if isinstance(value, range) and value and value.step == 1 and value[0] > 0:
        return f"{value[0]}-{value[-1]}"
    if isinstance(value, str):
        return _str(value)
    numbers = list(map(_integer, _each(value)))
    if negative := [number for number in numbers if number.startswith("-")]:
        raise ValueError(f"{negative[0]} is no page's number")  # As text it would be a range.
    return ",".join(numbers)


def _errors(value: Any) -> str:
    if _str(value) not in ("raise", "yield"):
        raise ValueError(f"{value!r} is not one of 'raise', 'yield'")
    return _str(value)


def _mapping(value: Any) -> dict[str, Any]:
    _expect(isinstance(value, Mapping), "a dict", value)
    return dict(value)


# The keywords that the library knows nothing of.
_OWN: dict[str, Callable[[Any], Any]] = {
    "errors": _errors,
    "progress": _flag,
    "storage_options": _mapping,
}
