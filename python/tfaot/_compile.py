"""Runs the compiler, which is a program of its own."""

import shutil
import subprocess
import warnings
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, environ, fspath
from pathlib import Path

from ._error import Error

Names = str | Iterable[str]
Shape = Sequence[int | None]
Channels = float | Iterable[float]


def compile(
    model: str | PathLike[str],
    output: str | PathLike[str] | None = None,
    *,
    targets: Names = (),
    emit: str = "shared",
    os: str = "linux",
    inputs: Names | Mapping[str, Shape | None] = (),
    outputs: Names = (),
    constants: Mapping[str, float] | None = None,
    signatures: Names = (),
    tags: Names = (),
    checkpoint: str | PathLike[str] | None = None,
    prefix: str | None = None,
    pixels: str | None = None,
    mean: Channels | None = None,
    std: Channels | None = None,
    bgr: bool = False,
    sample_rate: int | None = None,
    flags: Names = (),
    compiler: str | PathLike[str] | None = None,
) -> Path:
    """Compiles `model`, by default to a library for `load`, and returns the artifact's path.

    The keywords are the options of `tfaot --help`. `inputs` may map names to shapes, `constants`
    is --set, and `flags` are passed as they are. The compiler is `compiler`, else the one that the
    environment variable TFAOT names, else the one on PATH.
    """
    # An absolute path cannot be taken for an option or a command.
    source = Path(model).absolute()
    artifact = Path(_default_output(source, emit, os) if output is None else output).absolute()
    options: dict[str, list[str]] = {
        "-o": [str(artifact)],
        "--emit": [emit],
        "--os": [os],
        "--targets": _joined(targets),
        "--input": _spell_inputs(inputs),
        "--output": _listed(outputs),
        "--set": [f"{name}={str(value).lower()}" for name, value in (constants or {}).items()],
        "--signature": _listed(signatures),
        "--tags": _joined(tags),
        "--checkpoint": [fspath(checkpoint)] if checkpoint else [],
        "--prefix": [prefix] if prefix else [],
        "--pixels": [pixels] if pixels else [],
        "--mean": _spell_channels(mean),
        "--std": _spell_channels(std),
        "--sample-rate": [] if sample_rate is None else [str(sample_rate)],
    }
    words = [f"{option}={value}" for option, values in options.items() for value in values]
    words += ["--bgr"] if bgr else []
    _run([_find_compiler(compiler), str(source), *words, *_listed(flags)])
    return artifact


def _default_output(source: Path, emit: str, os: str) -> str:
    if emit != "shared":
        raise Error(f"emit={emit!r} needs an output path")
    return source.stem + (".dll" if os == "windows" else ".so")


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _joined(names: Names) -> list[str]:
    text = ",".join(_listed(names))
    return [text] if text else []


def _spell_channels(values: Channels | None) -> list[str]:
    if values is None:
        return []
    return _joined(map(str, values if isinstance(values, Iterable) else [values]))


def _spell_inputs(inputs: Names | Mapping[str, Shape | None]) -> list[str]:
    if not isinstance(inputs, Mapping):
        return _listed(inputs)
    return [
        name if shape is None else f"{name}={_spell_shape(shape)}" for name, shape in inputs.items()
    ]


def _spell_shape(shape: Shape) -> str:
    if isinstance(shape, str):
        return shape
    return "x".join("?" if size in (None, -1) else str(size) for size in shape) or "scalar"


def _find_compiler(given: str | PathLike[str] | None) -> str:
    name = fspath(given or environ.get("TFAOT") or "tfaot")
    found = shutil.which(name)
    if not found:
        raise Error(
            f"cannot find the compiler '{name}', which pip does not install; "
            "put it on PATH, or set TFAOT to its path"
        )
    return found


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        cause = done.stderr.strip().removeprefix("error: ")
        raise Error(cause or f"{command[0]} ended with status {done.returncode}")
    for line in done.stderr.splitlines():
        if line.startswith("note: "):
            warnings.warn(line.removeprefix("note: "), stacklevel=3)
