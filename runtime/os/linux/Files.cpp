#include "runtime/os/Files.h"

#include "runtime/os/linux/FileStatus.h"

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <string_view>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tfaot::runtime::os {
namespace {

constexpr int openFlags = O_CLOEXEC | O_LARGEFILE;
constexpr mode_t newFileMode = 0666;
constexpr mode_t permissionBits = 0777;

std::optional<mode_t> modeOf(const char *path) {
  std::optional<struct stat64> status = statusOf(path);
  return status ? std::optional(status->st_mode) : std::nullopt;
}

/// The length of the folder part of `path`, with its slash.
int folderLength(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? static_cast<int>(slash - path + 1) : 0;
}

Text<32> linkTo(intptr_t descriptor) {
  Text<32> link;
  link.assign("/proc/self/fd/%d", static_cast<int>(descriptor));
  return link;
}

/// Returns -1 where the file system has no files without a name, or /proc could not give it one.
int createUnnamed(const char *path) {
  Path folder;
  folder.assign("%.*s.", folderLength(path), path);
  auto descriptor = static_cast<int>(
      syscall(SYS_openat, AT_FDCWD, folder.data(), O_WRONLY | O_TMPFILE | openFlags, newFileMode));
  if (descriptor < 0 || access(linkTo(descriptor).data(), F_OK) == 0)
    return descriptor;
  close(descriptor);
  return -1;
}

/// Finds a free name beside `path` for `descriptor`, or if that is -1 for a new file. Returns the
/// file's descriptor.
int takeTemporaryName(int descriptor, const char *path, Path &name) {
  static constinit std::atomic<unsigned> namesTried = 0;
  while (true) {
    name.assign("%.*s.tfaot-%d-%u", folderLength(path), path, getpid(), namesTried++);
    if (temporaryWatcher)
      temporaryWatcher(name.data());
    if (descriptor < 0) {
      if (int created = open(name.data(), O_WRONLY | O_CREAT | O_EXCL | openFlags, newFileMode);
          created >= 0)
        return created;
    } else if (syscall(SYS_linkat, AT_FDCWD, linkTo(descriptor).data(), AT_FDCWD, name.data(),
                       AT_SYMLINK_FOLLOW) == 0) {
      return descriptor;
    }
    if (errno != EEXIST) {
      name.clear();
      return -1;
    }
  }
}

} // namespace

File File::openToRead(const char *path) { return File(open(path, O_RDONLY | openFlags)); }

File File::openStream(const char *path) {
  if (isStandardOutput(path))
    return standardOutput();
  return File(open(path, O_WRONLY | O_APPEND | openFlags));
}

File File::createBeside(const char *path, Path &temporaryPath) {
  std::optional<mode_t> mode = modeOf(path);
  if (mode ? access(path, W_OK) != 0 : errno != ENOENT)
    return File(-1);
  int descriptor = createUnnamed(path);
  if (descriptor < 0)
    descriptor = takeTemporaryName(-1, path, temporaryPath);
  if (descriptor >= 0 && mode)
    fchmod(descriptor, *mode & permissionBits);
  return File(descriptor);
}

bool File::keep(const char *path, Path &temporaryPath) const {
  return !temporaryPath.empty() ||
         takeTemporaryName(static_cast<int>(descriptor), path, temporaryPath) >= 0;
}

// The copies lie above the standard descriptors, so none can stand in for one that was closed.
File File::standardOutput() { return File(fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1)); }
File File::standardError() { return File(fcntl(STDERR_FILENO, F_DUPFD, STDERR_FILENO + 1)); }

std::optional<size_t> File::read(void *to, size_t bytes) const {
  size_t done = 0;
  while (done < bytes) {
    ssize_t count = ::read(descriptor, static_cast<char *>(to) + done, bytes - done);
    if (count == 0)
      break;
    if (count > 0)
      done += count;
    else if (errno != EINTR)
      return std::nullopt;
  }
  return done;
}

bool File::write(const void *from, size_t bytes) const {
  for (size_t done = 0; done < bytes;) {
    ssize_t count = ::write(descriptor, static_cast<const char *>(from) + done, bytes - done);
    if (count >= 0)
      done += count;
    else if (errno != EINTR)
      return false;
  }
  return true;
}

// Some file systems have no such thing.
bool File::synchronize() const { return syscall(SYS_fsync, descriptor) == 0 || errno == EINVAL; }

bool File::close() { return !isOpen() || ::close(std::exchange(descriptor, -1)) == 0; }

bool isStandardOutput(const char *path) {
  std::string_view name = path;
  return name == "/dev/stdout" || name == "/dev/fd/1" || name == "/proc/self/fd/1";
}

bool isStream(const char *path) {
  // A descriptor may have been redirected to a regular file, which is the shell's to manage.
  std::string_view name = path;
  if (name == "/dev/stdout" || name == "/dev/stderr" || name.starts_with("/dev/fd/") ||
      name.starts_with("/proc/self/fd/"))
    return true;
  std::optional<mode_t> mode = modeOf(path);
  return mode && !S_ISREG(*mode);
}

bool canWriteStream(const char *path) {
  if (!isFolder(path))
    return isStandardOutput(path) || access(path, W_OK) == 0;
  errno = EISDIR;
  return false;
}

bool isFolder(const char *path) { return S_ISDIR(modeOf(path).value_or(0)); }

void resolvePath(const char *path, Path &resolved) {
  char real[PATH_MAX];
  if (realpath(path, real)) {
    resolved.assign("%s", real);
    return;
  }
  int length = folderLength(path);
  resolved.assign("%.*s.", length, path);
  if (realpath(resolved.data(), real))
    resolved.assign("%s/%s", real, path + length);
  else
    resolved.assign("%s", path);
}

bool renameFile(const char *from, const char *to) { return rename(from, to) == 0; }

void removeFile(const char *path) { unlink(path); }

bool createFolders(const char *path) {
  Path folder;
  for (const char *next = path; *next; ++next) {
    folder.append("%c", *next);
    if (next[1] == '/' || next[1] == '\0')
      syscall(SYS_mkdirat, AT_FDCWD, folder.data(), S_IRWXU);
  }
  return isFolder(path) && access(path, W_OK | X_OK) == 0;
}

void reportWriteFailures() {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

Cause fileError() {
  Cause cause;
  cause.assign("%s", strerror(errno));
  return cause;
}

} // namespace tfaot::runtime::os
