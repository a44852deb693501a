#include "targets/vulkan/Shader.h"

#include "runtime/abi/Shader.h"
#include "targets/gpu/WorkGroup.h"
#include "targets/vulkan/ConvertToSpirV.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::vulkan;
using spirv::StorageClass;

Expr vulkan::word(const Expr &integer) {
  return integer.to(builder().getI32Type(), /*isUnsigned=*/true);
}

static Type typeOfWords(int64_t words) { return withLanes(builder().getI32Type(), words); }

/// The address of the variable of that name, which `declare` makes at its first use.
static Value addressOf(Operation *module, const Twine &name,
                       function_ref<spirv::GlobalVariableOp(StringRef)> declare) {
  auto variable =
      cast_if_present<spirv::GlobalVariableOp>(SymbolTable::lookupSymbolIn(module, name.str()));
  if (!variable) {
    BuildScope scope(cast<spirv::ModuleOp>(module).getBody());
    variable = declare(name.str());
  }
  return create<spirv::AddressOfOp>(variable);
}

static Value pointerInto(Value variable, Type element, ArrayRef<Expr> indices) {
  StorageClass storage = cast<spirv::PointerType>(variable.getType()).getStorageClass();
  return create<spirv::AccessChainOp>(spirv::PointerType::get(element, storage), variable,
                                      valuesOf(indices));
}

static Type blockOf(Type array, StorageClass storage) {
  return spirv::PointerType::get(spirv::StructType::get(array, /*offsetInfo=*/{0}), storage);
}

static Expr alongFirstAxis(Operation *module, spirv::BuiltIn builtin) {
  Value variable = addressOf(module, spirv::stringifyBuiltIn(builtin), [&](StringRef name) {
    return create<spirv::GlobalVariableOp>(
        spirv::PointerType::get(typeOfWords(3), StorageClass::Input), name, builtin);
  });
  return word(laneOf(Shader::load(variable), 0));
}

Shader::Shader(func::FuncOp kernel) : groupSize(Launch::of(kernel).groupSize) {
  OpBuilder detached(kernel.getContext());
  module = spirv::ModuleOp::create(detached, kernel.getLoc(), spirv::AddressingModel::Logical,
                                   spirv::MemoryModel::GLSL450)
               .getOperation();
}

Expr Shader::parameter(int64_t number) {
  if (number >= shader::pushedWords)
    return load(inBuffer(/*binding=*/0, /*words=*/1, word(number - shader::pushedWords + 1)));
  Value pushed = addressOf(*module, "parameters", [](StringRef name) {
    Type array = spirv::ArrayType::get(typeOfWords(1), shader::pushedWords, kWordBytes);
    return create<spirv::GlobalVariableOp>(blockOf(array, StorageClass::PushConstant), name);
  });
  return load(pointerInto(pushed, typeOfWords(1), {word(0), word(number)}));
}

Expr Shader::itemNumber() { return alongFirstAxis(*module, spirv::BuiltIn::LocalInvocationId); }

Expr Shader::groupNumber() { return alongFirstAxis(*module, spirv::BuiltIn::WorkgroupId); }

void Shader::barrier() {
  create<spirv::ControlBarrierOp>(spirv::Scope::Workgroup, spirv::Scope::Workgroup,
                                  spirv::MemorySemantics::AcquireRelease |
                                      spirv::MemorySemantics::WorkgroupMemory);
}

Value Shader::inBuffer(int64_t binding, int64_t words, const Expr &index) {
  Value view =
      addressOf(*module, "buffer" + Twine(binding) + "x" + Twine(words), [&](StringRef name) {
        Type array = spirv::RuntimeArrayType::get(typeOfWords(words), words * kWordBytes);
        return create<spirv::GlobalVariableOp>(blockOf(array, StorageClass::Uniform), name,
                                               /*descriptorSet=*/0, binding);
      });
  return pointerInto(view, typeOfWords(words), {word(0), index});
}

Value Shader::inSharedArray(StringRef name, int64_t words, int64_t length, const Expr &index,
                            const Expr &lane) {
  Value array = addressOf(*module, name, [&](StringRef symbol) {
    Type type = spirv::ArrayType::get(typeOfWords(words), length);
    return create<spirv::GlobalVariableOp>(spirv::PointerType::get(type, StorageClass::Workgroup),
                                           symbol);
  });
  return lane.exists() ? pointerInto(array, typeOfWords(1), {index, lane})
                       : pointerInto(array, typeOfWords(words), index);
}

Expr Shader::load(Value pointer) { return {create<spirv::LoadOp>(pointer), /*isUnsigned=*/true}; }

void Shader::store(Value pointer, const Expr &words) {
  noteWrite(pointer, Writes::Words);
  create<spirv::StoreOp>(pointer, words.value());
}

/// Items that store the same bits may take these two steps in any order.
void Shader::storeBits(Value pointer, const Expr &mask, const Expr &bits) {
  noteWrite(pointer, Writes::Bits);
  bool isShared =
      cast<spirv::PointerType>(pointer.getType()).getStorageClass() == StorageClass::Workgroup;
  spirv::Scope scope = isShared ? spirv::Scope::Workgroup : spirv::Scope::Device;
  Expr kept = (mask ^ UINT32_MAX) | bits;
  create<spirv::AtomicAndOp>(pointer, scope, spirv::MemorySemantics::None, kept.value());
  create<spirv::AtomicOrOp>(pointer, scope, spirv::MemorySemantics::None, bits.value());
}

void Shader::noteWrite(Value pointer, Writes kind) {
  Value base = pointer.getDefiningOp<spirv::AccessChainOp>().getBasePtr();
  auto variable = cast<spirv::GlobalVariableOp>(
      SymbolTable::lookupSymbolIn(*module, base.getDefiningOp<spirv::AddressOfOp>().getVariable()));
  if (std::optional<uint32_t> binding = variable.getBinding())
    writes[*binding] = std::max(writes[*binding], kind);
}

void Shader::decorateBuffers() {
  module->walk([&](spirv::GlobalVariableOp view) {
    std::optional<uint32_t> binding = view.getBinding();
    if (!binding)
      return;
    auto decorate = [&](StringRef name) { view->setAttr(name, UnitAttr::get(view.getContext())); };
    Writes kind = writes[*binding];
    if (kind == Writes::None)
      decorate("non_writable");
    decorate(kind == Writes::None ? "restrict" : "aliased");
    // Atomics bypass the cache that a later load would look in.
    if (kind == Writes::Bits)
      decorate("coherent");
  });
}

SmallVector<uint32_t> Shader::finish(func::FuncOp kernel) {
  decorateBuffers();
  return convertToSpirV(kernel, *module, groupSize);
}
