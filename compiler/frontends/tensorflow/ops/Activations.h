// What gradients and recurrent cells share with the activation functions.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

constexpr double kSeluScale = 1.0507009873554805;
constexpr double kSeluAlpha = 1.6732632423543772;

Expr sigmoid(const Expr &x);

} // namespace tfaot
