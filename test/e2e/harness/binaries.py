"""Checks GPU binaries with the vendors' and LLVM's tools, for targets that cannot run here."""

import functools
import re
import shutil
import tempfile
from pathlib import Path

from harness.commands import ROOT, Word, execute, tfaot

PTXAS = shutil.which(ROOT / "build/libexec/ptxas") or shutil.which("ptxas")
# The newest version that the ptxas of tools/setup reads.
NEWEST_PTX = "8.8"


def target_products() -> dict[str, str]:
    """The products of each target, as `tfaot targets` prints them."""
    return dict(re.findall(r"^(\S+) +(.*)$", tfaot("targets").succeeded().stdout, re.MULTILINE))


def gpu_targets() -> list[str]:
    targets = (name for name, products in target_products().items() if "stands for" not in products)
    return [name for name in targets if name.startswith(("gfx", "sm_"))]


def compile_binaries(
    model: Path, targets: list[str], folder: Path, *flags: Word
) -> dict[str, Path]:
    """Returns each target's code object or PTX."""
    artifact = folder / "artifact"
    tfaot(
        model, f"--targets={','.join(targets)}", "--ptxas=none", "-o", artifact, *flags
    ).succeeded()
    tfaot("extract", artifact, "-o", folder).succeeded()
    return {
        target: folder / f"{target}.{'ptx' if target.startswith('sm_') else 'hsaco'}"
        for target in targets
    }


def readelf(*words: Word) -> str:
    return execute("llvm-readelf-22", *words).succeeded().stdout


def require(found: object, expected: object, what: str, binary: Path) -> None:
    if found != expected:
        raise AssertionError(f"{binary}: {what}: expected {expected}, found {found}")


def check_code_object(binary: Path) -> None:
    text = readelf("--file-header", "--notes", "--symbols", "--relocations", binary)

    def require_all(pattern: str, *expected: str) -> None:
        require(set(re.findall(pattern, text)), set(expected), pattern, binary)

    is_rdna = len(binary.stem) == len("gfx1030")
    require_all(r"amdhsa--(\w+)", binary.stem)
    require_all(r"ABI Version: +(\d+)", "2")  # which is code object version 4
    require_all(r"\.wavefront_size: +(\d+)", "32" if is_rdna else "64")
    require_all(r"\.private_segment_fixed_size: +(\d+)", "0")
    require_all(r"\.[sv]gpr_spill_count: +(\d+)", "0")
    require_all(r"\.value_kind: +(\w+)", "by_value", "global_buffer")
    require_all(r"UND +(\S+)")
    require_all(r"R_AMDGPU_\w+")
    require_all(r"FUNC .* (\S+)\n", *re.findall(r"\.symbol: +(\S+)\.kd", text))


@functools.cache
def ptxas_targets(ptxas: str) -> list[int]:
    usage = execute(ptxas, "--help").succeeded().stdout
    return sorted(int(number) for number in re.findall(r"'sm_(\d+)'", usage))


def assemble(ptx: str, target: str) -> str:
    """Returns ptxas's report. A target that it lacks is assembled as the nearest newer one."""
    if not PTXAS:
        raise AssertionError("there is no ptxas; run tools/setup")
    number = next(
        known for known in ptxas_targets(PTXAS) if known >= int(target.removeprefix("sm_"))
    )
    [version] = re.findall(r"\.version (\S+)", ptx)
    if float(version) > float(NEWEST_PTX):
        ptx = ptx.replace(f".version {version}", f".version {NEWEST_PTX}")
        ptx = ptx.replace(f".target {target}", f".target sm_{number}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.ptx").write_text(ptx)
        done = execute(PTXAS, "-v", f"-arch=sm_{number}", "in.ptx", cwd=Path(folder))
    return done.succeeded().stderr


def check_ptx(binary: Path) -> None:
    ptx = binary.read_text()
    require(re.findall(r"\.target (\w+)", ptx), [binary.stem], "target", binary)
    require(re.findall(r"\.(?:extern|func|local)\b.*", ptx), [], "calls and local memory", binary)
    report = assemble(ptx, binary.stem)
    for memory in ("stack frame", "spill stores", "spill loads"):
        require(set(re.findall(rf"(\d+) bytes {memory}", report)), {"0"}, memory, binary)


def check_binary(binary: Path) -> None:
    """Raises AssertionError on a spill, scratch memory, a call or an undefined symbol."""
    (check_ptx if binary.suffix == ".ptx" else check_code_object)(binary)
