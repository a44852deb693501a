"""Compatibility with the releases of ROCr, in the simulator."""

import re
import signal

import pytest
import tensorflow as tf

from harness.commands import execute
from harness.devices import SIMULATORS, STAND_INS
from harness.draw import Draw
from harness.models import build

X = Draw().floats(300)
ROCR = STAND_INS["amd"]
ON_AMD = "--device=amd"

# Makes the dynamic linker find no ROCr by its bare name, and moves /opt/rocm to $OPT_ROCM.
AUDITOR = r"""#define _GNU_SOURCE
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
unsigned la_version(unsigned version) { return version; }
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  static char moved[4096];
  if (strncmp(name, "/opt/rocm/", 10) == 0) {
    snprintf(moved, sizeof moved, "%s/%s", getenv("OPT_ROCM"), name + 10);
    return moved;
  }
  int isSought = flag != LA_SER_ORIG && strstr(name, "libhsa-runtime64");
  return isSought ? "/absent/rocr.so" : (char *)name;
}"""


def simulate(chip, fault="", **more):
    env = {"LD_LIBRARY_PATH": str(SIMULATORS), "TFAOT_SIMULATE": chip}
    return {**env, "TFAOT_SIMULATE_FAULT": fault, **more}


@pytest.fixture(scope="module")
def compiled_for(tmp_path_factory):
    models = {}

    def model(target):
        if target not in models:
            folder = tmp_path_factory.mktemp(target)
            models[target] = build(folder, tf.square, [X], f"--targets={target}")
        return models[target]

    return model


def test_rocm_3_5_runs_the_code_object_of_an_rx_580(compiled_for):
    found = compiled_for("gfx803").run(simulate("gfx803", "old-driver"), ON_AMD)
    assert found == ("amd:0", "gfx803 code object", "")


def test_rocm_3_5_loads_code_that_is_for_any_xnack_mode(compiled_for):
    done = compiled_for("gfx900").call(simulate("gfx900", "old-driver"), ON_AMD)
    assert "the code of gfx900 is not simulated" in done.stderr  # said at the first launch


def test_error_names_a_rocm_that_is_older_than_the_chip(compiled_for):
    done = compiled_for("gfx1030").call(simulate("gfx1030", "old-driver"), ON_AMD)
    done.refused("too old for this chip.*update ROCm")


def test_suggested_gfx_override_works(compiled_for):
    model = compiled_for("gfx1030")
    reason = model.devices(simulate("gfx1031"))["amd:0"]["reason"]
    [(variable, value)] = re.findall(r"set (HSA_\w+)=(\S+)", reason)
    assert model.run(simulate("gfx1031", **{variable: value}), ON_AMD)[0] == "amd:0"


@pytest.mark.parametrize(
    ("chip", "target", "advised"),
    [("gfx900", "gfx906", []), ("gfx802", "gfx803", []), ("gfx900", "gfx90c", ["9.0.12"])],
)
def test_gfx_override_is_suggested_only_for_the_same_instruction_set(
    compiled_for, chip, target, advised
):
    reason = compiled_for(target).devices(simulate(chip))["amd:0"]["reason"]
    assert f"with {chip} in --targets" in reason
    assert re.findall(r"HSA_OVERRIDE_GFX_VERSION=?(\S*)", reason) == advised


def test_target_matches_the_name_that_rocr_gives_its_chip(compiled_for):
    assert compiled_for("gfx805").run(simulate("gfx805"), ON_AMD)[1] == "gfx802 code object"
    assert compiled_for("gfx909").devices(simulate("gfx909"))["amd:0"]["usable"]


def test_error_suggests_vulkan_for_a_card_that_rocr_does_not_list(compiled_for):
    done = compiled_for("gfx803").call(simulate("gfx803", "no-device"), ON_AMD)
    done.refused("Vulkan needs none of these: use --device=vulkan")


@pytest.fixture
def off_the_path(tmp_path):
    """The environment of a machine whose ROCr, if it has one, is not on the system's path."""
    (tmp_path / "audit.c").write_text(AUDITOR)
    execute("gcc", "-shared", "-fPIC", "audit.c", "-o", "audit.so", cwd=tmp_path).succeeded()
    (tmp_path / "rocm/lib").mkdir(parents=True)
    absent = str(tmp_path / "absent")
    env = {"LD_AUDIT": str(tmp_path / "audit.so"), "OPT_ROCM": absent, "ROCM_PATH": absent}
    return {**env, "TFAOT_SIMULATE": "gfx803"}


@pytest.mark.parametrize("variable", ["ROCM_PATH", "OPT_ROCM"])
def test_rocr_is_found_where_amd_installs_it(compiled_for, off_the_path, variable, tmp_path):
    (tmp_path / "rocm/lib" / ROCR).symlink_to(SIMULATORS / ROCR)
    env = {**off_the_path, variable: str(tmp_path / "rocm")}
    assert compiled_for("gfx803").run(env) == ("amd:0", "gfx803 code object", "")


def test_falls_back_to_opencl_without_a_warning_if_rocr_is_missing(compiled_for, off_the_path):
    model = compiled_for("gfx803")
    assert model.run(off_the_path) == ("opencl:0", "opencl-c source", "")
    model.call(off_the_path, ON_AMD).refused("install ROCr.*ROCM_PATH.*--device=vulkan")


def test_rocr_that_does_not_load_is_a_warning(compiled_for, off_the_path, tmp_path):
    (tmp_path / "rocm/lib" / ROCR).touch()
    on_the_path = {"LD_LIBRARY_PATH": str(tmp_path / "rocm/lib")}
    for env in on_the_path, {**off_the_path, "ROCM_PATH": str(tmp_path / "rocm")}:
        device, _, warnings = compiled_for("gfx803").run(env)
        assert device == "opencl:0"
        assert re.search(f"cannot use amd: {ROCR} is there, but does not load: .*short", warnings)


@pytest.mark.parametrize("fault", ["foreign-page-fault", "gpu-reset"])
def test_unrelated_gpu_event_is_left_to_the_application(compiled_for, fault):
    done = compiled_for("gfx803").call(simulate("gfx803", fault), ON_AMD)
    assert done.status == -signal.SIGABRT
    assert "no handler claimed the system event" in done.stderr


@pytest.mark.parametrize(("chip", "frees"), [("gfx1030", True), ("gfx803", False)])
def test_closing_gives_memory_back_except_on_polaris(compiled_for, chip, frees, tmp_path):
    compiled_for(chip).run(simulate(chip, TFAOT_SIMULATE_LOG=str(tmp_path / "log")), ON_AMD)
    assert ("free " in (tmp_path / "log").read_text()) == frees
