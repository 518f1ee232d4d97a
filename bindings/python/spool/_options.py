"""The keywords, which are the command's flags: their types, defaults and checks."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict

from . import _native

Path = str | os.PathLike[str]
Settings = dict[str, Any]


class OpenOptions(TypedDict, total=False):
    password: str | Iterable[str] | None
    password_file: Path | Iterable[Path] | None
    storage_options: Mapping[str, Any] | None
    jobs: int | None
    timeout: float | None
    max_memory: int | None
    max_pixels: int | None
    font_dir: Path | Iterable[Path] | None
    sandbox: Literal["auto", "require", "off"] | None


class TextOptions(TypedDict, total=False):
    order: Literal["reading", "content"] | None
    crop: tuple[float, float, float, float] | None


class ImageOptions(TextOptions, total=False):
    dpi: float | None
    width: int | None
    height: int | None
    max_side: int | None
    rotate: int | None
    region: tuple[int, int, int, int] | None
    box: Literal["crop", "media"] | None
    gray: bool
    mono: bool
    rgb: bool
    transparent: bool
    no_annotations: bool
    format: Literal["png", "jpeg", "jpg", "webp", "tiff", "tif", "ppm", "pgm", "pbm"] | None
    quality: int | None
    compression: Literal["fast", "small"] | None
    image: bool
    text: bool
    words: bool
    only: Literal["needs-ocr"] | None


class ReadOptions(OpenOptions, ImageOptions, total=False):
    pages: str | int | Iterable[int] | None


class BatchOptions(ReadOptions, total=False):
    shard: tuple[int, int] | None
    progress: bool


class PagesOptions(BatchOptions, total=False):
    ordered: bool
    errors: Literal["raise", "yield"]


class RenderOptions(BatchOptions, total=False):
    name: str | None
    root: Path | None
    resume: bool


# A check gives the value as the native module wants it. Its message is about the value alone.
Check = Callable[[Any], Any]
_INT_MAX = 2**31 - 1


def _expect(holds: bool, what: str, value: object) -> None:
    if not holds:
        raise TypeError(f"expected {what}, got {type(value).__name__}")


def _flag(value: Any) -> bool:
    _expect(value in (True, False), "True or False", value)
    return bool(value)


def _integer(least: int, most: int = _INT_MAX) -> Check:
    def check(value: Any) -> int:
        _expect(hasattr(value, "__index__") and not isinstance(value, bool), "an int", value)
        if not least <= value <= most:
            raise ValueError(f"{value} is not from {least} to {most}")
        return operator.index(value)

    return check


def _number(value: Any) -> float:
    _expect(hasattr(value, "__float__") and not isinstance(value, bool), "a number", value)
    if not 0 <= value < 1e18:
        raise ValueError(f"{value} is not a finite number from 0 up")
    return float(value)


def _positive(value: Any) -> float:
    if _number(value) == 0:
        raise ValueError("it must be above 0")
    return float(value)


def _amount(value: Any) -> int:
    return math.ceil(_number(value))


def _text(value: Any) -> str:
    _expect(isinstance(value, str), "a str", value)
    if "\0" in value:
        raise ValueError("it holds a NUL")
    return str(value)


def _password(value: Any) -> str:
    try:
        return _text(value).encode().decode()
    except UnicodeError:
        raise ValueError("it is not valid Unicode") from None


def _path(value: Any) -> str:
    _expect(isinstance(value, str | os.PathLike), "a path", value)
    return _text(os.fsdecode(value))


def _folder(value: Any) -> str:
    if not os.path.isdir(_path(value)):
        raise ValueError(f"{value!r} is not a folder")
    return os.path.abspath(_path(value))


def _passwords_in(value: Any) -> list[str]:
    try:
        return _native.read_passwords(_path(value))
    except (RuntimeError, OSError) as error:
        raise ValueError(error) from None


def _choice(*words: str) -> Check:
    def check(value: Any) -> str:
        if _text(value) not in words:
            raise ValueError(f"{value!r} is not one of {', '.join(map(repr, words))}")
        return str(value)

    return check


def _each(check: Check) -> Check:
    """For one value, or an iterable of them."""

    def check_each(value: Any) -> tuple[Any, ...]:
        several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        return tuple(map(check, value if several else [value]))

    return check_each


def _tuple(shape: str, *checks: Check) -> Check:
    def check_all(value: Any) -> tuple[Any, ...]:
        _expect(isinstance(value, Iterable) and not isinstance(value, str), shape, value)
        parts = tuple(value)
        if len(parts) != len(checks):
            raise ValueError(f"expected {shape}, got {len(parts)} values")
        return tuple(check(part) for check, part in zip(checks, parts, strict=True))

    return check_all


def _rotation(value: Any) -> int:
    if _integer(-_INT_MAX)(value) % 90:
        raise ValueError(f"{value} is not a multiple of 90")
    return int(value)


def _pages(value: Any) -> str:
    if isinstance(value, range) and value and value.step == 1:
        value = f"{_integer(1)(value[0])}-{value[-1]}"
    elif not isinstance(value, str):
        value = ",".join(map(str, _each(_integer(1))(value)))
    if not value:
        raise ValueError("it chooses no page")
    try:
        _native.choose_pages(_password(value), 0)
    except ValueError as error:
        raise ValueError(str(error).removeprefix("pages: ")) from None
    return str(value)


def _mapping(value: Any) -> dict[str, Any]:
    _expect(isinstance(value, Mapping), "a dict", value)
    return dict(value)


_BOX = "(x, y, width, height)"
_FORMATS = ("png", "jpeg", "jpg", "webp", "tiff", "tif", "ppm", "pgm", "pbm")
_KEYWORDS: dict[str, tuple[Any, Check]] = {
    "password": ((), _each(_password)),
    "password_file": ((), _each(_passwords_in)),
    "storage_options": ({}, _mapping),
    "jobs": (0, _integer(1, 4096)),
    "timeout": (120.0, _number),
    "max_memory": (4 << 30, _amount),
    "max_pixels": (400_000_000, _amount),
    "font_dir": ((), _each(_folder)),
    "sandbox": ("auto", _choice("auto", "require", "off")),
    "order": ("reading", _choice("reading", "content")),
    "crop": ((0.0,) * 4, _tuple(_BOX, _number, _number, _positive, _positive)),
    "dpi": (150.0, _positive),
    "width": (0, _integer(1)),
    "height": (0, _integer(1)),
    "max_side": (0, _integer(1)),
    "rotate": (0, _rotation),
    "region": ((0,) * 4, _tuple(_BOX, _integer(0), _integer(0), _integer(1), _integer(1))),
    "box": ("crop", _choice("crop", "media")),
    "gray": (False, _flag),
    "mono": (False, _flag),
    "rgb": (False, _flag),
    "transparent": (False, _flag),
    "no_annotations": (False, _flag),
    "format": ("", _choice(*_FORMATS)),
    "quality": (90, _integer(1, 100)),
    "compression": ("fast", _choice("fast", "small")),
    "image": (True, _flag),
    "text": (False, _flag),
    "words": (False, _flag),
    "only": ("", _choice("needs-ocr")),
    "pages": ("", _pages),
    "shard": ((0, 1), _tuple("(index, count)", _integer(0), _integer(1))),
    "progress": (False, _flag),
    "ordered": (True, _flag),
    "errors": ("raise", _choice("raise", "yield")),
    "name": ("", _text),
    "root": ("", _path),
    "resume": (False, _flag),
}
_DEFAULTS = {keyword: default for keyword, (default, _) in _KEYWORDS.items()}
_EXCLUSIVE = [
    ("dpi", "width"),
    ("dpi", "height"),
    ("crop", "region"),
    ("transparent", "mono"),
    ("rgb", "gray"),
    ("rgb", "mono"),
    ("rgb", "transparent"),
]
_NOT_FOR_TEXT = ("region", "rotate", "box", "only")


def checked(keyword: str, check: Check, value: Any) -> Any:
    """Runs a check, and puts the keyword in its message."""
    try:
        return check(value)
    except TypeError as error:
        raise TypeError(f"{keyword}: {error}") from None
    except ValueError as error:
        raise ValueError(f"{keyword}: {error}") from None


def path_of(keyword: str, value: Any) -> str:
    return str(checked(keyword, _path, value))


def settle(
    call: str, allowed: type, given: Mapping[str, Any], file_names: Iterable[str] | None = None
) -> Settings:
    """Checks the keywords of a call, and adds the defaults. None stands for the default.

    `file_names` is set if the pages go to files. Their extensions then decide the format.
    """
    values: Settings = {}
    for keyword, value in given.items():
        if keyword not in allowed.__annotations__:
            from difflib import get_close_matches

            close = get_close_matches(keyword, allowed.__annotations__, 1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise TypeError(f"{call}() got an unexpected keyword argument {keyword!r}{hint}")
        if value is not None:
            values[keyword] = checked(keyword, _KEYWORDS[keyword][1], value)

    settings = _DEFAULTS | values
    _settle_format(settings, file_names)
    for one, other in _EXCLUSIVE:
        if values.get(one) and settings[other] != _DEFAULTS[other]:
            raise ValueError(f"{one}: it cannot go with {other}")
    for keyword in _NOT_FOR_TEXT:
        if settings[keyword] != _DEFAULTS[keyword] and not settings["image"]:
            raise ValueError(f"{keyword}: it cannot go with image=False")
    index, count = settings["shard"]
    if index >= count:
        raise ValueError(f"shard: share {index} of {count} does not exist; they count from 0")
    settings["password"] = [*settings["password"], *sum(settings.pop("password_file"), [])]
    return settings


def _settle_format(settings: Settings, file_names: Iterable[str] | None) -> None:
    aliases = {"jpg": "jpeg", "tif": "tiff", "pgm": "ppm", "pbm": "ppm"}
    extensions = [os.path.splitext(name)[1][1:].lower() for name in file_names or ()]
    named = [word for word in (settings["format"], *extensions) if word in _FORMATS]
    formats = {aliases.get(word, word) for word in named}
    if len(formats) > 1:
        raise ValueError(f"format: {named[0]!r} does not match a name that ends in .{named[-1]}")
    # A PPM file is a short header and then the rows as numpy wants them, but it has no alpha.
    raw = file_names is None and not settings["transparent"]
    settings["encoded"] = bool(formats)
    settings["format"] = formats.pop() if formats else "ppm" if raw else "png"
    settings["mono"] |= "pbm" in named
    settings["gray"] = (settings["gray"] or "pgm" in named) and not settings["mono"]
    if settings["transparent"] and settings["format"] in ("jpeg", "ppm"):
        raise ValueError("transparent: it needs a format with an alpha channel: png, webp or tiff")
