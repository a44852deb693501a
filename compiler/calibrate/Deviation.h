#pragma once

#include "compiler/calibrate/Trial.h"

namespace tfaot {

/// How far an output of the quantized model lies from float32's, over several samples.
class Deviation {
public:
  void add(const TrialOutput &exact, const TrialOutput &quantized);

  /// For float32, the squared error over the squared output. Otherwise the share that differs.
  double squaredError() const;
  /// As in "error 1.2%; the same top class in 98 of 100".
  std::string describe() const;

private:
  void addFloats(llvm::ArrayRef<float> exact, llvm::ArrayRef<float> quantized);
  void addTopClasses(const TrialOutput &exact, const TrialOutput &quantized);

  bool isFloat32 = true;
  double error = 0, whole = 0;
  size_t samples = 0, reshaped = 0, rows = 0, sameTops = 0;
};

} // namespace tfaot
