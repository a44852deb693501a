"""Tables of TensorFlow Lite operators, each held to the reference kernels. Integers must be equal.

The cases of a table share artifacts, with static and with dynamic shapes. The quick tier takes the
static ones.
"""

import functools
import runpy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import numpy.typing as npt
import pytest

from harness.commands import ROOT, compile_model, run_artifact
from harness.compare import Array, assert_match, of_whole_model
from harness.devices import Device, devices_in_turn, target_flags
from harness.lite import LiteModel, Operand, Resolver, constant, fed, interpret

OPERATORS_PER_ARTIFACT = 24
# States must carry over from one call to the next.
CALLS = 2
# These are held to the optimized kernels. The reference one of the last leaves a channel out.
WITHOUT_REFERENCE_KERNEL = {
    *("CEIL", "CUMSUM", "ELU", "RFFT2D", "ROUND", "SEGMENT_SUM"),
    "LOCAL_RESPONSE_NORMALIZATION",
}


@dataclass(frozen=True)
class Operator:
    name: str
    kind: str
    # None leaves an input out, and a plain value is a constant.
    inputs: Sequence[Any]
    outputs: Sequence[Operand]
    options: Any = None
    _: KW_ONLY
    intermediates: Sequence[Operand] = ()
    only_static: bool = False
    # The interpreter would round the activations of such a case too, so it gets float weights.
    is_hybrid: bool = False
    # For an operator that the interpreter lacks, a function of the inputs' values.
    formula: Callable[..., Sequence[Array]] | None = None

    def operands(self) -> list[Operand | None]:
        return [x if x is None or isinstance(x, Operand) else constant(x) for x in self.inputs]

    def add_to(self, model: LiteModel) -> None:
        def add(role: str, operands: Sequence[Operand | None]) -> list[int]:
            return [
                -1 if operand is None else model.add_tensor(f"{self.name}_{role}{n}", operand)
                for n, operand in enumerate(operands)
            ]

        outputs = add("out", self.outputs)
        inputs, intermediates = add("in", self.operands()), add("mid", self.intermediates)
        model.add_operator(self.kind, inputs, outputs, self.options, intermediates)
        for output in outputs:
            model.expose(output)

    @functools.cached_property
    def expected(self) -> Mapping[str, Array]:
        if self.is_hybrid:
            floats = [operand and operand.dequantized() for operand in self.operands()]
            return replace(self, inputs=floats, is_hybrid=False).expected
        self.add_to(model := LiteModel())
        if self.formula:
            values = self.formula(*(operand.value for operand in self.operands() if operand))
            return of_whole_model(dict(zip(model.outputs, values, strict=True)))
        optimized = Resolver.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        resolver = optimized if self.kind in WITHOUT_REFERENCE_KERNEL else Resolver.BUILTIN_REF
        return interpret(model.to_bytes(), model.inputs, resolver, CALLS)


def check_operators(
    cases: Sequence[Operator],
    devices: Sequence[Device],
    dynamic_shapes: bool,
    folders: pytest.TempPathFactory,
    more_targets: Sequence[Device] = (),
) -> None:
    model = LiteModel(dynamic_shapes)
    for case in cases:
        case.add_to(model)
    file = model.save(folders.mktemp(cases[0].name) / "model.tflite")
    artifact = compile_model(file, *target_flags([*devices, *more_targets]))
    failures = []
    for device in devices:
        flags = device.flag, f"--repeat={CALLS}"
        found = run_artifact(artifact, model.inputs, model.outputs, *flags, under=device.launcher())
        for case in cases:
            try:
                assert_match(found, case.expected)
            except (AssertionError, RuntimeError, ValueError) as failure:
                failures.append(f"{case.name} on {device.name}: {failure}")
    if failures:
        raise AssertionError("\n".join([*failures, f"the files are in {file.parent}"]))


def list_checks(table: Sequence[Operator]) -> Iterator[Any]:
    for dynamic in False, True:
        cases = [case for case in table if not (dynamic and case.only_static)]
        for number, start in enumerate(range(0, len(cases), OPERATORS_PER_ARTIFACT)):
            group = cases[start : start + OPERATORS_PER_ARTIFACT]
            devices = devices_in_turn(group[0].name, 2 * number + dynamic)
            yield pytest.param(
                functools.partial(check_operators, group, devices, dynamic),
                id=f"from_{group[0].name}-{'dynamic' if dynamic else 'static'}",
                marks=pytest.mark.slow if dynamic else (),
            )


def operator_test(*cases: Operator) -> Callable[..., None]:
    """Returns the test of these cases. Give it a name that starts with `test_`."""
    if len({case.name for case in cases}) != len(cases):
        raise ValueError("two cases have the same name")

    def test(check: Callable[..., None], tmp_path_factory: pytest.TempPathFactory) -> None:
        check(tmp_path_factory)

    pytest.mark.parametrize("check", list(list_checks(cases)))(test)
    vars(test)["operators"] = cases
    return test


def every_operator() -> Iterator[Operator]:
    for file in sorted((ROOT / "test/e2e/lite/operators").glob("test_*.py")):
        for test in runpy.run_path(str(file)).values():
            yield from getattr(test, "operators", ())


def limits_of(dtype: Any) -> Any:
    return np.iinfo(dtype)


class DrawQuantized:
    """Random quantized tensors, whose real values span about -`reach` to `reach`."""

    def __init__(self, seed: int = 0) -> None:
        self.random = np.random.default_rng(seed)

    def floats(self, *shape: int) -> Array:
        return self.random.standard_normal(shape).astype(np.float32)

    def integers(self, dtype: npt.DTypeLike, *shape: int) -> Array:
        limits = limits_of(dtype)
        return np.asarray(self.random.integers(limits.min, limits.max, shape, endpoint=True), dtype)

    def quantization(self, dtype: npt.DTypeLike, reach: float = 3) -> tuple[float, int]:
        limits = limits_of(dtype)
        scale = reach * self.random.uniform(0.7, 1.3) / 2 ** (limits.bits - 1)
        offset = 0 if limits.bits == 16 else int(self.random.integers(-40, 40))
        return scale, (limits.min + limits.max + 1) // 2 + offset

    def fed(self, dtype: npt.DTypeLike, *shape: int, reach: float = 3) -> Operand:
        if np.dtype(dtype) == np.float32:
            return fed(self.floats(*shape) * np.float32(reach / 3))
        return fed(self.integers(dtype, *shape), *self.quantization(dtype, reach))

    def sweep(self, dtype: npt.DTypeLike, reach: float = 3) -> Operand:
        """Every byte, or int16 in steps that meet all remainders."""
        if np.dtype(dtype) == np.float32:
            return fed(np.linspace(-reach, reach, 101, dtype=np.float32))
        limits = limits_of(dtype)
        values = [*range(limits.min, limits.max, 1 if limits.bits == 8 else 29), 0, limits.max]
        return fed(np.array(values, dtype), *self.quantization(dtype, reach))

    def result(self, dtype: npt.DTypeLike, reach: float = 3) -> Operand:
        value = np.zeros((), dtype)
        if value.dtype == np.float32:
            return Operand("result", value)
        return Operand("result", value, *self.quantization(dtype, reach))


def like(operand: Operand) -> Operand:
    """A result with the type and the quantization of `operand`."""
    return replace(operand, role="result", value=np.zeros((), operand.value.dtype))
