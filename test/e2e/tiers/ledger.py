"""Remembers which pieces of the full tier have passed, for each version of the checkout."""

import re
from collections import Counter
from pathlib import Path

from tiers.pieces import Piece

# The closing lines of pytest, check-corpus and ctest.
PYTEST_SUMMARY = r"^(\d+ \w+(?:, \d+ \w+)*) in [\d.]+s"
CORPUS_SUMMARY = r"^(\d+) of (\d+) match TensorFlow"
CTEST_SUMMARY = r"(\d+) tests failed out of (\d+)"


def counts_in(log: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for summary in re.findall(PYTEST_SUMMARY, log, re.MULTILINE)[-1:]:
        for number, verdict in re.findall(r"(\d+) (passed|failed|skipped|error)", summary):
            counts[f"tests {verdict.replace('error', 'failed')}"] += int(number)
    for matching, total in re.findall(CORPUS_SUMMARY, log, re.MULTILINE):
        counts["corpus cases matched"] += int(matching)
        counts["corpus cases did not match"] += int(total) - int(matching)
    for failed, total in re.findall(CTEST_SUMMARY, log):
        counts["unit and lit suites passed"] += int(total) - int(failed)
        counts["unit and lit suites failed"] += int(failed)
    return counts


class Ledger:
    """A folder of logs for each version. A log's suffix is its piece's verdict."""

    def __init__(self, folder: Path, version: str, earlier_commits: list[str]) -> None:
        """A pass at one of `earlier_commits`, which are newest first, counts too."""
        self.folder = folder / version
        self._earlier = [folder / commit for commit in earlier_commits]

    def run(self, piece: Piece) -> Path:
        """Returns its log. A piece that is interrupted has no verdict, so it runs again."""
        running = self.folder / f"{piece.name}.running"
        running.parent.mkdir(parents=True, exist_ok=True)
        running.with_suffix(".failed").unlink(missing_ok=True)
        with running.open("w") as log:
            has_passed = piece.run(log)
        return running.replace(running.with_suffix(".passed" if has_passed else ".failed"))

    def last_log(self, piece: Piece) -> Path | None:
        folders = self.folder, *self._earlier
        logs = (f / f"{piece.name}.{verdict}" for f in folders for verdict in ("passed", "failed"))
        return next((log for log in logs if log.exists()), None)

    def verdict(self, piece: Piece) -> str:
        """Is "passed", "failed" or "not run"."""
        log = self.last_log(piece)
        return log.suffix[1:] if log else "not run"
