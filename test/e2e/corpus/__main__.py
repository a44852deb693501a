"""Holds tfaot to TensorFlow on the corpus: every model on the CPU, and samples of all else.

TFAOT_SHARED names the folder that holds corpus/ and tools/check-corpus. The default is ../shared.
"""

import argparse
import os
import sys
import time

from corpus.runs import CORPUS, SHARED, Runs
from tiers.checkout import shuffle_key
from tiers.pieces import select


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/check-models", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only these runs, as in 'corpus/gfx803*'")
    parser.add_argument("--full", action="store_true", help="every case, instead of samples")
    parser.add_argument("--list", action="store_true", help="name the runs, and start none")
    parser.add_argument(
        "--time-limit", type=float, default=float("inf"), metavar="SECONDS", help="to start runs"
    )
    arguments = parser.parse_args()
    if not CORPUS.is_dir():
        sys.exit(f"error: there is no corpus in {SHARED}; set TFAOT_SHARED")

    first, *others = select(Runs(arguments.full, os.cpu_count() or 1).all(), arguments.patterns)
    if arguments.list:
        print(*(piece.name for piece in (first, *others)), sep="\n")
        return

    # The first always runs. The order of the others changes with the commit, and so does what the
    # time limit leaves out.
    deadline = time.monotonic() + arguments.time_limit
    failed, left_out = [], []
    for piece in first, *sorted(others, key=lambda piece: shuffle_key(piece.name)):
        if (start := time.monotonic()) > deadline and piece is not first:
            left_out.append(piece.name)
            continue
        print(f"\n== {piece.name}", flush=True)
        if not piece.run():
            failed.append(piece.name)
        print(f"It took {time.monotonic() - start:.0f} s.", flush=True)
    if left_out:
        print(f"The time limit left {len(left_out)} runs to tools/test-full:", *left_out)
    if failed:
        sys.exit(f"error: these runs failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
