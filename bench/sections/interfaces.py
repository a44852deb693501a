"""What each way into a model costs: a call from Python or C, and the executable's file readers."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
from PIL import Image

import tfaot
from bench.case import Case
from bench.context import TFAOT, Context
from bench.engines import confine
from bench.markdown import figure, row, table, verdict
from bench.race import TIE, race, ratio
from bench.sections.limits import draw, tiny_case
from harness import commands
from harness.graphs import trace

PYTHON_MICROSECONDS = 5
PHOTO_SIZE = 4000, 3000
INPUT_SIDE = 224
TABLE_SHAPE = 100_000, 20


def mean_ms(run: Callable[[], object], runs: int) -> float:
    """Reading the clock for each run would take a tenth as long as a call does."""
    began = time.perf_counter()
    for _ in range(runs):
        run()
    return 1000 * (time.perf_counter() - began) / runs


def emit(context: Context, case: Case, kind: str, output: Path) -> Path:
    flags = f"--targets={context.targets}", f"--emit={kind}"
    commands.tfaot(case.model, *flags, "-o", output).succeeded()
    return output


def c_calls(context: Context, case: Case, library: Path) -> None:
    def build(name: str, *flags: str | Path) -> Path:
        source, program = commands.ROOT / f"bench/calls/{name}.c", context.scratch / name
        commands.execute("clang-22", "-O2", source, *flags, "-o", program).succeeded()
        return program

    def turn(program: Path, libraries: Path, runs: int) -> float:
        with case.model.open("rb") as graph:
            command = [*confine(1), str(program), str(runs)]
            env = {**os.environ, "LD_LIBRARY_PATH": str(libraries)}
            return float(subprocess.check_output(command, stdin=graph, env=env))

    real = Path(tf.__file__).parent
    names = "-l:libtensorflow_cc.so.2", "-l:libtensorflow_framework.so.2"
    client = build("libtensorflow", f"-I{real}/include", f"-L{real}", *names)
    (stand_in := context.scratch / "stand-in").mkdir()
    turns = {
        "The C API": partial(turn, build("c_api", f"-I{library.parent}", library), library.parent),
        "tfaot's libtensorflow": partial(
            turn, client, emit(context, case, "libtensorflow", stand_in)
        ),
        "TensorFlow's libtensorflow": partial(turn, client, real),
    }
    table("A call of the tiny model from C", "Through", "µs")
    for way, values in race(turns, context.rules).items():
        row(way, figure(1000 * statistics.median(values)))


def python_calls(context: Context, case: Case, library: Path) -> None:
    inputs = case.inputs()
    table("A call of the tiny model from Python", "Call", "µs", f"At most {PYTHON_MICROSECONDS}")
    with tfaot.load(library, threads=1) as model:
        ways = {
            "`model(x)`": partial(model, *inputs.values()),
            "`model(name=x)`": partial(model, **inputs),
            "`model.run(fetch, feeds)`": partial(model.run, "out0", inputs),
        }
        times = race({way: partial(mean_ms, call) for way, call in ways.items()}, context.rules)
    for way, values in times.items():
        microseconds = 1000 * statistics.median(values)
        row(way, figure(microseconds), verdict(microseconds <= PYTHON_MICROSECONDS))


def save_photo(path: Path) -> None:
    """Detail at every scale, which compresses about as a photograph does."""
    random = np.random.default_rng(0)
    width, height = PHOTO_SIZE
    pixels = np.zeros((height, width, 3), np.float32)
    for shrink, strength in (400, 0.5), (40, 0.3), (8, 0.14), (2, 0.06):
        noise = random.integers(0, 256, (height // shrink, width // shrink, 3), np.uint8)
        pixels += strength * np.asarray(Image.fromarray(noise).resize(PHOTO_SIZE))
    Image.fromarray(pixels.astype(np.uint8)).save(path, quality=92)


def with_pillow(path: Path) -> object:
    with Image.open(path) as photo:
        return np.asarray(photo.resize((INPUT_SIDE, INPUT_SIDE), Image.Resampling.BILINEAR), "f")


def readers(context: Context) -> None:
    """tfaot's time is that of a whole process, whose model only adds the numbers up."""
    photo, text, array = (context.scratch / name for name in ("a.jpg", "a.csv", "a.npy"))
    save_photo(photo)
    np.savetxt(text, draw(TABLE_SHAPE)[0], "%.6f", ",")
    np.save(array, draw((25_000_000,))[0])
    files: list[tuple[str, Path, tuple[int, ...], str, Callable[[], object]]] = [
        (
            "12-megapixel JPEG",
            photo,
            (1, INPUT_SIDE, INPUT_SIDE, 3),
            "Pillow",
            partial(with_pillow, photo),
        ),
        (
            "CSV of 2 million numbers",
            text,
            TABLE_SHAPE,
            "NumPy",
            partial(np.loadtxt, text, "f", delimiter=","),
        ),
        (".npy of 100 MB", array, (25_000_000,), "NumPy", lambda: np.load(array).sum()),
    ]
    table("Reading a file, ms", "File", TFAOT, "Peer", "Its time", "Speed-up", "Level")
    for name, file, shape, peer, read in files:
        print(f"timing {file.name}", file=sys.stderr)
        model = trace(tf.reduce_sum, [tf.TensorSpec(shape)]).save(
            file.with_name(f"{file.suffix[1:]}.pb")
        )
        artifact = commands.compile_model(model, f"--targets={context.targets}")
        flags = ["--pixels=0..255"] if file == photo else []
        command = partial(commands.execute, *confine(1), artifact, file, *flags)
        command().succeeded()
        times = race(
            {TFAOT: partial(mean_ms, command), peer: partial(mean_ms, read)}, context.rules
        )
        ours, theirs = (figure(statistics.median(values)) for values in times.values())
        speed_up = ratio(times, peer, TFAOT)
        row(name, ours, peer, theirs, f"{speed_up:.2f}", verdict(speed_up >= TIE))


def interfaces(context: Context) -> None:
    case = tiny_case(context.scratch / "tiny library")
    library = emit(context, case, "shared", context.scratch / "tiny.so")
    python_calls(context, case, library)
    c_calls(context, case, library)
    readers(context)
