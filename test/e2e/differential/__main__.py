"""Holds tfaot to TensorFlow on random graphs. TFAOT_TEST_DEVICES chooses the devices."""

import argparse
import resource
from pathlib import Path

from differential.trials import search
from harness.commands import SANITIZED
from harness.devices import DEVICES


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/python -m differential", description=__doc__)
    parser.add_argument(
        "first", type=int, help="the first seed; a seed always gives the same graph"
    )
    parser.add_argument("count", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the shrunken graphs and their data")
    arguments = parser.parse_args()

    # TensorFlow then refuses a step whose result is huge. A sanitizer reserves far more.
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))
    tried = found = 0
    seeds = range(arguments.first, arguments.first + arguments.count)
    for count, findings in search(seeds, DEVICES):
        tried, found = tried + count, found + len(findings)
        for finding in findings:
            print(finding, flush=True)
            if arguments.keep:
                finding.save(arguments.keep / str(finding.program.seed))
    names = ", ".join(device.name for device in DEVICES)
    print(f"{found} of {tried} graphs went wrong on {names}; the next seed is {seeds.stop}")
    raise SystemExit(found > 0)


if __name__ == "__main__":
    main()
