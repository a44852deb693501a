// What the packager links beside the runtime.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/device/Selection.h"

extern "C" const tfaot_program tfaot_linked_program;
extern "C" const tfaot::runtime::Driver *const tfaot_linked_drivers[];

namespace tfaot::runtime {

inline Artifact linkedArtifact() { return {tfaot_linked_program, tfaot_linked_drivers}; }

inline const manifest::Manifest &linkedManifest() {
  return *manifest::GetManifest(tfaot_linked_program.manifest);
}

} // namespace tfaot::runtime
