"""The runtime is compiled as one unit, so only these tests keep its folders in layers."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest

from harness.commands import ROOT


@pytest.fixture(scope="module")
def includes():
    """For each folder of the runtime, the other folders that its files include."""
    graph = defaultdict(set)
    for file in (ROOT / "runtime").rglob("*"):
        if file.suffix in {".h", ".cpp", ".def"}:
            folder = file.parent.relative_to(ROOT)
            headers = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
            graph[folder] |= {Path(header).parent for header in headers} - {folder}
    assert Path("runtime/device") in graph[Path("runtime/session")]
    return graph


def test_folders_include_each_other_in_no_cycle(includes):
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" includes ".join(map(str, reversed(error.args[1]))))


def test_runtime_includes_nothing_of_the_compiler(includes):
    assert {folder.parts[0] for folders in includes.values() for folder in folders} == {"runtime"}
