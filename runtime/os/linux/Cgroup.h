// The processor time that a container is allowed.

#pragma once

#include <cstddef>

namespace tfaot::runtime::os {

/// Returns the tightest quota, in cores rounded up, on the groups that `membershipFile` lists and
/// their ancestors under `root`. Returns SIZE_MAX if there is none.
size_t cgroupCoreQuota(const char *membershipFile, const char *root);

} // namespace tfaot::runtime::os
