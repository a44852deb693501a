#include "runtime/main/formats/Npz.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Npy.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/support/Inflate.h"

namespace tfaot::runtime {
namespace {

constexpr std::string_view zipMemberMagic = "PK\3\4", zipEntryMagic = "PK\1\2",
                           zipEndMagic = "PK\5\6", zip64LocatorMagic = "PK\6\7";
constexpr std::string_view memberEnding = ".npy";
constexpr uint64_t storedMethod = 0, deflatedMethod = 8;
constexpr uint64_t encryptedFlag = 1, utf8Flag = 1 << 11;
/// In a field of 32 bits, this says that the value is in one of zip64.
constexpr uint64_t zip64Mark = UINT32_MAX;

/// What the directory says of a member.
struct ZipEntry {
  std::string_view name;
  uint64_t flags, method, checksum, packedSize, size, offset;
};

bool damagedArchive(Error &error) {
  return error.fail("it is truncated, damaged or no .npz archive; write it again with numpy.savez");
}

/// Returns an offset beyond the file if there is none.
uint64_t findDirectory(std::string_view bytes) {
  constexpr size_t locatorBytes = 20;
  size_t end = bytes.rfind(zipEndMagic);
  if (end == std::string_view::npos)
    return UINT64_MAX;
  if (ByteReader locator(bytes, end - locatorBytes); locator.take(4) == zip64LocatorMagic) {
    locator.take(4);
    ByteReader record(bytes, locator.little(8));
    record.take(48);
    return record.little(8);
  }
  return ByteReader(bytes, end + 16).little(4);
}

ZipEntry takeEntry(ByteReader &directory) {
  ZipEntry entry{};
  directory.take(4); // Versions.
  entry.flags = directory.little(2);
  entry.method = directory.little(2);
  directory.take(4); // The time.
  entry.checksum = directory.little(4);
  entry.packedSize = directory.little(4);
  entry.size = directory.little(4);
  uint64_t nameBytes = directory.little(2);
  uint64_t extraBytes = directory.little(2);
  uint64_t commentBytes = directory.little(2);
  directory.take(8); // The disk and attributes.
  entry.offset = directory.little(4);
  entry.name = directory.take(nameBytes);
  for (ByteReader extras(directory.take(extraBytes)); !extras.atEnd();) {
    bool isZip64 = extras.little(2) == 1;
    ByteReader extra(extras.take(extras.little(2)));
    for (uint64_t *field : {&entry.size, &entry.packedSize, &entry.offset})
      if (isZip64 && *field == zip64Mark)
        *field = extra.little(8);
  }
  directory.take(commentBytes);
  return entry;
}

bool readMember(std::string_view bytes, const ZipEntry &entry, OwnedTensor &tensor, Error &error) {
  if (entry.flags & encryptedFlag ||
      (entry.method != storedMethod && entry.method != deflatedMethod))
    return error.fail("it is encrypted, or compressed in a way that NumPy does not use");
  ByteReader member(bytes, entry.offset);
  member.take(26); // It repeats the directory.
  uint64_t nameBytes = member.little(2);
  member.take(nameBytes + member.little(2));
  std::string_view onward = member.rest();
  std::string_view contents = member.take(entry.packedSize);
  if (member.isOverrun() || entry.size / maxDeflation > entry.packedSize)
    return damagedArchive(error);

  Array<char> inflated;
  if (entry.method == deflatedMethod) {
    if (entry.size > INT32_MAX || !inflated.resize(entry.size))
      return error.fail("its array is too large to unpack; write it with numpy.save");
    if (!inflateInto(inflated, onward))
      return damagedArchive(error);
    contents = viewOf(inflated);
  }
  if (crc32Of(contents) != entry.checksum)
    return damagedArchive(error);
  return readNpy(contents, nullptr, excerpt(entry.name).data(), tensor, error);
}

/// The fields that a member's header and its entry have in common.
void putZipFields(Printer &file, uint32_t checksum, size_t size, size_t nameBytes) {
  constexpr int neededVersion = 20;
  // The first day that zip knows, so that equal outputs give equal files.
  constexpr uint32_t time = 0x21 << 16;
  putLittle(file, neededVersion, 2);
  putLittle(file, utf8Flag, 2);
  putLittle(file, storedMethod, 2);
  putLittle(file, time, 4);
  putLittle(file, checksum, 4);
  putLittle(file, size, 4);
  putLittle(file, size, 4);
  putLittle(file, nameBytes, 2);
  putLittle(file, 0, 2); // No extra field.
}

} // namespace

bool readNpz(std::string_view bytes, const Request &request, OwnedTensor &tensor, Error &error) {
  Array<ZipEntry> entries;
  Array<std::string_view> names;
  ByteReader directory(bytes, findDirectory(bytes));
  while (directory.take(4) == zipEntryMagic) {
    ZipEntry entry = takeEntry(directory);
    if (entry.name.ends_with(memberEnding) &&
        !(entries.push(entry) &&
          names.push({entry.name.data(), entry.name.size() - memberEnding.size()})))
      return error.outOfMemory();
  }
  if (directory.isOverrun())
    return damagedArchive(error);
  if (entries.empty())
    return error.fail("it is a zip archive with no .npy file; if it is a workbook, save it as CSV");
  std::optional<size_t> chosen = chooseMember(names, request, error);
  return chosen && readMember(bytes, entries[*chosen], tensor, error);
}

bool writeNpz(Printer &file, std::span<const tfaot_tensor> tensors, Error &error) {
  Printer directory;
  for (const tfaot_tensor &tensor : tensors) {
    Printer header;
    writeNpyHeader(header, tensor);
    std::string_view elements = elementsOf(tensor);
    uint32_t checksum = crc32Of(elements, crc32Of(header.getText()));
    size_t size = header.getText().size() + elements.size();
    size_t nameBytes = std::string_view(tensor.name).size() + memberEnding.size();
    if (!header.isComplete(error))
      return false;

    directory.put(zipEntryMagic);
    putLittle(directory, 20, 2); // The version that made it.
    putZipFields(directory, checksum, size, nameBytes);
    putLittle(directory, 0, 2); // No comment.
    putLittle(directory, 0, 8); // The disk and attributes.
    putLittle(directory, file.getText().size(), 4);
    directory.print("%s.npy", tensor.name);

    file.put(zipMemberMagic);
    putZipFields(file, checksum, size, nameBytes);
    file.print("%s.npy", tensor.name);
    if (nameBytes > UINT16_MAX || tensors.size() >= UINT16_MAX ||
        uint64_t{file.getText().size()} + size >= zip64Mark)
      return error.fail("the outputs are too large for a .npz file; write .npy files");
    file.put(header.getText());
    file.put(elements);
  }
  size_t offset = file.getText().size();
  file.put(directory.getText());
  file.put(zipEndMagic);
  putLittle(file, 0, 4); // The disks.
  putLittle(file, tensors.size(), 2);
  putLittle(file, tensors.size(), 2);
  putLittle(file, directory.getText().size(), 4);
  putLittle(file, offset, 4);
  putLittle(file, 0, 2); // No comment.
  return directory.isComplete(error);
}

} // namespace tfaot::runtime
