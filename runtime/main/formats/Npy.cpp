#include "runtime/main/formats/Npy.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/support/Scanner.h"

#include <bit>
#include <cinttypes>
#include <cstring>

namespace tfaot::runtime {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint8_t newestVersion = 3;
/// The magic, two bytes of version and, in version 1, two of header length.
constexpr size_t preambleBytes = npyMagic.size() + 4;
constexpr size_t dataAlignment = 64;
/// Far more than the header of any array of numbers.
constexpr uint32_t maxHeaderBytes = 1 << 20;
/// TensorFlow's limit.
constexpr size_t maxRank = 254;

/// The Python dictionary at the head of the file.
class Header {
public:
  explicit Header(std::string_view text) : scanner(text) {}

  bool parse() {
    if (!take("{"))
      return false;
    while (!take("}")) {
      if (!parseEntry())
        return false;
      take(",");
    }
    return descriptor && isFortran && hasShape;
  }

  std::optional<std::string_view> descriptor;
  std::optional<bool> isFortran;
  Array<int64_t> shape;
  bool hasFields = false;

private:
  bool take(std::string_view token) {
    scanner.skipSpaces();
    return scanner.take(token);
  }

  std::optional<std::string_view> takeString() {
    if (take("'"))
      return scanner.takeField('\'');
    if (take("\""))
      return scanner.takeField('"');
    return std::nullopt;
  }

  bool parseEntry() {
    std::optional<std::string_view> key = takeString();
    if (!take(":"))
      return false;
    if (key == "descr") {
      descriptor = takeString();
      hasFields = take("[");
      return descriptor.has_value();
    }
    if (key == "fortran_order") {
      isFortran = take("True");
      return *isFortran || take("False");
    }
    return key == "shape" && !std::exchange(hasShape, true) && parseShape();
  }

  bool parseShape() {
    if (!take("("))
      return false;
    while (!take(")")) {
      std::optional<int64_t> dim = scanner.takeNumber();
      if (!dim || shape.size() == maxRank || !shape.push(*dim))
        return false;
      take("L"); // Python 2's long integers.
      if (!take(","))
        return take(")");
    }
    return true;
  }

  Scanner scanner;
  bool hasShape = false;
};

void swapBytes(OwnedTensor &tensor) {
  const ElementInfo &element = elementInfo(tensor.type);
  size_t width = element.kind == ElementKind::Complex ? element.bytes / 2 : element.bytes;
  for (char *number = tensor.bytes.begin(); number != tensor.bytes.end(); number += width)
    std::reverse(number, number + width);
}

/// Copies the elements of a column-major tensor in row-major order, and returns the end of `to`.
char *copyRowMajor(char *to, const char *from, Shape shape, size_t stride, size_t elementBytes) {
  if (shape.empty())
    return std::copy_n(from, elementBytes, to);
  for (int64_t index = 0; index < shape.front(); ++index)
    to = copyRowMajor(to, from + index * stride, shape.subspan(1), stride * shape.front(),
                      elementBytes);
  return to;
}

class Reader {
public:
  Reader(std::string_view bytes, const os::File *rest, const char *path, Error &error)
      : unread(bytes), rest(rest), path(path), error(error) {}

  bool read(OwnedTensor &tensor) {
    Array<char> text;
    if (!readMagic() || !readHeader(text))
      return false;
    Header header({text.data(), text.size()});
    if (!header.parse())
      return header.hasFields
                 ? error.fail("'%s' holds records; save one of their fields instead", path)
                 : damagedHeader();
    tensor.shape = std::move(header.shape);
    std::string_view descriptor = header.descriptor.value_or("");
    if (!parseType(descriptor, tensor.type) || !readData(tensor))
      return false;
    if (descriptor.starts_with('>'))
      swapBytes(tensor);
    if (tensor.type == TFAOT_BOOL)
      for (char &byte : tensor.bytes)
        byte = byte ? 1 : 0;
    return header.isFortran != true || transpose(tensor);
  }

private:
  bool cannotRead() { return error.fail("cannot read '%s': %s", path, os::fileError().data()); }

  bool damagedHeader() {
    return error.fail("'%s' has a damaged header; write it again with numpy.save", path);
  }

  /// As `os::File::read`.
  std::optional<size_t> readSome(void *to, size_t bytes) {
    size_t held = std::min(bytes, unread.size());
    std::copy_n(unread.begin(), held, static_cast<char *>(to));
    unread.remove_prefix(held);
    std::optional<size_t> more =
        rest ? rest->read(static_cast<char *>(to) + held, bytes - held) : 0;
    return more ? std::optional(held + *more) : std::nullopt;
  }

  bool readExactly(void *to, size_t bytes, const char *part) {
    std::optional<size_t> count = readSome(to, bytes);
    if (!count)
      return cannotRead();
    return *count == bytes || truncated(*count, bytes, part);
  }

  bool truncated(size_t count, size_t bytes, const char *part) {
    return error.fail("'%s' is truncated: it has %zu of the %zu bytes of its %s; write or copy it "
                      "again",
                      path, count, bytes, part);
  }

  bool readMagic() {
    char bytes[npyMagic.size()];
    std::optional<size_t> count = readSome(bytes, sizeof(bytes));
    if (!count)
      return cannotRead();
    std::string_view start(bytes, *count);
    if (start.empty())
      return error.fail("'%s' is empty; expected a .npy file, as numpy.save writes", path);
    return npyMagic.starts_with(start) ||
           error.fail("'%s' is not a .npy file; write the array with numpy.save", path);
  }

  bool readHeader(Array<char> &text) {
    uint8_t version[2];
    if (!readExactly(version, sizeof(version), "version"))
      return false;
    if (version[0] == 0 || version[0] > newestVersion)
      return error.fail("'%s' has .npy version %d.%d, but only 1 to %d are known", path, version[0],
                        version[1], newestVersion);
    uint32_t length = 0;
    if (!readExactly(&length, version[0] == 1 ? 2 : 4, "header's length"))
      return false;
    if (length > maxHeaderBytes)
      return damagedHeader();
    return text.resize(length) ? readExactly(text.data(), length, "header") : error.outOfMemory();
  }

  /// A descriptor is a byte order, a kind and a size, as in <f4.
  bool parseType(std::string_view descriptor, tfaot_type &type) {
    Scanner scanner(descriptor);
    if (descriptor.find_first_of("<>|=") == 0)
      scanner.takeCharacter();
    auto kind = static_cast<ElementKind>(scanner.takeCharacter());
    const ElementInfo *element = findElement(kind, parseNumber(scanner.rest()).value_or(0));
    if (!element)
      return error.fail("'%s' has elements of NumPy type '%.*s', which no model takes; convert "
                        "them to numbers with astype",
                        path, static_cast<int>(descriptor.size()), descriptor.data());
    type = element->type;
    return true;
  }

  bool readData(OwnedTensor &tensor) {
    std::optional<size_t> bytes = byteSize(tensor.type, tensor.shape);
    if (bytes && !rest && *bytes > unread.size())
      return truncated(unread.size(), *bytes, "data");
    if (!tensor.allocate())
      return error.fail("'%s' claims the shape %s, which is too large for memory", path,
                        formatShape(tensor.shape).data());
    return readExactly(tensor.bytes.data(), *bytes, "data");
  }

  bool transpose(OwnedTensor &tensor) {
    if (tensor.bytes.empty())
      return true;
    Array<char> rowMajor;
    if (!rowMajor.resize(tensor.bytes.size()))
      return error.outOfMemory();
    size_t elementBytes = elementInfo(tensor.type).bytes;
    copyRowMajor(rowMajor.data(), tensor.bytes.data(), tensor.shape, elementBytes, elementBytes);
    tensor.bytes = std::move(rowMajor);
    return true;
  }

  std::string_view unread;
  const os::File *rest;
  const char *path;
  Error &error;
};

} // namespace

bool readNpy(std::string_view bytes, const os::File *rest, const char *path, OwnedTensor &tensor,
             Error &error) {
  return Reader(bytes, rest, path, error).read(tensor);
}

void writeNpyHeader(Printer &file, const tfaot_tensor &tensor) {
  const ElementInfo &element = elementInfo(tensor.type);
  // A dimension takes at most 21 characters.
  Text<32 * maxRank> header;
  header.append("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                element.bytes == 1 ? '|' : '<', static_cast<char>(element.kind), element.bytes);
  for (size_t axis = 0; axis < tensor.rank; ++axis)
    header.append("%s%" PRId64, axis == 0 ? "" : ", ", tensor.shape[axis]);
  header.append("%s), }", tensor.rank == 1 ? "," : "");
  size_t padding = dataAlignment - 1 - (preambleBytes + header.size()) % dataAlignment;
  header.append("%*s\n", static_cast<int>(padding), "");

  file.put(npyMagic);
  putLittle(file, 1, 2); // Version 1.0.
  putLittle(file, header.size(), 2);
  file.put(header.data());
}

} // namespace tfaot::runtime
