"""The compiler's schema of ops agrees with the installed TensorFlow."""

import fnmatch
import re
import sys

from harness.commands import ROOT, execute

SCHEMA = ROOT / "compiler/frontends/tensorflow/schema"


def test_table_is_what_the_registry_gives(tmp_path):
    """If TensorFlow has changed, run tools/write_op_registry.py."""
    written = tmp_path / "Registry.inc"
    # In a process of its own, since other tests load libraries that register more ops.
    execute(sys.executable, ROOT / "tools/write_op_registry.py", written).succeeded()
    assert (SCHEMA / "Registry.inc").read_text().splitlines() == written.read_text().splitlines()


def test_traits_name_registered_ops():
    ops = re.findall(r'^\{"(\w+)"', (SCHEMA / "Registry.inc").read_text(), re.MULTILINE)
    lists = re.findall(r'case Trait::\w+:\s+return ("[^;]+);', (SCHEMA / "Traits.cpp").read_text())
    patterns = re.findall(r"[\w*]+", " ".join(lists))
    assert "Placeholder" in patterns
    assert [pattern for pattern in patterns if not fnmatch.filter(ops, pattern)] == []
