"""A graph may open with a case from the tables of ops, which brings in every op that there is.

The case keeps its inputs, since many ops take only certain ones. But they reach it through a change
of layout, and its result goes on into other moves, so it is fused as in no table.
"""

import functools
import importlib
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from differential.dice import Dice
from differential.moves import Function
from harness.commands import ROOT
from harness.compare import Array
from harness.table import Case


@functools.cache
def cases_by_family() -> list[list[Case]]:
    files = sorted(ROOT.glob("test/e2e/ops/test_*.py"))
    modules = (importlib.import_module(f"ops.{file.stem}") for file in files)
    families = (
        [case for test in vars(module).values() for case in getattr(test, "table", ())]
        for module in modules
    )
    return list(filter(None, families))


def draw_case(dice: Dice) -> Case:
    while True:
        case = dice.pick(dice.pick(cases_by_family()))
        hits_fault = case.rusticl_fault or case.has_long_loops
        if not (case.refused_at_compile or case.refused_at_run or hits_fault):
            return case


def scramble(dice: Dice, value: Array) -> tuple[Array, Function]:
    """Returns another array, and the function that makes `value` of it."""
    if value.ndim == 0:
        return value[None], lambda x: x[0]
    order, axis = dice.order(value.ndim), dice.axis(value)
    forms: Sequence[tuple[Array, Function]] = (
        (value.transpose(np.argsort(order)), lambda x: tf.transpose(x, order)),
        (np.flip(value, axis), lambda x: x[(slice(None),) * axis + (slice(None, None, -1),)]),
        (value.repeat(2, -1), lambda x: x[..., ::2]),
        (np.roll(value, -1, 0), lambda x: tf.concat([x[-1:], x[:-1]], 0)),
    )
    stored, restore = dice.pick(forms)
    return np.ascontiguousarray(stored), restore


def as_floats(result: tf.Tensor) -> tf.Tensor:
    if result.dtype.is_complex:
        result = tf.stack([tf.math.real(result), tf.math.imag(result)])
    return tf.cast(result, tf.float32)
