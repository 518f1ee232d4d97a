"""spool.render: the command's batch, from files to files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from ._batch import Batch, Work, prepare
from ._errors import Error
from ._inputs import Inputs
from ._keywords import Path, RenderOptions
from ._options import RENDER_KEYWORDS, Settings, path_of, settle
from ._remote import file_system, is_flat
from ._urls import is_url, plain, shown, without_secrets

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Summary(NamedTuple):
    """What `spool.render` did. It counts pages, and a file that failed as a whole counts once."""

    done: int
    skipped: int
    failed: int
    errors: list[Error]
    """One for each that failed."""
    warnings: list[tuple[str, int, str]]
    """The file, the page's number and the warning, for pages that were made but may be wrong."""


def render(inputs: Inputs, output: Path, **options: Unpack[RenderOptions]) -> Summary:
    """Writes pages to image files, as `spool render` does. A bad file is counted, not raised.

    Args:
        inputs: As for `spool.pages`.
        output: A folder or an fsspec URL. A name such as "all.tiff" is one file.
        name: Names the files in the folder. The default is "{stem}-{page}.{ext}".
        root: The output mirrors where each input lies below this folder.
        resume: Skips the pages that the folder already holds.
        format: By default from an extension in `output` or `name`, or else "png".
        text: Also writes a ".txt" beside each image.
        text_format: With "markdown" the text goes to ".md" files.
        image: With False it writes only text, a file for each input, as `spool text` does.

    It takes the other keywords of `spool.pages` too, but for `ordered`, `errors`, `parts` and
    `words`.

    Raises:
        Error: It is useless to go on, as when the disk is full.
    """
    target = path_of("output", output)
    settings = settle("render", RENDER_KEYWORDS, options)
    settings = settings.replace(output=plain(target) if is_url(target) else target)
    if settings.native.has_parts:
        keyword = next(name for name in ("words", "parts", "find") if options.get(name))
        raise ValueError(f"{keyword}: they are not written to files; use spool.pages")
    work = prepare(inputs, settings)
    if not is_url(target):
        settings = settings.replace(output=os.path.join(work.folder, target))
        return _run(settings, work, lambda file: None)
    if settings.native.resume:
        raise ValueError("resume: it needs a local folder as the output")
    return _run_and_upload(settings, work, target)


def _run(settings: Settings, work: Work, on_file: Callable[[str], None]) -> Summary:
    errors: list[Error] = []
    warnings: list[tuple[str, int, str]] = []
    batch = Batch(settings, work)
    try:
        while report := batch.next():
            warnings += [(report["file"], report["number"], w) for w in report["warnings"]]
            if "error" in report:
                errors.append(report["error"])
            elif "output" in report:
                on_file(report["output"])
    finally:
        batch.close()
    assert batch.counts
    return Summary(*batch.counts, errors, warnings)


def _run_and_upload(settings: Settings, work: Work, url: str) -> Summary:
    """Renders into a temporary folder, and moves each file to the store once it is whole."""
    import tempfile
    from concurrent.futures import Future, ThreadPoolExecutor

    system, path = file_system(url, settings)
    parent, last = posixpath.split(path.rstrip("/"))
    most_uploads = 8
    uploads: dict[str, Future[None]] = {}

    def upload(file: str) -> None:
        remote = posixpath.join(parent, os.path.relpath(file, scratch).replace(os.sep, "/"))
        try:
            if not is_flat(system):
                system.makedirs(posixpath.dirname(remote), exist_ok=True)
            system.put_file(file, remote)
        except Exception as error:
            cause = without_secrets(f"cannot write {remote!r}: {error}", url)
            raise Error("io", cause, shown(url)) from None
        os.remove(file)

    def move(file: str) -> None:
        file = os.path.normpath(file)  # On Windows, the batch and os.walk spell it differently.
        if len(uploads) == most_uploads:
            uploads.pop(next(iter(uploads))).result()
        if file not in uploads and os.path.isfile(file):
            uploads[file] = pool.submit(upload, file)

    def on_file(file: str) -> None:
        if file != local:  # One file for the whole run is whole only at the end.
            move(file)
            for extension in (".txt", ".md"):
                move(os.path.splitext(file)[0] + extension)

    # The others may have a single connection, as FTP has.
    threads = most_uploads if system.async_impl else 1
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(threads) as pool:
        # The last part of the URL goes along, as it decides between a folder and one file.
        local = (
            os.path.join(scratch, last, "") if url.endswith("/") else os.path.join(scratch, last)
        )
        summary = _run(settings.replace(output=local), work, on_file)
        for folder, _, names in os.walk(scratch):
            for name in names:
                if not name.startswith(".spool-resume"):
                    move(os.path.join(folder, name))
        for future in uploads.values():
            future.result()
    return summary
