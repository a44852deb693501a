"""One program, built against TensorFlow's own headers and library, and then given tfaot's."""

import ctypes
import re
import shutil
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2

from harness.commands import ROOT, execute, tfaot
from harness.compare import assert_match, of_whole_model
from harness.devices import SIMULATORS
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
v1 = tf.compat.v1
TENSORFLOW = Path(tf.__file__).parent
SOURCE = Path(__file__).with_name("clients") / "Application.c"
WEIGHTS = draw.floats(6, 4)
UNIMPLEMENTED = 12

FROZEN_RUNS = [
    "@net/x=net/scores,net/halves:1,net/positive,net/scores",
    "net/x,net/y=net/sum,net/halves",
    "net/y,net/unused=net/doubled",
    "net/x,net/y=net/doubled,^net/scores,net/positive",
    "net/y=net/sum",
]
FETCHED = "scores", "halves", "halves:1", "positive", "sum", "doubled"
FROZEN_FLAGS = [f"--output={name}" for name in FETCHED]
SAVED_RUNS = ["@serving_default_image=StatefulPartitionedCall_1"]


def make_stand_in(model, folder, *flags):
    folder.mkdir(exist_ok=True)
    tfaot(model, "--emit=libtensorflow", "--targets=x86-64-sse2", "-o", folder, *flags).succeeded()
    return folder


@pytest.fixture(scope="module")
def application(tmp_path_factory):
    """Runs it with the libraries of a folder."""
    folder = tmp_path_factory.mktemp("application")
    libraries = "-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2", "-pthread"
    paths = f"-I{TENSORFLOW}/include", f"-L{TENSORFLOW}"
    execute("gcc", SOURCE, *paths, *libraries, "-o", folder / "program").succeeded()

    def run(libraries, *words, under=(), cwd=folder):
        env = {"LD_LIBRARY_PATH": f"{libraries}:{SIMULATORS}"}
        return execute(*under, folder / "program", *words, cwd=cwd, env=env)

    return run


@pytest.fixture(scope="module")
def windows_application(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    target = "--target=x86_64-w64-windows-gnu"
    flags = "-D__USE_MINGW_ANSI_STDIO=0", "-isystem/usr/share/mingw-w64/include", "-fno-builtin"
    words = "-c", SOURCE, f"-I{TENSORFLOW}/include", "-o", folder / "program.o"
    execute("clang-22", target, *flags, *words).succeeded()
    needed = execute("llvm-nm-22", "-uj", folder / "program.o").stdout.replace("__imp_", "").split()
    # The old C library has only the array of streams.
    (folder / "streams.c").write_text(
        "char *__iob_func(void); char *stream(int n) { return __iob_func() + 48 * n; }\n"
        "void *__imp___acrt_iob_func = stream;"
    )
    owners = {"tensorflow": "TFE?_.*", "kernel32": "[CW].*", "msvcrt": "(?!__acrt)[a-z_]*"}
    for owner, pattern in owners.items():
        names = [name for name in [*needed, "__iob_func"] if re.fullmatch(pattern, name)]
        (folder / "def").write_text("\n".join([f"LIBRARY {owner}.dll", "EXPORTS", *names]))
        words = "-m", "i386:x86-64", "-d", "def", "-l", f"{owner}.lib"
        execute("llvm-dlltool-22", *words, cwd=folder).succeeded()
    inputs = "program.o", "streams.c", *(f"{owner}.lib" for owner in owners)
    words = "-fuse-ld=lld", "-nostdlib", *inputs, "-o", "program.exe"
    execute("clang-22", target, *words, cwd=folder).succeeded()
    return folder / "program.exe"


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    with tf.Graph().as_default() as graph:
        x, y = (v1.placeholder(tf.float32, [None, 6], name) for name in "xy")
        v1.placeholder(tf.float32, [2], "unused")
        hidden = tf.nn.relu(x @ WEIGHTS, "hidden")
        scale = v1.placeholder_with_default(1.0, [], "scale")
        with tf.control_dependencies([tf.no_op()]):
            tf.nn.softmax(hidden * scale, name="scores")
        tf.split(hidden, 2, axis=1, name="halves")
        tf.where(hidden > 0, name="positive")
        tf.add(x, y, "sum")
        tf.multiply(y, 2.0, "doubled")
    path = tmp_path_factory.mktemp("frozen") / "model.pb"
    path.write_bytes(graph.as_graph_def().SerializeToString())
    return path


def export_network(folder, seed):
    keras.backend.clear_session()
    keras.utils.set_random_seed(seed)
    layers = keras.layers
    stack = [layers.Conv2D(4, 3, activation="relu"), layers.Flatten(), layers.Dense(5)]
    keras.Sequential([keras.Input((6, 6, 2), name="image"), *stack]).export(folder, verbose=False)
    return folder


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return export_network(tmp_path_factory.mktemp("saved") / "model", seed=1)


@pytest.fixture(scope="module", params=["frozen", "saved"])
def case(request, application, tmp_path_factory):
    """The compiler's arguments, the program's, what it prints with TensorFlow, and the stand-in."""
    model = request.getfixturevalue(request.param)
    is_frozen = request.param == "frozen"
    flags = FROZEN_FLAGS if is_frozen else []
    words = [model, "net", *FROZEN_RUNS] if is_frozen else [model, "serve", *SAVED_RUNS]
    expected = application(TENSORFLOW, *words).succeeded().stdout
    assert "the threads agree" in expected
    return flags, words, expected, make_stand_in(model, tmp_path_factory.mktemp("lib"), *flags)


def assert_same_report(found, expected):
    def split(text):
        lines = text.splitlines()
        kinds = {k: [x for x in lines if x.startswith(k)] for k in ("values", "operation")}
        values = {str(n): np.float32(line.split()[1:]) for n, line in enumerate(kinds["values"])}
        rest = [line for line in lines if not line.startswith(tuple(kinds))]
        return rest, sorted(kinds["operation"]), values

    *found_text, found_values = split(found)
    *expected_text, expected_values = split(expected)
    assert found_text == expected_text
    assert_match(found_values, of_whole_model(expected_values))


@pytest.mark.parametrize("under", ["", "qemu-x86_64 -cpu phenom"])
def test_unchanged_application_gives_the_same_results(application, case, under):
    _, words, expected, stand_in = case
    done = application(stand_in, *words, under=under.split()).succeeded()
    assert_same_report(done.stdout, expected)
    assert "version" not in done.stderr


def test_windows(windows_application, case, tmp_path):
    flags, words, expected, _ = case
    make_stand_in(words[0], tmp_path, "--os=windows", *flags)
    program = shutil.copy(windows_application, tmp_path)
    done = execute(ROOT / "tools/under-wine", program, *words, cwd=tmp_path).succeeded()
    assert_same_report(done.stdout, expected)


def test_nothing_leaks(application, case):
    _, words, _, stand_in = case
    checker = execute("gcc", "-print-file-name=liblsan.so").stdout.strip()
    application(stand_in, *words, under=["env", f"LD_PRELOAD={checker}"]).succeeded()


def test_gpu_is_listed_and_used(application, frozen, tmp_path):
    words = frozen, "", "x=scores"
    make_stand_in(frozen, tmp_path, "--targets=gfx803", "--output=scores")
    found = application(tmp_path, *words, under=["env", "TFAOT_SIMULATE=gfx803"]).succeeded().stdout
    gpu = "device GPU /job:localhost/replica:0/task:0/device:GPU:0\n"
    assert gpu in found
    make_stand_in(frozen, tmp_path, "--output=scores")
    assert_same_report(found.replace(gpu, ""), application(tmp_path, *words).stdout)


def test_application_gets_the_whole_meta_graph(application, saved, tmp_path):
    application(make_stand_in(saved, tmp_path), saved, "serve", cwd=tmp_path).succeeded()
    file = saved_model_pb2.SavedModel.FromString((saved / "saved_model.pb").read_bytes())
    found = meta_graph_pb2.MetaGraphDef.FromString((tmp_path / "meta.pb").read_bytes())
    assert found == file.meta_graphs[0]


@pytest.mark.parametrize(
    ("flags", "run", "advice"),
    [
        ("--output=scores", "x=hidden", "--output hidden"),
        ("--output=halves", "x=halves:1", "--output halves:1"),
        ("--output=scores", "x=^sum", "--output sum"),
        ("--output=scores", "x,scale=scores", "--input scale"),
        ("--output=scores --set=scale=1", "x,scale=scores", "without --set scale=1"),
        ("--output=scores --input=x=1x6", "x=scores", "shape 3x6.*--input"),
        ("--output=scores", "x,x=scores", "fed twice"),
        ("--output=scores", "x=absent", "is null"),
    ],
)
def test_run_that_was_not_compiled_is_refused(application, frozen, flags, run, advice, tmp_path):
    done = application(make_stand_in(frozen, tmp_path, *flags.split()), frozen, "", run)
    assert "run: 3" in done.succeeded().stdout
    assert re.search(advice, done.stderr)


def test_pinned_input_may_be_fed_its_value(application, frozen, tmp_path):
    make_stand_in(frozen, tmp_path, "--output=doubled", "--output=scores", "--set=unused=5")
    assert "another value" in application(tmp_path, frozen, "", "y,unused=doubled").stderr
    with tf.Graph().as_default() as graph:
        x, training = v1.placeholder(tf.float32, [3], "x"), v1.placeholder(tf.bool, [], "training")
        tf.identity(tf.where(training, x, -x), "y")
    (model := tmp_path / "flag.pb").write_bytes(graph.as_graph_def().SerializeToString())
    make_stand_in(model, tmp_path, "--set=training=false")
    assert "values 1 -0.75 0.25" in application(tmp_path, model, "", "x,training=y").stdout


def test_another_model_is_refused(application, frozen, saved, tmp_path):
    def refusal(libraries, *words):
        done = application(libraries, *words)
        assert done.status == 1
        return done.stderr

    other = trace(tf.nn.relu, [tf.TensorSpec([1])]).save(tmp_path / "other.pb")
    for_frozen = make_stand_in(frozen, tmp_path / "frozen")
    for_saved = make_stand_in(saved, tmp_path / "saved")
    retrained = shutil.copytree(saved, tmp_path / "retrained")
    variables = export_network(tmp_path / "second", seed=2) / "variables"
    shutil.copytree(variables, retrained / "variables", dirs_exist_ok=True)
    assert "--emit=libtensorflow" in refusal(for_frozen, other, "")
    assert "SavedModel's graph is not that of 'model.pb'" in refusal(for_frozen, saved, "serve")
    assert "GraphDef is not that of" in refusal(for_saved, frozen, "")
    assert "checkpoint is not that of" in refusal(for_saved, retrained, "serve")
    assert "--tags=train" in refusal(for_saved, saved, "train")
    assert "saved_model.pb': No such file" in refusal(for_saved, tmp_path, "serve")


def test_signatures_share_their_state(application, tmp_path):
    module, model = tf.Module(), tmp_path / "counter"
    module.total = tf.Variable([0.0, 0.0])
    specs = [tf.TensorSpec([2], name="x")]
    add = tf.function(lambda x: module.total.assign_add(x), input_signature=specs)
    scale = tf.function(lambda x: module.total * x, input_signature=specs)
    tf.saved_model.save(module, model, {"add": add, "scale": scale})
    adding, scaling = "add_x=StatefulPartitionedCall", "scale_x=StatefulPartitionedCall_1"
    words = model, "serve", adding, adding, "@" + scaling
    make_stand_in(model, tmp_path, "--signature=add", "--signature=scale")
    expected = application(TENSORFLOW, *words).succeeded().stdout
    assert_same_report(application(tmp_path, *words).succeeded().stdout, expected)
    make_stand_in(model, tmp_path, "--signature=add")
    assert "--signature=scale" in application(tmp_path, *words).stderr


def test_update_that_is_not_fetched_does_not_run(application, tmp_path):
    model = tmp_path / "trainer"
    with tf.Graph().as_default(), v1.Session() as session:
        x, weight = v1.placeholder(tf.float32, [2], "x"), tf.Variable([1.0, 2.0])
        loss = tf.multiply(x, weight, "loss")
        with tf.control_dependencies([loss]):
            tf.group(weight.assign_add(x), name="train")
        session.run(weight.initializer)
        v1.saved_model.simple_save(session, str(model), {"x": x}, {"y": loss})
    make_stand_in(model, tmp_path, "--output=loss", "--output=train")
    done = application(tmp_path, model, "serve", "x=loss,^train", "x=loss", "x=^train", "x=loss")
    assert re.findall("values (.*)", done.stdout) == ["-1 1.5", "-0 2.0625", "1 2.625"]


@pytest.mark.parametrize("is_saved", [False, True], ids=["frozen", "saved"])
def test_output_that_is_not_fetched_cannot_fail_or_need_a_feed(application, is_saved, tmp_path):
    model = tmp_path / ("model" if is_saved else "model.pb")
    with tf.Graph().as_default() as graph, v1.Session() as session:
        x, y = (v1.placeholder(tf.float32, [2], name) for name in "xy")
        scale = v1.placeholder_with_default(2.0, [], "scale")
        outputs = {
            "negated": tf.negative(x, "negated"),
            "broken": tf.gather(x, tf.cast(x, tf.int32) + 9, name="broken"),
            "other": tf.multiply(y, scale, "other"),
        }
        if is_saved:
            v1.saved_model.simple_save(session, str(model), {"x": x, "y": y}, outputs)
        else:
            model.write_bytes(graph.as_graph_def().SerializeToString())
    words = model, "serve" * is_saved, "x=negated", "x,scale=negated", "y=other", "x=broken"
    expected = application(TENSORFLOW, *words).succeeded().stdout
    assert expected.count("values") == 3
    found = application(make_stand_in(model, tmp_path / "lib"), *words).succeeded().stdout
    assert_same_report(found, expected)


def test_each_session_draws_fresh_numbers(application, tmp_path):
    graph = trace(lambda x: x + tf.random.uniform([4]), [tf.TensorSpec([4])])
    model = graph.save(tmp_path / "model.pb")
    make_stand_in(model, tmp_path)
    runs = [application(tmp_path, model, "", "in0=out0").succeeded().stdout for _ in range(2)]
    assert len({re.search("values (.*)", run)[1] for run in runs}) == 2


def test_input_with_a_default_may_be_fed_or_omitted(application, tmp_path):
    model = tmp_path / "dropout"
    with tf.Graph().as_default(), v1.Session() as session:
        x, weight = v1.placeholder(tf.float32, [2], "x"), tf.Variable([1.0, 2.0])
        rate = v1.placeholder_with_default([0.0], [1], "rate")
        kept = tf.where(tf.random.uniform([2]) >= rate, x * weight, rate, name="kept")
        tf.negative(kept, "negated")
        session.run(weight.initializer)
        v1.saved_model.simple_save(session, str(model), {"x": x}, {"y": kept})
    make_stand_in(model, tmp_path, "--output=kept", "--output=negated", "--input=rate")
    done = application(tmp_path, model, "serve", "x=kept", "x,rate=negated")
    assert re.findall("values (.*)", done.stdout) == ["-1 1.5", "1 -1.5"]


def test_every_function_links(frozen, tmp_path):
    library = ctypes.CDLL(str(make_stand_in(frozen, tmp_path) / "libtensorflow.so.1"))
    headers = ["c_api", "c_api_experimental", "eager/c_api", "eager/c_api_experimental"]
    headers += ["tf_buffer", "tf_datatype", "tf_status", "tf_tensor", "tf_tstring"]
    text = "".join((TENSORFLOW / f"include/tensorflow/c/{name}.h").read_text() for name in headers)
    declared = set(re.findall(r"^TF_CAPI_EXPORT[^(;]*?\b(TFE?_\w+)\(", text, re.MULTILINE))
    listing = execute("llvm-nm-22", "-DUj", tmp_path / "libtensorflow.so").stdout
    assert len(declared) > 400
    assert declared <= set(listing.split())
    assert all(name.startswith("TF") for name in listing.split())

    library.TF_NewStatus.restype, library.TF_Message.restype = ctypes.c_void_p, ctypes.c_char_p
    status = ctypes.c_void_p(library.TF_NewStatus())
    assert not library.TF_FinishOperation(library.TF_NewOperation(None, b"Add", b"a"), status)
    assert library.TF_GetCode(status) == UNIMPLEMENTED
    assert b"TF_FinishOperation" in library.TF_Message(status)


def test_official_library_names_and_versions(frozen, tmp_path):
    """PyPI has only libtensorflow_cc, so this imitates the libtensorflow of 1.15."""
    (tmp_path / "old.c").write_text("int TF_DataTypeSize(int type) { return 0; }")
    (tmp_path / "old.map").write_text("VERS_1.0 { TF_*; };")
    (tmp_path / "main.c").write_text(
        "int TF_DataTypeSize(); int main() { return TF_DataTypeSize(2); }"
    )
    linking = "-Wl,-soname,libtensorflow.so.1,--version-script,old.map"
    execute("gcc", "-shared", "old.c", linking, "-o", "old.so", cwd=tmp_path).succeeded()
    execute("gcc", "main.c", "old.so", cwd=tmp_path).succeeded()
    folder = make_stand_in(frozen, tmp_path / "lib")
    done = execute(tmp_path / "a.out", env={"LD_LIBRARY_PATH": str(folder)})
    assert (done.status, done.stderr) == (8, "")


@pytest.mark.parametrize("name", ["libtensorflow.so", "libtensorflow_framework.so.2"])
def test_tensorflows_own_files_are_not_replaced(frozen, name, tmp_path):
    (tmp_path / name).write_text("precious")
    tfaot(frozen, "--emit=libtensorflow", cwd=tmp_path).refused(f"{name}.*tfaot did not write it")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "precious")]


def test_text_graph_is_refused(tmp_path):
    model = trace(tf.nn.relu, [tf.TensorSpec([1])]).save(tmp_path / "model.pbtxt")
    tfaot(model, "--emit=libtensorflow", cwd=tmp_path).refused("needs the binary file")
