#include "compiler/frontends/tflite/Emit.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/Positions.h"
#include "compiler/frontends/tflite/Liveness.h"
#include "compiler/frontends/tflite/NodeBuilder.h"
#include "dialects/support/Calls.h"

using namespace llvm;

namespace tfaot::tflite {
namespace {

/// One run of a subgraph, with the value that each tensor has so far.
struct Frame {
  const Subgraph &subgraph;
  DenseMap<TensorId, mlir::Value> values;
};

class Emitter {
public:
  Emitter(mlir::MLIRContext &context, const Model &model, const Liveness &liveness)
      : model(model), liveness(liveness), builder(context, model),
        edge(graph::EdgeType::get(&context)) {}

  Error emitSignature(mlir::ModuleOp module, const Boundary &boundary) {
    Frame frame(model.subgraphs[boundary.subgraph]);
    builder.setInsertionPointToEnd(module.getBody());
    auto signature = graph::SignatureOp::create(
        builder, builder.locate(boundary.name), boundary.name,
        builder.getStrArrayAttr(to_vector_of<StringRef>(boundary.outputNames)), /*advice=*/nullptr,
        builder.listQuantization(frame.subgraph, boundary.outputs),
        listLabels(frame.subgraph, boundary.outputs));
    builder.createBlock(&signature.getRegion());

    auto given = map_to_vector(boundary.inputs, std::mem_fn(&Boundary::Input::tensor));
    append_range(given, map_range(boundary.pins, std::mem_fn(&Boundary::Pin::tensor)));
    Liveness::Needs needs = liveness.findNeeds(frame.subgraph, given, boundary.outputs);
    setNames(signature, kInputOrderAttr, emitInputs(frame, boundary, needs.tensors));
    setNames(signature, kOutputOrderAttr, boundary.outputNames);
    for (const auto &[pin, id] : boundary.pins)
      if (Error error = builder.pinned(pin, frame.subgraph.tensors[id]).moveInto(frame.values[id]))
        return error;
    return yield(emitOperators(frame, needs.operators, boundary.outputs));
  }

private:
  mlir::DenseF64ArrayAttr listIfAny(ArrayRef<double> values) {
    return values.empty() ? nullptr : builder.getDenseF64ArrayAttr(values);
  }

  mlir::ArrayAttr listLabels(const Subgraph &subgraph, ArrayRef<TensorId> ids) {
    return builder.getArrayAttr(map_to_vector(ids, [&](TensorId id) -> mlir::Attribute {
      return builder.getStringAttr(subgraph.tensors[id].labels.value_or(""));
    }));
  }

  /// Returns the names of those that have a position.
  std::vector<std::string> emitInputs(Frame &frame, const Boundary &boundary,
                                      const BitVector &isNeeded) {
    std::vector<std::string> names;
    for (const Boundary::Input &input : boundary.inputs) {
      if (!input.isRequired && !isNeeded[input.tensor])
        continue;
      const TensorInfo &tensor = frame.subgraph.tensors[input.tensor];
      frame.values[input.tensor] = graph::InputOp::create(
          builder, builder.locate(input.name), edge, input.name, tensor.dtype,
          builder.getDenseI64ArrayAttr(input.shape), listIfAny(tensor.pixelMean),
          listIfAny(tensor.pixelDeviation), /*isSampleRate=*/false, tensor.quantization);
      names.push_back(input.name);
    }
    return importer::choosePositions(names, boundary.statedInputs, boundary.recordedInputs);
  }

  Error yield(Expected<Values> values) {
    if (!values)
      return values.takeError();
    graph::YieldOp::create(builder, builder.getBlock()->getParentOp()->getLoc(), *values);
    return Error::success();
  }

  Expected<Values> valuesOf(Frame &frame, ArrayRef<TensorId> ids) {
    Values values;
    for (TensorId id : ids) {
      mlir::Value &value = frame.values[id];
      if (!value && id == kAbsent)
        value = builder.absent();
      if (!value)
        if (Error error = builder.stored(frame.subgraph.tensors[id]).moveInto(value))
          return error;
      values.push_back(value);
    }
    return values;
  }

  Expected<Values> emitOperators(Frame &frame, ArrayRef<const Operator *> operators,
                                 ArrayRef<TensorId> outputs) {
    for (const Operator *op : operators) {
      // The variables have their first values already.
      if (op->code == schema::BuiltinOperator::CALL_ONCE)
        continue;
      Expected<Values> inputs = valuesOf(frame, op->inputs);
      if (!inputs)
        return inputs.takeError();
      Expected<Values> results = emitOperator(frame.subgraph, *op, *inputs);
      if (!results)
        return results.takeError();
      // A tensor at which the graph is cut keeps the value that it was given.
      for (auto [id, value] : zip_equal(op->outputs, *results))
        frame.values.try_emplace(id, value);
    }
    return valuesOf(frame, outputs);
  }

  Expected<Values> emitOperator(const Subgraph &subgraph, const Operator &op,
                                ArrayRef<mlir::Value> inputs) {
    if (op.callees.empty())
      return builder.apply(subgraph, op, inputs);
    StringRef name = op.outputs.empty() ? op.name : subgraph.tensors[op.outputs[0]].name;
    if (!fitsCallees(op))
      return importer::refuse("operator {0} ({1}) and its subgraphs have different numbers of "
                              "inputs or outputs",
                              importer::quote(name), op.name);
    if (op.code == schema::BuiltinOperator::IF)
      return emitIf(builder.locate(name), op, inputs);
    if (op.code == schema::BuiltinOperator::WHILE)
      return emitWhile(builder.locate(name), op, inputs);
    return emitCall(op.callees[0], inputs);
  }

  bool fitsCallees(const Operator &op) const {
    auto fits = [&](size_t callee, size_t inputs, size_t outputs) {
      return model.subgraphs[callee].inputs.size() == inputs &&
             model.subgraphs[callee].outputs.size() == outputs;
    };
    size_t count = op.inputs.size();
    if (op.code == schema::BuiltinOperator::WHILE)
      return count > 0 && op.outputs.size() == count && fits(op.callees[0], count, 1) &&
             fits(op.callees[1], count, count);
    size_t arguments = op.code == schema::BuiltinOperator::IF ? count - 1 : count;
    return all_of(op.callees,
                  [&](size_t callee) { return fits(callee, arguments, op.outputs.size()); });
  }

  Expected<Values> emitCall(size_t callee, ArrayRef<mlir::Value> arguments) {
    const Subgraph &subgraph = model.subgraphs[callee];
    Frame frame(subgraph);
    for (auto [id, value] : zip_equal(subgraph.inputs, arguments))
      frame.values[id] = value;
    return emitOperators(frame,
                         liveness.findNeeds(subgraph, subgraph.inputs, subgraph.outputs).operators,
                         subgraph.outputs);
  }

  Expected<Values> emitIf(mlir::Location where, const Operator &op, ArrayRef<mlir::Value> inputs) {
    auto conditional = graph::IfOp::create(
        builder, where, SmallVector<mlir::Type>(op.outputs.size(), edge), inputs.front());
    mlir::OpBuilder::InsertionGuard restore(builder);
    for (auto [region, callee] : zip_equal(conditional->getRegions(), op.callees)) {
      builder.createBlock(&region);
      if (Error error = yield(emitCall(callee, inputs.drop_front())))
        return error;
    }
    return Values(conditional.getResults());
  }

  /// A subgraph captures nothing, so weights go round the loop too. Left outside, they stay
  /// constants.
  SmallVector<size_t> findCarried(const Subgraph &body) const {
    auto carried = filter_to_vector(seq(body.inputs.size()), [&](size_t number) {
      return body.inputs[number] != body.outputs[number];
    });
    return carried.empty() ? SmallVector<size_t>{0} : SmallVector<size_t>(carried);
  }

  Expected<Values> emitWhile(mlir::Location where, const Operator &op,
                             ArrayRef<mlir::Value> inputs) {
    SmallVector<size_t> carried = findCarried(model.subgraphs[op.callees[1]]);
    auto narrow = [&](ArrayRef<mlir::Value> all) -> Values {
      return map_to_vector(carried, [&](size_t number) { return all[number]; });
    };
    auto widen = [&](mlir::ValueRange some) {
      Values all(inputs);
      for (auto [number, value] : zip_equal(carried, some))
        all[number] = value;
      return all;
    };
    SmallVector<mlir::Type> types(carried.size(), edge);
    auto loop = graph::WhileOp::create(builder, where, types, narrow(inputs));
    mlir::OpBuilder::InsertionGuard restore(builder);
    for (auto [region, callee] : zip_equal(loop->getRegions(), op.callees)) {
      mlir::Block *block =
          builder.createBlock(&region, {}, types, SmallVector<mlir::Location>(types.size(), where));
      Expected<Values> results = emitCall(callee, widen(block->getArguments()));
      if (results && &region == &loop.getLoopBody())
        *results = narrow(*results);
      if (Error error = yield(std::move(results)))
        return error;
    }
    return widen(loop.getResults());
  }

  const Model &model;
  const Liveness &liveness;
  NodeBuilder builder;
  mlir::Type edge;
};

} // namespace

Error emitSignatures(mlir::ModuleOp module, const Model &model, ArrayRef<Boundary> boundaries) {
  Expected<Liveness> liveness = Liveness::analyze(model);
  if (!liveness)
    return liveness.takeError();
  Emitter emitter(*module.getContext(), model, *liveness);
  for (const Boundary &boundary : boundaries)
    if (Error error = emitter.emitSignature(module, boundary))
      return error;
  return Error::success();
}

} // namespace tfaot::tflite
