// Reads TensorFlow's tensor bundles. PREFIX.index is a LevelDB table that says where each tensor
// lies in the shards, PREFIX.data-00000-of-00002 and so on. A tensor may be stored in slices.

#pragma once

#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tfaot::importer {

class Checkpoint {
public:
  static llvm::Expected<Checkpoint> open(llvm::StringRef prefix);

  /// Reads the tensor called `key`, and verifies its checksums. `slice` is empty for all of it, or
  /// as a saver writes it: `10 4 5,3:-` is rows 5 to 7 of a 10x4 tensor.
  llvm::Expected<proto::TensorProto> read(llvm::StringRef key, llvm::StringRef slice,
                                          mlir::MLIRContext &context) const;

  /// A digest of the tensors' keys and checksums.
  uint64_t fingerprint() const;

private:
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readBytes(llvm::StringRef key,
                                                                int64_t size) const;
  llvm::Error refuseIndex(llvm::StringRef problem) const;

  std::string prefix;
  int shardCount = 0;
  llvm::StringMap<proto::BundleEntryProto> entries;
};

} // namespace tfaot::importer
