#include "runtime/main/Matching.h"

namespace tfaot::runtime {

// If every remaining taker had two choices, any matching would have an alternating cycle, and so
// would not be unique. It is therefore enough to assign the takers that have one choice.
bool matchUniquely(std::span<const bool> fits, std::span<size_t> capacities,
                   std::span<size_t> sourceOfTaker) {
  constexpr size_t unmatched = SIZE_MAX;
  std::ranges::fill(sourceOfTaker, unmatched);
  for (bool hasProgress = true; std::exchange(hasProgress, false);)
    for (size_t taker = 0; taker < sourceOfTaker.size(); ++taker) {
      if (sourceOfTaker[taker] != unmatched)
        continue;
      size_t choices = 0, choice = 0;
      for (size_t source = 0; source < capacities.size(); ++source)
        if (capacities[source] > 0 && fits[taker * capacities.size() + source]) {
          ++choices;
          choice = source;
        }
      if (choices != 1)
        continue;
      sourceOfTaker[taker] = choice;
      --capacities[choice];
      hasProgress = true;
    }
  return std::ranges::count(sourceOfTaker, unmatched) == 0;
}

} // namespace tfaot::runtime
