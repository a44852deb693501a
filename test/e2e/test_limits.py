"""Small files that describe huge models are compiled or refused with little memory and time."""

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format

from harness.commands import SANITIZED, TFAOT, compile_model, execute
from harness.devices import FOREIGN_DEVICES, KNOWN_DEVICES, SIMULATORS, Device, target_flags
from harness.graphs import trace

# The time is that of the processor, and only tells a bounded effort from an endless one.
# AddressSanitizer reserves terabytes of addresses.
CAPS = () if SANITIZED else ("prlimit", "--as=2000000000", "--cpu=20")
FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'


def shape_of(*dims):
    return " ".join(f"dim {{ size: {size} }}" for size in dims)


def placeholder(*dims):
    return f"""node {{ name: "x" op: "Placeholder"
        attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
        attr {{ key: "shape" value {{ shape {{ {shape_of(*dims)} }} }} }} }}"""


def constant(name, dims, values, kind="FLOAT"):
    field = {"FLOAT": "float_val", "INT64": "int64_val"}[kind]
    tensor = f"dtype: DT_{kind} tensor_shape {{ {shape_of(*dims)} }} {field}: {values}"
    return f"""node {{ name: "{name}" op: "Const"
        attr {{ key: "dtype" value {{ type: DT_{kind} }} }}
        attr {{ key: "value" value {{ tensor {{ {tensor} }} }} }} }}"""


def node(name, op, *inputs, attrs=FLOAT):
    return f'node {{ name: "{name}" op: "{op}" input: {list(inputs)} {attrs} }}'


def function(name, *callees):
    """It passes its argument through each callee in turn."""
    calls = "".join(
        f'node_def {{ name: "c{n}" op: "{callee}" input: "{f"c{n - 1}:y:0" if n else "x"}" }}'
        for n, callee in enumerate(callees)
    )
    return f"""library {{ function {{
        signature {{ name: "{name}" input_arg {{ name: "x" }} output_arg {{ name: "y" }} }} {calls}
        ret {{ key: "y" value: "c{len(callees) - 1}:y:0" }} }} }}"""


def calling(*functions):
    return [placeholder(1), node("y", "f0", "x", attrs=""), *functions]


def filled(*dims):
    sizes = constant("dims", [len(dims)], list(dims), "INT64")
    return [sizes, constant("one", [], [1]), node("c", "Fill", "dims", "one")]


def doubling(op, steps, *others):
    """Each step reads the last one twice."""
    chain = [node(f"n{n + 1}", op, f"n{n}", f"n{n}", *others) for n in range(steps)]
    return [*chain, node("y", "AddV2", "x", f"n{steps}")]


ADD = node("y", "AddV2", "x", "c")
REFUSED = {
    "huge constant": ([placeholder(1), constant("c", [2**33], [1, 2]), ADD], "'c'.*limit"),
    "constant whose size wraps": ([placeholder(1), constant("c", [2**32] * 2, [1]), ADD], "'c'"),
    "input whose size wraps": ([placeholder(2**32, 2**32), node("y", "Neg", "x")], "'x'"),
    "result whose size wraps": ([placeholder(1), *filled(2**31, 2**31, 4), ADD], "'c'"),
    "high rank": ([placeholder(*[1] * 5000), node("y", "Neg", "x")], "rank"),
    "cycle": ([placeholder(1), node("c", "Neg", "y"), ADD], "cycle"),
    "node that reads itself": ([node("y", "Neg", "y")], "cycle"),
    "recursion": (calling(function("f0", "f0")), "recurs|itself"),
    "mutual recursion": (calling(function("f0", "f1"), function("f1", "f0")), "recurs|itself"),
    "deep calls": (calling(*(function(f"f{n}", f"f{n + 1}") for n in range(500))), "deep"),
    "calls that double": (
        calling(
            *(function(f"f{n}", *[f"f{n + 1}"] * 2) for n in range(60)), function("f60", "Neg")
        ),
        "nodes",
    ),
    "size that doubles": (
        [
            placeholder(1),
            constant("n0", [1], [1]),
            constant("axis", [], [0], "INT64"),
            *doubling("ConcatV2", 70, "axis"),
        ],
        "elements",
    ),
    "many outputs": (
        [placeholder(1), node("c", "Unpack", "x"), node("y", "Neg", "c:2000000000")],
        "no output",
    ),
}
COMPILED = {
    "one value repeated": [placeholder(1), constant("c", [2**34], [1]), ADD],
    "huge fill": [placeholder(1), *filled(2**17, 2**17), ADD],
    "formula that doubles": [placeholder(4), node("n0", "Neg", "x"), *doubling("Mul", 200)],
    "costly constant": [
        placeholder(1),
        constant("a", [4096, 4096], [1, 2]),
        node("n0", "Neg", "a"),
        *doubling("MatMul", 30),
    ],
    "many large constants": [
        placeholder(1),
        constant("n0", [2**24], [1, 2]),
        *(node(f"s{n}", "Sin", f"s{n - 1}" if n else "n0") for n in range(40)),
        node("y", "AddN", *(f"p{n}" for n in range(40))),
        *(node(f"p{n}", "Mul", "x", f"s{n}") for n in range(40)),
    ],
}


def compile_capped(pieces, folder):
    graph = tf.compat.v1.GraphDef(versions={"producer": 100})
    for piece in pieces:
        text_format.Merge(piece, graph)
    (folder / "model.pb").write_bytes(graph.SerializeToString())
    return execute(*CAPS, TFAOT, "model.pb", "--output=y", "--targets=x86-64-sse2", cwd=folder)


@pytest.mark.parametrize("name", REFUSED)
def test_model_past_a_limit_is_refused(name, tmp_path):
    pieces, cause = REFUSED[name]
    compile_capped(pieces, tmp_path).refused(cause)


@pytest.mark.parametrize("name", COMPILED)
def test_demanding_model_within_the_limits_compiles(name, tmp_path):
    compile_capped(COMPILED[name], tmp_path).succeeded()


def test_too_many_nodes_are_refused(tmp_path):
    one = tf.compat.v1.GraphDef(node=[{"name": "y", "op": "NoOp"}]).SerializeToString()
    (tmp_path / "model.pb").write_bytes(one * 1_000_001)
    execute(*CAPS, TFAOT, "model.pb", cwd=tmp_path).refused("1000001 nodes.*limit")


@pytest.mark.parametrize("op", ["ReadFile", "WriteFile", "PyFunc", "ImmutableConst"])
def test_model_cannot_access_files_or_run_python(op, tmp_path):
    victim = tmp_path / "victim"
    path = tf.constant(str(victim))

    def reach(x):
        if op == "PyFunc":
            return tf.compat.v1.py_func(np.sin, [x], tf.float32)
        if op == "ImmutableConst":
            return tf.raw_ops.ImmutableConst(
                dtype=x.dtype, shape=[], memory_region_name=str(victim)
            )
        if op == "ReadFile":
            return tf.strings.to_number(tf.io.read_file(path.numpy()))
        with tf.control_dependencies([tf.io.write_file(path.numpy(), "written")]):
            return x + 1

    model = trace(reach, [tf.TensorSpec([])]).save(tmp_path / "model.pb")
    execute(TFAOT, model, cwd=tmp_path).refused(op)
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize("target", ["i686", "armv7", "gfx803", "opencl-c"])
def test_tensor_that_the_target_cannot_address_is_refused(target, tmp_path):
    graph = trace(lambda x: tf.cumsum(tf.sin(x))[::1000], [tf.TensorSpec([2**31])])
    words = TFAOT, graph.save(tmp_path / "model.pb"), f"--targets={target}"
    execute(*words, cwd=tmp_path).refused("2 GiB|32 bits")


@pytest.mark.parametrize(
    ("device", "sizes"),
    [
        (KNOWN_DEVICES[0], "274177,67280421310721"),
        (FOREIGN_DEVICES[-1], "65536,65536"),
        (Device("cuda", "sm_86"), "65536,65536"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
@pytest.mark.parametrize("use", [tf.reduce_sum, lambda x: tf.reshape(x, [-1])[-3:]])
def test_size_of_a_tensor_that_is_never_stored_does_not_wrap(device, sizes, use, tmp_path):
    graph = trace(lambda sizes: use(tf.ones(sizes)), [tf.TensorSpec([2], tf.int64)])
    artifact = compile_model(graph.save(tmp_path / "model.pb"), *target_flags([device]))
    words = *device.launcher(), artifact
    execute(*words, "--input=in0=3,5").succeeded()
    execute(*words, f"--input=in0={sizes}").refused(r"too large|2\^31 elements")


def test_auto_falls_back_to_the_cpu_past_the_index_range_of_a_gpu(tmp_path):
    graph = trace(
        lambda sizes: tf.reshape(tf.ones(sizes), [-1])[-3:], [tf.TensorSpec([2], tf.int64)]
    )
    artifact = compile_model(graph.save(tmp_path / "model.pb"), "--targets=sm_86,x86-64-sse2")
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": "sm_86"}
    for sizes, device in ("3,5", "cuda:0"), ("65536,65536", "cpu:sse2"):
        report = execute(artifact, f"--input=in0={sizes}", "--json", env=env).json()
        assert (report["device"], report["outputs"][0]["min"]) == (device, 1)
