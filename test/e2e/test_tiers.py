"""A tier that lost a failure, or a case, would make every other test worthless."""

import sys

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import execute
from harness.table import Case, list_checks
from tiers import full
from tiers.ledger import Ledger, counts_in
from tiers.pieces import Piece, select


def shell_piece(name, command, runs):
    """It adds its name to the file `runs` each time that it runs."""
    return Piece(name, ["sh", "-c", f"echo {name} >> {runs}; {command}"])


def test_full_tier_resumes_with_what_has_not_passed(tmp_path, capsys):
    runs, fixed = tmp_path / "runs", tmp_path / "fixed"
    pieces = [
        shell_piece("e2e/bad", f"test -e {fixed}", runs),
        shell_piece("e2e/good", "echo 3 passed, 1 skipped in 0.5s", runs),
    ]

    def attempt(version, earlier=(), time_limit=60):
        runs.write_text("")
        ledger = Ledger(tmp_path, version, earlier)
        full.resume(pieces, ledger, 1, time_limit)
        return runs.read_text().split(), full.report(pieces, ledger)

    assert attempt("one", time_limit=0) == ([], False)
    assert attempt("one") == (["e2e/bad", "e2e/good"], False)
    assert attempt("one") == (["e2e/bad"], False)
    fixed.touch()
    assert attempt("two", earlier=["one"]) == (["e2e/bad"], True)
    assert capsys.readouterr().out.endswith(
        "2 pieces: 2 passed\n  1 of them ran at earlier commits\n"
        "  3 tests passed\n  1 tests skipped\n"
    )
    assert attempt("two") == (["e2e/good"], True)


def test_counts_are_read_from_each_runner():
    log = """2 failed, 5 passed, 9 deselected, 1 error in 70.02s (0:01:10)
1251 of 1252 match TensorFlow, 1 refused
91% tests passed, 1 tests failed out of 11"""
    assert counts_in(log) == {
        "tests passed": 5,
        "tests failed": 3,
        "corpus cases matched": 1251,
        "corpus cases did not match": 1,
        "unit and lit suites passed": 10,
        "unit and lit suites failed": 1,
    }


def test_pattern_that_selects_nothing_is_refused():
    pieces = [Piece("e2e/a", []), Piece("corpus/b", [])]
    assert select(pieces, ["e2e/*"]) == pieces[:1]
    with pytest.raises(SystemExit, match="no piece matches 'typo'"):
        select(pieces, ["e2e/*", "typo"])


@pytest.mark.parametrize(
    ("seconds", "status", "text"), [(0, 0, "time limit left 1 tests"), (600, 1, "1 failed")]
)
def test_time_limit_reports_what_it_leaves_out(seconds, status, text, tmp_path):
    (tmp_path / "test_it.py").write_text("def test_it(): assert False")
    words = "-m", "pytest", "-p", "tiers.time_limit", f"--time-limit={seconds}"
    done = execute(sys.executable, *words, cwd=tmp_path)
    assert done.status == status
    assert text in done.stdout


@pytest.mark.parametrize("table", ["a", "c"])
def test_quick_tier_has_every_case_of_a_table(table):
    inputs = [np.float32([1])]
    cases = [Case(table, tf.abs, inputs), *(Case(f"n{n}", tf.abs, inputs) for n in range(30))]
    cases += [
        Case("static", tf.abs, inputs, only_static="why"),
        Case("dynamic", tf.abs, inputs, only_dynamic="why"),
        Case("refused", tf.abs, inputs, refused_at_compile="why"),
    ]
    checks = [*list_checks(cases, False), *list_checks(cases, True)]
    quick = {check.id.split("-")[0] for check in checks if not check.marks}
    assert quick >= {case.name for case in cases}
    assert any(check.marks for check in checks)
