#include "runtime/os/linux/Cgroup.h"

#include "runtime/os/Files.h"
#include "runtime/support/Scanner.h"

#include <algorithm>

namespace tfaot::runtime::os {
namespace {

/// These files hold a line or, for the membership of version 1, a dozen.
struct SmallFile {
  explicit SmallFile(const char *path) {
    File file = File::openToRead(path);
    size = file.isOpen() ? file.read(bytes, sizeof(bytes)).value_or(0) : 0;
  }
  Scanner scan() const { return Scanner({bytes, size}); }

  char bytes[4096];
  size_t size;
};

SmallFile readSetting(const char *root, std::string_view group, const char *name) {
  Path path;
  path.append("%s%.*s/%s", root, static_cast<int>(group.size()), group.data(), name);
  return SmallFile(path.data());
}

/// No limit is spelt "max" or "-1", neither of which scans as a number.
size_t toCores(std::optional<int64_t> quota, std::optional<int64_t> period) {
  if (!quota || !period || *quota == 0 || *period == 0)
    return SIZE_MAX;
  return (*quota - 1) / *period + 1;
}

size_t version2Quota(const char *root, std::string_view group) {
  SmallFile file = readSetting(root, group, "cpu.max");
  Scanner scanner = file.scan();
  std::optional<int64_t> quota = scanner.takeNumber();
  scanner.takeCharacter();
  return toCores(quota, scanner.takeNumber());
}

size_t version1Quota(const char *root, std::string_view group) {
  Path mount;
  mount.append("%s/cpu", root);
  return toCores(readSetting(mount.data(), group, "cpu.cfs_quota_us").scan().takeNumber(),
                 readSetting(mount.data(), group, "cpu.cfs_period_us").scan().takeNumber());
}

bool listsCpu(std::string_view controllers) {
  for (Scanner scanner(controllers); !scanner.atEnd();)
    if (scanner.takeField(',') == "cpu")
      return true;
  return false;
}

} // namespace

size_t cgroupCoreQuota(const char *membershipFile, const char *root) {
  size_t cores = SIZE_MAX;
  SmallFile membership(membershipFile);
  // Each line is number:controllers:group, and that of version 2 lists no controllers.
  for (Scanner lines = membership.scan(); !lines.atEnd();) {
    lines.takeField(':');
    std::string_view controllers = lines.takeField(':');
    std::string_view group = lines.takeField('\n');
    if (!controllers.empty() && !listsCpu(controllers))
      continue;
    auto *quota = controllers.empty() ? version2Quota : version1Quota;
    cores = std::min(cores, quota(root, group));
    for (size_t slash = 0; slash < group.size(); ++slash)
      if (group[slash] == '/')
        cores = std::min(cores, quota(root, {group.begin(), group.begin() + slash}));
  }
  return cores;
}

} // namespace tfaot::runtime::os
