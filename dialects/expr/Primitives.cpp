// The builders of primitives that Tensor.h declares.

#include "dialects/expr/Nests.h"
#include "dialects/expr/Tensor.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

static Shape extentsOf(Indices shape) { return llvm::map_to_vector<4>(shape, asExtent); }

Tensor tfaot::constantTensor(ElementsAttr elements, DType dtype) {
  // As a map it takes no room in the artifact, and is usually fused away.
  if (isa<SplatElementsAttr>(elements) && elements.getNumElements() > 1) {
    Value element = create<arith::ConstantOp>(elementAt(elements, 0));
    return filled(Shape(elements.getShapedType().getShape()), fromStorage(element, dtype), dtype);
  }
  return {create<arith::ConstantOp>(cast<TypedAttr>(elements)), dtype};
}

Tensor tfaot::tensorOf(Indices shape, ArrayRef<Expr> elements, DType dtype) {
  Exprs stored;
  SmallVector<Attribute> constants;
  for (const Expr &element : elements) {
    stored.push_back(toStorage(convert(element, dtype)));
    if (Attribute constant; matchPattern(stored.back().value(), m_Constant(&constant)))
      constants.push_back(constant);
  }
  if (constants.size() == elements.size()) {
    RankedTensorType type = tensorType(shape, storageType(dtype, builder().getContext()));
    return constantTensor(DenseElementsAttr::get(type, constants), dtype);
  }
  Tensor chosen = map(shape, [&](Indices indices) {
    Index position = linearize(indices, shape);
    Expr element = stored.front();
    for (size_t other = 1; other < stored.size(); ++other)
      element = select(position == other, stored[other], element);
    return element;
  });
  return {chosen.value(), dtype};
}

Tensor tfaot::emptyTensor(Indices shape, DType dtype) {
  Shape extents = extentsOf(shape);
  RankedTensorType type = tensorType(extents, storageType(dtype, builder().getContext()));
  return {create<prim::EmptyOp>(type, valuesOf(extents)), dtype};
}

Tensor tfaot::filled(Indices shape, const Expr &element, DType dtype) {
  return map(shape, [&](Indices) { return convert(element, dtype); });
}

Tensor tfaot::reshape(const Tensor &source, Indices shape) {
  if (areSame(source.shape(), shape))
    return source;
  Shape extents = extentsOf(shape);
  RankedTensorType type = tensorType(extents, getElementTypeOrSelf(source.value()));
  Value elements = prim::withoutReshapes(source.value());
  return {create<prim::ReshapeOp>(type, elements, valuesOf(extents)), source.dtype()};
}

Tensor tfaot::map(Indices shape, function_ref<Expr(Indices)> element) {
  DType dtype = DType::Float32;
  auto op = beginNest<prim::MapOp>(extentsOf(shape), {}, {});
  buildEpilogue(op, [&](Indices indices, const Expr &) {
    Expr value = element(indices);
    dtype = dtypeOf(value);
    return Placed{toStorage(value)};
  });
  return {op, dtype};
}

Tensor tfaot::mapInto(const Tensor &dest, Indices domain, function_ref<Placed(Indices)> write) {
  auto op = beginNest<prim::MapOp>(extentsOf(domain), {}, dest.value());
  buildEpilogue(op, [&](Indices indices, const Expr &) {
    Placed placed = write(indices);
    return Placed{toStorage(convert(placed.element, dest.dtype())), placed.place};
  });
  return {op, dest.dtype()};
}

static Placed keepTotal(Indices, const Expr &total) { return {total}; }

Tensor tfaot::reduce(Combiner combiner, Indices shape, Indices reduction,
                     function_ref<Expr(Indices, Indices)> term) {
  DType dtype = DType::Float32;
  auto op = beginNest<prim::ReduceOp>(extentsOf(shape), extentsOf(reduction), {});
  buildBody(op, [&](Indices parallel, Indices reduced) {
    Expr value = term(parallel, reduced);
    dtype = dtypeOf(value);
    return Exprs{toStorage(value)};
  });
  if (isUnsigned(dtype) && (combiner == Combiner::Max || combiner == Combiner::Min))
    combiner = combiner == Combiner::Max ? Combiner::UMax : Combiner::UMin;
  op.setCombiner(combiner);
  // "All" of nothing is the largest byte, and a bool must be 0 or 1.
  buildEpilogue(op, [&](Indices, const Expr &total) {
    return Placed{toStorage(fromStorage(total.value(), dtype))};
  });
  return {op, dtype};
}

Tensor tfaot::contract(Indices shape, Indices reduction,
                       function_ref<std::pair<Expr, Expr>(Indices, Indices)> operands) {
  DType dtype = DType::Float32;
  auto op = beginNest<prim::ContractOp>(extentsOf(shape), extentsOf(reduction), {});
  buildBody(op, [&](Indices parallel, Indices reduced) {
    auto [left, right] = operands(parallel, reduced);
    dtype = dtypeOf(left);
    return Exprs{left, right};
  });
  buildEpilogue(op, keepTotal);
  return {op, dtype};
}

SmallVector<Tensor> tfaot::serial(Indices batch, ArrayRef<Tensor> initial,
                                  function_ref<void(Indices, ArrayRef<Buffer>)> body) {
  SmallVector<Value> inits = llvm::map_to_vector<6>(initial, std::mem_fn(&Tensor::value));
  auto op = create<prim::SerialOp>(ValueRange(inits).getTypes(), valuesOf(extentsOf(batch)), inits);
  Block *block = addBlock(op.getBody(), op.getOperandTypes());
  BuildScope scope(block);
  SmallVector<Buffer> buffers;
  SmallVector<Tensor> results;
  for (auto [number, tensor] : llvm::enumerate(initial)) {
    buffers.emplace_back(Tensor(block->getArgument(batch.size() + number), tensor.dtype()));
    results.emplace_back(op.getResult(number), tensor.dtype());
  }
  body(indicesOf(block->getArguments().take_front(batch.size())), buffers);
  create<prim::YieldOp>(ValueRange(), ValueRange());
  return results;
}

void tfaot::check(const Expr &condition, const Twine &message, Indices values) {
  if (!condition.isTrue())
    create<prim::CheckOp>(condition.value(), message.str(), valuesOf(values));
}

void tfaot::callLibrary(StringRef function, ArrayRef<Tensor> arguments) {
  auto dtypes = llvm::map_to_vector(
      arguments, [](const Tensor &tensor) { return static_cast<int32_t>(tensor.dtype()); });
  create<prim::CallOp>(function, llvm::map_to_vector(arguments, std::mem_fn(&Tensor::value)),
                       dtypes);
}

Expr tfaot::identityOf(Combiner combiner, Type element) {
  switch (combiner) {
  case Combiner::Add:
  case Combiner::UMax:
    return Expr(0).to(element);
  case Combiner::Mul:
    return Expr(1).to(element);
  case Combiner::Max:
    return lowest(element);
  case Combiner::Min:
  case Combiner::UMin:
    return highest(element, combiner == Combiner::UMin);
  }
  llvm_unreachable("unknown combiner");
}

Expr tfaot::combine(Combiner combiner, const Expr &a, const Expr &b) {
  Expr left(a.value(), combiner == Combiner::UMax || combiner == Combiner::UMin);
  switch (combiner) {
  case Combiner::Add:
    return left + b;
  case Combiner::Mul:
    return left * b;
  case Combiner::Max:
  case Combiner::UMax:
    return max(left, b);
  case Combiner::Min:
  case Combiner::UMin:
    return min(left, b);
  }
  llvm_unreachable("unknown combiner");
}
