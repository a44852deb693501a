"""Rounding errors of long sums and of convolutions, against float64, on the CPU and on GPUs."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import compile_model
from harness.devices import DEVICES, devices_in_turn, target_flags
from harness.draw import Draw
from harness.graphs import trace

draw = Draw()
CPUS = [device for device in DEVICES if device.kind.startswith("cpu")]
SIMULATED = [device for device in DEVICES if device.is_simulated]
COMPILED_GPUS = [device for device in DEVICES if device.name == "pocl:source"]
# The cost model would not choose it for images this small.
WINOGRAD_TILE = "--gpu-tile=winograd-28x32-7x8-256"


def compile_for(devices, function, examples, folder, *flags, dynamic_axes=()):
    """Returns a function from a device and inputs to the list of outputs."""
    if not devices:
        pytest.skip("none of its devices was chosen")
    shapes = [[None if i in dynamic_axes else n for i, n in enumerate(x.shape)] for x in examples]
    graph = trace(function, [tf.TensorSpec(shape) for shape in shapes])
    artifact = compile_model(graph.save(folder / "model.pb"), *target_flags(devices), *flags)
    return lambda device, *values: list(
        device.run(artifact, graph.feed(*values), graph.outputs).values()
    )


def relative_error(found, exact):
    return np.abs(found - exact).max() / np.abs(exact).max()


def gram(x):
    return tf.matmul(x, x, transpose_a=True)


def filter_gradient(x):
    shape = [2, 2, x.shape[-1], x.shape[-1]]
    return tf.compat.v1.nn.conv2d_backprop_filter(x, shape, x, [1] * 4, "SAME")


# Equal terms are the worst case, since their errors all have one sign.
LONG_SUMS = {
    "gram": (gram, (1_000_000, 8)),
    "matrix_by_vector": (lambda x: tf.matmul(x[:, :1], x, transpose_a=True), (1_000_003, 8)),
    "filter_gradient": (filter_gradient, (20_000, 5, 3, 4)),
    "short_rows": (lambda x: tf.reduce_sum(x, [0, 2]), (300_000, 2, 11)),
}


@pytest.mark.parametrize("dynamic_axes", [(), (0,)], ids=["static", "dynamic"])
@pytest.mark.parametrize("name", LONG_SUMS)
def test_error_of_a_long_sum_does_not_grow(name, dynamic_axes, tmp_path):
    function, shape = LONG_SUMS[name]
    devices = CPUS + COMPILED_GPUS
    inputs = [np.full(shape, 0.3, np.float32), draw.floats(*shape, low=0)]
    run = compile_for(devices, function, inputs[:1], tmp_path, dynamic_axes=dynamic_axes)
    for x, allowed in zip(inputs, [2e-5, 1e-6], strict=True):
        exact = function(tf.constant(x, tf.float64)).numpy()
        for device in devices:
            assert relative_error(run(device, x)[0], exact) < allowed, device.name


@pytest.mark.parametrize("tile", ["128x64-8x8-128", "32x32-4x4-64"])
def test_gpu_tiles_keep_small_terms_of_a_large_sum(tile, tmp_path):
    x = np.ones((6000, 8), np.float32)
    x[0] = 2**12
    run = compile_for(SIMULATED, gram, [x], tmp_path, f"--gpu-tile={tile}", dynamic_axes=[0])
    for device in SIMULATED:
        # Only the first block of ones is lost.
        np.testing.assert_allclose(run(device, x)[0], 2**24 + 5999, rtol=0, atol=256)


def test_matmul_counts_exactly_past_2_to_the_24(tmp_path):
    def count(labels):
        return gram(tf.one_hot(tf.cast(labels, tf.int32), 2))

    labels = np.zeros(20_000_000, np.float32)
    labels[:1000] = 1
    run = compile_for(CPUS[-1:], count, [labels], tmp_path, dynamic_axes=[0])
    np.testing.assert_array_equal(run(CPUS[-1], labels)[0], np.diag([19_999_000, 1000]))


def test_long_sum_keeps_an_infinity(tmp_path):
    x = draw.floats(40_000, 8, low=0.1)
    x[5, 2] = np.inf
    devices = CPUS + COMPILED_GPUS
    run = compile_for(devices, lambda x: [gram(x), tf.reduce_sum(x, 0)], [x], tmp_path)
    for device in devices:
        products, sums = run(device, x)
        np.testing.assert_allclose(products, np.float64(x).T @ x, rtol=1e-5)
        np.testing.assert_allclose(sums, x.sum(0, np.float64), rtol=1e-5)


@pytest.mark.parametrize("fast", [True, False])
def test_least_squares_stays_accurate_with_many_rows(fast, tmp_path):
    a = draw.floats(2_000_000, 3, low=0)
    b = a @ np.float32([[1], [2], [3]])
    run = compile_for(CPUS[-1:], lambda a, b: tf.linalg.lstsq(a, b, fast=fast), [a, b], tmp_path)
    np.testing.assert_allclose(run(CPUS[-1], a, b)[0].ravel(), [1, 2, 3], rtol=1e-5)


IMAGE = (1, 22, 19, 32)
FILTER = draw.floats(3, 3, 32, 32)
WHOLE_FILTER = draw.ints(*FILTER.shape, low=-9, dtype=np.float32)
WHOLE_IMAGE = draw.ints(*IMAGE, high=256, dtype=np.float32)


def convolve(x, weights, **options):
    return tf.nn.convolution(x, weights, padding="SAME", **options)


def in_float64(x, weights, **options):
    return convolve(np.float64(x), np.float64(weights), **options).numpy()


def some_devices(key):
    return list(dict.fromkeys([*CPUS, *devices_in_turn(key, 0)]))


def unbalanced_images(shape):
    pixels = (*shape[:-1], 1)
    dense = draw.floats(*shape)
    sparse = dense * (draw.floats(*pixels, low=0) < 0.02)
    fill, lone_fill = dense.copy(), dense.copy()
    fill.reshape(-1, shape[-1])[::53] = 1e20
    lone_fill.flat[::1999] = -9999
    ranging = dense * 10 ** draw.floats(*pixels, low=-8, high=8)
    return [dense, sparse, sparse * 1e-25, fill, lone_fill, ranging]


def assert_bounded_by_own_window(found, x, weights, **options):
    terms = in_float64(np.abs(x), np.abs(weights), **options)
    error = np.abs(found - in_float64(x, weights, **options))
    assert (error <= 2e-5 * terms).all()


@pytest.mark.parametrize(
    ("image", "window", "options"),
    [
        (IMAGE, (3, 3), {}),
        (IMAGE, (3, 3), {"dilations": 2}),
        (IMAGE, (5, 5), {}),
        (IMAGE, (2, 4), {}),
        ((2, 201, 64), (3,), {}),
        ((1, 4, 13, 14, 16), (3, 3, 3), {}),
    ],
    ids=["3x3", "dilated", "5x5", "2x4", "sequence", "volume"],
)
def test_error_of_a_convolution_is_bounded_by_its_window(image, window, options, tmp_path):
    weights = draw.floats(*window, image[-1], 32)
    devices = some_devices(str(window)) if window == (3, 3) and not options else CPUS
    images = unbalanced_images(image)
    run = compile_for(
        devices, lambda x: convolve(x, weights, **options), images[:1], tmp_path, WINOGRAD_TILE
    )
    for x in images:
        for device in devices:
            assert_bounded_by_own_window(run(device, x)[0], x, weights, **options)


def test_impulse_response_is_the_filter(tmp_path):
    x = np.zeros(IMAGE, np.float32)
    x[0, 1::7, 2::7, 5] = 1
    devices = some_devices("impulse")
    run = compile_for(
        devices, lambda x: convolve(x, FILTER), [x], tmp_path, WINOGRAD_TILE, dynamic_axes=[1, 2]
    )
    for device in devices:
        np.testing.assert_array_equal(run(device, x)[0], in_float64(x, FILTER))


def test_exact_convolutions_stay_exact(tmp_path):
    one_whole = FILTER.copy()
    one_whole[..., 7] = WHOLE_FILTER[..., 7] / 64

    def layers(x, weights):
        return [
            convolve(x, WHOLE_FILTER),
            convolve(x, weights),
            convolve(tf.constant(WHOLE_IMAGE), WHOLE_FILTER) + 0 * x,
            convolve(x, one_whole)[..., 7] * 64 + 0 * tf.reduce_sum(convolve(x, one_whole), -1),
            convolve(x, WHOLE_FILTER) * 0.1,
        ]

    devices = some_devices("exact")
    run = compile_for(devices, layers, [WHOLE_IMAGE, WHOLE_FILTER], tmp_path, WINOGRAD_TILE)
    exact = np.float32(in_float64(WHOLE_IMAGE, WHOLE_FILTER))
    expected = [exact, exact, exact, exact[..., 7], exact * np.float32(0.1)]
    for device in devices:
        for found, wanted in zip(run(device, WHOLE_IMAGE, WHOLE_FILTER), expected, strict=True):
            np.testing.assert_array_equal(found, wanted)


def test_scale_is_not_folded_into_exact_weights(tmp_path):
    x, weights = WHOLE_IMAGE[0, 0], WHOLE_FILTER[0, 0]
    run = compile_for(CPUS[-1:], lambda x: x @ weights * 0.1, [x], tmp_path)
    np.testing.assert_array_equal(run(CPUS[-1], x)[0], x @ weights * np.float32(0.1))


def test_masked_filter_taps_add_no_rounding_error(tmp_path):
    causal, deaf = FILTER.copy(), FILTER.copy()
    causal[1:] = 0
    deaf[:, :, 0] = 0
    striped = draw.floats(*IMAGE)
    striped[:, ::2] = 0
    loud = unbalanced_images(IMAGE)[1]
    loud[..., 0] = 1e4

    def layers(a, b):
        return [convolve(a, causal), convolve(b, deaf)]

    run = compile_for(CPUS, layers, [striped, loud], tmp_path)
    for device in CPUS:
        first, second = run(device, striped, loud)
        assert_bounded_by_own_window(first, striped, causal)
        assert_bounded_by_own_window(second, loud, deaf)
