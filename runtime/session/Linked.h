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

/// As `tfaot_session_open_with`, for another program with the same signatures: a tuner's trial.
tfaot_status openProgram(const tfaot_program &program, const tfaot_options *options,
                         const tfaot_callbacks *callbacks, tfaot_session **session);

/// The variables' bytes, one after another.
bool readState(tfaot_session *session, Array<char> &image);

} // namespace tfaot::runtime
