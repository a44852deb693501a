// What a driver was asked to do, for tests to count.

#pragma once

namespace tfaot::simulator {

/// Adds a line to the file that TFAOT_SIMULATE_LOG names, if any.
[[gnu::format(printf, 1, 2)]] void logEvent(const char *format, ...);

} // namespace tfaot::simulator
