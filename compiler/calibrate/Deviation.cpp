#include "compiler/calibrate/Deviation.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace llvm;
using namespace tfaot;

void Deviation::add(const TrialOutput &exact, const TrialOutput &quantized) {
  ++samples;
  isFloat32 = exact.dtype == DType::Float32;
  if (exact.shape != quantized.shape) {
    ++reshaped;
  } else if (isFloat32) {
    addFloats(exact.floats(), quantized.floats());
    addTopClasses(exact, quantized);
  } else if (!exact.bytes.empty()) {
    size_t count = std::reduce(exact.shape.begin(), exact.shape.end(), 1, std::multiplies());
    size_t width = exact.bytes.size() / count;
    for (size_t start = 0; start < exact.bytes.size(); start += width)
      error += exact.bytes.compare(start, width, quantized.bytes, start, width) == 0 ? 0 : 1;
    whole += static_cast<double>(count);
  }
}

/// An infinity or NaN of float32's own, as in a mask, says nothing.
void Deviation::addFloats(ArrayRef<float> exact, ArrayRef<float> quantized) {
  for (auto [wanted, got] : zip_equal(exact, quantized)) {
    if (!std::isfinite(wanted))
      continue;
    error += std::isfinite(got) ? std::pow(double{got} - wanted, 2) : INFINITY;
    whole += double{wanted} * wanted;
  }
}

/// Only for an output that could be a classifier's: a row of scores for each item.
void Deviation::addTopClasses(const TrialOutput &exact, const TrialOutput &quantized) {
  ArrayRef<int64_t> shape = exact.shape;
  if (shape.size() < 2 || shape.back() < 2 ||
      any_of(shape.drop_front().drop_back(), [](int64_t size) { return size != 1; }))
    return;
  for (int64_t row : seq(shape.front())) {
    auto topOf = [&](const TrialOutput &output) {
      ArrayRef<float> scores = output.floats().slice(row * shape.back(), shape.back());
      return max_element(scores) - scores.begin();
    };
    ++rows;
    sameTops += topOf(exact) == topOf(quantized) ? 1 : 0;
  }
}

double Deviation::squaredError() const { return error == 0 ? 0 : error / whole; }

std::string Deviation::describe() const {
  std::string text = isFloat32 ? formatv("error {0:P3}", std::sqrt(squaredError())).str()
                               : formatv("{0:P2} of the elements differ", squaredError()).str();
  if (rows > 0)
    text += formatv("; the same top class in {0} of {1}", sameTops, rows);
  if (reshaped > 0)
    text += formatv("; another shape for {0} of {1} inputs", reshaped, samples);
  return text;
}
