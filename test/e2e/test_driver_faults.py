"""Reproduces, without tfaot, each fault of a driver that keeps a case of the tables off it.

When a newer driver makes one of these fail, remove it, and the `rusticl_fault` that names it or
`has_long_loops`.
"""

import re

import pytest

from harness.commands import ROOT, execute

TESTS = ROOT / "test/e2e"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    program = tmp_path_factory.mktemp("client") / "run-kernel"
    execute("gcc", TESTS / "clients/RunKernel.c", "-l:libOpenCL.so.1", "-o", program).succeeded()

    def run_on(driver, body, numbers):
        source = f"kernel void run(global int *all) {{ all += get_global_id(0); {body} }}"
        done = execute(ROOT / "tools/on-driver", driver, program, source, *map(str, numbers))
        return [int(word) for word in done.succeeded().stdout.split()]

    return run_on


def test_llvmpipe_ends_a_long_loop_early(run):
    body = "float sum = 0; for (int i = 0, n = *all; i < n; ++i) sum += 1; *all = sum;"
    assert run("pocl", body, [100_000]) == [100_000]
    assert run("rusticl", body, [100_000]) == [65_535]


def test_rusticl_compares_a_sign_extended_int_wrongly(run):
    body = "long wide = *all; *all = wide < 60;"
    assert run("pocl", body, [-1, 5, 60]) == [1, 1, 0]
    assert run("rusticl", body, [-1, 5, 60]) == [0, 0, 0]


def test_every_fault_that_a_case_names_is_reproduced():
    sources = "".join(file.read_text() for file in TESTS.rglob("test_*.py"))
    named = set(re.findall(r'rusticl_fault="(\w+)"', sources))
    assert named
    assert named <= globals().keys()
