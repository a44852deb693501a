"""Runs a model in one peer: worker LOADER OPTION THREADS CASE FILE

It prints the milliseconds and the kibibytes that the first result took, beyond those of Python and
NumPy. Then it answers each line that it reads:
"save FILE" writes that result, and "time N" prints the median of N runs in milliseconds.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.case import Case
from bench.peers.catalog import ONE_THREAD
from bench.peers.interface import Interface
from bench.peers.load import LOADERS, Job

# A turn begins with another engine's data in the caches, which this is long enough to replace.
WARM_UP_SECONDS = 0.1
# A longer run than this gains nothing from warm caches.
LONGEST_WARMED_SECONDS = 1.0


def seconds_of(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def median_ms(run: Callable[[], object], runs: int, warm_up: float = WARM_UP_SECONDS) -> float:
    times = [warmed := seconds_of(run)]
    if warmed < LONGEST_WARMED_SECONDS:
        times.clear()
    while warmed < warm_up:
        warmed += seconds_of(run)
    times += [seconds_of(run) for _ in range(runs - len(times))]
    return 1000 * float(np.median(times))


def kibibytes(field: str) -> int:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main() -> None:
    loader, option, threads, folder, file = sys.argv[1:]
    # Whatever an engine prints goes to the log, and cannot pass for a reply.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    resident, began = kibibytes("VmRSS"), time.perf_counter()
    interface = Interface(Case(Path(folder)), Path(file).name)
    job = Job(Path(file), interface, 1 if option == ONE_THREAD else int(threads), option)
    loaded = LOADERS[loader](job)
    result = loaded.run()
    print(1000 * (time.perf_counter() - began), kibibytes("VmHWM") - resident, file=replies)
    for line in sys.stdin:
        verb, argument = line.rstrip("\n").split(" ", 1)
        if verb == "save":
            np.savez(argument, **interface.restore([np.asarray(v) for v in loaded.read(result)]))
            print("saved", file=replies)
        else:
            print(median_ms(loaded.run, int(argument)), file=replies)


if __name__ == "__main__":
    main()
