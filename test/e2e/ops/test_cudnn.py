"""TensorFlow runs these ops only on NVIDIA's GPUs, so the references follow cuDNN's manual."""

import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops

STEPS, BATCH, DEPTH, UNITS = 4, 3, 5, 6
LENGTHS = np.int32([4, 0, 2])


class Network:
    def __init__(self, mode, layers=1, directions=1, projection=0, dtype=np.float32):
        self.mode, self.layers, self.directions, self.dtype = mode, layers, directions, dtype
        self.gates = {"lstm": 4, "gru": 3}.get(mode, 1)
        self.width = projection or UNITS
        self.options = {
            "rnn_mode": mode,
            "direction": ["unidirectional", "bidirectional"][directions - 1],
            **({"num_proj": projection} if projection else {}),
        }
        self.cells = []
        for number in range(layers * directions):
            depth = DEPTH if number < directions else directions * self.width
            shapes = [(UNITS, depth)] * self.gates + [(UNITS, self.width)] * self.gates
            shapes += [(projection, UNITS)] if projection else []
            weights = [draw.floats(*shape, dtype=dtype) for shape in shapes]
            self.cells.append((weights, list(draw.floats(2 * self.gates, UNITS, dtype=dtype))))
        self.weights = [matrix for weights, _ in self.cells for matrix in weights]
        self.biases = [bias for _, biases in self.cells for bias in biases]
        self.parameters = np.concatenate([x.ravel() for x in self.weights + self.biases])

    def step(self, cell, x, h, c):
        (weights, biases), n = cell, self.gates
        fed = [x @ weights[g].T + biases[g] for g in range(n)]
        echo = [h @ weights[n + g].T + biases[n + g] for g in range(n)]
        sums = list(map(tf.add, fed, echo))
        if self.mode == "lstm":
            c = tf.sigmoid(sums[1]) * c + tf.sigmoid(sums[0]) * tf.tanh(sums[2])
            h = tf.sigmoid(sums[3]) * tf.tanh(c)
            return (h @ weights[-1].T if "num_proj" in self.options else h), c
        if self.mode == "gru":
            reset, update = map(tf.sigmoid, sums[:2])
            return (1 - update) * tf.tanh(fed[2] + reset * echo[2]) + update * h, c
        return (tf.tanh if self.mode == "rnn_tanh" else tf.nn.relu)(sums[0]), c

    def run_cell(self, number, x, h, c, lengths):
        """The backward direction is a forward one over reversed sequences."""

        def oriented(y):
            return tf.reverse_sequence(y, lengths, 0, 1) if number % self.directions else y

        x, outputs = oriented(x), []
        for time in range(STEPS):
            is_live = (time < lengths)[:, None]
            next_h, next_c = self.step(self.cells[number], x[time], h, c)
            h, c = tf.where(is_live, next_h, h), tf.where(is_live, next_c, c)
            outputs.append(h * tf.cast(is_live, h.dtype))
        return oriented(tf.stack(outputs)), h, c

    def unrolled(self, x, h, c, lengths):
        runs = []
        for first in range(0, len(self.cells), self.directions):
            numbers = range(first, first + self.directions)
            runs += [self.run_cell(n, x, h[n], c[n], lengths) for n in numbers]
            x = tf.concat([run[0] for run in runs[first:]], -1)
        return [x, tf.stack([run[1] for run in runs]), tf.stack([run[2] for run in runs])]

    def case(self, name, op, **options):
        count = len(self.cells)
        results = 3 if self.mode == "lstm" else 2
        is_ragged = op is raw.CudnnRNNV3

        def swapped(x):
            return x if options.get("time_major", True) else tf.transpose(x, [1, 0, 2])

        def relabeled(state, *sizes):
            """TensorFlow's kernel exchanges the sizes of a batch-major state, and moves nothing."""
            is_time_major = options.get("time_major", True)
            return state if is_time_major else tf.reshape(state, [*sizes, tf.shape(state)[2]])

        def function(x, h, c, lengths):
            h = tf.ensure_shape(h, [count, None, None])
            x, h, c = swapped(x), relabeled(h, -1, count), relabeled(c, -1, count)
            extra = {"sequence_lengths": lengths} if is_ragged else {}
            settings = self.options | options | extra
            outputs = op(input=x, input_h=h, input_c=c, params=self.parameters, **settings)
            return [swapped(outputs[0]), *(relabeled(y, count, -1) for y in outputs[1:results])]

        shapes = [(STEPS, BATCH, DEPTH), (count, BATCH, self.width), (count, BATCH, UNITS)]
        inputs = [draw.floats(*shape, dtype=self.dtype) for shape in shapes]
        inputs.append(LENGTHS if is_ragged else np.full(BATCH, STEPS, np.int32))
        return Case(name, function, inputs, reference=lambda *xs: self.unrolled(*xs)[:results])

    def conversions(self, name, to_vector, to_lists, **counts):
        sizes = {"num_layers": self.layers, "num_units": UNITS, "input_size": DEPTH}
        settings = sizes | self.options

        def lists(parameters):
            return to_lists(params=parameters, **counts, **settings)

        def function(parameters):
            """Within a function, the biases go by their name."""
            weights, biases = tf.function(lists, autograph=False)(parameters)
            size = raw.CudnnRNNParamsSize(T=tf.float32, S=tf.int64, **settings)
            return *lists(parameters), to_vector(weights=weights, biases=biases, **settings), size

        def reference(parameters):
            return self.weights, self.biases, parameters, np.int64([self.parameters.size])

        return Case(name, function, [self.parameters], reference=reference)


test_cudnn = table_test(
    Network("lstm", layers=2, directions=2).case("deep_lstm", raw.CudnnRNNV3, is_training=False),
    Network("lstm", layers=2, projection=2).case("projection", raw.CudnnRNNV3),
    Network("gru").case("batch_major_gru", raw.CudnnRNNV3, time_major=False, dropout=0.5),
    Network("lstm", layers=2).case("batch_major_layers", raw.CudnnRNNV3, time_major=False),
    Network("gru", directions=2).case("batch_major_directions", raw.CudnnRNNV3, time_major=False),
    Network("rnn_tanh", directions=2).case("tanh", raw.CudnnRNNV2, input_mode="auto_select"),
    Network("rnn_relu", dtype=np.float64).case("relu", raw.CudnnRNN),
    Network("rnn_tanh", layers=2, directions=2).conversions(
        "canonical", raw.CudnnRNNCanonicalToParams, raw.CudnnRNNParamsToCanonical, num_params=8
    ),
    Network("lstm", projection=2).conversions(
        "canonical_with_projection",
        raw.CudnnRNNCanonicalToParamsV2,
        raw.CudnnRNNParamsToCanonicalV2,
        num_params_weights=9,
        num_params_biases=8,
    ),
)
