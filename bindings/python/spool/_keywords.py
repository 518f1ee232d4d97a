"""The keywords of each call, for type checkers. A test holds them to the library's table."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._box import Box

Path = str | os.PathLike[str]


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
    cancel_grace: float | None
    nice: int | None


class _AnyTextOptions(TypedDict, total=False):
    order: Literal["reading", "content"] | None
    hidden_text: bool
    no_running_heads: bool
    crop: Box | tuple[float, float, float, float] | None


class TextOptions(_AnyTextOptions, total=False):
    text_format: Literal["plain", "layout", "markdown"] | None


class MarkdownOptions(OpenOptions, _AnyTextOptions, total=False):
    pages: str | int | Iterable[int] | None
    progress: bool


class ImageOptions(TextOptions, total=False):
    dpi: float | None
    width: int | None
    height: int | None
    stretch: bool
    max_side: int | None
    rotate: int | None
    region: tuple[int, int, int, int] | None
    box: Literal["crop", "media"] | None
    gray: bool
    mono: bool
    rgb: bool
    transparent: bool
    no_annotations: bool
    print: bool
    show_blocks: bool
    format: Literal["png", "jpeg", "jpg", "webp", "tiff", "tif", "ppm", "pgm", "pbm"] | None
    quality: int | None
    compression: Literal["fast", "small"] | None
    image: bool
    text: bool
    words: bool
    parts: str | Iterable[str] | None
    find: str | Iterable[str] | None
    only: Literal["all", "needs-ocr"] | None


class ReadOptions(OpenOptions, ImageOptions, total=False):
    pages: str | int | Iterable[int] | None


class BatchOptions(ReadOptions, total=False):
    shard: tuple[int, int] | None
    progress: bool


class PagesOptions(BatchOptions, total=False):
    ordered: bool
    errors: Literal["raise", "yield"]


class ExtractOptions(OpenOptions, total=False):
    pages: str | int | Iterable[int] | None
    root: Path | None
    progress: bool


class RenderOptions(BatchOptions, total=False):
    name: str | None
    root: Path | None
    resume: bool
