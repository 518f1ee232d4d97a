from enum import Enum
from typing import Any, Generic, TypeAlias, TypeVar

_T = TypeVar("_T")

# "bool", "int", "float", "str", "box", "size" or a form field's "value"; [kind] for a list;
# {name: kind} for a record.
FieldKind: TypeAlias = str | list[FieldKind] | dict[str, FieldKind]

version: str

class Kind(Enum):
    flag = ...
    integer = ...
    number = ...
    numbers = ...
    choice = ...
    text = ...
    file = ...
    folder = ...

class Option:
    """An entry of the library's table."""

    name: str
    kind: Kind
    value: str
    choices: list[str]
    repeatable: bool
    of_renderer: bool
    of_request: bool
    bears_on_text: bool

class Options:
    """The library's options, of which it tells only those that the package acts on."""

    image: bool
    has_parts: bool
    format: str | None
    mode: str
    quality: int
    rotate: int
    box: str
    max_memory: int
    sharded: bool
    resume: bool
    passwords: list[bytes]

    def __init__(self, texts: dict[str, tuple[bytes, ...]], /) -> None:
        """Raises ValueError for a wrong value, or for options that do not go together."""

    def is_default(self, name: str, /) -> bool: ...
    def choose_pages(self, page_count: int, /) -> list[int]: ...

class Page:
    """As a buffer, it lends the bytes of its image file uncopied."""

    def __buffer__(self, flags: int, /) -> memoryview: ...
    def copy_pixels(self, target: object, gray: bool, /) -> None:
        """Fills a writable buffer with rows of RGB or grey."""

    def to_ppm(self, gray: bool, /) -> bytes: ...
    def size(self) -> tuple[float, float]: ...
    def extent(self, options: Options, /) -> tuple[float, float, float, float]:
        """The box of the whole page, in the unit of its boxes."""

    def attributes(self, box_class: type, /) -> dict[str, Any]:
        """Those of spool.Page."""

class Selectable:
    """A page's text and characters, for the library's calls on them."""

    def __init__(self, text: str, characters: list[Any], /) -> None: ...
    def index_at(self, x: float, y: float, reach: float, /) -> int | None: ...
    def place_at(self, x: float, y: float, /) -> int: ...
    def boxes_between(self, start: int, end: int, box_class: type, /) -> list[Any]: ...

class Document:
    def page_count(self) -> int: ...
    def encrypted(self) -> bool: ...
    def pdf_version(self) -> str: ...
    def metadata(self) -> dict[str, str]: ...
    def warnings(self) -> list[str]: ...
    def outline(self) -> list[Any]: ...
    def outline_truncated(self) -> bool: ...
    def page_size(self, index: int, /) -> tuple[float, float]: ...

class Ticket:
    """A task that is started with one hands its number to the Tickets when it ends."""

class Tickets:
    def ticket(self, number: int, /) -> Ticket: ...
    def take(self) -> list[int]:
        """Blocks until some tasks have ended, and gives their numbers."""

class Task(Generic[_T]):
    """Dropping it cancels it."""

    def wait(self, seconds: float, /) -> bool: ...
    def result(self) -> _T:
        """For a task that has ended. It raises if the task has failed."""

    def cancel(self) -> None: ...

class Engine:
    """A renderer, with its worker processes."""

    def __init__(self, options: Options, /) -> None: ...
    def open(
        self, name: str, source: str | bytes, options: Options, ticket: Ticket | None, /
    ) -> Task[Document]: ...
    def page(
        self, document: Document, index: int, options: Options, ticket: Ticket | None, /
    ) -> Task[Page]: ...
    def fill(
        self,
        document: Document,
        values: list[tuple[str, str | bool | list[str]]],
        flatten: bool,
        ticket: Ticket | None,
        /,
    ) -> Task[bytes]: ...
    def attachments(
        self, document: Document, ticket: Ticket | None, /
    ) -> Task[list[dict[str, Any]]]: ...
    def read_attachment(
        self,
        document: Document,
        name: str,
        size: int | None,
        too_large: bool,
        id: int,
        ticket: Ticket | None,
        /,
    ) -> Task[bytes]: ...

class Batch:
    """The library's Batch. It gives None in place of a page that was cancelled."""

    def __init__(self, engine: Engine, options: Options, progress: bool, /) -> None: ...
    def add(self, source: str | bytes, name: str, folder: str, /) -> None: ...
    def add_failure(self, name: str, missing: bool, cause: str, /) -> None: ...
    def wait_for_room(self) -> bool: ...
    def close(self) -> None: ...
    def next(self, seconds: float, /) -> dict[str, Any] | None: ...
    def next_task(self, ticket: Ticket | None, /) -> Task[dict[str, Any] | None]: ...
    def ended(self) -> bool: ...
    def progress(self) -> tuple[int, int]:
        """Pages done, and pages expected."""

    def summary(self) -> tuple[int, int, int]:
        """Pages made, skipped and failed. It raises the Error that stopped the batch, if any."""

    def abandon(self) -> None:
        """Cancels the batch, and returns once it has ended."""

def all_options() -> list[Option]: ...
def content_kinds(options: Options, /) -> dict[str, FieldKind]:
    """The attributes of Content that these options ask for."""

def find_inputs(path: str, /) -> list[str]: ...
def meaning_of(warning: str, /) -> str: ...
