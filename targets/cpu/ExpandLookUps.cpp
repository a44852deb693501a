#include "targets/cpu/ExpandLookUps.h"

#include "dialects/codegen/Codegen.h"
#include "targets/kernel/Pointer.h"
#include "targets/math/Vectors.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

/// The words in a register of AVX-512.
constexpr int64_t kTableLanes = 16;

/// Picks the word that holds each byte, and then the byte.
static Expr permuteTable(Value address, const Expr &bytes) {
  Type word = builder().getI32Type();
  Pointer table(address, word);
  Expr places = shuffle(bytes, bytes, kTableLanes, [&](int64_t lane) {
                  return lane % bytes.lanes();
                }).to(word, true);
  auto fromHalf = [&](int64_t first) -> Expr {
    Exprs operands{(table + first).load(kTableLanes), places >> 2,
                   (table + (first + kTableLanes)).load(kTableLanes)};
    return create<LLVM::CallIntrinsicOp>(
               places.type(), builder().getStringAttr("llvm.x86.avx512.vpermi2var.d.512"),
               valuesOf(operands))
        .getResult(0);
  };
  Expr words = select(places < 128, fromHalf(0), fromHalf(2 * kTableLanes));
  Expr found = (words >> ((places & 3) << 3)).like(bytes);
  return shuffle(found, found, bytes.lanes(), std::identity());
}

void tfaot::expandLookUps(ModuleOp scheduled, const CpuTarget &target) {
  scheduled.walk([&](codegen::LookUpOp op) {
    BuildScope scope(op);
    Expr places(op.getPlaces(), /*isUnsigned=*/true);
    auto gather = [&] {
      Index offsets = Index::opaque(places.to(builder().getIndexType()).value());
      return Pointer(op.getTable(), places.elementType())
          .gather(offsets, boolean(true).splat(places.lanes()), 0);
    };
    bool permutes = target.integerBytes == 4 * kTableLanes && places.lanes() <= kTableLanes;
    op.replaceAllUsesWith((permutes ? permuteTable(op.getTable(), places) : gather()).value());
    op.erase();
  });
}
