#include "runtime/main/Classes.h"

#include "runtime/main/InputFile.h"
#include "runtime/main/Summary.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/support/Numbers.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

constexpr size_t defaultTop = 5;

/// Narrow integers are quantized scores, but wide ones are the numbers of classes, or counts.
bool mayHoldScores(const tfaot_tensor &output) {
  bool isQuantized = elementInfo(output.type).bytes <= 2 && output.type != TFAOT_BOOL;
  return output.rank > 0 && rowLength(output) > 0 && (isFloating(output.type) || isQuantized);
}

} // namespace

bool Ranking::rank(const tfaot_tensor &output, size_t top) {
  scores = output;
  classes = rowLength(output);
  shown = std::min(top, classes);
  Numbers numbers(output);
  // NaN comes last, and of equals the earlier first.
  auto isBetter = [&](size_t a, size_t b) {
    double first = numbers[a], second = numbers[b];
    if (std::isnan(first) != std::isnan(second))
      return std::isnan(second);
    return first > second || (!(first < second) && a < b);
  };
  for (size_t next = 0; next < numbers.size();) {
    size_t start = best.size();
    if (!best.resize(start + classes))
      return false;
    for (size_t place = start; place < best.size(); ++place)
      best[place] = next++;
    size_t *row = best.begin() + start;
    std::partial_sort(row, row + shown, best.end(), isBetter);
    best.truncate(row + shown);
  }
  return true;
}

void Ranking::print(Printer &printer) const {
  Numbers numbers(scores);
  for (size_t place = 0; place < best.size(); ++place) {
    if (place % shown == 0 && best.size() == shown)
      printer.print("%s:\n", scores.name);
    else if (place % shown == 0)
      printer.print("%s, row %zu:\n", scores.name, place / shown);
    size_t index = best[place] % classes;
    printer.print("  %-12s %5zu", numbers.spell(best[place], false).data(), index);
    if (!labels.empty()) {
      printer.put("  ");
      // A label must not break its line, or steer the terminal.
      for (uint8_t byte : std::string_view(labels[index]))
        printer.put(static_cast<char>(byte < ' ' ? ' ' : byte));
    }
    printer.put('\n');
  }
}

void Ranking::write(JsonWriter &json) const {
  auto writeClass = [&](size_t place) {
    json.key("index").integer(static_cast<int64_t>(place % classes));
    if (!labels.empty())
      json.key("label").string(labels[place % classes]);
    writeNumber(json.key("score"), Numbers(scores), place);
  };
  json.array([&] {
    for (size_t row = 0; row < best.size(); row += shown)
      json.array([&] {
        for (size_t place = row; place < row + shown; ++place)
          json.object([&] { writeClass(best[place]); });
      });
  });
}

bool Classes::loadLabels() {
  if (!options.labels)
    return true;
  labelFile = parseFileName(options.labels);
  return readToEnd(os::File::openToRead(labelFile.path), labelFile.path, labelBytes, error);
}

bool Classes::rank(std::span<const tfaot_tensor> outputs, const Ports &ports) {
  rankings.clear();
  if (!rankings.resize(outputs.size()))
    return error.outOfMemory();
  if (!options.top && !options.labels)
    return true;
  Error cause;
  cause.fail("no output has scores to rank; --info lists the outputs");
  bool hasRanked = false;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const tfaot_tensor &output = outputs[index];
    if (!mayHoldScores(output))
      continue;
    Labels labels;
    if (options.labels &&
        !readLabels(viewOf(labelBytes), labelFile.format, rowLength(output), labels, cause)) {
      failedAt(cause, "labels of '%s' from '%s'", output.name, labelFile.path);
      continue;
    }
    std::string_view own = options.labels ? "" : ports.media[index].labels;
    if (Error unfit;
        !own.empty() && !readLabels(own, FileFormat::Text, rowLength(output), labels, unfit)) {
      warn("the model's labels for '%s' are left out: %s", output.name, unfit.data());
      labels = {};
    }
    rankings[index].labels = std::move(labels);
    if (!rankings[index].rank(output, options.top ? options.top : defaultTop))
      return error.outOfMemory();
    hasRanked = true;
  }
  return hasRanked || error.fail("%s", cause.data());
}

} // namespace tfaot::runtime
