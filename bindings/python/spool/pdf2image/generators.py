"""Endless supplies of names for `output_file`. Threads may share one."""

import itertools
import uuid
from collections.abc import Iterator


def uuid_generator() -> Iterator[str]:
    """Random names."""
    return iter(lambda: str(uuid.uuid4()), None)


def counter_generator(
    prefix: object = "", suffix: object = "", padding_goal: int = 4
) -> Iterator[str]:
    """Names that count from 1, such as "page0001"."""
    return map(lambda n: f"{prefix}{n:0{padding_goal}}{suffix}", itertools.count(1))
