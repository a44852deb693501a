"""Runs tfaot's conformance suite on this machine's devices, and prints a report.

The exit status is 0 if every case gives TensorFlow's result on every device that was tried.
Where PyTorch can use a card, products and models are also timed against its libraries.
"""

# Each bundle starts here. It may import only Python's own modules.

from __future__ import annotations

import argparse
import ast
import json
import math
import os
import platform
import re
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

# Only a hang takes this long.
TIMEOUT_SECONDS = 900
TIMED_RUNS = 20
SIMULATOR = "SIMULATOR, not hardware"
# NumPy's code for a type, and its name and code in `struct`. A complex number is two values.
TYPES = {
    "b1": ("bool", "?"),
    "f2": ("float16", "e"),
    "f4": ("float32", "f"),
    "f8": ("float64", "d"),
    "V2": ("bfloat16", "H"),
    "c8": ("complex64", "f"),
    "c16": ("complex128", "d"),
    **{f"i{2**n}": (f"int{8 * 2**n}", code) for n, code in enumerate("bhiq")},
    **{f"u{2**n}": (f"uint{8 * 2**n}", code) for n, code in enumerate("BHIQ")},
}

Json = Any


class RunError(RuntimeError):
    """Says why something could not be timed."""


class Tensor(NamedTuple):
    dtype: str
    shape: list[int]
    values: list[float]


def split_npy(file: Path) -> tuple[Json, bytes]:
    """The header and the values of version 1 in C order, which NumPy and artifacts write."""
    contents = file.read_bytes()
    (length,) = struct.unpack_from("<H", contents, 8)
    return ast.literal_eval(contents[10 : 10 + length].decode()), contents[10 + length :]


def read_npy(file: Path) -> Tensor:
    header, contents = split_npy(file)
    dtype, code = TYPES[header["descr"][1:]]
    values = [value for (value,) in struct.iter_unpack(f"<{code}", contents)]
    if dtype == "bfloat16":  # The upper half of a float32.
        values = [struct.unpack("<f", struct.pack("<I", int(bits) << 16))[0] for bits in values]
    return Tensor(dtype, list(header["shape"]), values)


def difference(found: Tensor, wanted: Tensor, index: Json) -> str:
    """Empty if they match, by the rule of test/e2e/harness/compare.py."""
    if (found.dtype, found.shape) != (wanted.dtype, wanted.shape):
        return f"is {found.dtype}{found.shape}, but TensorFlow gives {wanted.dtype}{wanted.shape}"
    peak = max([index["smallest_peak"], *(abs(v) for v in wanted.values if math.isfinite(v))])
    allowed = index["tolerances"].get(wanted.dtype, 0) * peak
    for place, b in enumerate(wanted.values):
        a = found.values[place]
        if not (a == b or abs(a - b) <= allowed or (math.isnan(a) and math.isnan(b))):
            return f"has {a} at element {place}, but TensorFlow gives {b}"
    return ""


def execute(run: Json, *flags: str) -> subprocess.CompletedProcess[str]:
    command = [f"./{run['artifact']}", *flags]
    try:
        return subprocess.run(
            command, capture_output=True, errors="replace", timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, -1, "", str(error))


def input_flags(run: Json, device: str) -> list[str]:
    return [f"--device={device}", *(f"--input={n}={file}" for n, file in run["inputs"].items())]


def ending(done: subprocess.CompletedProcess[str]) -> str:
    return f"exit status {done.returncode}: {' '.join(done.stderr.split())}"


def check(run: Json, device: str, index: Json, scratch: Path) -> dict[str, str]:
    """Returns what is wrong with each case of the run, which is empty for one that passes."""
    names = [name for outputs in run["cases"].values() for name in outputs]
    files = {name: scratch / f"{number}.npy" for number, name in enumerate(names)}
    done = execute(run, *input_flags(run, device), *(f"--output={n}={files[n]}" for n in names))
    if run["refusal"]:
        is_refused = done.returncode == 1 and re.search(run["refusal"], done.stderr, re.DOTALL)
        problem = f"expected an error that matches {run['refusal']!r}, but got {ending(done)}"
        return dict.fromkeys(run["cases"], "" if is_refused else problem)
    if done.returncode != 0:
        return dict.fromkeys(run["cases"], ending(done))

    problems = dict.fromkeys(run["cases"], "")
    for case, outputs in run["cases"].items():
        for name, file in outputs.items():
            if problem := difference(read_npy(files[name]), read_npy(Path(file)), index):
                problems[case] = f"{name} {problem}"
    return problems


def measure(run: Json, *flags: str) -> Json:
    done = execute(run, *flags, "--json")
    if done.returncode != 0:
        raise RunError(ending(done))
    return json.loads(done.stdout)


def time_model(run: Json, device: str) -> str:
    template = "median {median_ms:.2f} ms, first run {first_ms:.1f} ms, loading {load_ms:.1f} ms"
    return template.format(**measure(run, *input_flags(run, device), f"--bench={TIMED_RUNS}"))


def kernel_ms(run: Json, *flags: str) -> float:
    """The mean time of a run's kernels, without its copies."""
    report = measure(run, *flags, f"--bench={TIMED_RUNS}", "--profile")
    return float(sum(row["ms"] for row in report["profile"]))


def describe_product(product: Json, milliseconds: float) -> str:
    gigaflops = 2e-6 * math.prod(product["shape"]) / milliseconds
    return f"{milliseconds:.3f} ms, {gigaflops:.0f} GFLOP/s"


def time_product(product: Json, device: str) -> str:
    return f"{describe_product(product, kernel_ms(product, f'--device={device}'))}, not checked"


def print_time(timer: Callable[[Json, str], str], run: Json, device: str) -> None:
    try:
        print(f"  {run['artifact']}: {timer(run, device)}", flush=True)
    except RunError as error:
        print(f"  {run['artifact']}: not timed: {error}", flush=True)


def race_pytorch(device: str, artifacts: list[str]) -> str:
    """Returns why not, if it did not. A PyTorch that does not know a card may crash on it."""
    if device.startswith("opencl"):
        return "it cannot use OpenCL"
    done = subprocess.run(
        [sys.executable, "-m", "bench.torch_race", device, *artifacts],
        stderr=subprocess.PIPE,
        errors="replace",
        env={**os.environ, "NVIDIA_TF32_OVERRIDE": "0"},
    )
    last_words = done.stderr.strip().rpartition("\n")[2]
    return "" if done.returncode == 0 else last_words or f"exit status {done.returncode}"


def report_speed(device: Json, models: list[str], index: Json, times_cpu: bool) -> None:
    nature = nature_of(device)
    if nature == SIMULATOR or ("CPU" in nature and not times_cpu):
        print("  not compared with PyTorch: it is no real GPU")
        return
    products = [product["artifact"] for product in index["products"]]
    if reason := race_pytorch(device["name"], products + models):
        print(f"  not compared with PyTorch: {reason}", flush=True)
        for product in index["products"]:
            print_time(time_product, product, device["name"])


def nature_of(device: Json) -> str:
    """What really executes the kernels."""
    kind = device["name"].partition(":")[0]
    is_stand_in = kind in ("cuda", "amd") and "TFAOT_SIMULATE" in os.environ
    if is_stand_in or "simulat" in device["description"].lower():
        return SIMULATOR
    if kind == "opencl":
        return "OpenCL on the CPU" if "it is the CPU" in (device["reason"] or "") else "OpenCL"
    return "CPU" if kind == "cpu" else "GPU hardware"


def report_on(device: Json, index: Json, times_cpu: bool) -> bool:
    print(f"\n{device['name']} [{nature_of(device)}] {device['description']}", flush=True)
    start, total, failed = time.monotonic(), 0, 0
    models = []
    for run in index["runs"]:
        with tempfile.TemporaryDirectory() as scratch:
            problems = check(run, device["name"], index, Path(scratch))
        total += len(problems)
        for case, problem in problems.items():
            if problem:
                failed += 1
                print(f"  FAILED {run['artifact']} {case}: {problem}", flush=True)
        if run["timed"] and not any(problems.values()):
            print_time(time_model, run, device["name"])
            models.append(run["artifact"])
    print(f"  {total - failed} of {total} cases pass, in {time.monotonic() - start:.1f} s")
    sys.stdout.flush()
    if models or index["products"]:
        report_speed(device, models, index, times_cpu)
    return failed == 0


def run_suite(wanted: str, times_cpu: bool) -> bool:
    index = json.loads(Path("index.json").read_text())
    runs = index["runs"] + index["products"]
    for run in runs:
        Path(run["artifact"]).chmod(0o755)
    listing = execute(runs[0], "--list-devices", "--json")
    if listing.returncode != 0:
        sys.exit(f"error: cannot start an artifact in {Path.cwd()} (see TMPDIR): {ending(listing)}")

    print(f"{index['compiler']} for {index['targets']}, on {platform.platform()}")
    usable = []
    for device in json.loads(listing.stdout)["devices"]:
        if wanted not in ("", device["name"], device["name"].partition(":")[0]):
            continue
        if device["usable"]:
            usable.append(device)
        else:
            print(f"not tried: {device['name']} {device['description']}".strip(), end="")
            print(f": {device['reason']}")
    if not usable:
        sys.exit("error: no such device is usable")
    return sum(not report_on(device, index, times_cpu) for device in usable) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="", help="only these, as in amd, cuda:1 or cpu")
    parser.add_argument("--time-cpu", action="store_true", help="time a CPU as if it were a card")
    arguments = parser.parse_args()
    # The artifacts start in another folder, where a relative path would find no driver.
    if paths := os.environ.get("LD_LIBRARY_PATH"):
        os.environ["LD_LIBRARY_PATH"] = ":".join(str(Path(p).resolve()) for p in paths.split(":"))
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(sys.argv[0]) as bundle:
        bundle.extractall(folder)
        os.chdir(folder)
        sys.exit(0 if run_suite(arguments.device, arguments.time_cpu) else 1)


if __name__ == "__main__":
    main()
