"""A seeded random graph, with the value that TensorFlow gives each of its tensors.

Two right answers differ by rounding, which a comparison or a cancellation can blow up. So each
value has two shadows, disturbed in opposite directions as rounding might. A step whose shadows
drift from it is not taken, and what is left stays within the tolerance of a whole model.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

import differential.family_moves  # noqa: F401
from differential.dice import Dice
from differential.moves import MOVES, Function, Move, Rounding
from differential.openings import as_floats, draw_case, scramble
from harness.compare import TOLERANCES, Array, peak
from harness.graphs import Graph, control_flow_v1, trace
from harness.table import Trial

MOST_ELEMENTS = 60_000
MOST_RANK = 5
DISTURBANCE = 3e-6
MOST_DRIFT = TOLERANCES["float32"] / 3
UNFIT = (ValueError, LookupError, TypeError, NotImplementedError, tf.errors.OpError)


@dataclass(frozen=True)
class Node:
    """An input has no function."""

    label: str
    value: Array
    shadows: tuple[Array, Array]
    partial_shape: Sequence[int | None]
    function: Function | None = None
    operands: Sequence[int] = ()
    # The same in ops that TensorFlow can run, if it cannot run `function`.
    reference: Function | None = None


def make_some_dynamic(dice: Dice, value: Array, dynamic_share: float) -> list[int | None]:
    return [None if dice.chance(dynamic_share) else size for size in value.shape]


def draw_input(dice: Dice, nodes: Sequence[Node], dynamic_share: float) -> Node:
    shape = dice.pick(nodes).value.shape if nodes and dice.chance(0.7) else dice.shape()
    value = dice.floats(*shape)
    if value.size > MOST_ELEMENTS:
        return draw_input(dice, nodes, dynamic_share)
    if value.size and dice.chance(0.06):
        value.flat[dice.between(0, value.size - 1)] = dice.pick((np.nan, np.inf, -np.inf, 1e12))
    return Node("input", value, (value, value), make_some_dynamic(dice, value, dynamic_share))


def draw_noise(dice: Dice, value: Array, others: Sequence[Array] = ()) -> Array:
    scale = DISTURBANCE * max(map(peak, [value, *others]))
    return np.asarray(np.sign(dice.floats(*value.shape)) * scale)


def draw_opening(dice: Dice, is_dynamic: bool) -> list[Node]:
    """The inputs of a table's case, and then one of its results. It may be empty."""
    case = draw_case(dice)
    trial = Trial(case, bool(case.only_dynamic) or (is_dynamic and not case.only_static))
    results = list(trial.expected.values())
    chosen = dice.between(0, len(results) - 1)
    # Halves have a wider tolerance than what follows them.
    if results[chosen].dtype.name.endswith("float16") or results[chosen].ndim >= MOST_RANK:
        return []
    nodes, restorers = [], []
    for wanted, spec in zip(trial.values, trial.specs, strict=True):
        stored, restore = scramble(dice, wanted)
        shape = make_some_dynamic(dice, stored, not spec.shape.is_fully_defined())
        nodes.append(Node("input", stored, (stored, stored), shape))
        restorers.append(restore)

    def call(ops: Function, *inputs: tf.Tensor) -> tf.Tensor:
        operands = (restore(x) for restore, x in zip(restorers, inputs, strict=True))
        return as_floats(tf.identity(tf.nest.flatten(ops(*operands))[chosen]))

    function = functools.partial(call, case.function)
    reference = functools.partial(call, case.reference or case.function)
    value = np.asarray(as_floats(tf.constant(results[chosen])))
    noise, shape = draw_noise(dice, value), make_some_dynamic(dice, value, is_dynamic)
    with np.errstate(over="ignore"):
        shadows = np.asarray(value + noise), np.asarray(value - noise)
    return [*nodes, Node(case.name, value, shadows, shape, function, range(len(nodes)), reference)]


def take_step(dice: Dice, move: Move, nodes: Sequence[Node], dynamic_share: float) -> Node | None:
    floats = [number for number, node in enumerate(nodes) if node.value.dtype == np.float32]
    # Mostly the newest values, which makes chains, and now and then an older one, for diamonds.
    recent = floats[-1] if dice.chance(0.7) else dice.pick(floats)
    operands = [recent, dice.pick(floats)][: move.arity]
    values = [nodes[number].value for number in operands]
    if not move.takes_nan and not all(np.isfinite(value).all() for value in values):
        return None
    function = move.choose(dice, *values)

    def apply(arguments: Sequence[Array]) -> Array:
        return np.asarray(function(*map(tf.constant, arguments)))

    value = apply(values)
    if value.size > MOST_ELEMENTS or value.ndim > MOST_RANK or peak(value) > 1e30:
        return None
    # Whether products that overflow sum to infinity or to NaN depends on their order.
    if math.prod(map(peak, values)) > 1e36:
        return None
    noise = draw_noise(dice, value, values) * (move.rounding != Rounding.NONE)
    first, second = (
        apply([nodes[number].shadows[side] for number in operands]) + sign * noise
        for side, sign in enumerate((1, -1))
    )
    for shadow in first, second:
        limit = MOST_DRIFT * peak(value)
        if shadow.shape != value.shape or not np.allclose(shadow, value, 0, limit, equal_nan=True):
            return None
    shape = make_some_dynamic(dice, value, dynamic_share)
    return Node(move.choose.__name__, value, (first, second), shape, function, operands)


@dataclass(frozen=True)
class Program:
    seed: int
    nodes: Sequence[Node]
    outputs: Sequence[int]
    has_old_control_flow: bool
    # Steps whose values are fed instead, once it has been shrunk.
    cuts: frozenset[int] = frozenset()

    def is_fed(self, number: int) -> bool:
        return number in self.cuts or not self.nodes[number].function

    def needed(self) -> list[int]:
        needed = set(self.outputs)
        for number in reversed(range(len(self.nodes))):
            if number in needed and not self.is_fed(number):
                needed.update(self.nodes[number].operands)
        return sorted(needed)

    def fed(self) -> list[int]:
        return [number for number in self.needed() if self.is_fed(number)]

    def traced(self, function_of: Callable[[Node], Function | None]) -> Graph:
        def compute(*inputs: tf.Tensor) -> list[tf.Tensor]:
            tensors: dict[int, Any] = dict(zip(self.fed(), inputs, strict=True))
            for number in self.needed():
                if (function := function_of(self.nodes[number])) and number not in tensors:
                    tensors[number] = function(*(tensors[n] for n in self.nodes[number].operands))
            return [tensors[number] for number in self.outputs]

        fed = [self.nodes[number] for number in self.fed()]
        specs = [tf.TensorSpec(node.partial_shape, node.value.dtype) for node in fed]
        with control_flow_v1() if self.has_old_control_flow else contextlib.nullcontext():
            return trace(compute, specs, f"seed{self.seed}")

    @functools.cached_property
    def built(self) -> tuple[Graph, dict[str, Array], dict[str, Array]]:
        """The graph, its inputs and its outputs."""
        graph = self.traced(lambda node: node.function)
        inputs = graph.feed(*(self.nodes[number].value for number in self.fed()))
        values = (self.nodes[number].value for number in self.outputs)
        outputs = dict(zip(graph.outputs, values, strict=True))
        reference = self.traced(lambda node: node.reference or node.function)
        return graph, inputs, reference.with_rounding_bounds(inputs, outputs)

    def __str__(self) -> str:
        def spell(number: int) -> str:
            node = self.nodes[number]
            call = f"input{node.partial_shape}" if self.is_fed(number) else node.label
            operands = "" if self.is_fed(number) else str(list(node.operands))
            return f"  {number}: {call}{operands} -> {list(node.value.shape)}"

        return "\n".join([*map(spell, self.needed()), f"  returns {list(self.outputs)}"])


def draw_program(seed: int) -> Program:
    dice = Dice(seed)
    dynamic_share = dice.pick((0, 0, 0.3, 1))
    nodes = draw_opening(dice, dynamic_share > 0) if dice.chance(0.3) else []
    for _ in range(0 if nodes else dice.between(1, 3)):
        nodes.append(draw_input(dice, nodes, dynamic_share))
    wanted = len(nodes) + dice.between(3, 12)
    for _ in range(10 * wanted):
        if len(nodes) < wanted:
            with contextlib.suppress(*UNFIT), np.errstate(all="ignore"):
                nodes += filter(None, [take_step(dice, dice.pick(MOVES), nodes, dynamic_share)])
    read = {number for node in nodes for number in node.operands}
    ends = [number for number, node in enumerate(nodes) if node.function and number not in read]
    extras = [dice.between(0, len(nodes) - 1) for _ in range(dice.pick((0, 0, 1, 2)))]
    return Program(seed, nodes, (ends[-3:] or [0]) + extras, dice.chance(0.5))
