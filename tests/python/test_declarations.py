"""What Python declares for type checkers must agree with the library's own lists."""

import subprocess
import sys
import types
import typing
from typing import Any, Literal

import pdfs
import pytest
from support import ROOT

import spool
from spool import _keywords, _native, _options, _results

TABLE = {option.name: option for option in _native.all_options()}
PARTS = TABLE["parts"].choices


def alternatives(hint):
    """The members of a union, but for None."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    members = typing.get_args(hint) if is_union else [hint]
    return [member for member in members if member not in (Any, type(None))]


def kind_of(hint):
    """A type, in the notation of content_kinds."""
    if hint == str | bool | list[str]:
        return "value"
    (hint,) = alternatives(hint)
    if typing.get_origin(hint) is list:
        return [kind_of(*typing.get_args(hint))]
    if hint in (spool.Box, tuple[float, float]):
        return "box" if hint is spool.Box else "size"
    if issubclass(hint, dict):
        return {name: kind_of(typing.get_type_hints(hint)[name]) for name in hint._fields}
    return hint.__name__


@pytest.mark.parametrize("call", ["Open", "Text", "Image", "Read", "Markdown", "Pages", "Render", "Extract"])
def test_the_typed_keywords_are_those_of_the_table(call):
    declared = getattr(_keywords, f"{call}Options").__annotations__
    assert set(declared) == getattr(_options, f"{call.upper()}_KEYWORDS")


def test_the_keywords_have_the_types_of_the_table():
    hints = typing.get_type_hints(_keywords.PagesOptions)
    hints |= typing.get_type_hints(_keywords.RenderOptions)
    plain = {"flag": bool, "integer": int, "text": str, "file": str, "folder": str}
    for name in hints.keys() & TABLE.keys():
        option, members = TABLE[name], alternatives(hints[name])
        origins = [typing.get_origin(member) for member in members]
        assert (typing.get_origin(typing.Iterable) in origins) == option.repeatable, name
        if option.kind.name == "choice" and not option.repeatable:
            assert origins == [Literal], name
            assert set(typing.get_args(members[0])) == set(option.choices), name
        elif option.kind.name == "numbers":
            count = len(option.value.replace("/", ",").split(","))
            assert len(typing.get_args(members[-1])) == count, name
        elif option.kind.name == "number":
            assert members in ([int], [float]), name
        else:
            assert plain.get(option.kind.name, str) in members, name


def test_the_declared_fields_are_those_of_the_library():
    everything = _options.Settings().replace(find="a", parts=PARTS).native
    hints = typing.get_type_hints(_results.Content)
    # As text, since the order of a record's fields counts.
    declared = {name: str(kind_of(hint)) for name, hint in hints.items()}
    assert declared == {name: str(kind) for name, kind in _native.content_kinds(everything).items()}
    assert [name for name in hints if getattr(spool.Page, name) is not None] == []


@pytest.mark.parametrize("part", PARTS)
def test_each_part_is_an_attribute_and_a_call(part):
    data = pdfs.navigable()
    (asked,), (plain,) = (spool.pages(data, pages=1, image=False, parts=p) for p in ([part], []))
    assert getattr(plain, part) is None
    assert getattr(asked, part) == getattr(spool.open(data)[0], part)()
    item_class = typing.get_args(alternatives(typing.get_type_hints(_results.Content)[part])[0])[0]
    assert all(type(item) is item_class for item in getattr(asked, part))


def test_only_what_was_asked_for_has_a_kind():
    def names(**keywords):
        return _native.content_kinds(_options.Settings().replace(**keywords).native).keys()

    assert "size" in names() and not names() & {"text", "needs_ocr", *PARTS}
    assert names(parts="links") - names() == {"links"}
    assert names(find="a") - names(text=True) == {"matches"}
    assert names(words=True) - names(text=True) == {"words"}
    assert {"text", "needs_ocr"} <= names(only="needs-ocr")


PLAIN_LOOP = """\
import spool

def first_text(name: str) -> str:
    for page in spool.pages([name, ("b.pdf", b"")], dpi=9, parts=["words"], errors="yield"):
        if page.error or page.text is None:
            continue
        print(page.text.strip(), page.number + 1, page.page_count - 1, page.width * page.height)
        print(page.size[0] / page.dpi, page.rotation % 180, page.image_coverage > 0.5)
        for word in page.words:
            spool.open(name)[0].render(crop=word.box).save(f"{word.text.lower()}.png")
        return page.text
    first = spool.open(name)[0]
    return first.words()[0].text + str(first.links[0].box.x0 + len(first.links()))
"""
MISTAKES = [
    "spool.pages('a', dpi='')",
    "next(spool.pages('a')).text + 1",
    "next(spool.pages('a')).words[0].txet",
    "next(spool.pages('a')).label.upper()",
]


def test_a_type_checker_passes_a_plain_loop_and_finds_mistakes(write):
    program = write("user.py", (PLAIN_LOOP + "\n".join(MISTAKES)).encode())
    check = [sys.executable, "-m", "mypy", "--strict", program]
    check += ["--config-file", ROOT / "pyproject.toml"]  # It keeps mypy from reading all of Ray.
    output = subprocess.run(check, capture_output=True, text=True).stdout
    faulted = [int(line.split(":")[1]) for line in output.splitlines() if ": error:" in line]
    first = PLAIN_LOOP.count("\n") + 1
    assert faulted == [*range(first, first + len(MISTAKES))], output
