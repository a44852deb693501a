#include "runtime/main/Profile.h"

namespace tfaot::runtime {

/// As many as fit on a line. JSON has them all.
constexpr size_t printedNodes = 3;

static bool describe(tfaot_session *session, size_t kernel, tfaot_kernel_info &info,
                     tfaot_kernel_cost &cost) {
  return tfaot_session_kernel(session, kernel, &info) == TFAOT_OK &&
         tfaot_session_kernel_cost(session, kernel, &cost) == TFAOT_OK;
}

bool Profile::start(tfaot_session *profiled, size_t runs) {
  runsBefore = runs;
  before.truncate(before.begin());
  tfaot_kernel_info info;
  tfaot_kernel_cost cost;
  for (size_t kernel = 0; describe(profiled, kernel, info, cost); ++kernel)
    if (!before.push({static_cast<double>(info.launches), info.seconds, info.work, cost.operations,
                      cost.bytes}))
      return false;
  return true;
}

bool Profile::collect(tfaot_session *profiled, size_t runs) {
  session = profiled;
  auto counted = static_cast<double>(runs - runsBefore);
  tfaot_kernel_info info;
  tfaot_kernel_cost cost;
  for (size_t kernel = 0; describe(session, kernel, info, cost); ++kernel) {
    Totals old = kernel < before.size() ? before[kernel] : Totals{};
    double launches = static_cast<double>(info.launches) - old.launches;
    double seconds = info.seconds - old.seconds;
    if (launches == 0)
      continue;
    Row row = {kernel,
               info.name,
               info.node_count,
               launches / counted,
               seconds * 1e3 / counted,
               (info.work - old.work) / seconds * 1e-9,
               cost.shapes,
               (cost.operations - old.operations) / seconds * 1e-9,
               (cost.bytes - old.bytes) / seconds * 1e-9};
    if (!rows.push(row))
      return false;
    totalMilliseconds += row.milliseconds;
  }
  std::ranges::sort(rows, std::greater(), &Row::milliseconds);
  return true;
}

void Profile::print(Printer &printer) const {
  printer.print("%10s %6s %8s %8s %7s  %s\n", "ms", "share", "launches", "GFLOP/s", "GB/s",
                "kernel (shapes): nodes");
  for (const Row &row : rows) {
    printer.print("%10.4f %5.1f%% %8.4g %8.1f %7.1f  %s (%s)", row.milliseconds,
                  100 * row.milliseconds / totalMilliseconds, row.launches, row.gigaflopsPerSecond,
                  row.gigabytesPerSecond, row.name, row.shapes);
    for (size_t node = 0; node < std::min(row.nodeCount, printedNodes); ++node)
      printer.print("%s%s", node ? ", " : ": ",
                    tfaot_session_kernel_node(session, row.kernel, node));
    if (row.nodeCount > printedNodes)
      printer.print(" and %zu more", row.nodeCount - printedNodes);
    printer.print("\n");
  }
  printer.print("%10.4f in all kernels\n", totalMilliseconds);
}

void Profile::write(JsonWriter &json) const {
  json.array([&] {
    for (const Row &row : rows)
      json.object([&] {
        json.key("kernel").string(row.name);
        json.key("ms").number(row.milliseconds);
        json.key("launches").number(row.launches);
        json.key("gmac_per_s").number(row.rate);
        json.key("gflop_per_s").number(row.gigaflopsPerSecond);
        json.key("gb_per_s").number(row.gigabytesPerSecond);
        json.key("shapes").string(row.shapes);
        json.key("nodes").array([&] {
          for (size_t node = 0; node < row.nodeCount; ++node)
            json.string(tfaot_session_kernel_node(session, row.kernel, node));
        });
      });
  });
}

} // namespace tfaot::runtime
