"""Runs a model's CPU code between guard pages, on poisoned memory. See clients/Guarded.c."""

import functools
import tempfile
from pathlib import Path

import numpy as np

from harness.commands import ROOT, execute
from harness.compare import Array, Tensors

FLAGS = "--emit=static", "--prefix=tfaot"
SCRIPT = """SECTIONS { .weights : {
  . = ALIGN(128); weightsStart = .; *(.rodata.tfaot.weights) weightsEnd = .;
} } INSERT AFTER .rodata;"""


@functools.cache
def client() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = ROOT / "test/e2e/clients/Guarded.c"
        execute("gcc", "-c", f"-I{ROOT}", source, "-o", f"{folder}/client.o").succeeded()
        return Path(folder, "client.o").read_bytes()


def link(library: Path) -> Path:
    """The library was compiled with FLAGS."""
    folder = library.parent
    (folder / "client.o").write_bytes(client())
    (folder / "weights.ld").write_text(SCRIPT)
    words = "client.o", library, "-fuse-ld=lld", "-Tweights.ld", "-pthread", "-o", "guarded"
    execute("clang-22", *words, cwd=folder).succeeded()
    return folder / "guarded"


def run(program: Path, device: str, inputs: Tensors, expected: Tensors) -> dict[str, Array]:
    """Both are in the signature's order. Of `expected`, only the shapes and types count."""
    folder = Path(tempfile.mkdtemp(dir=program.parent))
    for stem, tensors in ("in", inputs), ("out", expected):
        for number, value in enumerate(tensors.values()):
            head = np.array([value.nbytes, *value.shape], np.int64)
            (folder / f"{stem}{number}").write_bytes(head.tobytes() + value.tobytes())
    execute(program, device, folder).succeeded()
    shapes = np.fromfile(folder / "shapes", np.int64).tolist()
    return {
        name: np.fromfile(folder / f"found{number}", value.dtype).reshape(
            [shapes.pop(0) for _ in range(shapes.pop(0))]
        )
        for number, (name, value) in enumerate(expected.items())
    }
