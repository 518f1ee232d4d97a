#!/usr/bin/env python3
"""Turns executor_bench's JSON into Markdown tables on stdout."""

import argparse
import json
import statistics
from collections import defaultdict
from pathlib import Path

# Workload, then library, then figure: the median of the repetitions.
Figures = dict[str, float]
Medians = dict[str, dict[str, Figures]]

HEADLINE = {
    "post": "post of empty tasks from outside",
    "submit": "submit, then get every result",
    "replies": "Work with a reply, streamed",
    "round_trip": "One task and its reply at a time",
    "tree": "A million tasks that post tasks",
    "deadlines": "Arm, then cancel, 500,000 timers",
    "event_waits": "10,000 waits on events",
    "descriptor_waits": "10,000 waits on descriptors",
}
FURTHER = {
    "tree_in_order": "Tasks that post tasks, through a first-in, first-out queue",
    "new_deadlines": "Make, cancel and destroy 500,000 deadlines",
    "mixed_deadlines": "The same, of mixed lengths",
    "busy_1us": "Tasks of 1 µs",
    "busy_10us": "Tasks of 10 µs",
    "busy_100us": "Tasks of 100 µs",
    "four_producers": "post from four threads",
    "post_8_workers": "8 workers: post",
    "busy_10us_8_workers": "8 workers: tasks of 10 µs",
    "round_trip_8_workers": "8 workers: one task and its reply",
    "one_blocked": "submit_blocking of 20 µs tasks, from 1 thread",
    "many_blocked": "The same from 256 threads",
}
COMPOSED = {
    "hop": "A coroutine's hop through the pool",
    "chain": "A link of a chain",
    "strand": "post to a strand",
    "bulk_even": "bulk, 1,000 even items",
    "bulk_skewed": "bulk, 1,000 skewed items",
}
DELAYS = {
    "overtake": "A critical task's start, behind a million low ones of 10 µs",
    "lateness": "Lateness of a 1 ms timer",
}
SIZES = {
    "post_bytes": "A queued post",
    "task_bytes": "A queued task with a result",
    "deadline_bytes": "A deadline",
    "wait_bytes": "An armed wait",
    "sleeper_bytes": "A sleeping coroutine, beyond its frame",
}
LIBRARIES = ["spool", "Asio", "oneTBB", "Taskflow", "Qt", "GLib", "libuv"]


def read_medians(path: Path) -> Medians:
    samples: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for run in json.loads(path.read_text(encoding="utf-8"))["benchmarks"]:
        workload, library = run["name"].split("/")[:2]
        for figure in ("ns", "cpu_ns", "p99_ns", "bytes"):
            if run["run_type"] == "iteration" and figure in run:
                samples[workload, library, figure].append(run[figure])
    medians: Medians = defaultdict(lambda: defaultdict(dict))
    for (workload, library, figure), values in samples.items():
        medians[workload][library][figure] = statistics.median(values)
    return medians


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] + ["---:"] * (len(header) - 1), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def print_comparison(medians: Medians, titles: dict[str, str], caption: str) -> None:
    """A row for each workload, with every figure of each library that ran it."""
    measured = {
        title: medians[workload] for workload, title in titles.items() if workload in medians
    }
    libraries = [name for name in LIBRARIES if any(name in each for each in measured.values())]
    rows = []
    for title, results in measured.items():
        cells = [describe(results[name]) if name in results else "" for name in libraries]
        rows.append([title, *cells, speed_up(results)])
    print_table([caption, *libraries, "Best peer ÷ spool"], rows)


def describe(figures: Figures) -> str:
    first, *others = (f"{value:,.0f}" for value in figures.values())
    return first + "".join(f" ({other})" for other in others)


def speed_up(results: dict[str, Figures]) -> str:
    main = {name: next(iter(figures.values())) for name, figures in results.items()}
    ours = main.pop("spool", None)
    return f"{min(main.values()) / ours:.2f}" if ours and main else ""


def print_scaling(medians: Medians) -> None:
    rows = [
        [title, *(f"{figures[count]['ns']:,.0f}" for count in ("100000", "1000000"))]
        for workload, title in (HEADLINE | FURTHER).items()
        if (figures := medians.get("scale_" + workload))
    ]
    for row in rows:
        row[0] = row[0].replace("500,000 ", "").replace("10,000 waits", "Waits")
    print_table(["spool, ns an operation", "100,000", "1,000,000"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the file of --benchmark_out")
    arguments = parser.parse_args()
    medians = read_medians(arguments.results)
    print_comparison(medians, HEADLINE, "Wall (CPU) ns an operation")
    print_comparison(medians, FURTHER, "Wall (CPU) ns an operation")
    print_comparison(medians, COMPOSED, "Wall (CPU) ns an operation")
    print_comparison(medians, DELAYS, "Median (99th percentile) ns")
    print_comparison(medians, SIZES, "Heap bytes")
    print_scaling(medians)


if __name__ == "__main__":
    main()
