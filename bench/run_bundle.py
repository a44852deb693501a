"""Runs tfaot's conformance suite on this machine's devices, and prints a report.

Where PyTorch can use a card, products and models are also timed against its libraries. The
products' tuners then say which schedules beat the defaults.
The exit status is 1 if a case does not give TensorFlow's result, and otherwise 3 if time ran out
before every case had run.
"""

# Each bundle starts here. It may import only Python's own modules.

from __future__ import annotations

import argparse
import json
import math
import os
import platform
import re
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.bundle_tensors import difference, read_npy

BUNDLE = Path(__file__).resolve().parents[1]
CONTENTS = "contents.tar.xz"
DEFAULT_MINUTES = 8.0
# Of the time limit, this is kept for ending the last processes and removing the files.
CLEANING_SHARE = 0.02
# The most that timing may take of a device's time.
TIMING_SHARE = 0.5
# The same for tuning, of what is left then.
TUNING_SHARE = 0.3
# On a card, only a hang takes this long.
HANG_SECONDS = 120
# Most of a case's time goes to starting the driver, which several processes can do at once.
DEFAULT_JOBS = min(4, os.cpu_count() or 1)
PASSED, FAILED, UNFINISHED = 0, 1, 3
TIMED_RUNS = 20
SIMULATOR = "SIMULATOR, not hardware"
HARDWARE, VULKAN_GPU, OPENCL_GPU = "GPU hardware", "Vulkan", "OpenCL"
PORTABLE = {"vulkan": VULKAN_GPU, "opencl": OPENCL_GPU}

Json = Any


class RunError(RuntimeError):
    """Says why something could not be timed."""


class OutOfTimeError(RunError):
    def __init__(self) -> None:
        super().__init__("time ran out")


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def share(self, fraction: float) -> Deadline:
        return Deadline(fraction * self.seconds_left())

    def run(
        self, command: list[str], hang_seconds: float = math.inf, **options: Any
    ) -> subprocess.CompletedProcess[str]:
        """Every process starts here, so none outlasts the deadline."""
        seconds = min(self.seconds_left(), hang_seconds)
        if seconds <= 0:
            raise OutOfTimeError
        timeout = seconds if math.isfinite(seconds) else None
        try:
            return subprocess.run(command, errors="replace", timeout=timeout, **options)
        except (OSError, subprocess.TimeoutExpired) as error:
            if self.seconds_left() <= 0:
                raise OutOfTimeError from None
            return subprocess.CompletedProcess(command, -1, "", str(error))


UNLIMITED = Deadline(math.inf)


def execute(run: Json, deadline: Deadline, *flags: str) -> subprocess.CompletedProcess[str]:
    # Without a limit the device may well be a simulator, which is slow.
    hang_seconds = HANG_SECONDS if math.isfinite(deadline.seconds_left()) else math.inf
    return deadline.run([f"./{run['artifact']}", *flags], hang_seconds, capture_output=True)


def input_flags(run: Json, device: str) -> list[str]:
    return [f"--device={device}", *(f"--input={n}={file}" for n, file in run["inputs"].items())]


def ending(done: subprocess.CompletedProcess[str]) -> str:
    return f"exit status {done.returncode}: {' '.join(done.stderr.split())}"


def check(run: Json, device: str, deadline: Deadline, scratch: Path) -> dict[str, str]:
    """Returns what is wrong with each case of the run, which is empty for one that passes."""
    names = [name for outputs in run["cases"].values() for name in outputs]
    files = {name: scratch / f"{number}.npy" for number, name in enumerate(names)}
    output_flags = [f"--output={name}={file}" for name, file in files.items()]
    done = execute(run, deadline, *input_flags(run, device), *output_flags)
    if run["refusal"]:
        is_refused = done.returncode == 1 and re.search(run["refusal"], done.stderr, re.DOTALL)
        problem = f"expected an error that matches {run['refusal']!r}, but got {ending(done)}"
        return dict.fromkeys(run["cases"], "" if is_refused else problem)
    if done.returncode != 0:
        return dict.fromkeys(run["cases"], ending(done))

    problems = dict.fromkeys(run["cases"], "")
    for case, outputs in run["cases"].items():
        for name, expected in outputs.items():
            paths = files[name], Path(expected["values"]), Path(expected["bounds"])
            if problem := difference(*map(read_npy, paths)):
                problems[case] = f"{name} {problem}"
    return problems


def measure(run: Json, *flags: str, deadline: Deadline = UNLIMITED) -> Json:
    done = execute(run, deadline, *flags, "--json")
    if done.returncode != 0:
        raise RunError(ending(done))
    return json.loads(done.stdout)


def time_model(run: Json, device: str, deadline: Deadline) -> str:
    template = "median {median_ms:.2f} ms, first run {first_ms:.1f} ms, loading {load_ms:.1f} ms"
    flags = *input_flags(run, device), f"--bench={TIMED_RUNS}"
    return template.format(**measure(run, *flags, deadline=deadline))


def kernel_ms(run: Json, *flags: str, deadline: Deadline = UNLIMITED) -> float:
    """The mean time of a run's kernels, without its copies."""
    report = measure(run, *flags, f"--bench={TIMED_RUNS}", "--profile", deadline=deadline)
    return float(sum(row["ms"] for row in report["profile"]))


def describe_product(product: Json, milliseconds: float) -> str:
    gigaflops = 2e-6 * math.prod(product["shape"]) / milliseconds
    return f"{milliseconds:.3f} ms, {gigaflops:.0f} GFLOP/s"


def time_product(product: Json, device: str, deadline: Deadline) -> str:
    milliseconds = kernel_ms(product, f"--device={device}", deadline=deadline)
    return f"{describe_product(product, milliseconds)}, not checked"


def tune(tuner: Json, device: str, deadline: Deadline) -> str:
    """Gives the whole file, so that the report is all that has to come back."""
    done = execute(tuner, deadline, f"--device={device}", "-o", "tuning.json")
    if done.returncode != 0:
        raise RunError(ending(done))
    text = Path("tuning.json").read_text().strip()
    schedules = json.loads(text)["schedules"]
    saved = sum(schedule["default_ms"] - schedule["tuned_ms"] for schedule in schedules)
    warnings = [line for line in done.stderr.splitlines() if line.startswith("warning")]
    return "\n    ".join([f"{len(schedules)} schedules save {saved:.3f} ms", *warnings, text])


def print_time(
    timer: Callable[[Json, str, Deadline], str], run: Json, device: str, deadline: Deadline
) -> None:
    try:
        print(f"  {run['artifact']}: {timer(run, device, deadline)}", flush=True)
    except RunError as error:
        print(f"  {run['artifact']}: not timed: {error}", flush=True)


def race_pytorch(device: str, artifacts: list[str], deadline: Deadline) -> str:
    """Returns why not, if it did not. A PyTorch that does not know a card may crash on it."""
    if interface := PORTABLE.get(device.partition(":")[0]):
        return f"it cannot use {interface}"
    command = [sys.executable, "-m", "bench.torch_race", device, *artifacts]
    env = {**os.environ, "NVIDIA_TF32_OVERRIDE": "0", "PYTHONPATH": python_path()}
    try:
        done = deadline.run(command, stderr=subprocess.PIPE, env=env)
    except OutOfTimeError as error:
        return f"{error} before the last race"
    last_words = done.stderr.strip().rpartition("\n")[2]
    return "" if done.returncode == 0 else last_words or f"exit status {done.returncode}"


def python_path() -> str:
    """The bundle holds the modules of the race."""
    return os.pathsep.join(filter(None, [str(BUNDLE), os.environ.get("PYTHONPATH")]))


def report_speed(
    device: Json, models: list[Json], products: list[Json], deadline: Deadline
) -> None:
    for model in models:
        print_time(time_model, model, device["name"], deadline)
    artifacts = [run["artifact"] for run in models + products]
    # Should PyTorch hang, some time is left to time tfaot alone.
    if reason := race_pytorch(device["name"], artifacts, deadline.share(0.9)):
        print(f"  not compared with PyTorch: {reason}", flush=True)
        for product in products:
            print_time(time_product, product, device["name"], deadline)


def nature_of(device: Json) -> str:
    """What really executes the kernels."""
    kind = device["name"].partition(":")[0]
    is_stand_in = kind in ("cuda", "amd") and "TFAOT_SIMULATE" in os.environ
    if is_stand_in or "simulat" in device["description"].lower():
        return SIMULATOR
    if kind in PORTABLE:
        is_software = re.search("it is (the CPU|a software device)", device["reason"] or "")
        return f"{PORTABLE[kind]} on the CPU" if is_software else PORTABLE[kind]
    return "CPU" if kind == "cpu" else HARDWARE


class Tally:
    """Runs cases on one device, and prints each failure."""

    def __init__(self, device: str, deadline: Deadline) -> None:
        self._device, self._deadline = device, deadline
        self.passed = self.failed = self.left_out = 0

    def check_all(self, runs: list[Json], jobs: int) -> list[Json]:
        """Returns the runs that pass."""
        passing = []
        with ThreadPoolExecutor(jobs) as pool:
            for run, problems in pool.map(self._check, runs):
                self.left_out += len(run["cases"]) - len(problems)
                for case, problem in problems.items():
                    self.passed += not problem
                    self.failed += bool(problem)
                    if problem:
                        print(f"  FAILED {run['artifact']} {case}: {problem}", flush=True)
                if problems and not any(problems.values()):
                    passing.append(run)
        return passing

    def _check(self, run: Json) -> tuple[Json, dict[str, str]]:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                return run, check(run, self._device, self._deadline, Path(scratch))
        except OutOfTimeError:
            return run, {}


def report_on(device: Json, index: Json, options: argparse.Namespace, deadline: Deadline) -> int:
    nature = nature_of(device)
    print(f"\n{device['name']} [{nature}] {device['description']}", flush=True)
    start, tally = time.monotonic(), Tally(device["name"], deadline)
    # Timing comes first, so that a slow driver cannot leave it without time.
    models = tally.check_all([run for run in index["runs"] if run["timed"]], jobs=1)
    if models or index["products"]:
        if nature == SIMULATOR or ("CPU" in nature and not options.time_cpu):
            print("  not compared with PyTorch: it is no real GPU")
        else:
            report_speed(device, models, index["products"], deadline.share(TIMING_SHARE))
            tuning_time = deadline.share(TUNING_SHARE)
            for tuner in index["tuners"]:
                print_time(tune, tuner, device["name"], tuning_time)
    # A refusal takes a process for one case, so those are the first to be left out.
    untimed = (run for run in index["runs"] if not run["timed"])
    tally.check_all(sorted(untimed, key=lambda run: bool(run["refusal"])), options.jobs)

    total = tally.passed + tally.failed + tally.left_out
    print(f"  {tally.passed} of {total} cases pass, in {time.monotonic() - start:.1f} s")
    if tally.left_out:
        print(f"  NOT RUN: {tally.left_out} cases, as time ran out; --minutes=inf runs them all")
    sys.stdout.flush()
    return FAILED if tally.failed else UNFINISHED if tally.left_out else PASSED


def best_devices(usable: list[Json]) -> list[Json]:
    """One card of each model, by its vendor's driver and by Vulkan, or else by OpenCL.

    Without a card, all devices.
    """
    for natures in (HARDWARE, VULKAN_GPU), (OPENCL_GPU,):
        if cards := [device for device in usable if nature_of(device) in natures]:
            return list({card["description"]: card for card in reversed(cards)}.values())[::-1]
    return usable


def choose_devices(listed: list[Json], wanted: str) -> list[Json]:
    named = [d for d in listed if wanted in ("", "all", d["name"], d["name"].partition(":")[0])]
    usable = [device for device in named if device["usable"]]
    chosen = usable if wanted else best_devices(usable)
    for device in (device for device in named if device not in chosen):
        reason = "--device=all includes it" if device["usable"] else device["reason"]
        print(f"not tried: {device['name']} {device['description']}".strip() + f": {reason}")
    return chosen


def run_suite(options: argparse.Namespace, deadline: Deadline) -> int:
    index = json.loads(Path("index.json").read_text())
    first = (index["runs"] + index["products"])[0]
    listing = execute(first, deadline, "--list-devices", "--json")
    if listing.returncode != 0:
        sys.exit(f"error: cannot start an artifact in {Path.cwd()} (see TMPDIR): {ending(listing)}")

    print(f"{index['compiler']} for {index['targets']}, on {platform.platform()}")
    if index["too_large"]:
        print(f"not packed, for their size: {', '.join(index['too_large'])}")
    devices = choose_devices(json.loads(listing.stdout)["devices"], options.device)
    if not devices:
        sys.exit("error: no such device is usable")
    statuses = [
        report_on(device, index, options, deadline.share(1 / (len(devices) - number)))
        for number, device in enumerate(devices)
    ]
    return FAILED if FAILED in statuses else max(statuses)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--device", default="", help="as in amd, cuda:1, cpu or all; by default, the cards")
    add("--minutes", type=float, default=DEFAULT_MINUTES, help="the limit; default: %(default)g")
    add("--jobs", type=int, default=DEFAULT_JOBS, help="cases at a time; default: %(default)d")
    add("--time-cpu", action="store_true", help="time a CPU as if it were a card")
    options = parser.parse_args()
    if not (options.minutes > 0 and options.jobs > 0):
        parser.error("--minutes and --jobs must be above 0")
    return options


def unpack(folder: str) -> None:
    with (
        zipfile.ZipFile(BUNDLE) as bundle,
        tarfile.open(None, "r|xz", bundle.open(CONTENTS)) as tar,
    ):
        # Later Pythons warn unless they are told which members to trust.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder)


def main() -> None:
    options = parse_arguments()
    deadline = Deadline(60 * options.minutes * (1 - CLEANING_SHARE))
    # The artifacts start in another folder, where a relative path would find no driver.
    if paths := os.environ.get("LD_LIBRARY_PATH"):
        os.environ["LD_LIBRARY_PATH"] = ":".join(str(Path(p).resolve()) for p in paths.split(":"))
    # Programs that run once would only push the user's own out of the cache.
    os.environ.setdefault("TFAOT_CACHE", "off")
    with tempfile.TemporaryDirectory() as folder:
        unpack(folder)
        os.chdir(folder)
        try:
            sys.exit(run_suite(options, deadline))
        except OutOfTimeError:
            print("error: time ran out before the devices were listed", file=sys.stderr)
            sys.exit(UNFINISHED)


if __name__ == "__main__":
    main()
