#include "runtime/main/Summary.h"

#include "runtime/main/formats/Quantized.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

/// The scores of a small classifier are shown whole.
constexpr size_t printedElements = 16;
/// A program that wants more than those of ImageNet's classes should use --output.
constexpr size_t jsonElements = 1024;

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
      printer.print("%s%gj", std::signbit(numbers[index + 1]) ? "" : "+", numbers[index + 1]);
  }
  printer.print("%s]\n", shown < numbers.size() ? ", ..." : "");
}

} // namespace

void writeNumber(JsonWriter &json, const Numbers &numbers, size_t index) {
  json.literal(std::isfinite(numbers[index]) ? numbers.spell(index, true).data() : "null");
}

void printDescription(Printer &printer, const tfaot_tensor &tensor) {
  printer.print("%s: %s %s", tensor.name, elementInfo(tensor.type).name,
                formatShape(shapeOf(tensor)).data());
}

void printQuantization(Printer &printer, const tfaot_quantization &quantization) {
  if (isQuantized(quantization))
    printer.print(", scale %s, zero point %d", spellReal(quantization.scale, 6).data(),
                  quantization.zero_point);
}

void printSummary(Printer &printer, const tfaot_tensor &tensor) {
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

void writeQuantization(JsonWriter &json, const tfaot_quantization &quantization) {
  if (isQuantized(quantization))
    json.key("quantization").object([&] {
      json.key("scale").number(quantization.scale);
      json.key("zero_point").integer(quantization.zero_point);
    });
}

void writeSummary(JsonWriter &json, const tfaot_tensor &tensor) {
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
