"""Sphinx's settings. The source folder is the repository's root, so that a page's links are the
same here as in a checkout, and a link to a source file is checked too."""

import re
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bindings/python"))

project = "spool"
root_doc = "README"
include_patterns = ["*.md", "docs", "docs/**"]
exclude_patterns = ["build"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxcontrib.mermaid"]
html_theme = "furo"
html_title = "spool"
html_show_copyright = False

myst_heading_anchors = 4
myst_fence_as_directive = ["mermaid"]

default_role = "code"
autodoc_mock_imports = ["spool._native", "numpy", "PIL", "pyarrow", "ray"]
autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "member-order": "bysource",
    # Those of spool's own private base classes, and not of these.
    "inherited-members": "object, dict, tuple, Sequence, BaseException, OSError",
}


def add_sidebar(_app: Any, name: str, source: list[str]) -> None:
    """Makes the sidebar from the README's table, so Sphinx warns of a page that the table lacks."""
    if name != root_doc:
        return
    table = source[0].split("## Manual")[1]
    for caption, cell in re.findall(r"^\| (.*?) \| (.*) \|$", table, re.MULTILINE):
        pages = re.findall(r"\((\S+)\.md\)", cell)
        if "docs/reference" in pages:
            pages += ["docs/site/command", "docs/site/python", "docs/site/native"]
        if "CONTRIBUTING" in pages:
            pages.append("SECURITY")
        if pages:
            lines = ["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""]
            source[0] += "\n".join(lines)


def setup(app: Any) -> None:
    app.connect("source-read", add_sidebar)
