// Prints tensors in the forms that TensorFlow's `Tensor::SummarizeValue` gives them.

#include "runtime/abi/Print.h"
#include "runtime/library/LibraryCall.h"
#include "runtime/os/Files.h"
#include "runtime/support/Decimal.h"
#include "runtime/support/Numbers.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

/// Whether `value`, rounded to that many digits, is still nearest to itself among the floats with
/// `precision` bits.
bool survivesRounding(double value, int digits, int precision) {
  Decimal decimal(value);
  double kept = 0;
  double dropped = 0;
  for (int place = 0; place < digits; ++place)
    kept = kept * 10 + decimal.digitAt(decimal.first() - place);
  for (int place = digits + 17; place >= digits; --place)
    dropped = (dropped + decimal.digitAt(decimal.first() - place)) / 10;
  constexpr uint64_t hiddenBit = uint64_t{1} << 52;
  uint64_t significand =
      (std::bit_cast<uint64_t>(value) % hiddenBit + hiddenBit) >> (53 - precision);
  return 2 * std::min(dropped, 1 - dropped) * static_cast<double>(significand) <= kept + dropped;
}

class TensorPrinter {
public:
  /// A negative `summarize` counts as huge.
  TensorPrinter(const tfaot_tensor &tensor, int64_t summarize, Array<char> &line)
      : type(tensor.type), shape(shapeOf(tensor)), numbers(tensor),
        limit(std::min<uint64_t>(summarize, numbers.size())), line(line) {}

  /// Returns false if memory ran out.
  bool print(PrintStyle style) {
    if (style == PrintStyle::Edges && shape.empty())
      putNumber(0);
    else if (style == PrintStyle::Edges)
      putEdges(0, 0);
    else
      putLeading();
    return hasRoom;
  }

private:
  void put(std::string_view text, size_t times = 1) {
    for (; times > 0; --times)
      for (char character : text)
        hasRoom = hasRoom && line.push(character);
  }

  void putNumber(size_t index) {
    double value = numbers[index];
    if (type == TFAOT_BOOL)
      return put(value != 0 ? "1" : "0");
    ElementKind kind = elementInfo(type).kind;
    if (kind == ElementKind::Signed || kind == ElementKind::Unsigned || !std::isfinite(value))
      return put(numbers.spell(index, /*isExact=*/true).data());
    // Halves are printed as the float32 that they equal.
    int digits = type == TFAOT_FLOAT64 ? (survivesRounding(value, 15, 53) ? 15 : 17)
                                       : (survivesRounding(value, 6, 24) ? 6 : 9);
    put(spellReal(value, digits).data());
  }

  /// The first and the last `limit` slices along each axis. `slice` counts those of the axis
  /// before.
  void putEdges(size_t axis, size_t slice) {
    if (axis == shape.size())
      return putNumber(slice);
    auto size = static_cast<size_t>(shape[axis]);
    auto separate = [&] {
      put("\n", shape.size() - axis - 1);
      put(" ", axis + 1 == shape.size() ? 1 : axis + 1);
    };
    put("[");
    for (size_t index = 0; index < size; ++index) {
      if (index == limit && size - limit > limit) {
        separate();
        put("...");
        index = size - limit - 1;
        continue;
      }
      if (index > 0)
        separate();
      putEdges(axis + 1, slice * size + index);
    }
    put("]");
  }

  /// The first `limit` elements. The outermost axis has no brackets.
  void putLeading() {
    size_t next = 0;
    if (shape.empty() && limit > 0)
      putNumber(0);
    else if (numbers.size() > 0 && limit > 0)
      putLeading(0, next);
    if (numbers.size() > limit)
      put("...");
  }

  void putLeading(size_t axis, size_t &next) {
    bool isLast = axis + 1 == shape.size();
    for (int64_t index = 0; index < shape[axis]; ++index) {
      if (next == limit)
        return put(isLast && axis > 0 ? "..." : "");
      if (isLast) {
        put(index > 0 ? " " : "");
        putNumber(next++);
      } else {
        put("[");
        putLeading(axis + 1, next);
        put("]");
      }
    }
  }

  tfaot_type type;
  Shape shape;
  Numbers numbers;
  size_t limit;
  Array<char> &line;
  bool hasRoom = true;
};

/// Returns null if memory ran out.
int64_t *findCount(Array<LibraryMemory::Counter> &counters, int64_t key) {
  for (LibraryMemory::Counter &counter : counters)
    if (counter.key == key)
      return &counter.count;
  return counters.push({key, 0}) ? &counters.end()[-1].count : nullptr;
}

bool composeLine(std::span<const tfaot_tensor> arguments, const int64_t *options,
                 Array<char> &line) {
  const auto *text = static_cast<const char *>(arguments[PrintArgument::Texts].data);
  auto putText = [&] {
    for (char character; (character = *text++) != '\0';)
      if (!line.push(character))
        return false;
    return true;
  };
  auto style = static_cast<PrintStyle>(options[PrintOption::Style]);
  for (const tfaot_tensor &tensor : arguments.subspan(PrintArgument::FirstTensor))
    if (!putText() || !TensorPrinter(tensor, options[PrintOption::Summarize], line).print(style))
      return false;
  return putText() && line.push('\0');
}

bool printLine(const LibraryCall &call) {
  const auto *options = static_cast<const int64_t *>(call.arguments[PrintArgument::Options].data);
  if (options[PrintOption::MaxTimes] >= 0) {
    int64_t *count = findCount(call.memory.prints, options[PrintOption::Node]);
    if (!count)
      return call.error.outOfMemory();
    if ((*count)++ >= options[PrintOption::MaxTimes])
      return true;
  }
  Array<char> line;
  if (!composeLine(call.arguments, options, line))
    return call.error.outOfMemory();
  if (call.callbacks && call.callbacks->log)
    call.callbacks->log(call.callbacks->context, TFAOT_LOG_PRINT, line.data());
  else
      // A closed standard error is no reason to fail a run.
      [[maybe_unused]]
    bool isWritten = os::File::standardError().write(line.data(), line.size() - 1);
  return true;
}

} // namespace
} // namespace tfaot::runtime

int32_t tfaot_host_call_print(tfaot_run *run, const int64_t *words, int64_t tensors) {
  return tfaot::runtime::callLibrary(tfaot::runtime::printLine, run, words, tensors);
}
