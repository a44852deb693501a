// The best classes of a classifier's outputs, for --top and --labels.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/Options.h"
#include "runtime/main/Ports.h"
#include "runtime/main/formats/Labels.h"
#include "runtime/main/formats/Printer.h"

#include <span>

namespace tfaot::runtime {

/// One output's. It is empty if the output does not hold the scores of the classes.
class Ranking {
public:
  bool empty() const { return shown == 0; }

  /// Finds the `top` classes of each row. Returns false if memory ran out.
  bool rank(const tfaot_tensor &output, size_t top);

  void print(Printer &printer) const;
  /// Writes an array with an array for each row.
  void write(JsonWriter &json) const;

  Labels labels;

private:
  tfaot_tensor scores{};
  size_t classes = 0;
  size_t shown = 0;
  /// Places in the tensor, `shown` for each row.
  Array<size_t> best;
};

class Classes {
public:
  Classes(const Options &options, Error &error) : options(options), error(error) {}

  /// Comes before the run, so that a wrong path wastes none.
  bool loadLabels();
  /// Fails if classes were asked for and no output has them.
  bool rank(std::span<const tfaot_tensor> outputs, const Ports &ports);

  const Ranking &operator[](size_t output) const { return rankings[output]; }

private:
  const Options &options;
  Error &error;
  FileName labelFile;
  Array<char> labelBytes;
  Array<Ranking> rankings;
};

} // namespace tfaot::runtime
