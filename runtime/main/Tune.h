// The program that `tfaot tune` makes: it times candidate schedules, and writes down the winners.

#pragma once

#include "runtime/main/Options.h"

namespace tfaot::runtime {

bool isTuner();
const char *tunerHelp();

tfaot_status tune(Options &options, Error &error);

} // namespace tfaot::runtime
