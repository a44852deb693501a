import numpy as np
import pytest
import tensorflow as tf

from harness.commands import run_artifact, tfaot
from harness.compare import assert_match
from harness.devices import most_devices
from harness.draw import Draw
from harness.graphs import trace
from harness.table import Case, table_test
from harness.variables import resource

draw = Draw()
raw = tf.raw_ops

SEEDS = {"seed": 87654321, "seed2": -7}
SEED = np.int32([12, -34])
# The low half of the counter carries into the high half within a few blocks.
KEY, COUNTER = np.uint64([2**63 + 5]), np.uint64([2**64 - 2, 9])
GRID = draw.floats(3, 7)
LOGITS = np.float32([[0.5, -1, 2, 0], [-np.inf, 300, 301, np.nan]])
BOUNDS = [(np.int32(-(2**31)), np.int32(2**31 - 9)), (np.int64(-3), np.int64(2**40))]


def distributions(floats, bounded, dtype, **source):
    return [
        *(op(dtype=dtype, **source) for op in floats),
        *(bounded(minval=low, maxval=high, **source) for low, high in BOUNDS),
    ]


def seeded(x):
    floats = raw.RandomUniform, raw.RandomStandardNormal, raw.TruncatedNormal
    return distributions(floats, raw.RandomUniformInt, x.dtype, shape=tf.shape(x), **SEEDS)


def stateless(x, seed):
    floats = raw.StatelessRandomUniform, raw.StatelessRandomNormal, raw.StatelessTruncatedNormal
    source = {"shape": tf.shape(x), "seed": seed}
    return [
        *distributions(floats, raw.StatelessRandomUniformInt, x.dtype, **source),
        raw.StatelessRandomUniformFullInt(dtype=tf.int32, **source),
        *raw.StatelessRandomGetKeyCounter(seed=seed),
        *raw.StatelessRandomGetKeyCounterAlg(seed=tf.cast(seed, tf.int64) * 2**33),
    ]


def keyed(x, key, counter):
    floats = (
        raw.StatelessRandomUniformV2,
        raw.StatelessRandomNormalV2,
        raw.StatelessTruncatedNormalV2,
    )
    stream = {"key": key, "counter": counter, "alg": raw.StatelessRandomGetAlg()}
    source = {"shape": tf.shape(x), **stream}
    return [
        *distributions(floats, raw.StatelessRandomUniformIntV2, x.dtype, **source),
        raw.StatelessRandomUniformFullIntV2(**source),
        raw.StatelessShuffle(value=x, **stream),
    ]


def choices(logits, x):
    return [
        raw.Multinomial(logits=logits, num_samples=9, **SEEDS),
        raw.StatelessMultinomial(logits=logits, num_samples=9, seed=SEED, output_dtype=tf.int32),
        raw.RandomShuffle(value=x, **SEEDS),
    ]


def rounds(logits, x):
    def add_draws(count, totals):
        draws = [*seeded(x), *choices(logits, x)]
        return count + 1, [2 * total + new for total, new in zip(totals, draws, strict=True)]

    start = [0, seeded(x) + choices(logits, x)]
    return tf.while_loop(lambda count, _: count < 3, add_draws, start, parallel_iterations=1)


def generator(state, x):
    """The ops of `tf.random.Generator`, one after another on one variable."""
    handle = resource(state)
    source = {"resource": handle, "algorithm": 1}
    sized = {"shape": tf.shape(x), **source}
    steps = [
        lambda: raw.StatefulUniform(**sized),
        lambda: raw.StatefulUniformInt(minval=3, maxval=99, **sized),
        lambda: raw.StatefulUniformFullInt(**sized),
        lambda: raw.StatefulStandardNormalV2(**sized),
        lambda: raw.StatefulTruncatedNormal(**sized),
        lambda: raw.RngSkip(delta=5, **source),
        lambda: raw.RngReadAndSkip(resource=handle, alg=1, delta=7),
        lambda: raw.ReadVariableOp(resource=handle, dtype=state.dtype),
    ]
    results = []
    for step in steps:
        with tf.control_dependencies(results):
            results.append(step())
    return [result for result in results if tf.is_tensor(result)]


def halves(x):
    """As integers, since the tolerance of a half would hide a wrong last bit."""
    return [
        tf.bitcast(raw.RandomUniform(shape=tf.shape(x), dtype=dtype, **SEEDS), tf.int16)
        for dtype in (tf.float16, tf.bfloat16)
    ]


def unseeded(x):
    """Two nodes differ, and both have the right mean."""
    first, second = (raw.RandomUniform(shape=[4000], dtype=x.dtype) for _ in range(2))
    return tf.abs(tf.reduce_mean(first * second) - x) < 0.03


def between(low, high):
    return raw.RandomUniformInt(shape=[3], minval=low, maxval=high, **SEEDS)


test_random = table_test(
    Case("seeded_float64", seeded, [np.float64(GRID)]),
    Case("stateless", stateless, [GRID, SEED]),
    Case("keyed", keyed, [GRID.T, KEY, COUNTER]),
    Case("empty", lambda x: [*seeded(x), raw.RandomShuffle(value=x, **SEEDS)], [GRID[:0]]),
    Case("choices_float64", choices, [np.float64(LOGITS), np.arange(11)]),
    Case("each_round_draws_anew", rounds, [LOGITS, GRID.T]),
    Case("generator", generator, [np.int64([-9000, 3, 77]), GRID]),
    Case("halves", halves, [GRID]),
    Case("unseeded", unseeded, [np.float32(0.25)]),
    Case("no_range", between, [np.int32(4), np.int32(4)], refused_at_run="minval.*maxval"),
)


@pytest.mark.parametrize("device", most_devices(1), ids=lambda device: device.name)
def test_a_second_call_continues_the_stream(device, tmp_path):
    graph = trace(seeded, [tf.TensorSpec(GRID.shape)])
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        tf.import_graph_def(graph.definition, name="")
        for _ in range(2):
            expected = session.run({name: f"{name}:0" for name in graph.outputs}, {"in0:0": GRID})

    model, path = graph.save(tmp_path / "model.pb"), tmp_path / "model"
    tfaot(model, f"--targets={device.target}", "-o", path, *graph.flags()).succeeded()
    flags = device.flag, "--repeat=2"
    outputs = run_artifact(path, graph.feed(GRID), graph.outputs, *flags, under=device.launcher())
    assert_match(outputs, expected)
