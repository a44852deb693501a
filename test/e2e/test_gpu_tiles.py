"""Every tile that a GPU's contraction may take, on sizes that it does not divide."""

from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import WRONG_USAGE, compile_model, tfaot
from harness.compare import assert_match
from harness.devices import DEVICES, devices_in_turn, target_flags
from harness.draw import Draw
from harness.graphs import merge
from harness.table import Case, Trial

draw = Draw()
FILTER = draw.floats(3, 3, 24, 36)
ODD_FILTER = draw.floats(3, 3, 18, 35)
REFUSAL = tfaot("model.pb", "--gpu-tile=none")
TILES = REFUSAL.stderr.partition("choose from ")[2].splitlines()[0].split(", ")


def product(name, left, right, **options):
    factors = [draw.floats(*left), draw.floats(*right)]
    return Case(name, lambda a, b: tf.matmul(a, b, **options), factors)


def convolution(name, weights, image, padding):
    return Case(name, lambda x: tf.nn.conv2d(x, weights, 1, padding) + 1, [image])


def spoiled(*shape):
    x = draw.floats(*shape)
    x[0, 2, 3, 1], x[1, 4, 0, 17] = np.nan, np.inf
    return x


# Each has more than one tile along both sides, and more than two steps.
PRODUCTS = [
    product("cells", (131, 140), (140, 132)),
    product("transposed_cells", (140, 132), (133, 140), transpose_a=True, transpose_b=True),
    product("elements", (129, 131), (131, 130)),
]
CONVOLUTIONS = [
    convolution("even", FILTER, draw.floats(1, 12, 14, 24), "SAME"),
    convolution("odd", ODD_FILTER, spoiled(2, 11, 9, 18), "VALID"),
]


def test_unknown_tile_is_refused_with_the_choices():
    REFUSAL.refused("no tile 'none'.*128x128", [WRONG_USAGE])


def trials_for(tile):
    if not tile.startswith("winograd"):
        return [Trial(case, dynamic_shapes=False) for case in [*PRODUCTS, CONVOLUTIONS[0]]]
    dynamic = [replace(case, name=f"dynamic_{case.name}") for case in CONVOLUTIONS]
    return [Trial(case, case.name.startswith("dynamic")) for case in CONVOLUTIONS + dynamic]


def devices_for(tile):
    """The simulated chips have room for every tile, which an OpenCL device may not."""
    turn = TILES.index(tile)
    simulated = [device for device in DEVICES if device.is_simulated]
    own = [simulated[turn % len(simulated)]] if simulated else []
    gpus = [d for d in devices_in_turn("tiles", turn) if not d.kind.startswith("cpu")]
    return list(dict.fromkeys(own + gpus)) or pytest.skip("no GPU is among the devices")


@pytest.mark.parametrize("tile", TILES)
def test_each_tile_matches_tensorflow(tile, tmp_path):
    devices, trials = devices_for(tile), trials_for(tile)
    graph = merge(trial.graph for trial in trials)
    inputs = {name: value for trial in trials for name, value in trial.inputs.items()}
    expected = graph.evaluate(inputs)
    model = graph.save(tmp_path / "model.pb")
    artifact = compile_model(model, *target_flags(devices), f"--gpu-tile={tile}")
    for device in devices:
        assert_match(device.run(artifact, inputs, expected), expected)
