// Gives each kernel the parameters that runtime/abi/Program.h describes, and emits its schedule.

#include "targets/gpu/Accesses.h"
#include "targets/gpu/GenerateGpu.h"
#include "targets/gpu/MathLibrary.h"
#include "targets/gpu/Schedules.h"
#include "targets/gpu/Tidy.h"
#include "targets/kernel/ExpandIndices.h"
#include "targets/kernel/IndexWidth.h"
#include "targets/kernel/Kernel.h"
#include "targets/math/ExpandMath.h"
#include "targets/math/LowerHalves.h"

using namespace mlir;
using namespace tfaot;

static FunctionType signatureOf(prim::KernelOp kernel, const GpuTarget &target) {
  Type pointer = LLVM::LLVMPointerType::get(builder().getContext(), kGlobalAddressSpace);
  SmallVector<Type> parameters;
  for (size_t tensor = 0; tensor < kernel.getTensors().size(); ++tensor)
    parameters.append({pointer, builder().getIntegerType(target.indexBits)});
  parameters.append(kernel.getScalars().size(), builder().getI64Type());
  parameters.push_back(pointer);
  return builder().getFunctionType(parameters, {});
}

static Pointer placeIn(Value buffer, Value byteOffset) {
  Value offset = Expr(byteOffset, /*isUnsigned=*/true).to(builder().getI64Type()).value();
  return Pointer::intoBuffer(buffer, builder().getI8Type()).advancedBy(offset);
}

/// The scalar whose bits are at the low end of `word`.
static Value unpack(Value word, Type type) {
  if (type.isIndex())
    return Expr(word).to(type).value();
  Type bits = builder().getIntegerType(type.getIntOrFloatBitWidth());
  Expr low = bits == word.getType() ? word : create<arith::TruncIOp>(bits, word);
  return low.bitsAs(type).value();
}

static void scheduleKernel(prim::KernelOp kernel, const GpuTarget &target) {
  auto function = create<func::FuncOp>(kernel.getSymName(), signatureOf(kernel, target));
  BuildScope scope(function.addEntryBlock());
  ArrayRef<BlockArgument> parameters = function.getArguments();
  SmallVector<Pointer> pointers;
  for (size_t tensor = 0; tensor < kernel.getTensors().size(); ++tensor) {
    Value buffer = parameters.consume_front();
    pointers.push_back(placeIn(buffer, parameters.consume_front()));
  }
  SmallVector<Value> scalars;
  for (Value scalar : kernel.getScalars())
    scalars.push_back(unpack(parameters.consume_front(), scalar.getType()));

  GpuEmitter emitter(Pointer::intoBuffer(parameters.front(), builder().getI32Type()));
  instantiate(kernel, pointers, scalars, [&](Operation *primitive) {
    schedulePrimitive(primitive, {emitter, target.dot}).attachTo(function);
  });
  create<func::ReturnOp>();
}

OwningOpRef<ModuleOp> tfaot::scheduleForGpu(ModuleOp module, const GpuTarget &target) {
  OwningOpRef<ModuleOp> scheduled = ModuleOp::create(module.getLoc());
  for (prim::KernelOp kernel : kernelsOf(module)) {
    BuildScope scope(OpBuilder::atBlockEnd(scheduled->getBody()), kernel.getLoc());
    scheduleKernel(kernel, target);
  }
  tidy(*scheduled);
  lowerAccesses(*scheduled);
  // Once expanded, a division can no longer be hoisted: nothing shows that it cannot trap.
  tidy(*scheduled);
  expandIndices(*scheduled);
  saturateIndexCasts(*scheduled, target.indexBits);
  lowerHalves(*scheduled, /*convertsFloat16=*/false);
  callMathLibrary(*scheduled, target);
  expandMath(*scheduled, {.rounding = true, .fma = true, .division = target.roundsDivision});
  tidy(*scheduled);
  return scheduled;
}
