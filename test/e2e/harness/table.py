"""Tables of small cases, each held to TensorFlow with fixed and with open shapes.

    draw = Draw()
    WEIGHTS = draw.floats(5, 4)

    test_products = table_test(
        Case("two_inputs", tf.matmul, [draw.floats(3, 5), draw.floats(5, 4)]),
        Case("weights", lambda x: tf.matmul(x, WEIGHTS), [draw.floats(3, 5)]),
        Case("unequal_depths", tf.matmul, [draw.floats(3, 5), draw.floats(4, 4)],
             only_open="TensorFlow will not build it", refused_at_run="MatMul.*5.*4"),
    )

A case's inputs are fed through placeholders, so they cannot be folded; what its function captures
is a constant. The function returns a tensor or a sequence of them. The tests are named as in
`test_products[weights-open-cpu:avx2]`, and a failure prints the command that replays it.

Starting the compiler costs more than a case does, so cases share artifacts. If a shared artifact
fails to compile or run, the test named `together` fails, and each case is tried alone so that only
the guilty ones fail with it.
"""

import functools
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
MOST_INTERPRETED_ELEMENTS = 10_000


@dataclass(frozen=True)
class Case:
    name: str  # letters, digits and underscores
    function: Callable[..., Any]
    inputs: Sequence[Array]
    _: KW_ONLY
    # Why the case cannot run with open shapes, or with fixed ones.
    only_fixed: str = ""
    only_open: str = ""
    # A regular expression for the error. What is refused at run time TensorFlow must refuse too.
    refused_at_compile: str = ""
    refused_at_run: str = ""
    # The fault of that driver that the case runs into.
    not_on_rusticl: str = ""
    # Ops that compute the same, for a form that TensorFlow's CPU kernels lack, such as NCHW.
    reference: Callable[..., Any] | None = None


class Trial:
    """A case with its shapes fixed or open."""

    def __init__(self, case: Case, open_shapes: bool) -> None:
        self.case = case
        self.values = [np.asarray(value) for value in case.inputs]
        self.specs = [
            tf.TensorSpec([None] * value.ndim if open_shapes else value.shape, value.dtype)
            for value in self.values
        ]

    @functools.cached_property
    def graph(self) -> Graph:
        return trace(self.case.function, self.specs, self.case.name)

    @functools.cached_property
    def has_float64(self) -> bool:
        return self.graph.has_float64()

    def runs_on(self, devices: Sequence[Device]) -> bool:
        if self.case.not_on_rusticl and any(device.driver == "rusticl" for device in devices):
            return False
        return all(device.has_float64 for device in devices) or not self.has_float64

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
        trials = [trial for trial in self._candidates if trial.runs_on(self._devices)]
        if not trials:
            pytest.skip("the device can run none of these cases")
        return trials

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


def check_match(
    trial: Trial, shared: Artifact, alone: Artifact, device: Device, folders: pytest.TempPathFactory
) -> None:
    if not trial.runs_on([device]):
        pytest.skip(trial.case.not_on_rusticl or "the device has no float64")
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
    ran.refused(trial.case.refused_at_run)


Check = Callable[[pytest.TempPathFactory], object]


def trials_of(cases: Sequence[Case], open_shapes: bool) -> list[Trial]:
    return [
        Trial(case, open_shapes)
        for case in cases
        if not (case.only_fixed if open_shapes else case.only_open)
    ]


def groups_of(trials: Sequence[Trial]) -> Iterator[Sequence[Trial]]:
    """The trials that give results, in groups that share an artifact."""
    matching = [t for t in trials if not (t.case.refused_at_compile or t.case.refused_at_run)]
    for start in range(0, len(matching), CASES_PER_ARTIFACT):
        yield matching[start : start + CASES_PER_ARTIFACT]


def by_types(devices: Sequence[Device]) -> list[list[Device]]:
    """A device without float64 needs an artifact of its own."""
    parts = [[d for d in devices if d.has_float64 == has] for has in (True, False)]
    return [part for part in parts if part]


def list_refusals(trial: Trial, shapes: str) -> Iterator[tuple[str, Check]]:
    case = trial.case
    parts = by_types(devices_in_turn(case.name, shapes == "open"))
    if case.refused_at_compile:
        alone = Artifact([trial], parts[0])
        yield f"{case.name}-{shapes}", functools.partial(check_compile_refusal, trial, alone)
    elif case.refused_at_run:
        for devices in parts:
            alone = Artifact([trial], devices)
            for device in devices:
                check = functools.partial(check_run_refusal, trial, alone, device)
                yield f"{case.name}-{shapes}-{device.name}", check


def list_checks(cases: Sequence[Case], open_shapes: bool) -> Iterator[tuple[str, Check]]:
    shapes = "open" if open_shapes else "fixed"
    trials = trials_of(cases, open_shapes)
    for trial in trials:
        yield from list_refusals(trial, shapes)

    for number, group in enumerate(groups_of(trials)):
        in_turn = devices_in_turn(cases[0].name, 2 * number + open_shapes)
        largest = max((value.size for trial in group for value in trial.values), default=0)
        if largest > MOST_INTERPRETED_ELEMENTS and not CHOSEN:
            in_turn = [device for device in in_turn if not device.is_interpreted]
        for devices in by_types(in_turn):
            shared = Artifact(group, devices)
            for trial in group:
                alone = Artifact([trial], devices)
                for device in devices:
                    check = functools.partial(check_match, trial, shared, alone, device)
                    yield f"{trial.case.name}-{shapes}-{device.name}", check
            for device in devices:
                run = functools.partial(shared.outputs, device)
                yield f"together{number}-{shapes}-{device.name}", run


def table_test(*cases: Case) -> Callable[..., None]:
    """Returns the test of these cases. Give it a name that starts with `test_`."""
    if len({case.name for case in cases}) != len(cases):
        raise ValueError("two cases have the same name")
    checks = dict([*list_checks(cases, open_shapes=False), *list_checks(cases, open_shapes=True)])

    @pytest.mark.parametrize("name", checks)
    def test(name: str, tmp_path_factory: pytest.TempPathFactory) -> None:
        checks[name](tmp_path_factory)

    # Random graphs and the fuzzers borrow them.
    vars(test)["table"] = cases
    return test
