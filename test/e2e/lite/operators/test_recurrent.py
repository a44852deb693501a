from dataclasses import replace

import numpy as np

from harness.lite import constant, options, result, state
from harness.lite_table import DrawQuantized, Operator, like, operator_test

draw = DrawQuantized(4)
TIME, BATCH, FEATURES, UNITS = 5, 2, 7, 20
FLOAT = result("float32")


def weights(mode, *shape):
    reach = 1.5 / np.sqrt(shape[-1])
    if mode == "float32":
        return constant(draw.floats(*shape) * np.float32(reach / 2))
    return constant(
        np.maximum(draw.integers("int8", *shape), -127), reach / 127 * draw.random.uniform(0.8, 1.2)
    )


def sequence(dtype, time_major):
    return draw.fed(dtype, *((TIME, BATCH) if time_major else (BATCH, TIME)), FEATURES)


class Lstm:
    """One direction. Its `parts` may be coupled, peephole, projection, norm and diagonal."""

    def __init__(self, mode, parts=""):
        self.mode, self.parts = mode, parts
        self.outputs = 9 if "projection" in parts else UNITS
        self.is_integer = mode == "int8"

    def gates(self, make, count=4):
        return [None if n == 0 and "coupled" in self.parts else make() for n in range(count)]

    def optional(self, part, operands):
        return operands if part in self.parts else [None] * len(operands)

    def vector(self, reach):
        if self.is_integer:
            return constant(draw.integers("int16", UNITS), reach / 2**15)
        return constant(draw.floats(UNITS) * np.float32(reach / 2))

    def bias(self, size=UNITS):
        values = draw.floats(size)
        return constant(np.int32(values * 3000), 1e-4) if self.is_integer else constant(values / 2)

    def parameters(self):
        recurrent = (UNITS,) if "diagonal" in self.parts else (UNITS, self.outputs)
        return [
            *self.gates(lambda: weights(self.mode, UNITS, FEATURES)),
            *self.gates(lambda: weights(self.mode, *recurrent)),
            *self.optional("peephole", self.gates(lambda: self.vector(1), 3)),
            *self.gates(self.bias),
            *self.optional("projection", [weights(self.mode, 9, UNITS), self.bias(9)]),
        ]

    def states(self, cell_power=-11):
        if not self.is_integer:
            return [state((BATCH, size), "float32") for size in (self.outputs, UNITS)]
        return [
            state((BATCH, self.outputs), "int8", 1 / 120, 4),
            state((BATCH, UNITS), "int16", 2.0**cell_power),
        ]


def lstm(
    mode, parts="", time_major=False, is_step=False, cell_power=-11, activation="TANH", **clips
):
    cell = Lstm(mode, parts)
    dtype = "int8" if cell.is_integer else "float32"
    x = draw.fed(dtype, BATCH, FEATURES) if is_step else sequence(dtype, time_major)
    states = cell.states(cell_power)
    norms = cell.optional("norm", cell.gates(lambda: cell.vector(2)))
    fields = {"fused_activation_function": activation, **clips}
    if not is_step:
        fields |= {"time_major": time_major, "diagonal_recurrent_tensors": "diagonal" in parts}
    sums = [result("int16", 2e-4 * (n + 2)) for n in range(4)]
    return Operator(
        "_".join(["step" if is_step else "lstm", mode, *parts.split(), *clips]),
        "LSTM" if is_step else "UNIDIRECTIONAL_SEQUENCE_LSTM",
        [x, *cell.parameters(), *states, *norms],
        [like(states[0])],
        options("LSTM" if is_step else "UnidirectionalSequenceLSTM", **fields),
        intermediates=[*sums, result("int8", 1 / 120, 4)] if cell.is_integer else [],
        is_hybrid=mode == "hybrid",
    )


def both_ways(name, merged, second_input="", time_major=False):
    """`second_input` is "weighted", or "backward" if it is that direction's input."""
    forward = Lstm("float32", "peephole projection")
    backward = Lstm("float32", "coupled projection")
    extra = [
        cell.gates(lambda: weights("float32", UNITS, FEATURES))
        if second_input == "weighted"
        else [None] * 4
        for cell in (forward, backward)
    ]
    x, y = (
        sequence("float32", time_major),
        sequence("float32", time_major) if second_input else None,
    )
    inputs = [
        x,
        *forward.parameters(),
        *backward.parameters(),
        *forward.states(),
        *backward.states(),
        y,
        *extra[0],
        *extra[1],
    ]
    settings = options(
        "BidirectionalSequenceLSTM",
        fused_activation_function="TANH",
        merge_outputs=merged,
        time_major=time_major,
    )
    return Operator(
        name, "BIDIRECTIONAL_SEQUENCE_LSTM", inputs, [FLOAT] * (1 if merged else 2), settings
    )


test_lstm = operator_test(
    lstm("float32"),
    lstm("float32", "coupled peephole", time_major=True, cell_clip=0.6),
    lstm("float32", "projection norm", proj_clip=0.3),
    lstm("float32", "diagonal", activation="RELU"),
    lstm("float32", "peephole projection", is_step=True),
    lstm("hybrid", "projection"),
    lstm("int8"),
    lstm("int8", "coupled", time_major=True, cell_power=-15),
    lstm("int8", "peephole", cell_power=-9, cell_clip=0.8),
    lstm("int8", "projection norm", proj_clip=0.5),
    lstm("int8", "norm", is_step=True),
    both_ways("both_ways", merged=False),
    both_ways("both_ways_weighted", merged=True, second_input="weighted", time_major=True),
    both_ways("both_ways_backward", merged=False, second_input="backward"),
)


def rnn_operands(mode):
    return [
        weights(mode, UNITS, FEATURES),
        weights(mode, UNITS, UNITS),
        draw.floats(UNITS),
        state((BATCH, UNITS), "float32"),
    ]


def two_way_rnn(name, time_major, merged, has_second):
    second = [sequence("float32", time_major), *(weights("float32", UNITS, FEATURES) for _ in "fb")]
    inputs = [
        sequence("float32", time_major),
        *rnn_operands("float32"),
        *rnn_operands("float32"),
        *(second if has_second else [None] * 3),
    ]
    settings = options(
        "BidirectionalSequenceRNN",
        fused_activation_function="TANH",
        time_major=time_major,
        merge_outputs=merged,
    )
    return Operator(
        name, "BIDIRECTIONAL_SEQUENCE_RNN", inputs, [FLOAT] * (1 if merged else 2), settings
    )


def svdf(mode):
    features, memory = 12, 4
    inputs = [
        draw.fed("float32", BATCH, FEATURES),
        weights(mode, features, FEATURES),
        weights(mode, features, memory),
        draw.floats(features // 2),
        state((BATCH, features * memory), "float32"),
    ]
    settings = options("SVDF", rank=2, fused_activation_function="RELU")
    case = Operator(f"svdf_{mode}", "SVDF", inputs, [FLOAT], settings, is_hybrid=mode == "hybrid")
    if mode != "int8":
        return case
    inputs = [
        draw.fed("int8", BATCH, FEATURES),
        inputs[1],
        constant(draw.integers("int16", features, memory) // 8, 2e-4),
        constant(np.int32(inputs[3] * 1e6), 4e-8),
        state((BATCH, features * memory), "int16", 2e-4),
    ]
    return replace(case, inputs=inputs, outputs=[draw.result("int8")])


test_rnn = operator_test(
    Operator(
        "rnn",
        "RNN",
        [draw.fed("float32", BATCH, FEATURES), *rnn_operands("float32")],
        [FLOAT],
        options("RNN", fused_activation_function="RELU"),
    ),
    *(
        Operator(
            f"sequence_{mode}",
            "UNIDIRECTIONAL_SEQUENCE_RNN",
            [sequence("float32", time_major), *rnn_operands(mode)],
            [FLOAT],
            options("SequenceRNN", fused_activation_function="TANH", time_major=time_major),
            is_hybrid=mode == "hybrid",
        )
        for mode, time_major in [("float32", True), ("hybrid", False)]
    ),
    two_way_rnn("two_ways", time_major=False, merged=True, has_second=False),
    two_way_rnn("two_inputs", time_major=True, merged=False, has_second=True),
    *map(svdf, ("float32", "hybrid", "int8")),
)
