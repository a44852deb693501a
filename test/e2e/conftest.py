import os
import shutil

import numpy as np
import pytest

from harness.commands import HEADLINE_TARGETS, ROOT, tfaot

# Runs must neither fill the user's cache of OpenCL programs nor depend on it. Most artifacts run
# once, and PoCL takes as long to hand a program over as to build it. Its tests name a folder.
os.environ["TFAOT_CACHE"] = "off"

# TensorFlow reads these when it is imported. Its own kernels define the results; oneDNN's treat
# NaN differently, and are on or off by processor.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

EXAMPLE = ROOT / "examples/shapes"


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def example(tmp_path):
    """A copy of the example model, alone in the test's folder."""
    return shutil.copyfile(EXAMPLE / "model.pb", tmp_path / "model.pb")


@pytest.fixture(scope="session")
def photo_file():
    return EXAMPLE / "photo.npy"


@pytest.fixture
def photo(photo_file):
    return np.load(photo_file)


@pytest.fixture(scope="session")
def headline(tmp_path_factory):
    """What the headline command makes of the example."""
    folder = tmp_path_factory.mktemp("headline")
    tfaot(EXAMPLE / "model.pb", f"--targets={HEADLINE_TARGETS}", cwd=folder).succeeded()
    return folder / "model"


@pytest.fixture(scope="session")
def classify():
    """TensorFlow's outputs of the example, for a batch of photos."""
    from harness.graphs import load  # Not before the settings above.

    graph = load(EXAMPLE / "model.pb", ["photo"], ["probabilities"])
    return lambda photos: graph.evaluate({"photo": photos})
