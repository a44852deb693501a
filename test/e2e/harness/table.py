"""Tables of small cases, each held to TensorFlow with static and with dynamic shapes.

    draw = Draw()
    WEIGHTS = draw.floats(5, 4)

    test_products = table_test(
        Case("two_inputs", tf.matmul, [draw.floats(3, 5), draw.floats(5, 4)]),
        Case("weights", lambda x: tf.matmul(x, WEIGHTS), [draw.floats(3, 5)]),
        Case("unequal_depths", tf.matmul, [draw.floats(3, 5), draw.floats(4, 4)],
             only_dynamic="TensorFlow will not build it", refused_at_run="MatMul.*5.*4"),
    )

A case's inputs are fed through placeholders, so they cannot be folded; what its function captures
is a constant. The function returns a tensor or a sequence of them. The tests are named as in
`test_products[weights-dynamic-cpu:avx2]`, and a failure prints the command that replays it.

Starting the compiler costs more than a case does, so cases share artifacts. If a shared artifact
fails to compile or run, the test named `together` fails, and each case is tried alone so that only
the faulty ones fail with it.

The quick tier runs each table with one kind of shapes. The tests of the other kind are marked slow.
"""

import functools
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tensorflow as tf

from harness.commands import Outcome, compile_executable, execute, input_flags
from harness.compare import Array, assert_match
from harness.devices import CHOSEN, Device, devices_in_turn, target_flags
from harness.graphs import Graph, merge, trace

# More would save little, and one failure sends them all back to be compiled alone.
CASES_PER_ARTIFACT = 12
# Oclgrind takes minutes over larger inputs, so it gets them only if it was asked for.
MAX_INTERPRETED_ELEMENTS = 10_000
NO_FLOAT64 = "the model computes in float64, which this device lacks"


@dataclass(frozen=True)
class Case:
    name: str  # letters, digits and underscores
    function: Callable[..., Any]
    inputs: Sequence[Array]
    _: KW_ONLY
    # Why the case cannot run with dynamic shapes, or with static ones.
    only_static: str = ""
    only_dynamic: str = ""
    # A regular expression for the error. What is refused at run time TensorFlow must refuse too.
    refused_at_compile: str = ""
    refused_at_run: str = ""
    # The test of test_driver_faults.py that reproduces why this case cannot run on Rusticl.
    rusticl_fault: str = ""
    # Whether a work-item makes over 65,535 iterations, which llvmpipe does not finish.
    has_long_loops: bool = False
    # Ops that compute the same, for a form that TensorFlow's CPU kernels lack, such as NCHW.
    reference: Callable[..., Any] | None = None


class Trial:
    """A case with its shapes static or dynamic."""

    def __init__(self, case: Case, dynamic_shapes: bool) -> None:
        self.case = case
        self.values = [np.asarray(value) for value in case.inputs]
        self.specs = [
            tf.TensorSpec([None] * value.ndim if dynamic_shapes else value.shape, value.dtype)
            for value in self.values
        ]

    @functools.cached_property
    def graph(self) -> Graph:
        return trace(self.case.function, self.specs, self.case.name)

    @functools.cached_property
    def has_float64(self) -> bool:
        return self.graph.has_float64()

    def exceeds_types_of(self, devices: Sequence[Device]) -> bool:
        return not all(device.has_float64 for device in devices) and self.has_float64

    def hits_fault_of(self, devices: Sequence[Device]) -> bool:
        if self.case.has_long_loops and any(device.cuts_loops for device in devices):
            return True
        return bool(self.case.rusticl_fault) and any(d.driver == "rusticl" for d in devices)

    @functools.cached_property
    def inputs(self) -> dict[str, Array]:
        return self.graph.feed(*self.values)

    @functools.cached_property
    def expected(self) -> dict[str, Array]:
        if self.case.reference:
            return trace(self.case.reference, self.specs, self.case.name).evaluate(self.inputs)
        return self.graph.evaluate(self.inputs)


class Artifact:
    """Trials in one executable, which is compiled once and run once for each device."""

    def __init__(self, trials: Sequence[Trial], devices: Sequence[Device]) -> None:
        self._candidates = trials
        self._devices = devices
        self._compiled: tuple[Path, Outcome] | None = None
        self._runs: dict[Device, dict[str, Array] | AssertionError] = {}

    @functools.cached_property
    def _trials(self) -> list[Trial]:
        """Those that the devices would refuse stay out, unless there are no others."""
        trials = [t for t in self._candidates if not t.exceeds_types_of(self._devices)]
        return trials or list(self._candidates)

    def compile(self, folders: pytest.TempPathFactory) -> tuple[Path, Outcome]:
        if self._compiled is None:
            graph = merge(trial.graph for trial in self._trials)
            path = folders.mktemp(self._trials[0].case.name) / "model"
            model = graph.save(path.with_suffix(".pb"))
            self._compiled = (
                path,
                compile_executable(model, path, *target_flags(self._devices), *graph.flags()),
            )
        return self._compiled

    def outputs(self, device: Device, folders: pytest.TempPathFactory) -> dict[str, Array]:
        """Raises AssertionError if compiling or running failed."""
        if device not in self._runs:
            path, compiled = self.compile(folders)
            compiled.succeeded()
            inputs = {name: value for t in self._trials for name, value in t.inputs.items()}
            names = [name for trial in self._trials for name in trial.graph.outputs]
            try:
                self._runs[device] = device.run(path, inputs, names)
            except AssertionError as failure:
                self._runs[device] = failure
        result = self._runs[device]
        if isinstance(result, AssertionError):
            raise AssertionError(str(result))
        return result

    def is_refused_for_float64(self, device: Device, folders: pytest.TempPathFactory) -> bool:
        """Raises AssertionError on any other failure. Folding may remove a graph's float64."""
        try:
            self.outputs(device, folders)
        except AssertionError as failure:
            if NO_FLOAT64 in str(failure) and self._trials[0].exceeds_types_of([device]):
                return True
            raise
        return False


def check_match(
    trial: Trial, shared: Artifact, alone: Artifact, device: Device, folders: pytest.TempPathFactory
) -> None:
    if trial.exceeds_types_of([device]):
        if alone.is_refused_for_float64(device, folders):
            return
        shared = alone
    expected = trial.expected
    try:
        artifact, outputs = shared, shared.outputs(device, folders)
    except Exception:  # The test named `together` reports it.
        artifact, outputs = alone, None
    try:
        assert_match(outputs or alone.outputs(device, folders), expected)
    except AssertionError as failure:
        failure.add_note(f"its files are in {artifact.compile(folders)[0].parent}")
        raise


def check_compile_refusal(trial: Trial, alone: Artifact, folders: pytest.TempPathFactory) -> None:
    path, compiled = alone.compile(folders)
    compiled.refused(trial.case.refused_at_compile)
    assert not path.exists(), "a refusal left a file"


def check_run_refusal(
    trial: Trial, alone: Artifact, device: Device, folders: pytest.TempPathFactory
) -> None:
    with pytest.raises(tf.errors.OpError):
        trial.graph.evaluate(trial.inputs)
    path, compiled = alone.compile(folders)
    compiled.succeeded()
    ran = execute(*device.launcher(), path, device.flag, *input_flags(trial.inputs, path.parent))
    other_cause = f"|{NO_FLOAT64}" if trial.exceeds_types_of([device]) else ""
    ran.refused(trial.case.refused_at_run + other_cause)


Check = Callable[[pytest.TempPathFactory], object]


def trials_of(cases: Sequence[Case], dynamic_shapes: bool) -> list[Trial]:
    return [
        Trial(case, dynamic_shapes)
        for case in cases
        if not (case.only_static if dynamic_shapes else case.only_dynamic)
    ]


def groups_of(trials: Sequence[Trial]) -> Iterator[Sequence[Trial]]:
    """The trials that give results, in groups that share an artifact."""
    matching = [t for t in trials if not (t.case.refused_at_compile or t.case.refused_at_run)]
    for start in range(0, len(matching), CASES_PER_ARTIFACT):
        yield matching[start : start + CASES_PER_ARTIFACT]


def by_types(devices: Sequence[Device]) -> list[list[Device]]:
    """A device that cannot run some cases needs an artifact without them."""
    parts: dict[tuple[bool, bool], list[Device]] = {}
    for device in devices:
        parts.setdefault((device.has_float64, device.cuts_loops), []).append(device)
    return list(parts.values())


def shapes_name(dynamic_shapes: bool) -> str:
    return "dynamic" if dynamic_shapes else "static"


def list_refusals(trial: Trial, dynamic_shapes: bool) -> Iterator[tuple[str, Check]]:
    case, shapes = trial.case, shapes_name(dynamic_shapes)
    parts = by_types(devices_in_turn(case.name, dynamic_shapes))
    if case.refused_at_compile:
        alone = Artifact([trial], parts[0])
        yield f"{case.name}-{shapes}", functools.partial(check_compile_refusal, trial, alone)
    elif case.refused_at_run:
        for devices in parts:
            alone = Artifact([trial], devices)
            for device in devices:
                check = functools.partial(check_run_refusal, trial, alone, device)
                yield f"{case.name}-{shapes}-{device.name}", check


def list_matches(
    table: str, number: int, group: Sequence[Trial], dynamic_shapes: bool
) -> Iterator[tuple[str, Check]]:
    shapes = shapes_name(dynamic_shapes)
    in_turn = devices_in_turn(table, 2 * number + dynamic_shapes)
    largest = max((value.size for trial in group for value in trial.values), default=0)
    if largest > MAX_INTERPRETED_ELEMENTS and not CHOSEN:
        in_turn = [device for device in in_turn if not device.is_interpreted]
    for devices in by_types(in_turn):
        trials = [trial for trial in group if not trial.hits_fault_of(devices)]
        shared = Artifact(trials, devices)
        for trial in trials:
            alone = Artifact([trial], devices)
            for device in devices:
                check = functools.partial(check_match, trial, shared, alone, device)
                yield f"{trial.case.name}-{shapes}-{device.name}", check
        for device in devices if trials else ():
            run = functools.partial(shared.is_refused_for_float64, device)
            yield f"together{number}-{shapes}-{device.name}", run


def is_dynamic_in_quick_tier(cases: Sequence[Case]) -> bool:
    """The quick tier takes the kind of shapes that more cases can have. A hash breaks a tie."""
    static, dynamic = (sum(map(len, groups_of(trials_of(cases, kind)))) for kind in (False, True))
    # The low bits of this hash choose the devices.
    return dynamic > static if dynamic != static else bool(zlib.crc32(cases[0].name.encode()) >> 31)


def list_checks(cases: Sequence[Case], dynamic_shapes: bool) -> Iterator[Any]:
    """The parameters of the table's test. Each case has some that are not marked slow."""
    table = cases[0].name
    is_quick_kind = dynamic_shapes == is_dynamic_in_quick_tier(cases)

    def parameters(checks: Iterator[tuple[str, Check]], trials: Sequence[Trial]) -> Iterator[Any]:
        is_quick = is_quick_kind or any(t.case.only_static or t.case.only_dynamic for t in trials)
        for name, check in checks:
            yield pytest.param(check, id=name, marks=() if is_quick else pytest.mark.slow)

    trials = trials_of(cases, dynamic_shapes)
    for trial in trials:
        yield from parameters(list_refusals(trial, dynamic_shapes), [trial])
    for number, group in enumerate(groups_of(trials)):
        yield from parameters(list_matches(table, number, group, dynamic_shapes), group)


def table_test(*cases: Case) -> Callable[..., None]:
    """Returns the test of these cases. Give it a name that starts with `test_`."""
    if len({case.name for case in cases}) != len(cases):
        raise ValueError("two cases have the same name")
    checks = [*list_checks(cases, dynamic_shapes=False), *list_checks(cases, dynamic_shapes=True)]

    @pytest.mark.parametrize("check", checks)
    def test(check: Check, tmp_path_factory: pytest.TempPathFactory) -> None:
        check(tmp_path_factory)

    # Random graphs and the fuzzers borrow them.
    vars(test)["table"] = cases
    return test
