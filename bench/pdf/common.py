"""The small input and the table that both comparisons use."""

import statistics
from collections.abc import Mapping, Sequence

# For each tool, the seconds on the clock and on the processors in each turn.
Turns = Mapping[str, Sequence[Sequence[float]]]


def page_of(lines: list[str]) -> bytes:
    content = "BT /F 12 Tf 16 TL 72 720 Td " + "".join(f"({line})' " for line in lines) + "ET"
    fonts = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<<{fonts}>>>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body, table = "%PDF-1.7\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, value in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{value}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def print_head(tools: Sequence[str]) -> None:
    print(f"\n| Wall (CPU) seconds | {' | '.join(tools)} | Best peer ÷ spool |")
    print("| --- |" + " ---: |" * (len(tools) + 1))


def print_row(title: str, tools: Sequence[str], turns: Turns) -> None:
    """The ratios are medians over the turns. Any tool but another spool is a peer."""

    def cell(name: str) -> str:
        wall, cpu = (statistics.median(turn[n] for turn in turns[name]) for n in (0, 1))
        digits = 3 if wall < 0.1 else 2
        return f"{wall:.{digits}f} ({cpu:.{digits}f})"

    def ratio(name: str, n: int) -> float:
        pairs = zip(turns[name], turns[tools[0]], strict=False)
        return statistics.median(theirs[n] / ours[n] for theirs, ours in pairs)

    others = [name for name in tools[1:] if turns.get(name)]
    peers = [name for name in others if "spool" not in name] or others
    best = [min(ratio(name, n) for name in peers) for n in (0, 1) if peers]
    cells = [cell(name) if turns.get(name) else "" for name in tools]
    cells.append(f"{best[0]:.2f} ({best[1]:.2f})" if best else "")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)
