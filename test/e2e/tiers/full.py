"""The full tier: every test on every device. Run it again to resume."""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import runs
from harness.commands import ROOT
from harness.devices import FOREIGN_DEVICES
from tiers import checkout
from tiers.ledger import Ledger, counts_in
from tiers.pieces import Piece, select

TESTS = Path("test/e2e")
# Each process loads TensorFlow, which takes about a gigabyte.
MAX_JOBS = 8
# An emulator runs few tests of a file, so several files share the cost of loading TensorFlow.
FILES_PER_EMULATED_PIECE = 8


def pytest_piece(name: str, devices: str, *words: str | Path) -> Piece:
    env = {"TFAOT_TEST_DEVICES": devices, "TFAOT_TEST_MANUAL": "all", "TFAOT_TEST_CONDA": "1"}
    return Piece(name, [sys.executable, "-m", "pytest", "--quiet", "-rfEs", *words], env)


def all_pieces() -> Iterator[Piece]:
    yield Piece("unit", ["ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error"])

    files = sorted(file.relative_to(ROOT) for file in (ROOT / TESTS).rglob("test_*.py"))
    for file in files:
        yield pytest_piece(f"e2e/{file.relative_to(TESTS).with_suffix('')}", "all", file)

    tables = [file for file in files if "= table_test(" in (ROOT / file).read_text()]
    for name in (device.name for device in FOREIGN_DEVICES):
        yield pytest_piece(f"{name}/test_networks", name, TESTS / "test_networks.py")
        yield pytest_piece(f"{name}/test_state", name, TESTS / "test_state.py", "-k", name)
        for start in range(0, len(tables), FILES_PER_EMULATED_PIECE):
            some = tables[start : start + FILES_PER_EMULATED_PIECE]
            yield pytest_piece(f"{name}/{some[0].stem}-{some[-1].stem}", name, *some, "-k", name)

    if runs.CORPUS.is_dir():
        yield Piece("released", [runs.SHARED / "tools/check-released"], {"PY": sys.executable})
        yield from runs.Runs(is_full=True, jobs=1).all()
    else:
        print(f"There is no corpus in {runs.SHARED}, so its pieces are left out.")


def resume(pieces: Sequence[Piece], ledger: Ledger, jobs: int, time_limit: float) -> None:
    """Pieces that have not run come first, so that a slow failure does not hold them up."""
    left = [p for verdict in ("not run", "failed") for p in pieces if ledger.verdict(p) == verdict]
    deadline = time.monotonic() + time_limit

    def run_one(piece: Piece) -> None:
        if (start := time.monotonic()) < deadline:
            verdict = ledger.run(piece).suffix[1:]
            print(f"{verdict} {piece.name} in {time.monotonic() - start:.0f} s", flush=True)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(run_one, left))


def report(pieces: Sequence[Piece], ledger: Ledger) -> bool:
    """Prints the counts, and returns whether every piece has passed."""
    logs = [log for log in map(ledger.last_log, pieces) if log]
    for log in logs:
        if log.suffix == ".failed":
            print(f"see {log}")
    verdicts = Counter(map(ledger.verdict, pieces))
    print(f"{len(pieces)} pieces:", ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items()))
    if earlier := sum(not log.is_relative_to(ledger.folder) for log in logs):
        print(f"  {earlier} of them ran at earlier commits")
    counts = sum((counts_in(log.read_text(errors="replace")) for log in logs), Counter[str]())
    for what, count in sorted(counts.items()):
        print(f"  {count:,} {what}")
    return verdicts["passed"] == len(pieces)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/test-full", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only these pieces, as in 'e2e/ops/*'")
    parser.add_argument("--list", action="store_true", help="show each verdict, and run nothing")
    parser.add_argument("--since", metavar="COMMIT", help="also count passes from that commit on")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, MAX_JOBS))
    parser.add_argument(
        "--time-limit", type=float, default=float("inf"), metavar="SECONDS", help="to start pieces"
    )
    arguments = parser.parse_args()

    if not checkout.version():
        sys.exit("error: the full tier records its passes by commit, so it needs a git checkout")
    earlier = []
    if arguments.since:
        if not (first := checkout.git("rev-parse", "--verify", f"{arguments.since}^{{commit}}")):
            sys.exit(f"error: there is no commit '{arguments.since}'")
        earlier = [*checkout.git("rev-list", f"{first}..HEAD").split(), first]
    ledger = Ledger(ROOT / "build/full-tier", checkout.version(), earlier)

    pieces = select(list(all_pieces()), arguments.patterns)
    if arguments.list:
        print(*(f"{ledger.verdict(piece):8} {piece.name}" for piece in pieces), sep="\n")
    else:
        resume(pieces, ledger, arguments.jobs, arguments.time_limit)
    sys.exit(0 if report(pieces, ledger) or arguments.list else 1)


if __name__ == "__main__":
    main()
