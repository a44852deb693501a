import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.graphs import allow_old_ops, control_flow_v1
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

ROWS = draw.floats(6, 3)
LENGTHS = np.array([2, 0, 3, 1], np.int64)
F32 = tf.float32


def running_sums(x):
    size = tf.shape(x)[0]
    rows = tf.TensorArray(F32, size).unstack(x)

    def step(i, total, sums):
        total += rows.read(i)
        return i + 1, total, sums.write(i, total)

    start = 0, tf.zeros_like(x[0]), tf.TensorArray(F32, size)
    sums = tf.while_loop(lambda i, *_: i < size, step, start)[2]
    return sums.stack(), sums.size()


def kept_rows(x):
    """A list that grows, within a branch, within a loop."""

    def step(i, count, kept):
        count, kept = tf.cond(
            x[i, 0] > x[i, 1], lambda: (count + 1, kept.write(count, x[i])), lambda: (count, kept)
        )
        return i + 1, count, kept

    start = 0, 1, tf.TensorArray(F32, 0, dynamic_size=True).write(0, x[0])
    return tf.while_loop(lambda i, *_: i < tf.shape(x)[0], step, start)[2].stack()


def prefixes(x):
    """Elements of different shapes."""
    size = tf.shape(x)[0]

    def fresh():
        return tf.TensorArray(F32, size, infer_shape=False, clear_after_read=False)

    def filled(element):
        def step(i, parts):
            return i + 1, parts.write(i, element(i))

        return tf.while_loop(lambda i, _: i < size, step, (0, fresh()))[1]

    growing, equal = filled(lambda i: x[:i] * 2), filled(lambda i: x[i : i + 1])
    return growing.concat(), growing.read(2), equal.stack()


def nested_loops(x):
    def outer(i, sums):
        row = tf.map_fn(lambda y: y * x[i, 0], x[i])
        return i + 1, sums.write(i, row)

    size = tf.shape(x)[0]
    return tf.while_loop(lambda i, _: i < size, outer, (0, tf.TensorArray(F32, size)))[1].stack()


def pieces(x, lengths):
    def split(sizes):
        return tf.TensorArray(F32, 4, infer_shape=False, clear_after_read=False).split(x, sizes)

    uneven = split(lengths)
    even = tf.TensorArray(F32, 2).split(x, [3, 3])
    return uneven.read(2), uneven.read(1), uneven.concat(), even.stack()


def shuffled(x, order):
    rows = tf.TensorArray(F32, 0, dynamic_size=True, clear_after_read=False).scatter(order, x)
    return rows.gather(order[::-1]), rows.size(), rows.concat()


def never_turns(x, count):
    start = 0, tf.TensorArray(F32, count, element_shape=[3])
    return tf.while_loop(lambda i, _: i < count, lambda i, a: (i + 1, a.write(i, x[i])), start)[
        1
    ].stack()


def closed(x):
    array = tf.TensorArray(F32, 1).write(0, x)
    value = array.read(0)
    with tf.control_dependencies([value]), tf.control_dependencies([array.close()]):
        return value + 1


def stack_machine(x):
    stack = raw.EmptyTensorList(element_shape=[-1], max_num_elements=-1, element_dtype=F32)

    def push(i, items):
        return i + 1, raw.TensorListPushBack(input_handle=items, tensor=x[i, : i % 3 + 1])

    def pop(total, items):
        items, top = raw.TensorListPopBack(
            input_handle=items, element_shape=[-1], element_dtype=F32
        )
        return total * 2 + tf.reduce_sum(top), items

    stack = tf.while_loop(lambda i, _: i < tf.shape(x)[0], push, (0, stack))[1]
    total, rest = tf.while_loop(
        lambda _, items: raw.TensorListLength(input_handle=items) > 2, pop, (0.0, stack)
    )
    return (
        total,
        *raw.TensorListConcat(input_handle=rest, element_dtype=F32),
        raw.TensorListElementShape(input_handle=rest, shape_type=tf.int64),
    )


def stacked(items, shape=(3,)):
    return raw.TensorListStack(input_handle=items, element_shape=shape, element_dtype=F32)


def values_persist(x, order):
    """An update leaves the old list as it was, and what was never written reads as zeros."""
    old = raw.TensorListScatter(tensor=x, indices=order * 2, element_shape=[3])
    new = raw.TensorListSetItem(
        input_handle=old, index=14, item=x[0], resize_if_index_out_of_bounds=True
    )
    short = raw.TensorListResize(input_handle=new, size=3)
    blank = raw.TensorListReserve(element_shape=-1, num_elements=2, element_dtype=F32)
    lists = old, new, raw.TensorListResize(input_handle=short, size=5), blank
    return [stacked(items) for items in lists]


def from_previous(x):
    """In the first iteration, the branch that reads could only fail."""

    def step(i, rows):
        row = tf.cond(i > 0, lambda: rows.read(i - 1) * x[i], lambda: x[i])
        return i + 1, rows.write(i, row)

    size = tf.shape(x)[0]
    start = 0, tf.TensorArray(F32, size, clear_after_read=False)
    return tf.while_loop(lambda i, _: i < size, step, start)[1].stack()


def gradient_of_loop(x):
    return tf.gradients(tf.scan(lambda total, row: tf.tanh(total * row), x) * x, x)


def optionals(x, flag):
    maybe = tf.cond(flag, lambda: raw.OptionalFromValue(components=[x]), raw.OptionalNone)
    value = raw.OptionalGetValue(optional=maybe, output_types=[F32], output_shapes=[None])
    return raw.OptionalHasValue(optional=maybe), value


def second_version(x, order):
    allow_old_ops()
    rows, parts = (raw.TensorArrayV2(size=n, dtype=F32, clear_after_read=False) for n in (7, 2))
    flow = raw.TensorArrayScatterV2(handle=rows, indices=order, value=x, flow_in=0.0)
    flow = raw.TensorArrayWriteV2(handle=rows, index=6, value=-x[0], flow_in=flow)
    split = raw.TensorArraySplitV2(handle=parts, value=x, lengths=[2, 4], flow_in=0.0)
    results = [
        raw.TensorArrayReadV2(handle=rows, index=6, flow_in=flow, dtype=F32),
        raw.TensorArrayGatherV2(handle=rows, indices=order + 1, flow_in=flow, dtype=F32),
        raw.TensorArraySizeV2(handle=rows, flow_in=flow),
        *raw.TensorArrayConcatV2(handle=parts, flow_in=split, dtype=F32),
    ]
    with tf.control_dependencies(results):
        closing = raw.TensorArrayCloseV2(handle=rows)
    with tf.control_dependencies([closing]):
        return tf.identity_n(results)


def uneven_stack(x):
    return tf.TensorArray(F32, 2, infer_shape=False).write(0, x).write(1, x[1:]).stack()


def in_both_forms(name, function, inputs, **options):
    yield Case(f"{name}_array", control_flow_v1()(function), inputs, **options)
    yield Case(f"{name}_list", function, inputs, **options)


def repeats(x, count, change_at):
    """Every element is one tensor, unless the loop gets as far as `change_at`."""

    def pushed(items, item):
        return raw.TensorListPushBack(input_handle=items, tensor=item)

    def step(i, same, mixed):
        mixed = tf.cond(i < change_at, lambda: pushed(mixed, x), lambda: pushed(mixed, -x))
        return i + 1, pushed(same, x), mixed

    empty = raw.EmptyTensorList(element_shape=tf.shape(x), max_num_elements=-1, element_dtype=F32)
    _, same, mixed = tf.while_loop(lambda i, *_: i < count, step, (0, empty, pushed(empty, x)))
    described = {"element_shape": tf.shape(x), "element_dtype": F32}
    rest, last = raw.TensorListPopBack(input_handle=pushed(same, x), **described)
    lists = rest, mixed, pushed(same, x * 2)
    return last, *(raw.TensorListStack(input_handle=each, **described) for each in lists)


ORDER = np.array([3, 0, 5, 1, 4, 2], np.int32)

test_lists = table_test(
    *in_both_forms("sums", running_sums, [ROWS]),
    *in_both_forms("kept", kept_rows, [ROWS]),
    *in_both_forms("prefixes", prefixes, [ROWS]),
    *in_both_forms("nested", nested_loops, [ROWS]),
    *in_both_forms("pieces", pieces, [ROWS, LENGTHS]),
    *in_both_forms("shuffled", shuffled, [ROWS, ORDER]),
    *in_both_forms("previous", from_previous, [ROWS]),
    Case("gradient", gradient_of_loop, [ROWS], only_static="its shape lists need a length"),
    *in_both_forms("never", never_turns, [ROWS, np.int32(0)]),
    Case("repeats", repeats, [ROWS, np.int32(4), np.int32(2)]),
    Case("no_repeats", repeats, [ROWS, np.int32(0), np.int32(2)]),
    Case("closed", control_flow_v1()(closed), [ROWS]),
    Case("stack", stack_machine, [ROWS]),
    Case("persist", values_persist, [ROWS, ORDER]),
    Case(
        "scatter_sized",
        lambda x, order: stacked(
            raw.TensorListScatterV2(tensor=x, indices=order, element_shape=[3], num_elements=8)
        ),
        [ROWS, ORDER],
    ),
    Case("optionals", optionals, [ROWS, np.array(True)]),
    Case(
        "uneven_stack",
        uneven_stack,
        [ROWS],
        only_dynamic="it is refused when compiling",
        refused_at_run="differ in shape",
    ),
    Case("second_version", second_version, [ROWS, ORDER]),
    Case(
        "past_the_end",
        lambda x, i: tf.TensorArray(F32, 2).write(i, x).stack(),
        [ROWS, np.int32(2)],
        refused_at_run="index 2 is out of range for a list of size 2",
    ),
)
