#!/usr/bin/env python3
"""Draws the first table of a Markdown file as bars, in SVG on stdout: a panel for each row.

A cell is a time, with another in brackets, which becomes the pale bar. The last column is left out.
"""

import argparse
import re
from html import escape
from pathlib import Path

# Each tool's two times.
Panel = dict[str, list[str]]


def read_panels(text: str) -> dict[str, Panel]:
    table = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)[0]
    head, _, *rows = ([cell.strip() for cell in row.split("|")[1:-2]] for row in table.splitlines())
    return {
        title: {
            tool: re.findall(r"[\d.,]+", cell)
            for tool, cell in zip(head[1:], cells, strict=True)
            if cell
        }
        for title, *cells in rows
    }


def number(figure: str) -> float:
    return float(figure.replace(",", ""))


def draw_panel(title: str, panel: Panel, left: int, top: int) -> list[str]:
    scale = 190 / max(number(figure) for figures in panel.values() for figure in figures)
    shapes = [f'<text x="{left}" y="{top}" font-weight="bold">{escape(title)}</text>']
    for row, tool in enumerate(sorted(panel, key=lambda tool: number(panel[tool][0]))):
        x, y = left + 70, top + 8 + row * 17
        wall, cpu = (max(1.0, scale * number(figure)) for figure in panel[tool])
        dark, pale = ("#d9480f", "#ffc09f") if tool == "spool" else ("#868e96", "#ced4da")
        label = "{} ({})".format(*panel[tool])
        shapes += [
            f'<text x="{left}" y="{y + 11}">{escape(tool)}</text>',
            f'<rect x="{x}" y="{y}" width="{wall:.1f}" height="9" fill="{dark}"/>',
            f'<rect x="{x}" y="{y + 9}" width="{cpu:.1f}" height="4" fill="{pale}"/>',
            f'<text x="{x + 5 + max(wall, cpu):.1f}" y="{y + 11}">{label}</text>',
        ]
    return shapes


def draw_chart(caption: str, panels: list[tuple[str, Panel]]) -> str:
    key = "Wall time is dark, and CPU time pale and in brackets. Shorter is better."
    shapes = [f'<text x="16" y="24">{escape(caption)}. {key}</text>']
    top = 54
    for first in range(0, len(panels), 2):
        pair = panels[first : first + 2]
        for column, (title, panel) in enumerate(pair):
            shapes += draw_panel(title, panel, 16 + 380 * column, top)
        top += 36 + 17 * max(len(panel) for _, panel in pair)
    style = 'font-family="sans-serif" font-size="12" fill="#212529"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="770" height="{top - 14}" {style}>'
    paper = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([opening, paper, *shapes, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("caption")
    arguments = parser.parse_args()
    panels = read_panels(arguments.tables.read_text(encoding="utf-8"))
    print(draw_chart(arguments.caption, list(panels.items())))


if __name__ == "__main__":
    main()
