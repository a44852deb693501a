"""Runs the commands and the code of the manual, on stand-ins for the files that they name."""

import os
import re
import shutil
import sys

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, TFAOT, execute, tfaot
from harness.draw import Draw
from harness.media import wav

v1 = tf.compat.v1
draw = Draw()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A block with one of these takes minutes, and runs only with TFAOT_TEST_MANUAL=all.
SLOW = "tools/test|tools/sanitize|cpack|tar xf|bench/"
FILLED_IN = {
    r"\[options\]": "",
    r"MODEL\|ARTIFACT \[--json\]": "model.pb --json",
    r"\bMODEL\b": "model.pb --targets=opencl-c",
    r"\bARTIFACT\b": "model",
    r"git\+URL": f"--no-deps --target=site git+file://{ROOT}",
    r"/mnt/c/models/": "",
    r"sudo cmake": "DESTDIR=installed cmake",
    r"git clone URL": f"git clone {ROOT}",
    r"tar xf ": "cpack --config build/CPackConfig.cmake -G TGZ && tar xf build/packages/",
}
SHORTENED = {
    r"(differential 0) 1000": r"\1 3",
    r"tools/(test|sanitize test)": r"\g<0> -k test_example_sees_a_triangle",
    r"(fuzz graph) 900": r"\1 5",
    r"bench/run\n": "bench/run --only=tiny\n",
    r"--models=resnet50,lstm": "--models=lstm --threads=1 --rounds=1",
    r"--models resnet50 lstm": "--models lstm --only=test_no_kernel",
}
# What ./model is in a block that has the pattern.
STAND_INS = {"--signature=train x": "trainer", "keep_prob": "dropout", "": "classifier"}
PRELUDE = """import concurrent.futures, numpy as np, tfaot
batch = np.load("x.npy")
batches = [np.load("photo.npy")] * 3
"""
APPLICATION = """#include <dlfcn.h>
int main() { return !dlsym(dlopen("libtensorflow.so.2", RTLD_NOW), "TF_SessionRun"); }"""

# It gives the fragments in C their variables, and succeeds if they have summed the picture.
AROUND_C = """#include "model.h"
#define use(data, shape, rank) (sum = *(const float *)(data))
#define report(error) (sum = -1)
int main(void) {{
  float pixels[28 * 28] = {{1, 2, 3}}, sum = 0;
  const void *inputs[] = {{pixels}};
  void *outputs[] = {{&sum}};
  {}
  return sum != 6;
}}"""
AROUND_CMAKE = """cmake_minimum_required(VERSION 3.20)
project(app C)
add_executable(app app.c)
"""
CMAKE_APPLICATION = """#include "libshapes.h"
int main(void) { shapes_session *session; return shapes_session_open(0, &session); }"""


def blocks(language):
    for page in PAGES:
        found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
        for number, (kind, text) in enumerate(found):
            is_left = bool(re.search(SLOW, text)) and os.environ.get("TFAOT_TEST_MANUAL") != "all"
            if kind == language and not text.startswith("warning:"):
                skip = pytest.mark.skipif(is_left, reason="TFAOT_TEST_MANUAL=all runs it")
                yield pytest.param(text, id=f"{page.stem}-{number}", marks=skip)


def write_frozen(path, function, **shapes):
    with tf.Graph().as_default() as graph:
        tf.identity(
            function(*(v1.placeholder(tf.float32, s, n) for n, s in shapes.items())), "logits"
        )
    path.write_bytes(graph.as_graph_def().SerializeToString())


def write_trainer(folder):
    with tf.Graph().as_default(), v1.Session() as session:
        x, labels = (v1.placeholder(tf.float32, [None, 3], name) for name in ("x", "y"))
        logits = tf.matmul(x, v1.Variable(draw.floats(3, 3)), name="logits")
        tf.math.top_k(logits, name="top")
        loss = tf.reduce_mean((logits - labels) ** 2, name="loss")
        step = v1.train.GradientDescentOptimizer(0.01).minimize(loss, name="train_op")
        with tf.control_dependencies([step]):
            loss = loss + 0
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(folder / "model.ckpt"))
        signature = v1.saved_model.predict_signature_def
        signatures = {
            "train": signature({"x": x, "y": labels}, {"loss": loss}),
            "predict": signature({"x": x}, {"logits": logits}),
        }
        builder = v1.saved_model.Builder(str(folder / "saved_model"))
        builder.add_meta_graph_and_variables(session, ["serve"], signatures)
        builder.save()


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    dense = draw.floats(3, 10)
    write_frozen(
        folder / "model.pb", lambda x: tf.reduce_max(x / 255, [1, 2]) @ dense, image=[1, 8, 8, 3]
    )
    write_frozen(folder / "fsrcnn.pb", lambda x: tf.tile(x, [1, 2, 2, 1]), x=[1, None, None, 1])
    write_frozen(folder / "dropout.pb", tf.divide, x=[None, 3], keep_prob=[])
    write_frozen(folder / "speech.pb", tf.abs, samples=[None])
    write_trainer(folder)
    shutil.copy(folder / "model.pb", folder / "kws.pb")
    for words in (
        "model.pb -o classifier",
        "model.pb --emit=shared",
        "fsrcnn.pb",
        "dropout.pb",
        "speech.pb",
        "saved_model --signature=train --signature=predict -o trainer",
    ):
        tfaot(*words.split(), "--targets=x86-64-sse2", cwd=folder).succeeded()
    (folder / "application.c").write_text(APPLICATION)
    execute("gcc", "application.c", "-o", "application", cwd=folder).succeeded()

    pixels, rows = draw.ints(8, 8, 3, high=256).astype(np.uint8), draw.floats(4, 3)
    (folder / "cat.jpg").write_bytes(tf.io.encode_jpeg(pixels).numpy())
    (folder / "small.png").write_bytes(tf.io.encode_png(pixels).numpy())
    (folder / "yes.wav").write_bytes(wav(rows[:, :1] / 2))
    (folder / "labels.txt").write_text("\n".join("abcdefghij"))
    np.save(folder / "photo.npy", draw.floats(1, 8, 8, 3))
    np.save(folder / "x.npy", rows)
    np.save(folder / "labels.npy", rows)
    np.savez(folder / "inputs.npz", x=rows, keep_prob=np.float32(1))
    np.savetxt(folder / "rows.csv", rows, delimiter=",")
    return folder


@pytest.fixture
def run(files, tmp_path):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    (tmp_path / "build").symlink_to(ROOT / "build")
    path = os.pathsep.join([str(TFAOT.parent), f"{sys.prefix}/bin", os.environ["PATH"]])
    return lambda *words: execute(*words, cwd=tmp_path, env={"PATH": path}).succeeded()


@pytest.mark.parametrize("text", blocks(""))
def test_commands(text, run):
    stand_in = next(name for pattern, name in STAND_INS.items() if pattern in text)
    for pattern, replacement in (FILLED_IN | SHORTENED).items():
        text = re.sub(pattern, replacement, text)
    if "git clone" not in text:
        text = re.sub(r"\b(tools|bench)/", rf"{ROOT}/\1/", text)
    run("cp", stand_in, "model")
    run("bash", "-ec", text)


@pytest.mark.parametrize("text", blocks("python"))
def test_python(text, run):
    run(sys.executable, "-c", PRELUDE + text)


@pytest.mark.parametrize("text", blocks("c"))
def test_c(text, run, tmp_path):
    write_frozen(tmp_path / "digits.pb", tf.reduce_sum, x=[1, 28, 28, 1])
    flag = "--os=none" if "ARENA" in text else "--prefix=tfaot"
    run("tfaot", "digits.pb", "--targets=x86-64-sse2", "--emit=static", flag, "-o", "model.a")
    (tmp_path / "main.c").write_text(AROUND_C.format(text))
    run("sh", "-c", "gcc main.c model.a -pthread -ldl -lrt && ./a.out")


@pytest.mark.parametrize("text", blocks("cmake"))
def test_cmake(text, run, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(AROUND_CMAKE + text)
    (tmp_path / "app.c").write_text(CMAKE_APPLICATION)
    run("cmake", "--install", "build", f"--prefix={tmp_path}/installed")
    run("cmake", "-B", "project", f"-DCMAKE_PREFIX_PATH={tmp_path}/installed")
    run("cmake", "--build", "project")
    run("project/app")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_files_and_sections_that_are_named_exist(page):
    def sections(file):
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    text = page.read_text()
    for path, section in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not section or section in sections(linked)
    for path in re.findall(r"(?:`|^)((?:tools|bench|targets|runtime|test)/[\w./-]+)", text, re.M):
        assert (ROOT / path).exists()
