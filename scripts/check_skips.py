#!/usr/bin/env python3
"""Fails if a test was skipped that .ci/expected-skips does not list, or if a suite ran nothing.

It reads the JUnit reports that scripts/test leaves in build/reports, each named for its suite.
"""

import argparse
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from xml.etree import ElementTree

EXPECTED = Path(__file__).resolve().parent.parent / ".ci" / "expected-skips"


def expected_patterns(suite: str) -> Iterator[str]:
    for line in EXPECTED.read_text().splitlines():
        if line and not line.startswith("#"):
            suites, pattern, _reason = line.split(maxsplit=2)
            if suite in suites.split(","):
                yield pattern


def was_skipped(test: ElementTree.Element) -> bool:
    # ctest marks a disabled test by its status alone.
    return test.find("skipped") is not None or test.get("status") == "disabled"


def faults_in(report: Path) -> Iterator[str]:
    if not report.is_file():
        yield f"there is no {report}"
        return
    tests = list(ElementTree.parse(report).iter("testcase"))
    skipped = [test.attrib["name"] for test in tests if was_skipped(test)]
    print(f"{report.stem}: {len(tests)} tests, of which {len(skipped)} skipped")
    if len(skipped) == len(tests):
        yield "no test ran"
    patterns = list(expected_patterns(report.stem))
    for name in skipped:
        if not any(fnmatchcase(name, pattern) for pattern in patterns):
            yield f"{name} was skipped, and is not in .ci/{EXPECTED.name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    reports = parser.parse_args().reports
    faults = [f"{report.stem}: {fault}" for report in reports for fault in faults_in(report)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
