"""The IR that docs/architecture.md shows is what the compiler makes of its convolution."""

import re

import pytest
import tensorflow as tf

from harness.commands import ROOT, TFAOT, execute, tfaot
from harness.draw import Draw
from harness.graphs import Graph

PAGE = (ROOT / "docs/architecture.md").read_text()
EXCERPTS = dict(re.findall(r"^```mlir\n// (.*?)\n(.*?)^```$", PAGE, re.M | re.S))


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    folder = tmp_path_factory.mktemp("convolution")
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [1, 28, 28, 8], name="x")
        tf.nn.relu(tf.nn.conv2d(x, Draw().floats(3, 3, 8, 32), 1, "VALID"), name="y")
    model = Graph(graph.as_graph_def(), [], []).save(folder / "model.pb")
    tfaot(model, "--targets=x86-64-avx2,gfx803", "--dump=ir", cwd=folder).succeeded()
    return folder / "ir"


def test_page_shows_every_stage(dump):
    assert {words.split()[0] for words in EXCERPTS} == {file.name for file in dump.iterdir()}


@pytest.mark.parametrize("arguments", EXCERPTS)
def test_excerpt_is_real(dump, arguments):
    made = execute(TFAOT.with_name("tfaot-opt"), *arguments.split(), cwd=dump).succeeded().stdout
    rest = " ".join(made.split())
    for part in re.split(r"\.\.\.|\n", EXCERPTS[arguments]):
        if words := " ".join(part.split()):
            assert words in rest
            rest = rest.partition(words)[2]
