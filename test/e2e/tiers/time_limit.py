"""A pytest plugin that starts no test once --time-limit has passed.

Recently changed test files run first. The others are shuffled by commit, so successive commits
leave out different ones.
"""

import time

import pytest

from tiers import checkout

REASON = "the tier's time limit has passed"
START = time.monotonic()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--time-limit", type=float, default=float("inf"), metavar="SECONDS")


def file_of(test_id: str) -> str:
    return test_id.partition("::")[0]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    recent = checkout.recently_changed_files()

    def priority(item: pytest.Item) -> tuple[bool, str]:
        file = file_of(item.nodeid)
        return file not in recent, checkout.shuffle_key(file)

    items.sort(key=priority)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if time.monotonic() - START > item.config.getoption("time_limit"):
        pytest.skip(REASON)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    skipped = terminalreporter.stats.get("skipped", [])
    left_out = [report.nodeid for report in skipped if REASON in str(report.longrepr)]
    if left_out:
        files = " ".join(sorted(set(map(file_of, left_out))))
        terminalreporter.write_line(
            f"The time limit left {len(left_out)} tests to tools/test-full. They are in: {files}"
        )
