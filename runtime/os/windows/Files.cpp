#include "runtime/os/Files.h"

#include "runtime/os/windows/Wide.h"

#include <atomic>
#include <string_view>

namespace tfaot::runtime::os {
namespace {

/// One call moves no more than this.
constexpr size_t maxBytes = size_t{1} << 24;
constexpr DWORD shareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::string_view verbatim = R"(\\?\)";

HANDLE handleOf(intptr_t descriptor) { return reinterpret_cast<HANDLE>(descriptor); }

WideText fullPath(const char *path) {
  WideText full;
  full.fillBy([&](wchar_t *to, DWORD size) {
    return GetFullPathNameW(WideText(path).characters, size, to, nullptr);
  });
  return full;
}

/// Only in this form may a path have more than 260 characters.
WideText systemPath(const char *path) {
  Path full = fullPath(path).narrow();
  std::string_view name = full.data();
  if (name.empty() || name.starts_with(verbatim) || name.starts_with(R"(\\.\)"))
    return WideText(full.data());
  Path prefixed;
  bool isShare = name.starts_with(R"(\\)");
  prefixed.assign(R"(\\?\%s%s)", isShare ? "UNC" : "", full.data() + (isShare ? 1 : 0));
  return WideText(prefixed.data());
}

intptr_t openFile(const char *path, DWORD access, DWORD disposition, DWORD flags = 0) {
  return reinterpret_cast<intptr_t>(CreateFileW(systemPath(path).characters, access, shareAll,
                                                nullptr, disposition, flags, nullptr));
}

intptr_t copyOfStandard(DWORD which) {
  HANDLE copy = nullptr;
  HANDLE self = GetCurrentProcess();
  if (!DuplicateHandle(self, GetStdHandle(which), self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
    return -1;
  return reinterpret_cast<intptr_t>(copy);
}

/// A console would take bytes to be in its own code page.
bool writeToConsole(HANDLE console, std::string_view text) {
  // Before Windows 8, a console takes little at a time.
  wchar_t wide[1024];
  while (!text.empty()) {
    size_t bytes = std::min(text.size(), std::size(wide));
    auto continues = [&](size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
    while (bytes > 1 && continues(bytes))
      --bytes;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it is given the length.
    DWORD count = MultiByteToWideChar(CP_UTF8, 0, text.data(), bytes, wide, std::size(wide));
    if (!WriteConsoleW(console, wide, count, &count, nullptr))
      return false;
    text.remove_prefix(bytes);
  }
  return true;
}

/// Tidying up after a failure must not hide its cause.
template <typename Action>
bool keepingError(Action action) {
  DWORD error = GetLastError();
  bool succeeded = action();
  if (succeeded)
    SetLastError(error);
  return succeeded;
}

/// Unlike FILE_FLAG_DELETE_ON_CLOSE, this can be undone.
bool deleteOnClose(intptr_t descriptor, bool deletes) {
  FILE_DISPOSITION_INFO disposition{deletes};
  return SetFileInformationByHandle(handleOf(descriptor), FileDispositionInfo, &disposition,
                                    sizeof disposition);
}

} // namespace

File File::openToRead(const char *path) {
  return File(openFile(path, GENERIC_READ, OPEN_EXISTING));
}

File File::openStream(const char *path) {
  if (isStandardOutput(path))
    return standardOutput();
  return File(openFile(path, GENERIC_WRITE, OPEN_EXISTING));
}

File File::createBeside(const char *path, Path &temporaryPath) {
  DWORD attributes = GetFileAttributesW(systemPath(path).characters);
  if (attributes != INVALID_FILE_ATTRIBUTES &&
      attributes & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY)) {
    SetLastError(ERROR_ACCESS_DENIED);
    return File(-1);
  }
  int folder = static_cast<int>(std::string_view(path).find_last_of(R"(/\:)") + 1);
  static constinit std::atomic<unsigned> namesTried = 0;
  intptr_t descriptor = -1;
  do {
    temporaryPath.assign("%.*s.tfaot-%lu-%u", folder, path, GetCurrentProcessId(), namesTried++);
    descriptor = openFile(temporaryPath.data(), GENERIC_WRITE | DELETE, CREATE_NEW);
  } while (descriptor == -1 && GetLastError() == ERROR_FILE_EXISTS);
  if (descriptor == -1)
    temporaryPath.clear();
  else
    deleteOnClose(descriptor, true);
  return File(descriptor);
}

// A file that is still marked for deletion cannot be renamed.
bool File::keep(const char * /*path*/, Path & /*temporaryPath*/) const {
  deleteOnClose(descriptor, false);
  return true;
}

File File::standardOutput() { return File(copyOfStandard(STD_OUTPUT_HANDLE)); }
File File::standardError() { return File(copyOfStandard(STD_ERROR_HANDLE)); }

std::optional<size_t> File::read(void *to, size_t bytes) const {
  size_t done = 0;
  for (DWORD count = 1; done < bytes && count > 0; done += count)
    if (!ReadFile(handleOf(descriptor), static_cast<char *>(to) + done,
                  std::min(bytes - done, maxBytes), &count, nullptr))
      return GetLastError() == ERROR_BROKEN_PIPE ? std::optional(done) : std::nullopt;
  return done;
}

bool File::write(const void *from, size_t bytes) const {
  std::string_view left(static_cast<const char *>(from), bytes);
  DWORD count = 0;
  if (GetConsoleMode(handleOf(descriptor), &count))
    return writeToConsole(handleOf(descriptor), left);
  for (; !left.empty(); left.remove_prefix(count))
    if (!WriteFile(handleOf(descriptor), left.data(), std::min(left.size(), maxBytes), &count,
                   nullptr))
      return false;
  return true;
}

bool File::synchronize() const { return FlushFileBuffers(handleOf(descriptor)); }

bool File::close() {
  return !isOpen() ||
         keepingError([&] { return CloseHandle(handleOf(std::exchange(descriptor, -1))); });
}

bool isStandardOutput(const char *path) { return std::string_view(path) == "/dev/stdout"; }

/// The full paths of NUL, of pipes and of other devices begin alike.
bool isStream(const char *path) {
  return isStandardOutput(path) ||
         std::string_view(fullPath(path).narrow().data()).starts_with(R"(\\.\)");
}

// Windows cannot tell without opening the file.
bool canWriteStream(const char * /*path*/) { return true; }

bool isFolder(const char *path) {
  DWORD attributes = GetFileAttributesW(systemPath(path).characters);
  return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

void resolvePath(const char *path, Path &resolved) {
  WideText real = systemPath(path);
  if (intptr_t file = openFile(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS); file != -1) {
    WideText final;
    if (final.fillBy([&](wchar_t *to, DWORD size) {
          return GetFinalPathNameByHandleW(handleOf(file), to, size, 0);
        }))
      real = final;
    CloseHandle(handleOf(file));
  }
  resolved = real.narrow();
}

bool renameFile(const char *from, const char *to) {
  return MoveFileExW(systemPath(from).characters, systemPath(to).characters,
                     MOVEFILE_REPLACE_EXISTING);
}

void removeFile(const char *path) {
  keepingError([&] { return DeleteFileW(systemPath(path).characters); });
}

bool createFolders(const char *path) {
  Path folder;
  for (const char *next = path; *next; ++next) {
    folder.append("%c", *next);
    if (next[1] == '/' || next[1] == '\\' || next[1] == '\0')
      CreateDirectoryW(systemPath(folder.data()).characters, nullptr);
  }
  return isFolder(path);
}

// Windows has no signals for these.
void reportWriteFailures() {}

Cause fileError() {
  DWORD error = GetLastError();
  WideText message;
  message.fillBy([&](wchar_t *to, DWORD size) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr,
                          error, 0, to, size, nullptr);
  });
  Path sentence = message.narrow();
  int length = static_cast<int>(std::string_view(sentence.data()).find_last_not_of(". \r\n") + 1);
  Cause cause;
  cause.assign("%.*s (error %lu)", length, sentence.data(), error);
  return cause;
}

} // namespace tfaot::runtime::os
