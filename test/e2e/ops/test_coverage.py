import json
import runpy
from pathlib import Path

from harness import table
from harness.commands import ROOT, tfaot


def nodes_of(graph):
    return [*graph.node, *(node for f in graph.library.function for node in f.node_def)]


def test_every_supported_op_is_compared_with_tensorflow(monkeypatch):
    cases = []
    monkeypatch.setattr(table, "table_test", lambda *listed: cases.extend(listed))
    for file in Path(__file__).parent.glob("test_*.py"):
        runpy.run_path(str(file))

    tested = {
        node.op
        for case in cases
        if not (case.refused_at_compile or case.refused_at_run)
        for node in nodes_of(table.Trial(case, bool(case.only_dynamic)).graph.definition)
    }
    supported = tfaot("ops").succeeded().stdout.split()
    assert {op for op in supported if not op.startswith("tfl.")} - tested == set()


def test_the_manual_lists_the_supported_ops():
    page = (ROOT / "docs/ops.md").read_text()
    families = json.loads(tfaot("ops", "--json").succeeded().stdout)
    script = runpy.run_path(str(ROOT / "tools/write_ops_page.py"))
    assert script["TABLE"].findall(page) == [script["table_of"](families)]


def test_a_family_is_the_source_file_that_adds_the_op():
    families = json.loads(tfaot("ops", "--json").succeeded().stdout)
    assert list(families) == tfaot("ops").succeeded().stdout.split()
    assert families["Pad"] == "array/Pad"
    assert families["tfl.PAD"] == "operators/Arrays"
    for op, family in families.items():
        folder = "tflite" if op.startswith("tfl.") else "tensorflow/ops"
        assert (ROOT / "compiler/frontends" / folder / f"{family}.cpp").is_file()
