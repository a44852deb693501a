"""bench/count, on a model whose work is known."""

import re

import pytest
import tensorflow as tf

from bench.cache import record
from bench.case import Case
from bench.counting.chips import CHIPS
from bench.counting.goals import Goals
from bench.counting.registers import read_registers
from harness.binaries import PTXAS
from harness.commands import ROOT, execute
from harness.draw import Draw
from harness.graphs import trace

pytestmark = pytest.mark.skipif(not PTXAS, reason="tools/setup could not fetch ptxas")

ROWS, DEPTH = 1024, 128


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """Two products, so that a sample of the second reads what that of the first left out."""
    draw, case = Draw(), Case(tmp_path_factory.mktemp("products"))
    first, second = draw.floats(DEPTH, DEPTH), draw.floats(DEPTH, DEPTH)
    graph = trace(lambda x: tf.nn.relu(x @ first) @ second, [tf.TensorSpec([ROWS, DEPTH])])
    graph.save(case.model)
    record(case, graph, [draw.floats(ROWS, DEPTH)])
    return case


def count(*words):
    return execute(ROOT / "bench/count", *words)


def tables(text):
    """The rows of each, by its title."""
    found = {}
    for title, body in re.findall(r"^### (.*)\n\n((?:\|.*\n)+)", text, re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in line.split("|")] for line in body.splitlines()
        )
        found[title] = [dict(zip(header, cells, strict=True)) for cells in rows]
    return found


def test_sampled_counts_match_those_of_all_groups(case):
    whole = count(case.folder, "--sample=0").succeeded().stdout
    found = tables(whole)
    assert list(found) == [f"{case.name} on gfx803", f"{case.name} on sm_86 (PTX)"]
    assert whole.count("Host waits: 1") == len(found)
    for *kernels, total in found.values():
        assert all(int(kernel["Groups"]) > 3 for kernel in kernels)
        assert f"{ROWS}x{DEPTH}" in kernels[0]["Shapes"]
        multiply_adds = float(total["Lanes"]) * 1e6 * float(total["FMA"]) / 100
        assert multiply_adds == pytest.approx(2 * ROWS * DEPTH * DEPTH, rel=0.01)
        assert float(total["Useful"]) == pytest.approx(float(total["FMA"]) / 100, rel=0.01)
    assert tables(count(case.folder, "--sample=3").succeeded().stdout) == found


def test_a_listing_stars_the_main_loop(case):
    text = count(case.folder, "--targets=sm_86", "--listing=contract_0").succeeded().stdout
    assert re.search(r"^ +[1-9]\d* +- +- \* fma\.rn", text, re.MULTILINE)
    assert re.search(r"^ +[1-9]\d* +- +-   ret$", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--targets=sm_89", "'sm_89' is not one of gfx803"),
        ("--sample=2", "at least 3"),
        ("--flag=--no-such-flag", "--no-such-flag"),
        ("--listing=absent", "no kernel named 'absent'"),
    ],
)
def test_a_wrong_option_is_refused(case, flag, message):
    count(case.folder, "--targets=gfx803", flag).refused(message, statuses=(1, 2))


def test_a_figure_that_misses_its_chips_goal_is_bold(capsys):
    goals = Goals([CHIPS["gfx803"], CHIPS["sm_86"]], None, [], [])
    goals.row("Groups", "at least", lambda chip: chip.compute_units, lambda _: 36)
    assert capsys.readouterr().out == "| Groups | at least 36 and 68 | 36 | **36** |\n"


@pytest.mark.parametrize(
    ("target", "group_size", "local_bytes", "vectors", "scalars", "expected"),
    [
        ("gfx803", 64, 0, 24, 16, 1),
        ("gfx803", 256, 0, 84, 16, 3 / 10),
        ("gfx803", 256, 0, 85, 16, 2 / 10),
        ("gfx803", 256, 0, 24, 96, 8 / 10),
        ("gfx803", 256, 32768, 24, 16, 2 / 10),
        ("sm_86", 256, 0, 128, 0, 16 / 48),
        ("sm_86", 32, 0, 16, 0, 16 / 48),
        ("sm_86", 128, 25600, 32, 0, 12 / 48),
    ],
)
def test_occupancy_is_bound_by_the_scarcest_resource(
    target, group_size, local_bytes, vectors, scalars, expected
):
    assert CHIPS[target].occupancy(group_size, local_bytes, vectors, scalars) == expected


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("sm_86.ptx", "-S --target=nvptx64-nvidia-cuda -march=sm_86 --cuda-feature=+ptx87"),
        ("gfx803.hsaco", "--target=amdgcn-amd-amdhsa -mcpu=gfx803"),
    ],
)
def test_scratch_memory_is_found(name, flags, tmp_path):
    (tmp_path / "kernels.c").write_text("""
        #include "test/simulators/kernels/Kernel.h"
        KERNEL(lean) { out[0] = in[0]; }
        KERNEL(greedy) { volatile uint64_t stack[100]; stack[in[0]] = 1; out[0] = stack[in[1]]; }
    """)
    compiler = ["clang-22", "-O2", "-ffreestanding", "-nogpulib", "-I", ROOT, *flags.split()]
    execute(*compiler, "kernels.c", "-o", name, cwd=tmp_path).succeeded()
    kernels = read_registers(tmp_path / name)
    assert kernels["lean"].spilled_bytes == 0
    assert kernels["greedy"].spilled_bytes >= 800
