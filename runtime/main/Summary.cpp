#include "runtime/main/Summary.h"

#include "runtime/support/Tensors.h"

#include <bit>
#include <cinttypes>
#include <cmath>
#include <cstring>

namespace tfaot::runtime {
namespace {

/// The scores of a small classifier are shown whole.
constexpr size_t printedElements = 16;
/// A program that wants more than those of ImageNet's classes should use --output.
constexpr size_t jsonElements = 1024;

double decodeFloat16(uint16_t bits) {
  int exponent = bits >> 10 & 0x1F;
  int fraction = bits & 0x3FF;
  double sign = bits >> 15 ? -1 : 1;
  if (exponent == 0x1F)
    return fraction ? NAN : sign * INFINITY;
  if (exponent == 0)
    return sign * fraction * 0x1p-24;
  return sign * (fraction + 0x400) * 0x1p-25 * (1 << exponent);
}

/// The numbers of a tensor, of which a complex element has two.
class Numbers {
public:
  explicit Numbers(const tfaot_tensor &tensor)
      : element(elementInfo(tensor.type)), data(static_cast<const char *>(tensor.data)),
        width(isComplex() ? element.bytes / 2 : element.bytes),
        count(byteSize(tensor.type, shapeOf(tensor)).value_or(0) / width) {}

  size_t size() const { return count; }
  bool isComplex() const { return element.kind == ElementKind::Complex; }

  double operator[](size_t index) const {
    switch (element.kind) {
    case ElementKind::Signed:
      return static_cast<double>(signedAt(index));
    case ElementKind::Bool:
    case ElementKind::Unsigned:
      return static_cast<double>(bitsAt(index));
    case ElementKind::Raw:
      return std::bit_cast<float>(static_cast<uint32_t>(bitsAt(index) << 16));
    case ElementKind::Float:
    case ElementKind::Complex:
      break;
    }
    if (width == sizeof(double))
      return std::bit_cast<double>(bitsAt(index));
    if (width == sizeof(float))
      return std::bit_cast<float>(static_cast<uint32_t>(bitsAt(index)));
    return decodeFloat16(bitsAt(index));
  }

  /// Integers are always exact. With `isExact`, so are the digits of a float.
  Text<32> spell(size_t index, bool isExact) const {
    Text<32> text;
    int exactDigits = width == sizeof(double) ? 17 : 9;
    if (element.kind == ElementKind::Bool)
      text.append("%s", bitsAt(index) ? "true" : "false");
    else if (element.kind == ElementKind::Signed)
      text.append("%" PRId64, signedAt(index));
    else if (element.kind == ElementKind::Unsigned)
      text.append("%" PRIu64, bitsAt(index));
    else if (std::isnan((*this)[index]))
      text.append("nan");
    else
      text.append("%.*g", isExact ? exactDigits : 6, (*this)[index]);
    return text;
  }

private:
  uint64_t bitsAt(size_t index) const {
    uint64_t bits = 0;
    memcpy(&bits, data + index * width, width);
    return bits;
  }

  int64_t signedAt(size_t index) const {
    size_t unusedBits = 64 - 8 * width;
    return static_cast<int64_t>(bitsAt(index) << unusedBits) >> unusedBits;
  }

  const ElementInfo &element;
  const char *data;
  size_t width;
  size_t count;
};

/// They leave NaN out, and count it.
struct Statistics {
  size_t nans = 0;
  size_t argmin = 0;
  size_t argmax = 0;
  double mean = 0;
};

/// Returns nothing if there is no number to order.
std::optional<Statistics> computeStatistics(const Numbers &numbers) {
  Statistics statistics;
  double sum = 0;
  for (size_t index = 0; index < numbers.size(); ++index) {
    double value = numbers[index];
    if (std::isnan(value)) {
      ++statistics.nans;
      continue;
    }
    bool isFirst = index == statistics.nans;
    if (isFirst || value < numbers[statistics.argmin])
      statistics.argmin = index;
    if (isFirst || value > numbers[statistics.argmax])
      statistics.argmax = index;
    sum += value;
  }
  if (numbers.isComplex() || statistics.nans == numbers.size())
    return std::nullopt;
  statistics.mean = sum / static_cast<double>(numbers.size() - statistics.nans);
  return statistics;
}

void printElements(Printer &printer, const Numbers &numbers) {
  size_t step = numbers.isComplex() ? 2 : 1;
  size_t shown = std::min(numbers.size(), printedElements * step);
  printer.print("  [");
  for (size_t index = 0; index < shown; index += step) {
    printer.print("%s%s", index ? ", " : "", numbers.spell(index, false).data());
    if (numbers.isComplex())
      printer.print("%+gj", numbers[index + 1]);
  }
  printer.print("%s]\n", shown < numbers.size() ? ", ..." : "");
}

void writeNumber(JsonWriter &json, const Numbers &numbers, size_t index) {
  json.literal(std::isfinite(numbers[index]) ? numbers.spell(index, true).data() : "null");
}

} // namespace

void printSummary(Printer &printer, const tfaot_tensor &tensor) {
  printer.print("%s: %s %s\n", tensor.name, elementInfo(tensor.type).name,
                formatShape(shapeOf(tensor)).data());
  Numbers numbers(tensor);
  printElements(printer, numbers);
  std::optional<Statistics> statistics = computeStatistics(numbers);
  if (!statistics || numbers.size() == 1)
    return;
  printer.print(
      "  min %s, max %s at index %zu, mean %g", numbers.spell(statistics->argmin, false).data(),
      numbers.spell(statistics->argmax, false).data(), statistics->argmax, statistics->mean);
  if (statistics->nans)
    printer.print(", %zu NaN", statistics->nans);
  printer.print("\n");
}

void writeDescription(JsonWriter &json, const tfaot_tensor &tensor) {
  json.key("name").string(tensor.name);
  json.key("type").string(elementInfo(tensor.type).name);
  json.key("shape").array([&] {
    for (int64_t dim : shapeOf(tensor))
      json.integer(dim);
  });
}

void writeSummary(JsonWriter &json, const tfaot_tensor &tensor) {
  writeDescription(json, tensor);
  Numbers numbers(tensor);
  json.key("values").array([&] {
    for (size_t index = 0; index < std::min(numbers.size(), jsonElements); ++index)
      writeNumber(json, numbers, index);
  });
  json.key("truncated").boolean(numbers.size() > jsonElements);
  if (std::optional<Statistics> statistics = computeStatistics(numbers)) {
    writeNumber(json.key("min"), numbers, statistics->argmin);
    writeNumber(json.key("max"), numbers, statistics->argmax);
    json.key("argmax").integer(static_cast<int64_t>(statistics->argmax));
    json.key("mean").number(statistics->mean);
    json.key("nans").integer(static_cast<int64_t>(statistics->nans));
  }
}

} // namespace tfaot::runtime
