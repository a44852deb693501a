import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import control_flow_v1
from harness.table import Case, table_test
from harness.variables import reference, resource, updated

draw = Draw()
ops = tf.raw_ops
TABLE = draw.floats(5, 3)
ROWS = np.int32([[4, 0], [4, 2]])
PLACES = np.int64([[1, 2], [0, 0], [1, 2]])
DEPTH = "the length of an index decides the rank"


def both_forms(kind, x, *operands, **attrs):
    return [updated(form + kind, [x], *operands, **attrs) for form in ("", "Resource")]


def assignments(x, y):
    kinds = ["Assign", "AssignAdd", "AssignSub"]
    return [updated(kind + form, [x], y) for kind in kinds for form in ("", "VariableOp")]


def reads(x, rows):
    handle = resource(x)
    with tf.control_dependencies([ops.DisableCopyOnRead(resource=handle)]):
        return [
            ops.ResourceGather(resource=handle, indices=rows, dtype=x.dtype),
            ops.ResourceGather(resource=handle, indices=rows, dtype=x.dtype, batch_dims=1),
            ops.ResourceGatherNd(resource=handle, indices=rows, dtype=x.dtype),
            ops.VariableShape(input=handle, out_type=tf.int64),
            ops.VarIsInitializedOp(resource=handle),
            ops.IsVariableInitialized(ref=ops.RefIdentity(input=reference(x, "Variable"))),
        ]


def temporary(x, y):
    name = tf.compat.v1.get_default_graph().unique_name("sum")
    total = ops.TemporaryVariable(shape=tf.TensorShape(None), dtype=x.dtype, var_name=name)
    total = ops.AssignAdd(ref=ops.Assign(ref=total, value=x, validate_shape=False), value=y)
    return ops.DestroyTemporaryVariable(ref=total, var_name=name)


def counts(start, limit=9):
    handle = resource(start)
    before = ops.ResourceCountUpTo(resource=handle, limit=limit, T=start.dtype)
    with tf.control_dependencies([before]):
        after = ops.ReadVariableOp(resource=handle, dtype=start.dtype)
    return before, after, updated("CountUpTo", [start], limit)


def scatters(x, rows, updates):
    kinds = ["Update", "Add", "Sub", "Mul", "Div", "Min", "Max"]
    return [both_forms(f"Scatter{kind}", x, rows, updates) for kind in kinds]


def scatters_nd(x, places, updates):
    kinds = ["Add", "Sub", "Min", "Max"]
    return [both_forms(f"ScatterNd{kind}", x, places, updates) for kind in kinds] + both_forms(
        "ScatterNdUpdate", x, places[:2], updates[:2]
    )


def slice_assignments(x, part, row):
    backward = {"begin_mask": 2, "end_mask": 2}
    return [
        both_forms("StridedSliceAssign", x, [4, 0], [0, 0], [-2, 1], part, **backward),
        both_forms("StridedSliceAssign", x, [1], [2], [1], row, shrink_axis_mask=1),
    ]


def in_loop_and_branch(make, add, read):
    """Adds to a variable in the odd iterations of a loop, and sums what it holds after each."""

    def function(x, rounds):
        variable = make(x)

        def step(number, total):
            def change():
                with tf.control_dependencies([add(variable, total)]):
                    return tf.identity(total)

            total = tf.cond(tf.equal(number % 2, 1), change, lambda: total)
            with tf.control_dependencies([total]):
                return number + 1, total + read(variable)

        shapes = (tf.TensorShape([]), tf.TensorShape(None))
        _, total = tf.while_loop(
            lambda number, _: number < rounds, step, (0, x), shapes, parallel_iterations=1
        )
        with tf.control_dependencies([total]):
            return total, read(variable)

    return function


resources_in_control_flow = in_loop_and_branch(
    resource,
    lambda handle, x: ops.AssignAddVariableOp(resource=handle, value=x),
    lambda handle: ops.ReadVariableOp(resource=handle, dtype=tf.float32),
)
references_in_control_flow = in_loop_and_branch(
    reference, lambda ref, x: ops.AssignAdd(ref=ref, value=x), lambda ref: ref * 1
)


def read_before_an_update(x):
    """TensorFlow 1's read shares the variable's memory."""
    variable = reference(x)
    read = tf.identity(variable)
    before = read * 2
    with tf.control_dependencies([ops.AssignAdd(ref=variable, value=before)]):
        return before, read * 2


test_variables = table_test(
    Case("halves", assignments, list(draw.floats(2, 5, 3, dtype="f2"))),
    Case("complex", assignments, list(draw.complexes(2, 5, 3))),
    Case("assignments", assignments, [TABLE, draw.floats(5, 3)]),
    Case("integer_assignments", assignments, [draw.ints(dtype=np.int64)] * 2),
    Case("reads", reads, [draw.floats(2, 3, 2), np.int32([[1, 1], [0, 1]])], only_static=DEPTH),
    Case("temporary", temporary, [TABLE, draw.floats(5, 3)]),
    Case("counts", counts, [np.int64(8)]),
    Case("scatters", scatters, [TABLE, ROWS, draw.floats(2, 2, 3, low=1, high=2)]),
    Case("scatters_of_a_scalar", scatters, [draw.ints(5, low=-90, high=90), ROWS, np.int32(-2)]),
    Case("scatters_nd", scatters_nd, [draw.floats(2, 3, 4), PLACES, draw.floats(3, 4)]),
    Case("slices", slice_assignments, [TABLE, draw.floats(2, 3), draw.floats(3)]),
    Case("resources_in_control_flow", resources_in_control_flow, [TABLE, np.int32(4)]),
    Case(
        "references_in_control_flow",
        control_flow_v1()(references_in_control_flow),
        [TABLE, np.int32(4)],
    ),
    Case("read_before_an_update", read_before_an_update, [TABLE]),
    Case(
        "at_the_limit",
        counts,
        [np.int32(9)],
        only_static="it has no dimension",
        refused_at_run="limit of 9",
    ),
)
