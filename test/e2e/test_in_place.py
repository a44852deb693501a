"""A run updates a few slices of a large variable in place, and undoes that if it fails."""

import copy

import numpy as np
import pytest
import tensorflow as tf

import tfaot
from harness.commands import TFAOT
from harness.draw import Draw

draw = Draw()
v1 = tf.compat.v1
ROWS, WIDTH = 2000, 24
START = draw.floats(ROWS, WIDTH)
PROBE = np.arange(5, dtype=np.float32)


def adagrad(table, rows, values):
    squares = v1.Variable(np.full_like(START, 0.1), use_resource=True)
    return tf.raw_ops.ResourceSparseApplyAdagrad(
        var=table.handle, accum=squares.handle, lr=0.5, grad=values, indices=rows
    )


def twice(table, rows, values):
    with tf.control_dependencies([table.scatter_add(tf.IndexedSlices(values, rows))]):
        return table.scatter_mul(tf.IndexedSlices(values, rows[::-1]))


def in_branch(table, rows, values):
    def update():
        with tf.control_dependencies([table.scatter_sub(tf.IndexedSlices(values, rows))]):
            return tf.constant(True)

    return tf.cond(rows[0] % 2 > 0, update, lambda: tf.constant(False))


def elements(table, rows, values):
    return table.scatter_nd_add(tf.stack([rows, rows % WIDTH], 1), values[:, 0])


def one_slice(table, rows, values):
    return table[rows[0]].assign(values[0])


@pytest.fixture(scope="module", params=[adagrad, twice, in_branch, elements, one_slice])
def sessions(request, tmp_path_factory):
    """tfaot's and TensorFlow's. A gather that can fail follows the update."""
    folder = tmp_path_factory.mktemp("in_place")
    with tf.Graph().as_default() as graph:
        table = v1.Variable(START, use_resource=True)
        rows = v1.placeholder(tf.int32, [6], "rows")
        values = v1.placeholder(tf.float32, [6, WIDTH], "values")
        before = tf.identity(table.read_value() + 0, "before")
        with tf.control_dependencies([before]):
            update = request.param(table, rows, values)
        with tf.control_dependencies([update]):
            after = tf.identity(table.read_value(), "after")
        place = v1.placeholder(tf.int32, [], "place") + tf.cast(after[0, 0] > 1e9, tf.int32)
        tf.gather(PROBE, place, name="probe")
        start, saver = v1.global_variables_initializer(), v1.train.Saver()
    with v1.Session(graph=graph) as session:
        session.run(start)
        saver.save(session, str(folder / "net"))
        outputs = ["before", "after", "probe"]
        library = tfaot.compile(
            folder / "net.meta", folder / "net.so", outputs=outputs, compiler=TFAOT
        )
        yield tfaot.load(library), session


def feeds(place=0):
    rows = draw.ints(6, high=ROWS)
    rows[4] = rows[1]
    return {"rows:0": rows, "values:0": draw.floats(6, WIDTH), "place:0": np.int32(place)}


def assert_agree(sessions, fetches, fed):
    found, expected = (session.run(fetches, fed) for session in sessions)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-6)


@pytest.mark.parametrize(
    "fetches", [["probe:0"], ["after:0"], ["before:0", "after:0", "probe:0"]], ids=len
)
def test_updates_are_tensorflows(sessions, fetches):
    for _ in range(4):
        assert_agree(sessions, fetches, feeds())
    assert_agree(sessions, ["before:0"], {})


def test_failed_run_leaves_the_state(sessions):
    model = sessions[0]
    for _ in range(4):
        kept = model.run("before:0")
        with pytest.raises(tfaot.Error, match="out of range"):
            model.run("probe:0", feeds(place=len(PROBE)))
        np.testing.assert_array_equal(model.run("before:0"), kept)
        assert_agree(sessions, ["after:0"], feeds())


def test_row_out_of_range_leaves_the_state(sessions):
    model, fed = sessions[0], feeds()
    fed["rows:0"][[0, 5]] = ROWS + 1
    kept = model.run("before:0")
    with pytest.raises(tfaot.Error):
        model.run("probe:0", fed)
    np.testing.assert_array_equal(model.run("before:0"), kept)


def test_updates_do_not_reach_a_copy_or_the_initial_value(sessions):
    model = copy.deepcopy(sessions[0])
    kept = sessions[0].run("before:0")
    for _ in range(4):
        model.run("probe:0", feeds())
    np.testing.assert_array_equal(sessions[0].run("before:0"), kept)
    model.reset()
    np.testing.assert_array_equal(model.run("before:0"), START)
