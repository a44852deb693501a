// A .tflite file, verified. Every index in these structures is in range.

#pragma once

#include "compiler/frontends/tflite/format/Schema_generated.h"
#include "dialects/graph/Graph.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tfaot::tflite {

/// An index into a subgraph's tensors.
using TensorId = int32_t;
/// An optional input that is left out.
constexpr TensorId kAbsent = -1;

struct TensorInfo {
  /// Never empty.
  std::string name;
  /// Integers of 4 bits are int8 here.
  DType dtype;
  std::vector<int64_t> shape;
  /// The same, with -1 for a dynamic dimension.
  std::vector<int64_t> shapeSignature;
  /// Null unless it is quantized.
  graph::QuantizationAttr quantization;
  /// The stored bytes of a constant.
  llvm::StringRef data;
  const schema::Tensor *source;
  /// From the metadata, which describes only inputs and outputs.
  llvm::SmallVector<double, 0> pixelMean, pixelDeviation;
  std::optional<std::string> labels;
};

struct Operator {
  schema::BuiltinOperator code;
  /// The builtin's name, or the custom op's.
  std::string name;
  std::vector<TensorId> inputs, outputs, intermediates;
  /// The subgraphs that it runs, in the order of its options.
  llvm::SmallVector<size_t, 2> callees;
  llvm::StringRef customOptions;
  const schema::Operator *source;
};

struct Subgraph {
  std::vector<TensorInfo> tensors;
  std::vector<TensorId> inputs, outputs;
  /// In the order that they run.
  std::vector<Operator> operators;
};

struct SignatureDef {
  using Keys = std::vector<std::pair<std::string, TensorId>>;

  std::string name;
  size_t subgraph;
  Keys inputs, outputs;
};

struct Model {
  static llvm::Expected<Model> read(std::unique_ptr<llvm::MemoryBuffer> file,
                                    mlir::MLIRContext &context);

  std::unique_ptr<llvm::MemoryBuffer> file;
  /// There is at least one.
  std::vector<Subgraph> subgraphs;
  std::vector<SignatureDef> signatures;
  llvm::StringMap<llvm::StringRef> metadata;
};

/// FlatBuffers gives null for a vector or a string that is left out.
template <typename T>
auto itemsOf(const flatbuffers::Vector<T> *vector) {
  std::vector<typename flatbuffers::Vector<T>::return_type> items;
  if (vector)
    items.assign(vector->begin(), vector->end());
  return items;
}
inline llvm::StringRef textOf(const flatbuffers::String *text) {
  return text ? llvm::StringRef(text->data(), text->size()) : "";
}

} // namespace tfaot::tflite
