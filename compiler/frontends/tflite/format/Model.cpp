#include "compiler/frontends/tflite/format/Model.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/ImpliedBytes.h"
#include "compiler/frontends/tflite/format/Metadata.h"
#include "compiler/frontends/tflite/format/Tensors.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::refuse;

namespace tfaot::tflite {
namespace {

constexpr uint32_t kSchemaVersion = 3;

StringRef bytesOf(const flatbuffers::Vector<uint8_t> *bytes) {
  return bytes ? toStringRef(ArrayRef(bytes->data(), bytes->size())) : "";
}

/// Nothing if its options are missing.
std::optional<SmallVector<int64_t, 2>> findCallees(const Operator &op) {
  using List = SmallVector<int64_t, 2>;
  auto from = [](const auto *options, auto... fields) {
    return options ? std::optional(List{(options->*fields)()...}) : std::nullopt;
  };
  using namespace schema;
  switch (op.code) {
  case BuiltinOperator::IF:
    return from(op.source->builtin_options_as_IfOptions(), &IfOptions::then_subgraph_index,
                &IfOptions::else_subgraph_index);
  case BuiltinOperator::WHILE:
    return from(op.source->builtin_options_as_WhileOptions(), &WhileOptions::cond_subgraph_index,
                &WhileOptions::body_subgraph_index);
  case BuiltinOperator::CALL_ONCE:
    return from(op.source->builtin_options_as_CallOnceOptions(),
                &CallOnceOptions::init_subgraph_index);
  case BuiltinOperator::STABLEHLO_COMPOSITE:
    return from(op.source->builtin_options_2_as_StableHLOCompositeOptions(),
                &StableHLOCompositeOptions::decomposition_subgraph_index);
  default:
    return List();
  }
}

Error checkTensorIds(ArrayRef<TensorId> ids, const Subgraph &subgraph, TensorId least = 0) {
  for (TensorId id : ids)
    if (id < least || id >= std::ssize(subgraph.tensors))
      return refuse("it refers to tensor {0} of a subgraph that has {1}", id,
                    subgraph.tensors.size());
  return Error::success();
}

class ModelReader {
public:
  ModelReader(Model &model, mlir::MLIRContext &context)
      : model(model), root(*schema::GetModel(model.file->getBufferStart())),
        codes(itemsOf(root.operator_codes())), context(context) {}

  Error read() {
    if (root.version() != kSchemaVersion)
      return refuse("it has version {0} of the format, and only version {1} is supported",
                    root.version(), kSchemaVersion);
    for (const schema::Buffer *buffer : itemsOf(root.buffers()))
      if (Error error = locate(buffer->data(), buffer->offset(), buffer->size())
                            .moveInto(buffers.emplace_back()))
        return error;
    std::vector<const schema::SubGraph *> subgraphs = itemsOf(root.subgraphs());
    if (subgraphs.empty())
      return refuse("it has no graph");
    model.subgraphs.resize(subgraphs.size());
    for (auto [stored, subgraph] : zip_equal(subgraphs, model.subgraphs))
      if (Error error = readSubgraph(*stored, subgraph))
        return error;
    for (const schema::SignatureDef *signature : itemsOf(root.signature_defs()))
      if (Error error = readSignature(*signature, model.signatures.emplace_back()))
        return error;
    for (const schema::Metadata *entry : itemsOf(root.metadata()))
      if (entry->buffer() < buffers.size())
        model.metadata[textOf(entry->name())] = buffers[entry->buffer()];
    return Error::success();
  }

private:
  /// An offset of 1 is what the converter writes until it knows the real one.
  Expected<StringRef> locate(const flatbuffers::Vector<uint8_t> *inside, uint64_t offset,
                             uint64_t size) const {
    if (offset <= 1)
      return bytesOf(inside);
    StringRef bytes = model.file->getBuffer().substr(offset, size);
    if (bytes.size() != size)
      return refuse("it ends before its weights do, so it is cut short");
    return bytes;
  }

  Error readSubgraph(const schema::SubGraph &stored, Subgraph &subgraph) {
    for (auto [number, tensor] : enumerate(itemsOf(stored.tensors()))) {
      StringRef given = textOf(tensor->name());
      std::string name = given.empty() ? formatv("tensor_{0}", number).str() : given.str();
      Expected<TensorInfo> info = readTensor(*tensor, context);
      if (!info)
        return refuse("tensor {0} {1}", quote(name), toString(info.takeError()));
      if (tensor->buffer() != 0 && tensor->buffer() >= buffers.size())
        return refuse("tensor {0} refers to buffer {1} of {2}", quote(name), tensor->buffer(),
                      buffers.size());
      info->name = name;
      info->data = tensor->buffer() == 0 ? "" : buffers[tensor->buffer()];
      if (Error error = impliedBytes.add(countImpliedBytes(*info, context)))
        return error;
      subgraph.tensors.push_back(std::move(*info));
    }
    subgraph.inputs = itemsOf(stored.inputs());
    subgraph.outputs = itemsOf(stored.outputs());
    for (ArrayRef<TensorId> ids : {ArrayRef(subgraph.inputs), ArrayRef(subgraph.outputs)})
      if (Error error = checkTensorIds(ids, subgraph))
        return error;
    for (auto [number, op] : enumerate(itemsOf(stored.operators())))
      if (Error error = readOperator(*op, subgraph, subgraph.operators.emplace_back()))
        return refuse("operator {0} is damaged: {1}", number, toString(std::move(error)));
    return Error::success();
  }

  Error readOperator(const schema::Operator &stored, const Subgraph &subgraph, Operator &op) {
    if (stored.opcode_index() >= codes.size())
      return refuse("it refers to operator code {0} of {1}", stored.opcode_index(), codes.size());
    const schema::OperatorCode &code = *codes[stored.opcode_index()];
    op.source = &stored;
    op.code = std::max(code.builtin_code(),
                       static_cast<schema::BuiltinOperator>(code.deprecated_builtin_code()));
    op.name = op.code == schema::BuiltinOperator::CUSTOM
                  ? importer::printable(textOf(code.custom_code()))
                  : schema::EnumNameBuiltinOperator(op.code);
    if (op.name.empty())
      op.name = formatv("builtin_{0}", static_cast<int>(op.code));
    op.inputs = itemsOf(stored.inputs());
    op.outputs = itemsOf(stored.outputs());
    op.intermediates = itemsOf(stored.intermediates());
    if (Error error = checkTensorIds(op.inputs, subgraph, kAbsent))
      return error;
    for (ArrayRef<TensorId> ids : {ArrayRef(op.outputs), ArrayRef(op.intermediates)})
      if (Error error = checkTensorIds(ids, subgraph))
        return error;
    if (Error error = readCallees(op))
      return error;
    return locate(stored.custom_options(), stored.large_custom_options_offset(),
                  stored.large_custom_options_size())
        .moveInto(op.customOptions);
  }

  Error readCallees(Operator &op) const {
    std::optional<SmallVector<int64_t, 2>> callees = findCallees(op);
    if (!callees)
      return refuse("it does not say which subgraph it runs");
    for (int64_t callee : *callees) {
      if (Error error = checkSubgraphId(callee))
        return error;
      op.callees.push_back(callee);
    }
    return Error::success();
  }

  Error checkSubgraphId(int64_t id) const {
    if (id < 0 || id >= std::ssize(model.subgraphs))
      return refuse("it refers to subgraph {0} of {1}", id, model.subgraphs.size());
    return Error::success();
  }

  Error readSignature(const schema::SignatureDef &stored, SignatureDef &signature) const {
    signature.name = textOf(stored.signature_key());
    signature.subgraph = stored.subgraph_index();
    if (Error error = checkSubgraphId(stored.subgraph_index()))
      return error;
    for (auto [from, to] : {std::pair(stored.inputs(), &signature.inputs),
                            std::pair(stored.outputs(), &signature.outputs)})
      for (const schema::TensorMap *entry : itemsOf(from)) {
        auto id = static_cast<TensorId>(entry->tensor_index());
        if (Error error = checkTensorIds(id, model.subgraphs[signature.subgraph]))
          return error;
        to->emplace_back(textOf(entry->name()), id);
      }
    return Error::success();
  }

  Model &model;
  const schema::Model &root;
  std::vector<const schema::OperatorCode *> codes;
  std::vector<StringRef> buffers;
  importer::ImpliedBytes impliedBytes;
  mlir::MLIRContext &context;
};

} // namespace

Expected<Model> Model::read(std::unique_ptr<MemoryBuffer> file, mlir::MLIRContext &context) {
  StringRef head = file->getBuffer().take_front(FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(head.bytes_begin(), head.size());
  if (!schema::VerifyModelBuffer(verifier))
    return refuse("it is cut short or damaged; download or convert it again");
  Model model{std::move(file)};
  if (Error error = ModelReader(model, context).read())
    return error;
  if (StringRef bytes = model.metadata.lookup("TFLITE_METADATA"); !bytes.empty())
    if (Error error = applyMetadata(bytes, model))
      return error;
  return model;
}

} // namespace tfaot::tflite
