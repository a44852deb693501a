"""Each form of each GPU schedule, on sizes that no tile divides, on every device and Oclgrind."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import ROOT, compile_model, run_artifact, tfaot
from harness.compare import assert_match
from harness.devices import DEVICES
from harness.draw import Draw
from harness.graphs import merge, trace
from harness.table import Case, Trial, table_test

draw = Draw()
FILTER = draw.floats(3, 3, 5, 19)
DEPTHWISE = draw.floats(5, 5, 6, 1)

# Oclgrind refuses a launch that exceeds these, so only the minimal row can run on the second.
DEVICE_LIMITS = {
    "tuned": ["OCLGRIND_MAX_WGSIZE=256", "OCLGRIND_LOCAL_MEM_SIZE=32768"],
    "minimal": ["OCLGRIND_MAX_WGSIZE=64", "OCLGRIND_LOCAL_MEM_SIZE=16384"],
}


def product(name, left, right, dtype=np.float32, **options):
    factors = [draw.floats(*shape, low=-9, high=9).astype(dtype) for shape in (left, right)]
    return Case(name, lambda a, b: tf.matmul(a, b, **options), factors)


def with_infinity_last(*shape):
    """Puts infinity in the elements that a tile repeats when it extends past the end."""
    values = draw.floats(*shape, low=0.5)
    values[-1, -1] = np.inf
    return values


CASES = [
    product("full_tiles", (4, 70, 19), (4, 19, 67)),
    product("transposed", (21, 37), (35, 21), transpose_a=True, transpose_b=True),
    product("one_column", (300, 9), (9, 1)),
    product("few_rows", (3, 40), (40, 70)),
    product("one_row", (1, 150), (150, 21)),
    product("one_row_transposed", (1, 150), (5, 150), transpose_b=True),
    product("no_terms", (5, 0), (0, 6)),
    product("doubles", (33, 10), (10, 18), np.float64),
    product("longs", (33, 10), (10, 18), np.int64),
    Case("infinities", tf.matmul, [with_infinity_last(5, 11), with_infinity_last(11, 7)]),
    Case("convolution", lambda x: tf.nn.conv2d(x, FILTER, 2, "SAME"), [draw.floats(2, 9, 7, 5)]),
    Case(
        "window",
        lambda x: tf.nn.depthwise_conv2d(x, DEPTHWISE, [1, 1, 1, 1], "SAME"),
        [draw.floats(1, 6, 7, 6)],
    ),
    Case("sum_of_rows", lambda x: tf.reduce_sum(x, 1), [draw.floats(7, 45)]),
    Case("sum_of_columns", lambda x: tf.reduce_sum(x, 0), [draw.floats(45, 19)]),
    Case("sum_of_nothing", lambda x: tf.reduce_sum(x, 1), [draw.floats(3, 0)]),
    Case("max_of_all", tf.reduce_max, [draw.ints(1500, low=-99999, high=-1)]),
]


def layer_norm(x):
    mean, variance = tf.nn.moments(x, -1, keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-5)


def attention(queries, keys, values):
    scores = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", queries, keys))
    return tf.einsum("bhqk,bkhd->bqhd", scores, values)


def depthwise(name, image, side, stride):
    taps = draw.floats(side, side, image[-1], 1)
    strides = [1, stride, stride, 1]
    return Case(
        name, lambda x: tf.nn.depthwise_conv2d(x, taps, strides, "SAME"), [draw.floats(*image)]
    )


CASES += [
    product("one_row_of_cells", (1, 152), (152, 20)),
    product("long_column", (37, 200), (200, 1)),
    product("small_batch", (9, 3, 50), (9, 50, 5)),
    Case("sum_of_cells", lambda x: tf.reduce_sum(x, 1), [draw.floats(7, 300)]),
    Case("softmax", tf.nn.softmax, [draw.floats(37, 100)]),
    Case("softmax_of_one_row", tf.nn.softmax, [draw.floats(1, 1001)]),
    Case("softmax_of_columns", lambda x: tf.nn.softmax(x, 1), [draw.floats(2, 40, 21)]),
    Case("layer_norm", layer_norm, [draw.floats(3, 7, 260)]),
    Case("attention", attention, [draw.floats(2, 35, 2, 12) for _ in range(3)]),
]

test_schedules = table_test(*CASES)

# These are large enough for a schedule to take the device for full, or a plan for too empty.
test_large = table_test(
    depthwise("pixels_that_share_loads", (1, 44, 48, 136), 3, 1),
    depthwise("strided_pixels", (1, 60, 132, 96), 5, 2),
    Case("wide_map", lambda x, y: x * y + 1, [draw.floats(211, 132), draw.floats(132)]),
    Case("wide_bytes", lambda x: x // 3, [draw.ints(300, 100).astype(np.int8)]),
    Case("shifted_map", lambda x: x[:, 1:129] + x[:, 4:], [draw.floats(211, 132)]),
    product("product_in_parts", (20, 8192), (8192, 24)),
    product("product_in_ragged_parts", (21, 6007), (6007, 23)),
    product("one_row_in_parts", (1, 9001), (9001, 16)),
    Case("many_sums_that_stay_whole", lambda x: tf.reduce_sum(x, 1), [draw.floats(300, 4100)]),
    Case("sum_in_parts", tf.reduce_sum, [draw.floats(131072, low=0)]),
    Case("min_in_ragged_parts", tf.reduce_min, [draw.floats(100003, low=1, high=2)]),
    Case("mean_of_columns_in_parts", lambda x: tf.reduce_mean(x, 0), [draw.floats(5001, 20)]),
)


@pytest.fixture(scope="module", params=["static", "dynamic"])
def compiled(request, tmp_path_factory):
    """The artifact, its inputs and TensorFlow's outputs."""
    trials = [Trial(case, dynamic_shapes=request.param == "dynamic") for case in CASES]
    graph = merge(trial.graph for trial in trials)
    model = graph.save(tmp_path_factory.mktemp("schedules") / "model.pb")
    inputs = {name: value for trial in trials for name, value in trial.inputs.items()}
    return compile_model(model, "--targets=opencl-c"), inputs, graph.evaluate(inputs)


@pytest.mark.parametrize("row", DEVICE_LIMITS)
def test_schedules_are_right_and_free_of_races_and_bad_accesses(compiled, row):
    artifact, inputs, expected = compiled
    under = ["env", *DEVICE_LIMITS[row], ROOT / "tools/under-oclgrind"]
    assert_match(run_artifact(artifact, inputs, expected, "--device=opencl", under=under), expected)


def test_long_formula_in_a_reduction_fits_the_registers(tmp_path):
    def network(x):
        total = x
        for scale in np.linspace(0.1, 0.9, 20):
            total = total * tf.math.log1p(x * scale) / tf.cos(x + scale) + tf.math.erf(scale * x)
        return tf.reduce_sum(total, 0)

    model = trace(network, [tf.TensorSpec([99, 64], tf.float64)]).save(tmp_path / "model.pb")
    tfaot(model, "--targets=gfx803", "-o", tmp_path / "model").succeeded()


def from_local_memory(x, y):
    return tf.reduce_max(tf.pad(y + x, [[1, 0]]), 0, keepdims=True)


def from_the_end_of_the_weights(x, y):
    return tf.einsum("a,a->", x * [2, 3, 5], x) + y


@pytest.mark.parametrize("network", [from_local_memory, from_the_end_of_the_weights])
@pytest.mark.parametrize("device", [d for d in DEVICES if d.is_simulated], ids=lambda d: d.name)
def test_load_of_three_words_is_correct(device, network, tmp_path):
    graph = trace(network, [tf.TensorSpec([3]), tf.TensorSpec([])])
    artifact = compile_model(graph.save(tmp_path / "model.pb"), f"--targets={device.target}")
    inputs = graph.feed(np.float32([1, 2, 3]), np.float32(4))
    expected = graph.evaluate(inputs)
    assert_match(device.run(artifact, inputs, expected), expected)
