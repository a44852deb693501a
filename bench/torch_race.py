"""Times a bundle's products and models against cuBLAS and cuDNN, or AMD's libraries, in PyTorch.

bench/run_bundle.py starts it in the unpacked bundle, with the name of a device. It needs no NumPy.
"""

from __future__ import annotations

import copy
import ctypes
import json
import math
import statistics
import struct
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from torch import Tensor, nn

from bench.bundle_tensors import read_npy, split_npy
from bench.run_bundle import (
    TIMED_RUNS,
    Json,
    RunError,
    describe_product,
    input_flags,
    kernel_ms,
    measure,
)
from bench.torch_twins import TWINS, ConvRelu

ROUNDS = 5
# cuDNN tries its algorithms in the first of them.
WARM_UP_RUNS = 3
# As long as an artifact's, so that the clocks rise alike.
WARM_UP_SECONDS = 0.2
# tfaot's speed as a share of the libraries'. The first is for cubes from this size on.
PRODUCT_GOAL, LARGE_PRODUCT = 0.85, 2048
MODEL_GOALS = {"resnet50": 1.0}

# Returns the milliseconds of one run.
Turn = Callable[[], float]


def find_device(name: str) -> torch.device:
    kind, _, number = name.partition(":")
    if kind == "cpu":
        return torch.device("cpu")
    built_for = "amd" if torch.version.hip else "cuda" if torch.version.cuda else "the CPU"
    if built_for != kind:
        sys.exit(f"PyTorch {torch.__version__} is built for {built_for}, not for {kind}")
    if int(number) >= torch.cuda.device_count():
        sys.exit(f"PyTorch {torch.__version__} does not find this card")
    torch.cuda.set_device(int(number))
    return torch.device("cuda", int(number))


def wait(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize()


def captured(work: Callable[[], object], device: torch.device) -> tuple[Callable[[], object], str]:
    """As a CUDA graph where that can be, so that Python's overhead is not timed. Says which."""
    if device.type != "cuda":
        return work, "no graph"
    stream = torch.cuda.Stream()
    wait(device)
    with torch.cuda.stream(stream):
        for _ in range(WARM_UP_RUNS):
            work()
    wait(device)
    graph = torch.cuda.CUDAGraph()
    try:
        with torch.cuda.graph(graph, stream=stream):
            work()
    except RuntimeError:
        return work, "no graph, so Python's overhead counts"
    return graph.replay, "in a graph"


class Transfers:
    """The copies of a run, between the device and pinned memory."""

    def __init__(self, inputs: list[Tensor], device: torch.device) -> None:
        self._pins = device.type == "cuda"
        self._sources = [x.pin_memory() if self._pins else x for x in inputs]
        self.inputs = [x.to(device, copy=True) for x in inputs]
        self.output: Tensor = None

    def upload(self) -> None:
        for index, source in enumerate(self._sources):
            self.inputs[index].copy_(source, non_blocking=True)

    def download(self, result: Tensor) -> None:
        if self.output is None:
            self.output = torch.empty_like(result, device="cpu", pin_memory=self._pins)
        self.output.copy_(result, non_blocking=True)


def wall_ms(work: Callable[[], object], device: torch.device) -> float:
    start = time.perf_counter()
    work()
    wait(device)
    return 1e3 * (time.perf_counter() - start)


def repeated(run: Turn) -> list[float]:
    end = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < end:
        run()
    return [run() for _ in range(TIMED_RUNS)]


def race(ours: Turn, theirs: Turn) -> tuple[float, float, float]:
    """Both times, and our speed as a share of theirs. Each goes first in every other round."""
    rounds = []
    for number in range(ROUNDS):
        times = {turn: turn() for turn in ((theirs, ours) if number % 2 else (ours, theirs))}
        rounds.append((times[ours], times[theirs], times[theirs] / times[ours]))
    our_ms, their_ms, share = (statistics.median(row[i] for row in rounds) for i in range(3))
    return our_ms, their_ms, share


def verdict(share: float, goal: float | None, device: torch.device) -> str:
    speed = f"{share:.0%} of its speed"
    if goal is None or device.type == "cpu":
        return speed
    return f"{speed} (goal {goal:.0%}: {'met' if share >= goal else 'MISSED'})"


def write_matrix(file: Path, matrix: Tensor) -> None:
    header = repr({"descr": "<f4", "fortran_order": False, "shape": tuple(matrix.shape)}) + "\n"
    values = ctypes.string_at(matrix.data_ptr(), matrix.numel() * matrix.element_size())
    file.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + values)


def require_close(found: Tensor, wanted: Tensor, index: Json) -> None:
    error = float((found - wanted).abs().max() / wanted.abs().max())
    if not error <= index["tolerances"]["float32"]:
        raise RunError(f"the results differ by {error:.1e} of their peak")


def race_product(product: Json, name: str, device: torch.device, index: Json) -> str:
    """Both sides make the copies of a run, and time only the kernels between them."""
    rows, depth, columns = product["shape"]
    factors = [torch.randn(rows, depth), torch.randn(depth, columns)]
    transfers = Transfers(factors, device)
    result = torch.empty(rows, columns, device=device)
    multiply, _ = captured(lambda: torch.mm(*transfers.inputs, out=result), device)

    def run() -> float:
        transfers.upload()
        if device.type == "cpu":
            milliseconds = wall_ms(multiply, device)
            transfers.download(result)
            return milliseconds
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        multiply()
        end.record()
        transfers.download(result)
        wait(device)
        return float(start.elapsed_time(end))

    write_matrix(Path("a.npy"), factors[0])
    write_matrix(Path("b.npy"), factors[1])
    flags = [f"--device={name}", "a.npy", "b.npy"]
    measure(product, *flags, "--output=product.npy")
    _, values = split_npy(Path("product.npy"))
    run()
    found = torch.frombuffer(bytearray(values), dtype=torch.float32).view(rows, columns)
    require_close(found, transfers.output, index)

    ours, theirs, share = race(
        lambda: kernel_ms(product, *flags), lambda: statistics.mean(repeated(run))
    )
    goal = PRODUCT_GOAL if min(product["shape"]) >= LARGE_PRODUCT else None
    return (
        f"{describe_product(product, ours)}; PyTorch {describe_product(product, theirs)}; "
        f"{verdict(share, goal, device)}"
    )


def variants(
    model: nn.Module, inputs: list[Tensor], device: torch.device
) -> Iterator[tuple[str, nn.Module, list[Tensor]]]:
    """Each way to run the model: its name, a copy of the model on the device, and its inputs."""
    if inputs[0].dim() != 4:
        yield "as it is", model.to(device), inputs
        return
    can_fuse = device.type == "cuda" and any(isinstance(m, ConvRelu) for m in model.modules())
    for is_fused in (False, True) if can_fuse else (False,):
        for name, layout in (("NCHW", torch.contiguous_format), ("NHWC", torch.channels_last)):
            variant = copy.deepcopy(model).to(device, memory_format=layout)
            for layer in variant.modules():
                if isinstance(layer, ConvRelu):
                    layer.is_fused = is_fused
            laid_out = [x.contiguous(memory_format=layout) for x in inputs]
            yield f"{name}, fused" if is_fused else name, variant, laid_out


class Runner:
    """A model with its copies. It owns the tensors that its graph uses."""

    def __init__(self, model: nn.Module, inputs: list[Tensor], device: torch.device) -> None:
        self._model, self._device = model, device
        self._transfers = Transfers(inputs, device)
        self._replay, self.manner = captured(self._work, device)

    def output(self) -> Tensor:
        wall_ms(self._replay, self._device)
        return self._transfers.output.clone()

    def median_ms(self) -> float:
        return statistics.median(repeated(lambda: wall_ms(self._replay, self._device)))

    def _work(self) -> None:
        self._transfers.upload()
        self._transfers.download(self._model(*self._transfers.inputs))


def race_model(run: Json, name: str, device: torch.device, index: Json) -> str:
    """Both sides time whole runs, with their copies. PyTorch runs in the way that suits it best."""
    twin = TWINS[run["artifact"]]
    (expected,) = (read_npy(Path(files["values"])) for files in run["cases"]["outputs"].values())
    reference, runners = None, {}
    for way, model, inputs in variants(twin.build().eval(), twin.draw_inputs(), device):
        try:
            runner = Runner(model, inputs, device)
            output = runner.output()
            reference = output if reference is None else reference
            require_close(output, reference, index)
        except RuntimeError as error:
            print(f"    {run['artifact']}: PyTorch fails as {way}: {first_line(error)}")
        else:
            runners[f"{way}, {runner.manner}"] = runner
    if reference is None:
        raise RunError("PyTorch cannot run it")
    if reference.numel() != math.prod(expected.shape):
        raise RunError(f"PyTorch's twin gives {list(reference.shape)}, not {expected.shape}")

    way, best = min(runners.items(), key=lambda item: item[1].median_ms())
    flags = [*input_flags(run, name), f"--bench={TIMED_RUNS}"]
    ours, theirs, share = race(lambda: float(measure(run, *flags)["median_ms"]), best.median_ms)
    goal = MODEL_GOALS.get(run["artifact"])
    return f"{ours:.3f} ms; PyTorch {theirs:.3f} ms ({way}); {verdict(share, goal, device)}"


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def main() -> None:
    """Takes a device, and the artifacts to time on it."""
    name, *artifacts = sys.argv[1:]
    device = find_device(name)
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    where = "the CPU" if device.type == "cpu" else torch.cuda.get_device_name(device)
    print(f"  against PyTorch {torch.__version__} on {where}, in float32 without TF32:", flush=True)
    index = json.loads(Path("index.json").read_text())
    # The models come first, since the race is cut off when its time is up.
    for entries, contest in ((index["runs"], race_model), (index["products"], race_product)):
        for entry in (entry for entry in entries if entry["artifact"] in artifacts):
            try:
                outcome = contest(entry, name, device, index)
            except RuntimeError as error:
                outcome = f"NOT COMPARED: {first_line(error)}"
            print(f"    {entry['artifact']}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
