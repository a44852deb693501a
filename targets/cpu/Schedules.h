// The one set of CPU schedules, and the loops that they are written with.

#pragma once

#include "dialects/codegen/Codegen.h"
#include "dialects/expr/Control.h"
#include "targets/cpu/CpuTarget.h"
#include "targets/kernel/Emitter.h"

namespace tfaot {

constexpr unsigned kCacheLineBytes = 64;
constexpr int64_t kZeroElements = 1 << 14;

/// The memory that a thread has to itself, and how much of it a kernel takes.
struct Workspace {
  Pointer bytes;
  int64_t taken = 0, peak = 0;
};

/// The kernel that is being written.
struct CpuKernel {
  /// Runs `body` on the points of `shape` that this thread claims, which come in runs in row-major
  /// order. It uses up the thread's claims, so a kernel may pass through only one such loop, once.
  void forShare(Indices shape, llvm::function_ref<void(Indices)> body) const;
  /// The same, with values that each point hands to the thread's next, such as which block of
  /// weights is in the workspace.
  Exprs forShare(Indices shape, Carried initial,
                 llvm::function_ref<Exprs(Indices, Carried)> body) const;

  /// A copy whose `forShare` runs every point, to schedule a nest inside another loop.
  CpuKernel alone() const;

  /// Uninitialized memory in the thread's workspace, aligned to a cache line.
  Pointer scratch(mlir::Type element, int64_t count) const;
  /// The `scratch` that `body` takes lasts only until it ends, and is then handed out again.
  void scratchScope(llvm::function_ref<void()> body) const;
  /// Like `scratch`, but on the stack, which may be small: for about one microkernel's
  /// accumulators.
  Pointer stackBuffer(mlir::Type element, int64_t count) const;

  /// Read-only memory with at least `count` copies of a constant.
  Pointer repeated(const Expr &constant, int64_t count) const;
  /// `kZeroElements` zeros, which all kernels share and the loader makes.
  Pointer zeros(mlir::Type element) const;

  const CpuTarget &target;
  mlir::func::FuncOp function;
  Pointer status;
  Workspace &workspace;
  /// The address of a `tfaot_share`. Null if the thread is `alone`.
  mlir::Value share;
};

/// Runs `body` on the points of `shape` from `begin` to `end`, in row-major order.
Exprs forPoints(Indices shape, const Index &begin, const Index &end, Carried initial,
                llvm::function_ref<Exprs(Indices, Carried)> body);

/// An axis that is walked a vector at a time, in chunks that threads can share.
class VectorAxis {
public:
  using Body = llvm::function_ref<Exprs(const Index &first, const Lanes &, Carried)>;
  using Visit = llvm::function_ref<void(const Index &first, const Lanes &)>;

  /// One chunk, or chunks of about `chunkElements`.
  VectorAxis(Index extent, int64_t lanes, std::optional<int64_t> chunkElements = {});

  int64_t width() const { return lanes; }
  const Index &chunks() const { return chunkCount; }
  /// Runs `body` on the whole vectors of a chunk, and in the last chunk on what is left over.
  void forVectors(const Index &chunk, Visit body) const;
  /// The same, but where there are `size` whole vectors in a row, `group` takes them at once.
  void forGroups(const Index &chunk, int64_t size, Visit body, Visit group) const;
  Exprs forGroups(const Index &chunk, int64_t size, Carried initial, Body body, Body group) const;

private:
  Index endOf(const Index &chunk) const;

  Index extent;
  int64_t lanes;
  Index chunkCount = 1;
  int64_t vectorsPerChunk = 0;
};

/// If so, an element's epilogue must not run twice.
bool readsOwnDest(prim::Nest nest);

/// The unguarded reads that are contiguous along `axis`, and far apart along the last.
llvm::SmallVector<prim::ReadOp> readsAcross(prim::MapOp op, size_t axis);

/// For each read and the write, its stride along each axis. Nothing if the map uses its indices in
/// any other way.
std::optional<llvm::SmallVector<Shape>> stridesOfAccesses(prim::MapOp op);

/// A longer reduction is compensated between the steps of a GEMM.
constexpr int64_t kMaxTermsPerStep = 1024;

/// Emits the schedule that the primitive's config names.
void schedulePrimitive(mlir::Operation *primitive, const CpuKernel &kernel);
void scheduleGroup(prim::GroupOp op, const CpuKernel &kernel);
void schedule(prim::MapOp op, codegen::CpuMapAttr config, const CpuKernel &kernel);
void schedule(prim::MapOp op, codegen::CpuCollapsedMapAttr config, const CpuKernel &kernel);
void schedule(prim::Nest nest, codegen::CpuNarrowAttr config, const CpuKernel &kernel);
void schedule(prim::MapOp op, codegen::CpuTransposeAttr config, const CpuKernel &kernel);
void schedule(prim::ReduceOp op, codegen::CpuRowReductionAttr config, const CpuKernel &kernel);
void schedule(prim::ReduceOp op, codegen::CpuWindowAttr config, const CpuKernel &kernel);
void schedule(prim::ContractOp op, codegen::CpuGemmAttr config, const CpuKernel &kernel);
void schedule(prim::ContractOp op, codegen::CpuGemvAttr config, const CpuKernel &kernel);
void schedule(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel);
void schedule(prim::ContractOp op, codegen::CpuWinogradAttr config, const CpuKernel &kernel);
void schedule(prim::SerialOp op, codegen::CpuSerialAttr config, const CpuKernel &kernel);

} // namespace tfaot
