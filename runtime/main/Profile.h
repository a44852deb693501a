// The report of --profile.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// The kernels that were launched, slowest first. Figures are averages for one run.
class Profile {
public:
  /// Leaves out the `runs` so far. Both return false if memory ran out.
  bool start(tfaot_session *profiled, size_t runs);
  bool collect(tfaot_session *profiled, size_t runs);

  void print(Printer &printer) const;
  void write(JsonWriter &json) const;

private:
  /// What a kernel has added up to since the session began.
  struct Totals {
    double launches, seconds, work, operations, bytes;
  };

  struct Row {
    size_t kernel;
    const char *name;
    size_t nodeCount;
    double launches;
    double milliseconds;
    /// Billions of multiply-adds a second, by the compiler's estimate of the work.
    double rate;
    const char *shapes;
    double gigaflopsPerSecond;
    double gigabytesPerSecond;
  };

  tfaot_session *session = nullptr;
  Array<Totals> before;
  size_t runsBefore = 0;
  Array<Row> rows;
  double totalMilliseconds = 0;
};

} // namespace tfaot::runtime
