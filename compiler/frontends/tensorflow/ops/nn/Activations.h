// What activation functions share with their gradients.

#pragma once

namespace tfaot {

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluAlpha = 1.6732632423543772;

} // namespace tfaot
