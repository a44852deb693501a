#include "dialects/codegen/Codegen.h"
#include "dialects/support/Elements.h"
#include "runtime/abi/Shader.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/vulkan/Lowerings.h"
#include "targets/vulkan/Places.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::vulkan;

/// The widest element of an array: a vec4 of words.
constexpr int64_t kMaxUnit = 16;

namespace {

/// What holds the accessed bytes: whole words from `remainder` 0, or else a part of one word.
struct Pointers {
  SmallVector<Value> each;
  int64_t wordsInEach;
  Expr remainder;
};

/// A tensor's binding, or the window that it lies in.
struct Binding {
  int64_t number = 0;
  Expr window;
};

class InterfaceLowering {
public:
  InterfaceLowering(func::FuncOp kernel, Shader &shader, int64_t windows)
      : kernel(kernel), shader(shader), windows(windows) {}
  void run();

private:
  using Access = function_ref<Exprs(const Pointers &)>;

  void bindParameters();
  void probeLoops();
  Expr lower(codegen::LoadOp op);
  void lower(codegen::StoreOp op);
  Exprs access(Value buffer, Value offset, Type type, Access emit);
  Pointers pointIntoShared(LLVM::AddressOfOp array, Value offset, int64_t bytes);

  func::FuncOp kernel;
  Shader &shader;
  int64_t windows;
  Places places;
  DenseMap<Value, Binding> bindings;
  /// For each shared array, its widest access.
  llvm::StringMap<int64_t> sharedUnits;
  llvm::StringMap<int64_t> sharedBytes;
};

} // namespace

static int64_t bytesIn(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return bytesPerElement(getElementTypeOrSelf(type)) * (vector ? vector.getNumElements() : 1);
}

/// Every access is aligned to its size.
static int64_t unitFor(int64_t bytes) { return std::clamp(bytes, kWordBytes, kMaxUnit); }

static Expr joinWords(const Expr &low, const Expr &high) {
  Type wide = builder().getI64Type();
  return word(low).to(wide, true) | (word(high).to(wide, true) << kWordBits);
}

static Expr elementsOf(Carried words, Type type) {
  Type element = getElementTypeOrSelf(type);
  int64_t size = bytesPerElement(element);
  Type integer = builder().getIntegerType(CHAR_BIT * size);
  return vectorOf(llvm::map_to_vector(llvm::seq(bytesIn(type) / size), [&](int64_t lane) {
    auto [first, byte] = std::div(lane * size, kWordBytes);
    Expr bits = size > kWordBytes ? joinWords(words[first], words[first + 1])
                                  : (word(words[first]) >> (CHAR_BIT * byte)).to(integer);
    return element.isInteger(1) ? bits != 0 : bits.bitsAs(element);
  }));
}

static Exprs wordsOf(const Expr &elements) {
  int64_t size = bytesPerElement(elements.elementType());
  Type integer = builder().getIntegerType(CHAR_BIT * size);
  Exprs words(llvm::divideCeilSigned(size * elements.lanes(), kWordBytes), word(0));
  for (int64_t lane : llvm::seq(elements.lanes())) {
    auto [first, byte] = std::div(lane * size, kWordBytes);
    Expr element = laneOf(elements, lane);
    Expr bits = element.isBool() ? element : element.bitsAs(integer, /*isUnsigned=*/true);
    words[first] = words[first] | (word(bits) << (CHAR_BIT * byte));
    if (size > kWordBytes)
      words[first + 1] = word(bits >> kWordBits);
  }
  return words;
}

void InterfaceLowering::bindParameters() {
  BuildScope scope(OpBuilder::atBlockBegin(&kernel.front()), kernel.getLoc());
  auto isBuffer = [](Value value) { return isa<LLVM::LLVMPointerType>(value.getType()); };
  ArrayRef<BlockArgument> arguments = kernel.getArguments();
  bindings[arguments.consume_back()] = {};
  int64_t tensors = llvm::count_if(arguments, isBuffer);
  int64_t next = shader::FirstTensor;
  for (int64_t tensor : llvm::seq(tensors)) {
    Expr units = shader.parameter(next++);
    Binding &binding = bindings[arguments.consume_front()] = {1 + tensor};
    if (shader::usesWindows(tensors, windows)) {
      binding = {1, units >> shader::windowShift};
      units = units & llvm::maxUIntN(shader::windowShift);
    }
    Value offset = arguments.consume_front();
    offset.replaceAllUsesWith((units * shader::offsetUnit).value());
  }
  for (Value scalar : arguments) {
    Expr low = shader.parameter(next++);
    scalar.replaceAllUsesWith(joinWords(low, shader.parameter(next++)).value());
  }
}

/// Mesa's llvmpipe gives a work-item 65,535 iterations in all, and then ends each loop after one.
void InterfaceLowering::probeLoops() {
  BuildScope scope(kernel.front().getTerminator());
  Expr length = shader.parameter(shader::ProbeLength);
  Exprs ends = whileLoop(
      {length, word(0)}, [](Carried state) { return state[0] != 0; },
      [](Carried state) { return Exprs{state[0] - 1, state[1] + 1}; });
  ifThen(ends[1] != length,
         [&] { shader.store(shader.inBuffer(0, 1, word(0)), word(shader::loopWasCut)); });
}

Pointers InterfaceLowering::pointIntoShared(LLVM::AddressOfOp array, Value offset, int64_t bytes) {
  StringRef name = array.getGlobalName();
  int64_t unit = sharedUnits[name];
  Place place = places.of(offset, unit);
  auto pointer = [&](int64_t step, const Expr &lane) {
    return shader.inSharedArray(name, unit / kWordBytes, sharedBytes[name] / unit,
                                word(place.index) + step, lane);
  };
  if (unit == unitFor(bytes))
    return {llvm::map_to_vector<6>(llvm::seq(llvm::divideCeilSigned(bytes, unit)),
                                   [&](int64_t step) { return pointer(step, {}); }),
            unit / kWordBytes, word(place.remainder)};
  Expr lane = word(place.remainder) / kWordBytes;
  return {llvm::map_to_vector<6>(llvm::seq(llvm::divideCeilSigned(bytes, kWordBytes)),
                                 [&](int64_t step) { return pointer(0, lane + step); }),
          1, word(place.remainder) % kWordBytes};
}

Exprs InterfaceLowering::access(Value buffer, Value offset, Type type, Access emit) {
  int64_t bytes = bytesIn(type);
  if (auto array = buffer.getDefiningOp<LLVM::AddressOfOp>())
    return emit(pointIntoShared(array, offset, bytes));
  int64_t unit = unitFor(bytes);
  Place place = places.of(offset, unit);
  Binding binding = bindings.at(buffer);
  std::function<Exprs(int64_t)> fromWindow = [&](int64_t window) {
    auto inWindow = [&] {
      Pointers pointers{{}, unit / kWordBytes, word(place.remainder)};
      for (int64_t step : llvm::seq(llvm::divideCeilSigned(bytes, unit)))
        pointers.each.push_back(shader.inBuffer(binding.number + window, pointers.wordsInEach,
                                                word(place.index) + step));
      return emit(pointers);
    };
    if (!binding.window.exists() || window + 1 == windows)
      return inWindow();
    return ifElse(binding.window == window, inWindow, [&] { return fromWindow(window + 1); });
  };
  return fromWindow(0);
}

Expr InterfaceLowering::lower(codegen::LoadOp op) {
  Exprs loaded = access(op.getBuffer(), op.getOffset(), op.getType(), [&](const Pointers &from) {
    Exprs vectors = llvm::map_to_vector(from.each, Shader::load);
    if (bytesIn(op.getType()) < kWordBytes)
      vectors[0] = vectors[0] >> (CHAR_BIT * from.remainder);
    return vectors;
  });
  Type element = getElementTypeOrSelf(op.getType());
  if (loaded.size() == 1 && bytesPerElement(element) == kWordBytes)
    return loaded[0].bitsAs(element);
  Exprs words;
  for (const Expr &vector : loaded)
    for (int64_t lane : llvm::seq(vector.lanes()))
      words.push_back(laneOf(vector, lane));
  return elementsOf(words, op.getType());
}

void InterfaceLowering::lower(codegen::StoreOp op) {
  Expr elements = op.getValue();
  int64_t bytes = bytesIn(elements.type());
  access(op.getBuffer(), op.getOffset(), elements.type(), [&](const Pointers &to) {
    if (to.each.size() == 1 && bytesPerElement(elements.elementType()) == kWordBytes) {
      shader.store(to.each[0], elements.bitsAs(builder().getI32Type()));
    } else if (Exprs words = wordsOf(elements); bytes < kWordBytes) {
      Expr shift = CHAR_BIT * to.remainder;
      shader.storeBits(to.each[0], word(llvm::maxUIntN(CHAR_BIT * bytes)) << shift,
                       words[0] << shift);
    } else {
      for (auto [step, pointer] : llvm::enumerate(to.each))
        shader.store(pointer,
                     vectorOf(Carried(words).slice(step * to.wordsInEach, to.wordsInEach)));
    }
    return Exprs();
  });
}

void InterfaceLowering::run() {
  for (LLVM::GlobalOp array : sharedArraysOf(kernel)) {
    auto type = cast<LLVM::LLVMArrayType>(array.getType());
    sharedBytes[array.getSymName()] = bytesIn(type.getElementType()) * type.getNumElements();
  }
  SmallVector<Operation *> ops;
  bool hasLoops = false;
  kernel.walk([&](Operation *op) {
    auto noteAccess = [&](Value buffer, Type type) {
      if (auto array = buffer.getDefiningOp<LLVM::AddressOfOp>()) {
        int64_t &unit = sharedUnits[array.getGlobalName()];
        unit = std::max(unit, unitFor(bytesIn(type)));
      }
    };
    if (auto load = dyn_cast<codegen::LoadOp>(op))
      noteAccess(load.getBuffer(), load.getType());
    if (auto store = dyn_cast<codegen::StoreOp>(op))
      noteAccess(store.getBuffer(), store.getValue().getType());
    if (isa<codegen::CodegenDialect, gpu::GPUDialect>(op->getDialect()) ||
        isa<LLVM::AddressOfOp>(op))
      ops.push_back(op);
    hasLoops |= isa<LoopLikeOpInterface>(op);
  });

  bindParameters();
  for (Operation *op : ops) {
    BuildScope scope(op);
    auto replaceBy = [&](const Expr &x) { op->getResult(0).replaceAllUsesWith(x.value()); };
    Type index = builder().getIndexType();
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](codegen::LoadOp load) { replaceBy(lower(load)); })
        .Case([&](codegen::StoreOp store) { lower(store); })
        .Case([&](gpu::BarrierOp) { Shader::barrier(); })
        .Case([&](gpu::ThreadIdOp) { replaceBy(shader.itemNumber().to(index)); })
        .Case([&](gpu::BlockIdOp) {
          Expr first = shader.parameter(shader::FirstGroup);
          replaceBy((first + shader.groupNumber()).to(index));
        });
  }
  for (Operation *op : llvm::reverse(ops))
    op->erase();
  if (hasLoops)
    probeLoops();
  kernel.front().eraseArguments(0, kernel.getNumArguments());
  kernel.setType(FunctionType::get(kernel.getContext(), {}, {}));
}

void vulkan::lowerInterface(func::FuncOp kernel, Shader &shader, int64_t windows) {
  InterfaceLowering(kernel, shader, windows).run();
}
