"""Sorts, scans, scatters and Unique on rows long enough for the parallel GPU algorithms."""

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import compile_model, execute, input_flags
from harness.devices import KNOWN_DEVICES, target_flags
from harness.draw import Draw
from harness.graphs import trace
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

# The shortest line that is taken in parallel. The next two leave a last run or block of one item,
# and of most of one. `LONGER` also takes a second round to scan the totals of its blocks.
LEAST = 512
JUST_OVER = 513
RAGGED = 700
LONGER = 1100


def with_specials(values):
    specials = np.resize(np.float32([np.nan, -0.0, 0, -np.inf]), values.shape)
    return np.where(draw.ints(*values.shape) == 0, specials, values)


def top(x, k):
    return list(tf.math.top_k(x, k))


def top_with_nan_first(x, k):
    places = tf.math.top_k(tf.where(tf.math.is_nan(x), np.inf, x), k).indices
    return [tf.gather(x, places), places]


def reordered(indices, values):
    return list(raw.SparseReorder(input_indices=indices, input_values=values, input_shape=[40, 30]))


def sorted_in_loop(x, steps):
    """The first sort is the same in every iteration, and the second is not."""

    def step(i, y):
        return i + 1, tf.sort(y * -0.5) + tf.sort(x)

    return tf.while_loop(lambda i, _: i < steps, step, [0, x])[1]


ENTRIES = np.stack(np.divmod(np.argsort(draw.floats(1200))[:RAGGED], 30), 1)

test_sorts = table_test(
    Case("best", lambda x: top(x, 1), [draw.floats(LEAST)]),
    Case("few_of_lines", lambda x: top(x, 5), [draw.floats(2, 2, JUST_OVER)]),
    Case("ties", top, [draw.ints(2, RAGGED, high=200, dtype=np.uint8) // 9, np.int32(75)]),
    Case("none", top, [draw.floats(RAGGED), np.int32(0)]),
    Case("all", lambda x: top(x, tf.size(x)), [draw.ints(LONGER, low=-99, high=99)]),
    Case("argsort", lambda x: tf.argsort(x, 0), [draw.floats(JUST_OVER, 2)]),
    Case(
        "nan",
        top,
        [with_specials(draw.floats(RAGGED)), np.int32(RAGGED - 3)],
        reference=top_with_nan_first,
    ),
    Case("sparse", reordered, [ENTRIES, draw.floats(RAGGED)]),
    Case("in_loop", sorted_in_loop, [draw.floats(JUST_OVER), np.int32(2)]),
)


def sums(x):
    return [tf.cumsum(x, 1), tf.cumsum(x, 1, exclusive=True, reverse=True)]


def ranges(limits, deltas):
    return list(raw.RaggedRange(starts=0, limits=limits, deltas=deltas))


test_scans = table_test(
    Case("sums", sums, [draw.ints(2, LONGER, 3, low=-9, dtype=np.int64)]),
    Case("whole_blocks", tf.cumsum, [draw.floats(2 * LEAST)]),
    Case("three_rounds", tf.cumsum, [draw.ints(32**3 + 33)]),
    Case("products_that_wrap", tf.math.cumprod, [draw.ints(RAGGED) * 2 + 1]),
    Case("products_after_zero", tf.math.cumprod, [np.arange(RAGGED, dtype=np.float32)]),
    Case("log_sums", tf.math.cumulative_logsumexp, [draw.floats(JUST_OVER, low=-9, high=9)]),
    Case("where", tf.where, [draw.bools(11, 101)]),
    Case("where_all", tf.where, [np.ones(JUST_OVER, bool)]),
    Case("where_none", tf.where, [np.zeros(LEAST, bool)]),
    Case("row_splits", ranges, [draw.ints(RAGGED, high=5), np.int32(2)]),
)


def into_zeros(policy=""):
    return lambda at, updates: raw.ScatterNd(
        indices=at, updates=updates, shape=tf.constant([9, 7], at.dtype), bad_indices_policy=policy
    )


def last_wins(x, at, updates):
    return [x, tf.tensor_scatter_nd_update(x, at, updates)]


def segment_sums(x, ids):
    return tf.math.unsorted_segment_sum(x, ids, 50)


def with_one(values, wrong):
    changed = values.copy()
    changed[len(values) // 2] = wrong
    return changed


invert = tf.math.invert_permutation
PERMUTATION = np.argsort(draw.floats(RAGGED))
PLACES = draw.ints(RAGGED, 2, high=7, dtype=np.int64)

test_scatters = table_test(
    Case(
        "last_wins",
        last_wins,
        [draw.floats(20, 20, 3), draw.ints(19, 27, 2, high=20), draw.floats(19, 27, 3)],
    ),
    Case("one_place", into_zeros(), [np.ones((LEAST, 2), np.int32), draw.ints(LEAST)]),
    Case("bools", into_zeros(), [PLACES, draw.ints(RAGGED) == 0]),
    Case("ignored", into_zeros("IGNORE"), [(PLACES * 2 - 3) << (PLACES // 6 * 32), PLACES[:, 0]]),
    Case("segments", segment_sums, [draw.floats(RAGGED, 3), draw.ints(RAGGED, low=-2, high=45)]),
    Case("bins", tf.math.bincount, [draw.ints(LONGER, high=300)]),
    Case("inverse", invert, [PERMUTATION]),
    Case("repeated", invert, [with_one(PERMUTATION, PERMUTATION[0])], refused_at_run="repeated"),
    Case(
        "outside",
        into_zeros(),
        [with_one(PLACES, 1 << 32), draw.floats(RAGGED)],
        refused_at_run="out of range",
    ),
)


def counted(x):
    return list(tf.unique_with_counts(x, tf.int64))


def signs(x):
    """The reciprocal shows which of the two zeros was kept."""
    values, places, counts = tf.unique_with_counts(x)
    return [values, tf.sign(1 / values), places, counts]


test_unique = table_test(
    Case("many", counted, [draw.ints(LONGER, low=-300, high=300, dtype=np.int64) << 32]),
    Case("bools", counted, [draw.bools(LEAST)]),
    Case("all_distinct", lambda x: list(tf.unique(x)), [PERMUTATION]),
    Case("zeros_and_nan", signs, [with_specials(draw.floats(RAGGED).round(2))]),
    Case(
        "slices",
        lambda x: list(raw.UniqueWithCountsV2(x=x, axis=[1])),
        [draw.ints(2, JUST_OVER, 2, high=3)],
    ),
)

# Each takes lines of integers below 10.
ALGORITHMS = {
    "sort": lambda x: tf.math.top_k(x, 3).indices,
    "scan": lambda x: tf.cumsum(x, 1),
    "where": tf.where,
    "scatter": lambda x: tf.scatter_nd(x[0, :, None], tf.transpose(x), [10, tf.shape(x)[0]]),
    "unique": lambda x: tf.unique(x[0]).idx,
}
CPU, GPU = (next(d for d in KNOWN_DEVICES if d.name == n) for n in ("cpu:sse2", "cuda:sm_86"))


def compiled(function, shape, folder):
    graph = trace(function, [tf.TensorSpec(shape, tf.int32)])
    model = graph.save(folder / f"model_{shape[0]}_{shape[1]}.pb")
    return graph, compile_model(model, *target_flags([CPU, GPU]))


def profile(artifact, inputs, device):
    flags = [device.flag, *input_flags(inputs, artifact.parent), "--profile", "--json"]
    return execute(*device.launcher(), artifact, *flags).json()["profile"]


def launches(model, shape, device):
    graph, artifact = model
    return sum(row["launches"] for row in profile(artifact, graph.feed(draw.ints(*shape)), device))


@pytest.mark.parametrize("shapes", ["static", "dynamic"])
@pytest.mark.parametrize("name", ALGORITHMS)
def test_only_a_gpu_splits_a_long_row_into_several_launches(name, shapes, tmp_path):
    short, long = (1, LEAST - 1), (1, LEAST)
    if shapes == "dynamic":
        for_short = for_long = compiled(ALGORITHMS[name], (None, None), tmp_path)
    else:
        for_short, for_long = (compiled(ALGORITHMS[name], s, tmp_path) for s in (short, long))
    assert launches(for_long, long, CPU) == launches(for_short, short, CPU)
    assert launches(for_long, long, GPU) >= launches(for_short, short, GPU) + 2


@pytest.mark.parametrize(("lines", "is_parallel"), [(8191, True), (8192, False)])
def test_rows_stay_serial_if_there_are_enough_to_fill_a_gpu(lines, is_parallel, tmp_path):
    model = trace(ALGORITHMS["scan"], [tf.TensorSpec([lines, LEAST], tf.int32)])
    compile_model(model.save(tmp_path / "model.pb"), *target_flags([GPU]), f"--dump={tmp_path}")
    assert ((tmp_path / "plan-gpu.mlir").read_text().count("host.launch") > 1) == is_parallel


def test_long_constant_rows_are_folded(tmp_path):
    table = draw.floats(RAGGED)
    model = trace(lambda x: x + tf.cumsum(tf.sort(table)), [tf.TensorSpec([RAGGED])])
    compile_model(model.save(tmp_path / "model.pb"), *target_flags([GPU]), f"--dump={tmp_path}")
    assert "prim.serial" in (tmp_path / "lower.mlir").read_text()
    assert "prim.serial" not in (tmp_path / "simplify.mlir").read_text()


def test_loop_invariant_sort_runs_only_in_the_first_iteration(tmp_path):
    def add_sorted(x, steps):
        return tf.while_loop(lambda i, _: i < steps, lambda i, y: (i + 1, y + tf.sort(x)), [0, x])[
            1
        ]

    graph = trace(add_sorted, [tf.TensorSpec([LEAST]), tf.TensorSpec([], tf.int32)])
    artifact = compile_model(graph.save(tmp_path / "model.pb"), *target_flags([CPU]))
    rows = profile(artifact, graph.feed(draw.floats(LEAST), np.int32(5)), CPU)
    assert [row["launches"] for row in rows if row["kernel"].startswith("serial")] == [1]
