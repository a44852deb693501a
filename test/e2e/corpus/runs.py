"""Which cases of the corpus run on which device, in the sample and in full."""

import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness.commands import ROOT, Word
from harness.devices import FOREIGN_DEVICES, LAVAPIPE, MINIMAL_VULKAN
from tiers.pieces import Piece

SHARED = ROOT / os.environ.get("TFAOT_SHARED", "../shared")
CORPUS = SHARED / "corpus"
MODELS, MISSION, LAYERS = CORPUS / "models", CORPUS / "mission", CORPUS / "layers"
TFLITE = CORPUS / "tflite"
CONDA_POCL = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tfaot/pocl-7.1")


def cases(suite: Path, patterns: str) -> list[Path]:
    """A pattern that matches nothing stays as it is, as in a shell."""
    return [case for p in patterns.split() for case in sorted(suite.glob(p)) or [suite / p]]


# The reported graphs that compile. The others need features that tfaot lacks.
REPORTS = cases(
    CORPUS / "reports", "const_perm_* grad_transpose_* cut_outputs_a cut_text_a quantize*"
)
SHAPELESS = cases(MODELS, "espcn_x4 fsrcnn_x2")
CORE = [
    *cases(MODELS, "dl4j_lenet espcn_x4 face_mask_ssd fsrcnn_x2 hey_snips kws_ds_cnn_l_from_mfcc"),
    *cases(MODELS, "lapsrn_x4 mlnet_cifar pose_cpm pose_hourglass utensor_cifar10"),
    *cases(MISSION, "tf1_dynamic_rnn unique_*"),
]
CHEAPEST = [
    *cases(MODELS, "fsrcnn_x2 mlnet_cifar"),
    *cases(MISSION, "tf1_dynamic_rnn unique_with_counts_int32"),
]
OPENCL_C = "--targets=opencl-c", "--device=opencl"
VULKAN = "--targets=vulkan", "--device=vulkan"
# Each artifact runs once, so its program would only fill the user's cache.
NO_CACHE = {"TFAOT_CACHE": "off"}


@dataclass(frozen=True)
class Runs:
    is_full: bool
    jobs: int

    def all(self) -> list[Piece]:
        return [*self.on_cpu(), *self.on_gpus(), *self.emulated()]

    def on_cpu(self) -> Iterator[Piece]:
        targets = [] if self.is_full else ["--targets=native"]
        sse2 = "--targets=x86-64-sse2", self.every(3)
        yield self.compare("cpu", MISSION, MODELS, TFLITE, *REPORTS, *targets)
        yield self.compare("cpu-dynamic", MISSION, MODELS, "--open-shapes", *sse2)
        yield self.compare("cpu-tflite", TFLITE, "--small", *sse2)
        yield self.compare("cpu-layers", LAYERS, "--need=99", *sse2)
        yield self.script("image_sizes", *SHAPELESS)
        yield self.script("state", MODELS / "dtln")

    def on_gpus(self) -> Iterator[Piece]:
        yield from self.on_gpu("opencl", *OPENCL_C, "--wrap=tools/on-driver pocl")
        yield self.in_format("spir", "pocl")
        if CONDA_POCL.is_dir():
            yield self.in_format("spirv", "pocl7")
        else:
            print("SPIR-V is not checked; tools/setup --conda installs a driver for it.")
        for target, device in ("gfx803", "amd"), ("sm_86", "cuda"):
            wrap = f"--wrap=env LD_LIBRARY_PATH=build/simulators TFAOT_SIMULATE={target}"
            flags = f"--targets={target}", f"--device={device}", "--flags=--ptxas=none", wrap
            yield from self.on_gpu(target, *flags)
        for gpu in LAVAPIPE, MINIMAL_VULKAN:
            wrap = f"--wrap={shlex.join(gpu.launcher())}"
            yield from self.on_gpu(
                f"vulkan-{gpu.format}", *VULKAN, wrap, has_float64=gpu.has_float64
            )
        yield self.script("simulators", *CORE, "mobilenet_v2")
        yield self.script("haswell", "mobilenet_v2")
        every_target = ["--full"] if self.is_full else []
        yield self.script("gpu_targets", *CORE, "mobilenet_v2", *every_target)

    def emulated(self) -> Iterator[Piece]:
        few: list[Word] = [*CORE, "--timeout=3600"] if self.is_full else [*CHEAPEST]
        yield self.compare("oclgrind", *few, *OPENCL_C, "--small", "--wrap=tools/under-oclgrind")
        for cpu in "phenom", "Nehalem", "SandyBridge", "Haswell":
            yield self.compare(f"qemu-{cpu}", *few, f"--wrap=qemu-x86_64 -cpu {cpu}")

        many: list[Word] = [MISSION, MODELS, TFLITE, "--small"] if self.is_full else [*CHEAPEST]
        yield self.compare("wine", *many, "--flags=--os=windows", "--wrap=tools/under-wine")
        wrap = "--wrap=tools/on-lavapipe tools/under-wine --display"
        yield self.compare("wine-vulkan", *few, "--small", "--flags=--os=windows", *VULKAN, wrap)
        for device in FOREIGN_DEVICES:
            wrap = f"--wrap={shlex.join(device.emulator)}"
            yield self.compare(device.name, *many, f"--targets={device.target}", wrap)

    def on_gpu(self, name: str, *flags: str, has_float64: bool = True) -> Iterator[Piece]:
        models: list[Word] = [MISSION, MODELS, "--small", self.every(15), *flags]
        yield self.compare(name, *REPORTS, *models)
        yield self.compare(f"{name}-dynamic", *models, "--open-shapes")
        yield self.compare(f"{name}-tflite", TFLITE, "--small", self.every(5), *flags)
        if has_float64:  # A tenth of the layers need it.
            yield self.compare(
                f"{name}-layers", LAYERS, "--small", "--need=99", self.every(47), *flags
            )

    def in_format(self, target: str, driver: str) -> Piece:
        chosen = [*cases(MODELS, "dtln face_mask_ssd"), MISSION / "detection_postprocess"]
        if self.is_full:
            # The loop of ffn_fib25 is too long for anything but a CPU.
            chosen = [MISSION, *(case for case in cases(MODELS, "*") if case.name != "ffn_fib25")]
        wrap = f"--wrap=tools/on-driver {driver}"
        return self.compare(target, *chosen, f"--targets={target}", "--device=opencl", wrap)

    def every(self, step: int) -> str:
        return f"--every={1 if self.is_full else step}"

    def compare(self, name: str, *words: Word) -> Piece:
        script = SHARED / "tools/check-corpus"
        command = sys.executable, script, f"--jobs={self.jobs}", *words
        return Piece(f"corpus/{name}", command, NO_CACHE)

    def script(self, name: str, *words: Word) -> Piece:
        command = sys.executable, "-m", f"corpus.check_{name}", *words
        return Piece(f"corpus/{name}", command, NO_CACHE)
