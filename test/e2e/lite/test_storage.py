"""The ways in which a file can store a constant, and files that are wrong."""

import numpy as np
import pytest
from tensorflow.lite.python import schema_py_generated as schema

from harness.commands import compile_model, run_artifact, tfaot
from harness.lite import LiteModel, constant, fed, options, result

X = np.float32([[1, 2, 3], [4, 5, 6]])
BYTES = np.int8([[0, -8, 0], [7, 0, -1]])


def scaled_sum():
    """y = x + 0.5 * BYTES. Its tensors are x, the bytes, their real values and y."""
    model = LiteModel()
    operands = fed(X), constant(BYTES, 0.5), result("float32"), result("float32")
    x, stored, real, y = map(model.add_tensor, "xbry", operands)
    model.add_operator("DEQUANTIZE", [stored], [real])
    model.add_operator("ADD", [x, real], [y], options("Add"))
    model.expose(y)
    return model


def assert_adds_the_bytes(content, folder):
    (file := folder / "model.tflite").write_bytes(content)
    found = run_artifact(compile_model(file, "--targets=native"), {"x": X}, ["y"])
    assert found["y"].tolist() == (X + 0.5 * BYTES).tolist()


def test_int4_has_two_numbers_in_a_byte(tmp_path):
    model = scaled_sum()
    model.graph.tensors[1].type = schema.TensorType.INT4
    model.graph.tensors[1].buffer = model.add_buffer(bytes([0x80, 0x70, 0xF0]))
    assert_adds_the_bytes(model.to_bytes(), tmp_path)


def test_a_buffer_may_follow_the_flatbuffer(tmp_path):
    model = scaled_sum()
    buffer = model.root.buffers[1]
    buffer.data, buffer.offset, buffer.size = None, 4096, BYTES.size
    assert_adds_the_bytes(model.to_bytes().ljust(4096, b"\0") + BYTES.tobytes(), tmp_path)


def make_sparse(model, columns=(1, 0, 2)):
    def vector(values):
        table = schema.Int32VectorT()
        table.values = list(values)
        return schema.SparseIndexVector.Int32Vector, table

    rows, within = schema.DimensionMetadataT(), schema.DimensionMetadataT()
    rows.denseSize, within.format = 2, schema.DimensionType.SPARSE_CSR
    within.arraySegmentsType, within.arraySegments = vector([0, 1, 3])
    within.arrayIndicesType, within.arrayIndices = vector(columns)
    tensor = model.graph.tensors[1]
    tensor.sparsity = schema.SparsityParametersT()
    tensor.sparsity.traversalOrder, tensor.sparsity.dimMetadata = [0, 1], [rows, within]
    tensor.buffer = model.add_buffer(BYTES[BYTES != 0].tobytes())


def test_densify_expands_compressed_rows(tmp_path):
    make_sparse(model := scaled_sum())
    dense = model.add_tensor("dense", result("int8", 0.5))
    model.add_operator("DENSIFY", [1], [dense])
    model.graph.operators.insert(0, model.graph.operators.pop())
    model.graph.operators[1].inputs = [dense]
    assert_adds_the_bytes(model.to_bytes(), tmp_path)


def assign(path, value):
    """As in assign("graph.tensors.1.buffer", 9)."""

    def change(model):
        *steps, last = path.split(".")
        for step in steps:
            model = model[int(step)] if step.isdigit() else getattr(model, step)
        setattr(model, last, value)

    return change


def point_past_the_end(model):
    model.root.buffers[1].offset, model.root.buffers[1].size = 1 << 20, 6


def requantize_by_too_much(model):
    model.add_operator("QUANTIZE", [1], [y := model.add_tensor("z", result("int8", 1e-20))])
    model.expose(y)


def declare_a_huge_variable(model):
    model.graph.tensors[1].shape, model.graph.tensors[1].isVariable = [1 << 15, 1 << 15], True


def call_itself(model):
    model.add_operator(
        "WHILE", [0], [y := model.add_tensor("z", result("float32"))], options("While")
    )
    model.expose(y)


@pytest.mark.parametrize(
    ("change", "pattern"),
    [
        (assign("graph.operators.1.inputs", [0, 44]), "tensor 44"),
        (assign("graph.outputs", [-7]), "tensor -7"),
        (assign("graph.operators.0.opcodeIndex", 9), "code 9"),
        (assign("graph.tensors.1.buffer", 99), "buffer 99"),
        (assign("graph.tensors.1.shape", [2, 30]), "'b' has 6 bytes.*60"),
        (assign("graph.tensors.1.shape", [1 << 30, 1 << 30]), "'b' has an impossible shape"),
        (assign("graph.tensors.1.type", 99), "'b'.*type 99"),
        (assign("graph.tensors.1.quantization.scale", [-1.0]), "'b'.*scale -1"),
        (assign("graph.tensors.1.quantization.scale", [np.nan]), "'b'.*scale nan"),
        (assign("graph.tensors.1.quantization.scale", [1.0] * 3), "'b' has 3 scales"),
        (assign("graph.tensors.1.quantization.zeroPoint", [300]), "'b'.*zero point 300"),
        (assign("graph.operators.0.outputs", [3]), "'r' is read|'y'"),
        (assign("root.subgraphs", []), "no graph"),
        (point_past_the_end, "cut short"),
        (requantize_by_too_much, "'z'.*quantization is impossible"),
        (declare_a_huge_variable, "more than the file holds.*limit"),
        (call_itself, "run themselves"),
        (lambda model: make_sparse(model, (1, 0, 3)), "'b'.*spars"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_refused(change, pattern, tmp_path):
    change(model := scaled_sum())
    tfaot(model.save(tmp_path / "model.tflite"), cwd=tmp_path).refused(pattern)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("share", [0.05, 0.5, 0.95])
def test_a_truncated_file_is_refused(share, tmp_path):
    whole = scaled_sum().to_bytes()
    (file := tmp_path / "model.tflite").write_bytes(whole[: int(share * len(whole))])
    tfaot(file, cwd=tmp_path).refused("model.tflite.*cut short")


def test_all_unsupported_operators_are_listed_at_once(tmp_path):
    model = scaled_sum()
    for kind in "edgetpu-custom-op", "SKIP_GRAM", "another":
        model.add_operator(kind, [0], [y := model.add_tensor(kind, result("float32"))])
        model.expose(y)
    refused = tfaot(model.save(tmp_path / "model.tflite"), cwd=tmp_path).refused("3 ops")
    assert all(kind in refused.stderr for kind in ("edgetpu-custom-op", "SKIP_GRAM", "another"))


def test_a_graph_is_cut_at_tensors_names_whatever_the_file_is_called(tmp_path):
    file = scaled_sum().save(tmp_path / "model.bin")
    artifact = compile_model(file, "--targets=native", "--input=r=2x3", "--output=y")
    assert run_artifact(artifact, {"x": X, "r": X}, ["y"])["y"].tolist() == (2 * X).tolist()
