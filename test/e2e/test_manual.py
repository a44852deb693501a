"""Runs the manual's examples, compares their output with the page's, and follows its links.

Examples run in a copy of examples/shapes, with small models for the other files that they name. A
`console` block has commands after "$ ", each with its output. A `python` block gives its output
in comments that start with "# prints ". `matches` has the rule for output that varies.
"""

import os
import re
import shutil
import sys

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, TFAOT, execute, tfaot
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.media import wav

v1 = tf.compat.v1
draw = Draw()
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]

# A block with one of these takes minutes, and runs only with TFAOT_TEST_MANUAL=all.
SLOW = "tools/test|tools/sanitize|cpack|tar xf|bench/"
FILLED_IN = {
    r"\[options\]": "",
    r"\[--json\]": "--json",
    r"MODEL\|ARTIFACT": "model.pb",
    r"\bMODEL\b": "model.pb --targets=opencl-c",
    r"\bARTIFACT\b": "model",
    r"git\+URL": f"--no-deps --target=site git+file://{ROOT}",
    r"/mnt/c/models/": "",
    r"^wine ": "tools/under-wine ",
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
    r"bench/bundle suite": r"\g<0> --only=angles --models lstm",
}
SIMULATED_GPUS = {
    "LD_LIBRARY_PATH": str(SIMULATORS),
    "TFAOT_SIMULATE": "gfx803,sm_86",
}
MEASUREMENT = r"[\d.]+ (?:bytes|kB|MB|ms|s|kernels?)\b|(?<=ARENA_BYTES )\d+"
NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"

PRELUDE = """import concurrent.futures, numpy as np, tfaot
batch = np.load("x.npy")
batches = [np.load("photo.npy")] * 3
"""
APPLICATION = """#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  const char *(*version)(void) = dlsym(dlopen("libtensorflow.so.2", RTLD_NOW), "TF_Version");
  puts(version());
}"""

# Declares the variables that the C fragments use, and succeeds if the model has summed the pixels.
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


def matches(printed, shown):
    """Whether `printed` is the output that a page shows, apart from what varies between runs.

    - "..." stands for any text, and all white space is alike.
    - A time, a size or a count of kernels may have any value.
    - Other numbers may differ by rounding: 1e-5 of their value, or 1e-6.
    - "avx2" equals "avx512", since the best variant depends on the machine.
    """

    def normalize(text):
        return re.sub(MEASUREMENT, "#", " ".join(text.split())).replace("avx512", "avx2")

    shown = normalize(shown)
    pattern = ".*?".join(
        f"({NUMBER})".join(map(re.escape, re.split(NUMBER, part.strip())))
        for part in shown.split("...")
    )
    found = re.fullmatch(pattern, normalize(printed))
    expected = pytest.approx(list(map(float, re.findall(NUMBER, shown))), rel=1e-5, abs=1e-6)
    return bool(found) and list(map(float, found.groups())) == expected


def fill_in(commands):
    """Replaces the manual's placeholders, and shortens the commands that take long."""
    for pattern, replacement in (FILLED_IN | SHORTENED).items():
        commands = re.sub(pattern, replacement, commands)
    if "git clone" in commands:
        return commands
    return re.sub(r"\b(tools|bench)/", rf"{ROOT}/\1/", commands)


def blocks(language):
    for page in PAGES:
        found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.M | re.S)
        for number, (kind, text) in enumerate(found):
            is_left = bool(re.search(SLOW, text)) and os.environ.get("TFAOT_TEST_MANUAL") != "all"
            if kind == language:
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


def write_dropout_checkpoint(prefix):
    with tf.Graph().as_default(), v1.Session() as session:
        x, labels = (v1.placeholder(tf.float32, [None, 3], name) for name in ("x", "labels"))
        kept = v1.nn.dropout(x, rate=1 - v1.placeholder(tf.float32, [], "keep_prob"))
        logits = tf.matmul(kept, v1.Variable(tf.eye(3) / 2), name="logits")
        loss = tf.reduce_mean((logits - labels) ** 2, name="loss")
        v1.train.GradientDescentOptimizer(0.01).minimize(loss)
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(prefix))


def write_quantized_example(folder):
    converter = v1.lite.TFLiteConverter.from_frozen_graph(
        str(folder / "model.pb"), ["photo"], ["probabilities"]
    )
    photo = np.load(folder / "photo.npy")
    black_and_white = (photo > photo.mean()).astype(np.float32)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([x] for x in (photo, black_and_white))
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    (folder / "shapes.tflite").write_bytes(converter.convert())


@pytest.fixture(scope="module")
def files(tmp_path_factory, headline):
    examples = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("files") / "examples")
    folder = examples / "shapes"
    shutil.copy(headline, folder / "model")
    write_frozen(folder / "fsrcnn.pb", lambda x: tf.tile(x, [1, 2, 2, 1]), x=[1, None, None, 1])
    write_frozen(folder / "dropout.pb", tf.divide, x=[None, 3], keep_prob=[])
    write_frozen(folder / "speech.pb", tf.abs, samples=[None])
    write_trainer(folder)
    write_quantized_example(folder)
    write_dropout_checkpoint(folder / "net.ckpt")
    for words in (
        "model.pb --emit=shared",
        "fsrcnn.pb",
        "dropout.pb",
        "speech.pb",
        "saved_model --signature=train --signature=predict -o trainer",
    ):
        tfaot(*words.split(), "--targets=x86-64-sse2", cwd=folder).succeeded()
    (folder / "application.c").write_text(APPLICATION)
    execute("gcc", "application.c", "-o", "application", cwd=folder).succeeded()

    rows = draw.floats(4, 3)
    shutil.copy(folder / "photo.png", folder / "small.png")
    (folder / "yes.wav").write_bytes(wav(rows[:, :1] / 2))
    np.save(folder / "x.npy", rows)
    np.save(folder / "labels.npy", rows)
    np.savez(folder / "inputs.npz", x=rows, keep_prob=np.float32(1))
    np.savetxt(folder / "rows.csv", rows, delimiter=",")
    return examples


@pytest.fixture
def folder(files, tmp_path):
    """The test's own copy of examples/shapes, with the other files that the manual names."""
    folder = shutil.copytree(files, tmp_path / "examples") / "shapes"
    (folder / "build").symlink_to(ROOT / "build")
    return folder


@pytest.fixture
def run(folder):
    path = os.pathsep.join([str(TFAOT.parent), f"{sys.prefix}/bin", os.environ["PATH"]])
    return lambda *words, **env: execute(*words, cwd=folder, env={"PATH": path, **env}).succeeded()


def test_each_replacement_applies_to_some_page():
    manual = "".join(page.read_text() for page in PAGES).replace("\n$ ", "\n")
    assert not [p for p in FILLED_IN | SHORTENED if not re.search(p, manual, re.M)]


@pytest.mark.parametrize("text", blocks(""))
def test_commands_succeed(text, run):
    run("bash", "-ec", fill_in(text))


@pytest.mark.parametrize("text", blocks("console"))
def test_commands_print_what_the_page_shows(text, run):
    before, *steps = re.split(r"^\$ ((?:.*\\\n)*.*)\n", text, flags=re.M)
    assert not before
    for command, shown in zip(steps[::2], steps[1::2], strict=True):
        printed = run("bash", "-ec", f"exec 2>&1\n{fill_in(command)}", **SIMULATED_GPUS).stdout
        assert matches(printed, shown), f"$ {command}\n{printed}"


@pytest.mark.parametrize("text", blocks("python"))
def test_python_prints_what_the_page_shows(text, run):
    printed = run(sys.executable, "-c", PRELUDE + text).stdout
    assert matches(printed, "\n".join(re.findall("# prints (.*)", text))), printed


@pytest.mark.parametrize(
    ("printed", "is_match"),
    [
        ("made a: 12.5 kB in 0.1 s\nnote\n0.9482510 at 2 on cpu:avx512", True),
        ("made a: 1.1 MB in 31 s\n0.9482506   at 2 on cpu:avx2", True),
        ("made a: 12.5 kB in 0.1 s\n0.9492510 at 2 on cpu:avx2", False),
        ("made a: 12.5 kB in 0.1 s\n0.9482510 at 3 on cpu:avx2", False),
        ("made a: 12.5 kB in 0.1 s\n0.9482510 at 2 on cpu:sse2", False),
        ("made b: 12.5 kB in 0.1 s\n0.9482510 at 2 on cpu:avx2", False),
        ("made a: 12.5 kB in 0.1 s\n0.9482510 at 2 on cpu:avx2\nwarning: more", False),
        ("", False),
    ],
)
def test_output_may_differ_only_in_what_varies(printed, is_match):
    shown = "made a: 12.5 kB in 0.1 s\n...\n0.948251 at 2 on cpu:avx512"
    assert matches(printed, shown) == is_match


@pytest.mark.parametrize("text", blocks("c"))
def test_c_fragment_runs_a_model(text, run, folder):
    write_frozen(folder / "digits.pb", tf.reduce_sum, x=[1, 28, 28, 1])
    flag = "--os=none" if "ARENA" in text else "--prefix=tfaot"
    run("tfaot", "digits.pb", "--targets=x86-64-sse2", "--emit=static", flag, "-o", "model.a")
    (folder / "main.c").write_text(AROUND_C.format(text))
    run("sh", "-c", "gcc main.c model.a -pthread -ldl -lrt && ./a.out")


@pytest.mark.parametrize("text", blocks("cmake"))
def test_cmake_fragment_builds_a_program(text, run, folder):
    (folder / "CMakeLists.txt").write_text(AROUND_CMAKE + text)
    (folder / "app.c").write_text(CMAKE_APPLICATION)
    run("cmake", "--install", "build", f"--prefix={folder}/installed")
    run("cmake", "-B", "project", f"-DCMAKE_PREFIX_PATH={folder}/installed")
    run("cmake", "--build", "project")
    run("project/app")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_paths_exist(page):
    def sections(file):
        titles = re.findall(r"^#+ (.*)", file.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    text = page.read_text()
    for path, section in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not section or section in sections(linked)
    for path in re.findall(r"(?:`|^)((?:tools|bench|targets|runtime|test)/[\w./-]+)", text, re.M):
        assert (ROOT / path).exists(), path
