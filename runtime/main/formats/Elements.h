// Puts numbers into tensors of any type, and refuses those that the type cannot hold.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

/// The type of a complex number's two parts, and otherwise the type itself.
const ElementInfo &componentOf(tfaot_type type);
bool isFloating(tfaot_type type);
double nearestWhole(double value);

/// Rounds to the nearest float, but never to an integer. Returns false if it does not fit.
[[nodiscard]] bool storeNumber(double value, OwnedTensor &tensor, size_t index);
/// The same for the number that `text` spells, which goes after the tensor's last.
bool appendNumber(std::string_view text, char point, OwnedTensor &tensor, Error &error);

/// Gives an array of float64 or int64, which are NumPy's defaults, the `type`; and any other array
/// if that is of its own kind. It leaves the rest alone: narrow integers for a float input are
/// likely pixels or samples that need scaling.
bool convertElements(OwnedTensor &tensor, tfaot_type type, Error &error);

/// Returns nothing unless `text` is a finite number.
std::optional<double> parseFinite(std::string_view text, char point = '.');
/// Spells one of a tensor's numbers with few digits, but enough to read the same back.
Text<32> spellToReadBack(const tfaot_tensor &tensor, size_t index);

} // namespace tfaot::runtime
