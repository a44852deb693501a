import pytest

from differential.quantized import GRAPHS_PER_ARTIFACT, check_seeds


@pytest.mark.parametrize(
    "turn", [0, *(pytest.param(turn, marks=pytest.mark.slow) for turn in range(1, 9))]
)
def test_random_quantized_graphs_give_the_reference_kernels_bits(turn, tmp_path):
    check_seeds(turn * GRAPHS_PER_ARTIFACT, tmp_path)
