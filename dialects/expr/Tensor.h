// Builders of the primitives. A tensor is written as the formula of its element:
//
//   Tensor transposed = map({x.dim(1), x.dim(0)}, [&](Indices i) { return x({i[1], i[0]}); });

#pragma once

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"
#include "dialects/support/DType.h"

namespace tfaot {

/// A tensor value with what its type does not say: its dynamic dimensions, and whether its integers
/// are signed, unsigned or bools.
class Tensor {
public:
  Tensor() = default;
  Tensor(mlir::Value value, DType dtype);
  /// Takes integers to be signed.
  explicit Tensor(mlir::Value value);

  bool exists() const { return static_cast<bool>(ssa); }
  mlir::Value value() const { return ssa; }
  DType dtype() const { return elementDType; }
  Indices shape() const { return dims; }
  int64_t rank() const { return std::ssize(dims); }
  /// A negative axis counts from the end.
  const Index &dim(int64_t axis) const { return dims[axis < 0 ? axis + rank() : axis]; }
  Index size() const { return product(dims); }

  /// The element at `indices`, which must be in bounds.
  Expr operator()(Indices indices) const;
  /// The element where `guard` holds, and elsewhere `fill`.
  Expr readIf(const Expr &guard, Indices indices, const Expr &fill) const;
  /// The element, or `fill` outside the tensor.
  Expr readPadded(Indices indices, const Expr &fill) const;

private:
  mlir::Value ssa;
  DType elementDType = DType::Float32;
  Shape dims;
};

/// A tensor that a serial loop is updating.
class Buffer {
public:
  explicit Buffer(Tensor tensor) : tensor(std::move(tensor)) {}
  Expr load(Indices indices) const;
  void store(Indices indices, const Expr &element) const;

private:
  Tensor tensor;
};

Shape shapeOf(mlir::Value tensor);
mlir::RankedTensorType tensorType(Indices shape, mlir::Type element);

/// Converts a value or literal to what an element of that type is in a formula; a bool is an i1.
Expr convert(const Expr &value, DType dtype);
/// The type of a tensor of such values. An `index` counts as int64.
DType dtypeOf(const Expr &value);
/// Between an element in a formula and in memory.
Expr toStorage(const Expr &element);
Expr fromStorage(mlir::Value stored, DType dtype);

Tensor constantTensor(mlir::ElementsAttr elements, DType dtype);
/// A small tensor of host scalars, in row-major order.
Tensor tensorOf(Indices shape, llvm::ArrayRef<Expr> elements, DType dtype);
Tensor emptyTensor(Indices shape, DType dtype);
Tensor filled(Indices shape, const Expr &element, DType dtype);
/// The sizes must be equal.
Tensor reshape(const Tensor &source, Indices shape);

Tensor map(Indices shape, llvm::function_ref<Expr(Indices)> element);

struct Placed {
  Expr element;
  Shape place;
};
/// `dest`, with one element replaced for each point of `domain`.
Tensor mapInto(const Tensor &dest, Indices domain, llvm::function_ref<Placed(Indices)> write);

/// `Max` and `Min` follow the sign of the elements; for bools they are "any" and "all".
Tensor reduce(prim::Combiner combiner, Indices shape, Indices reduction,
              llvm::function_ref<Expr(Indices, Indices)> term);

/// A sum of products. The left operand must not use the last index of `shape`. It is fastest where
/// the last index of `reduction` runs along the left tensor's last axis.
Tensor contract(Indices shape, Indices reduction,
                llvm::function_ref<std::pair<Expr, Expr>(Indices, Indices)> operands);

/// Runs `body` once for each point of `batch`, and returns what became of `initial`.
llvm::SmallVector<Tensor> serial(Indices batch, llvm::ArrayRef<Tensor> initial,
                                 llvm::function_ref<void(Indices, llvm::ArrayRef<Buffer>)> body);

/// See `prim.check`.
void check(const Expr &condition, const llvm::Twine &message, Indices values = {});

/// See `prim.call`.
void callLibrary(llvm::StringRef function, llvm::ArrayRef<Tensor> arguments);

/// The element that changes nothing, and one step of a reduction.
Expr identityOf(prim::Combiner combiner, mlir::Type element);
Expr combine(prim::Combiner combiner, const Expr &a, const Expr &b);

} // namespace tfaot
