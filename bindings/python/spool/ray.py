"""PDF pages as a Ray Data dataset, for jobs that are too large for one machine."""

from __future__ import annotations

import inspect
import itertools
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native
from ._document import open_with
from ._errors import Error, require
from ._inputs import several
from ._keywords import Path, ReadOptions
from ._options import READ_KEYWORDS, Settings, path_of, settle
from ._page import Page
from ._pages import Pages
from ._remote import Remote, find_remote
from ._urls import is_url

if TYPE_CHECKING:
    from typing_extensions import Unpack

require("ray.data", "ray[data]", "spool.ray")

import numpy as np  # noqa: E402
import pyarrow as pa  # noqa: E402
import ray  # noqa: E402
from ray.data.block import BlockMetadata  # noqa: E402
from ray.data.extensions import ArrowVariableShapedTensorArray  # noqa: E402

__all__ = ["read_pdf"]

# Each task that has a part of a file opens it, and may have to download it. This bounds the waste.
_MOST_PARTS = 32
_MOST_COUNTING_TASKS = 1000
# Ray joins our tables into blocks of its target size, which they should not overshoot by much.
_MOST_TABLE_BYTES = 16 << 20

_Location = str | Remote | Error
"""A local path, a file at a URL, or why a URL could not be listed."""


def read_pdf(
    inputs: Path | Iterable[Path],
    *,
    num_cpus: int = 1,
    concurrency: int | None = None,
    override_num_blocks: int | None = None,
    task_options: Mapping[str, Any] | None = None,
    **options: Unpack[ReadOptions],
) -> ray.data.Dataset:
    """A dataset with a row for each page, and one for each file that does not open.

    The call counts the pages, in Ray tasks. They are rendered when the dataset is used.

    Args:
        inputs: fsspec URLs, or paths that every node can read, of files or folders.
        num_cpus: The CPUs of each task, which starts that many workers.
        concurrency, override_num_blocks: As for `ray.data.read_datasource`.
        task_options: More for each task, as for `ray.remote`: `memory`, `max_retries` and so on.

    It takes the keywords of `spool.pages` too, but for jobs, shard, progress, ordered and errors.
    The columns are the attributes of `spool.Page` that were asked for, and these:

    - image: An array as from `to_numpy`, or with `format` the bytes of a file. It is empty
      where there is no image.
    - error, error_message: The code and the text of a `spool.Error`, or None.
    """
    if "jobs" in options:
        raise TypeError("jobs: a task has one worker for each of its CPUs; set num_cpus")
    if not isinstance(num_cpus, int) or num_cpus < 1:
        raise ValueError(f"num_cpus: {num_cpus!r} is not a whole number from 1")
    remote_args = {"num_cpus": num_cpus, **(task_options or {})}
    read_args = _read_args(remote_args)
    settings = settle("read_pdf", READ_KEYWORDS, options).in_memory().replace(errors="yield")
    names = [path_of("inputs", value) for value in several(inputs)]
    files = [file for name in names for file in _find(name, settings)]
    return ray.data.read_datasource(
        _PdfDatasource(_count_on_cluster(files, settings, remote_args), settings),
        concurrency=concurrency,
        override_num_blocks=override_num_blocks,
        **read_args,
    )


def _read_args(remote_args: dict[str, Any]) -> dict[str, Any]:
    """`read_datasource` takes some by name, and ignores any keyword that it does not know."""
    known = inspect.signature(ray.data.read_datasource).parameters
    named = {name: value for name, value in remote_args.items() if name in known}
    others = {name: value for name, value in remote_args.items() if name not in known}
    for name in others:
        if name == "num_returns" or "ray_remote_args" not in known:  # Ray means to remove that.
            raise ValueError(f"task_options: Ray Data does not take {name}")
    return named | {"ray_remote_args": others} if others else named


class _File(NamedTuple):
    location: _Location
    page_count: int = 0
    """0 if it did not open. The task that reads it then meets the error, and makes the row."""


class _Part(NamedTuple):
    location: _Location
    pages: tuple[int, ...]
    """Their numbers. Empty for all that the settings choose."""


def _find(name: str, settings: Settings) -> Iterable[_Location]:
    if is_url(name):
        return find_remote(name, settings)
    return _native.find_inputs(os.path.abspath(name))  # A task has another current folder.


def _name_of(location: _Location) -> str | None:
    if isinstance(location, Error):
        return location.file
    return location.shown if isinstance(location, Remote) else location


def _for_this_task(settings: Settings) -> Settings:
    cpus = ray.get_runtime_context().get_assigned_resources().get("CPU", 1)
    return settings.replace(jobs=max(int(cpus), 1))


def _count(locations: list[_Location], settings: Settings) -> list[_File]:
    settings = _for_this_task(settings)
    files = []
    for location in locations:
        try:
            with open_with(location, settings) as document:
                files.append(_File(location, len(document)))
        except Error as error:
            if error.code == "worker_unavailable":
                raise
            files.append(_File(location))
    return files


def _count_on_cluster(
    locations: list[_Location], settings: Settings, remote_args: dict[str, Any]
) -> list[_File]:
    count = ray.remote(**remote_args)(_count)
    size = max(8, math.ceil(len(locations) / _MOST_COUNTING_TASKS))
    tasks = [
        count.remote(locations[i : i + size], settings) for i in range(0, len(locations), size)
    ]
    return [file for files in ray.get(tasks) for file in files]


def _chosen(file: _File, settings: Settings) -> list[int]:
    return settings.native.choose_pages(file.page_count)


def _plan(files: list[_File], settings: Settings, tasks: int) -> Iterator[list[_Part]]:
    """Cuts large files and groups small ones, so that the tasks have about as many pages."""
    total = sum(len(_chosen(file, settings)) or 1 for file in files)
    share = math.ceil(total / max(tasks, 1))
    group: list[_Part] = []
    weight = 0
    for file in files:
        chosen = _chosen(file, settings)
        size = max(share, math.ceil(len(chosen) / _MOST_PARTS))
        for start in range(0, len(chosen) or 1, size):
            run = chosen[start : start + size]
            pages = () if run == chosen else tuple(i + 1 for i in run)
            group.append(_Part(file.location, pages))
            weight += len(run) or 1
            if weight >= share:
                yield group
                group, weight = [], 0
    if group:
        yield group


class _PdfDatasource(ray.data.Datasource):  # type: ignore[misc]
    def __init__(self, files: list[_File], settings: Settings) -> None:
        super().__init__()
        self._files = files
        self._settings = settings

    def get_name(self) -> str:
        return "PDF"

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *_: Any, **__: Any) -> list[ray.data.ReadTask]:
        target = ray.data.DataContext.get_current().target_max_block_size or math.inf
        table_bytes = min(target / 4, _MOST_TABLE_BYTES)
        return [
            ray.data.ReadTask(
                partial(_read, parts, self._settings, table_bytes),
                BlockMetadata(
                    num_rows=None,  # A file that fails when it is read has one row.
                    size_bytes=None,
                    exec_stats=None,
                    input_files=[_name_of(part.location) for part in parts],
                ),
            )
            for parts in _plan(self._files, self._settings, parallelism)
        ]


def _read(parts: list[_Part], settings: Settings, table_bytes: float) -> Iterator[pa.Table]:
    """Pages come in order, so a task that Ray runs again gives the same rows in the same tables."""
    settings = _for_this_task(settings)
    held: list[Page] = []
    size = 0
    for pages, alike in itertools.groupby(parts, lambda part: part.pages):
        chosen = settings.replace(pages=pages) if pages else settings
        locations: list[Any] = [part.location for part in alike]
        with Pages(locations, chosen) as stream:
            for page in stream:
                held.append(page)
                size += _bytes_in(page, settings)
                if size >= table_bytes:
                    yield _table(held, settings)
                    held, size = [], 0
    if held:
        yield _table(held, settings)


def _bytes_in(page: Page, settings: Settings) -> int:
    pixels = (page.width or 0) * (page.height or 0) * len(page._mode)
    image = len(memoryview(page._data or b"")) if settings.encoded else pixels
    values = vars(page).values()
    text = sum(len(value) for value in values if isinstance(value, str))
    return 200 + image + text + 60 * sum(len(value) for value in values if isinstance(value, list))


def _arrow_type(kind: _native.FieldKind, nested: bool = True) -> pa.DataType:
    if isinstance(kind, list):
        return pa.list_(_arrow_type(kind[0]))
    if isinstance(kind, dict):
        return pa.struct({name: _arrow_type(its_kind) for name, its_kind in kind.items()})
    if kind in ("str", "value"):
        return pa.string() if nested else pa.large_string()
    numbers = pa.list_(pa.float64())
    plain = {"bool": pa.bool_(), "int": pa.int64(), "float": pa.float64()}
    return (plain | {"box": numbers, "size": numbers})[kind]


def _as_text(field: dict[str, Any]) -> dict[str, Any]:
    """A column has one type, and Parquet has no unions, so a value that is no string is JSON."""
    value = field["value"]
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return dict(field.items(), value=text)


def _table(pages: list[Page], settings: Settings) -> pa.Table:
    """Every column has its type stated, so that a table of errors alone is like any other."""
    types = {"number": pa.int64(), "page_count": pa.int64(), "warnings": pa.list_(pa.string())}
    if settings.native.image:
        types |= {"width": pa.int64(), "height": pa.int64(), "dpi": pa.float64()}
    for name, kind in _native.content_kinds(settings.native).items():
        types[name] = _arrow_type(kind, nested=False)

    # Arrow's strings are UTF-8, and a file's name need not be.
    files = [os.fsencode(page.file).decode(errors="backslashreplace") for page in pages]
    columns = {"file": pa.array(files, pa.string())}
    for name, kind in types.items():
        values = [getattr(page, name) for page in pages]
        if name == "fields":
            values = [fields and [_as_text(field) for field in fields] for fields in values]
        columns[name] = pa.array(values, kind)
    if settings.native.image:
        columns["image"] = _images(pages, settings)
    errors = [page.error for page in pages]
    columns["error"] = pa.array([error and error.code for error in errors], pa.string())
    columns["error_message"] = pa.array([error and str(error) for error in errors], pa.string())
    return pa.table(columns)


def _images(pages: list[Page], settings: Settings) -> Any:
    if settings.encoded:
        return pa.array(
            [page.to_bytes() if page.width else b"" for page in pages], pa.large_binary()
        )
    channels = len(pages[0]._mode)
    nothing = np.empty((0, 0, channels) if channels > 1 else (0, 0), np.uint8)
    arrays = [page.to_numpy() if page.width else nothing for page in pages]
    return ArrowVariableShapedTensorArray.from_numpy(arrays)
