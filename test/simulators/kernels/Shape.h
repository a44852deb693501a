// The one shape that every self-check kernel is launched with.

#pragma once

enum {
  /// Two waves of the widest kind, so that a barrier has something to wait for.
  GroupSize = 128,
  GroupCount = 16,
  /// 64-bit words of `in` and of `out` for each work-item.
  OperandCount = 2,
  ResultCount = 32,
};
