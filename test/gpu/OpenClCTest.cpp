// The places where C's rules differ from the IR's. A driver could hide a mistake in them, since
// undefined behaviour often does what was meant.

#include "dialects/Dialects.h"
#include "targets/opencl/PrintOpenClC.h"

#include "mlir/Parser/Parser.h"

#include <gmock/gmock.h>

using namespace tfaot;

namespace {

struct Case {
  /// The type of the parameters `%a` and `%b`, which are printed as v0 and v1.
  std::string type;
  std::string body;
  std::string printed;
};

const Case kCases[] = {
    {"i32", "%r = arith.addi %a, %b : i32", "uint v3 = v0 + v1;"},
    {"i16", "%r = arith.muli %a, %b : i16", "ushort v3 = (uint)v0 * v1;"},
    {"i8", "%r = arith.divsi %a, %b : i8", "uchar v3 = (char)v0 / (char)v1;"},
    {"i64", "%r = arith.shrsi %a, %b : i64", "ulong v3 = (long)v0 >> v1;"},
    {"i64", "%r = arith.trunci %a : i64 to i1", "bool v3 = (v0) & 1;"},
    {"i1", "%r = arith.extsi %a : i1 to i32", "uint v3 = -(int)v0;"},
    {"f32", "%r = arith.fptosi %a : f32 to i16", "ushort v3 = (short)v0;"},
    {"f32", "%r = arith.cmpf uge, %a, %b : f32", "bool v3 = !(v0 < v1);"},
    {"f32", "%c = arith.constant -0.1 : f32  %r = arith.subf %a, %c : f32",
     "float v3 = v0 - (-0x1.99999ap-4f);"},
    {"f64", "%c = arith.constant 0x7FF0000000000000 : f64  %r = arith.addf %a, %c : f64",
     "double v3 = v0 + as_double(0x7ff0000000000000ul);"},
    {"i32", "llvm.store %a, %status : i32, !llvm.ptr<1>", "atomic_xchg((__global uint *)v2, v0);"},
    {"i32",
     "%r:2 = scf.for %i = %a to %b step %a iter_args(%x = %a, %y = %b) -> (i32, i32) : i32 {"
     "  scf.yield %y, %x : i32, i32 }",
     "uint v6 = v3;\n    v3 = v4;\n    v4 = v6;"},
};

} // namespace

TEST(OpenClC, KeepsTheMeaningOfEachOp) {
  mlir::MLIRContext context(allDialects());
  for (const auto &[type, body, printed] : kCases) {
    std::string kernel = llvm::formatv(
        "func.func @k(%a: {0}, %b: {0}, %status: !llvm.ptr<1>) attributes "
        "{{codegen.launch = #codegen.launch<group_size = 1, tile = [1, 1, 1]>} {{ {1} return }",
        type, body);
    auto module = mlir::parseSourceString<mlir::ModuleOp>(kernel, &context);
    ASSERT_TRUE(module) << body;
    EXPECT_THAT(printOpenClC(*module, /*usesFloat64=*/false), testing::HasSubstr(printed));
  }
}
