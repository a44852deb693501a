"""Runs programs on devices, and shrinks those that go wrong."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from differential.program import UNFIT, Program, draw_program
from harness import guarded
from harness.commands import tfaot
from harness.compare import assert_match
from harness.devices import Device, target_flags
from harness.graphs import merge

PROGRAMS_PER_ARTIFACT = 10


@dataclass(frozen=True)
class Finding:
    program: Program
    device: Device
    problem: str

    def save(self, folder: Path) -> None:
        graph, inputs, outputs = self.program.built
        folder.mkdir(parents=True, exist_ok=True)
        graph.save(folder / "model.pb")
        for name, value in (inputs | outputs).items():
            np.save(folder / f"{name.rpartition('/')[2]}.npy", value)

    def __str__(self) -> str:
        return f"seed {self.program.seed} on {self.device.name}: {self.problem}\n{self.program}"


def try_together(programs: Sequence[Program], devices: Sequence[Device]) -> dict[Device, str]:
    """Says what is wrong on each device where something is."""
    graphs, feeds, results = zip(*(program.built for program in programs), strict=True)
    graph = merge(graphs)
    inputs, expected = ({k: v for d in each for k, v in d.items()} for each in (feeds, results))
    problems = {}
    with tempfile.TemporaryDirectory() as folder:
        model, artifact = graph.save(Path(folder, "model.pb")), Path(folder, "model")
        # The GPUs' simulators and Oclgrind check accesses themselves.
        is_guarded = all(d.kind.startswith("cpu") and not d.emulator for d in devices)
        flags = *target_flags(devices), *graph.flags(), *(guarded.FLAGS if is_guarded else ())
        compiled = tfaot(model, "-o", artifact, *flags)
        if is_guarded and compiled.status == 0:
            artifact = guarded.link(artifact)
        for device in devices:
            try:
                compiled.succeeded()
                if is_guarded:
                    assert_match(guarded.run(artifact, device.kind, inputs, expected), expected)
                else:
                    assert_match(device.run(artifact, inputs, expected), expected)
            except AssertionError as failure:
                problems[device] = str(failure).partition(" from: ")[0][:600]
    return problems


def shrink(finding: Finding) -> Finding:
    """Finds the earliest tensor that is wrong by itself, and then feeds as much as it can."""

    def attempt(program: Program) -> bool:
        nonlocal finding
        if problem := try_together([program], [finding.device]).get(finding.device):
            finding = Finding(program, finding.device, problem)
        return problem is not None

    whole = finding.program
    any(attempt(replace(whole, outputs=[n])) for n in whole.needed() if not whole.is_fed(n))
    for number in reversed(finding.program.needed()):
        program = finding.program
        if number in program.needed() and not (program.is_fed(number) or number in program.outputs):
            attempt(replace(program, cuts=program.cuts | {number}))
    return finding


def is_valid(program: Program, devices: Sequence[Device] = ()) -> bool:
    """A few steps that TensorFlow runs eagerly it will not put in a graph."""
    try:
        graph = program.built[0]
    except UNFIT:
        return False
    # docs/limits.md says that the gradient of a TensorFlow 1 loop is refused.
    if any(node.op == "StackV2" for node in graph.definition.node):
        return False
    return all(device.has_float64 for device in devices) or not graph.has_float64()


def search(seeds: range, devices: Sequence[Device]) -> Iterator[tuple[int, list[Finding]]]:
    """For each artifact, gives how many programs it had, and the findings."""
    for start in range(0, len(seeds), PROGRAMS_PER_ARTIFACT):
        drawn = map(draw_program, seeds[start : start + PROGRAMS_PER_ARTIFACT])
        programs = [program for program in drawn if is_valid(program, devices)]
        findings = []
        if shared := try_together(programs, devices):
            for program in programs:
                for device, problem in list(try_together([program], list(shared)).items())[:1]:
                    findings.append(shrink(Finding(program, device, problem)))
            device, problem = next(iter(shared.items()))
            findings = findings or [Finding(programs[0], device, f"only with the next: {problem}")]
        yield len(programs), findings
