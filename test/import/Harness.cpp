#include "test/import/Harness.h"

#include "compiler/frontends/tensorflow/TensorFlowFrontend.h"
#include "dialects/graph/Graph.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

namespace tfaot::test {

std::string node(StringRef name, StringRef op, StringRef inputs, StringRef attrs) {
  std::string text = formatv("node {{ name: '{0}' op: '{1}'", name, op);
  for (StringRef input : split(inputs, ' '))
    if (!input.empty())
      text += formatv(" input: '{0}'", input);
  return text + " " + attrs.str() + "}\n";
}

std::string attr(StringRef key, StringRef value) {
  return formatv("attr {{ key: '{0}' value {{ {1} } } ", key, value);
}

std::string placeholder(StringRef name, StringRef shape) {
  return node(name, "Placeholder", "",
              attr("dtype", "type: DT_FLOAT") + attr("shape", "shape {" + shape.str() + "}"));
}

static std::string nameOf(mlir::Location location) {
  return cast<mlir::NameLoc>(location).getName().str();
}

static std::string spell(mlir::ValueRange values) {
  auto spellOne = [](mlir::Value value) {
    auto result = dyn_cast<mlir::OpResult>(value);
    unsigned index = result ? result.getResultNumber() : 0;
    return nameOf(value.getLoc()) + (index > 0 ? ":" + utostr(index) : "");
  };
  return join(map_range(values, spellOne), ", ");
}

static void print(graph::InputOp input, raw_ostream &out) {
  out << input.getName() << ": " << stringifyDType(input.getDtype());
  if (auto shape = input.getShape())
    out << formatv("[{0}]", make_range(shape->begin(), shape->end()));
}

static void print(graph::NodeOp op, raw_ostream &out) {
  out << formatv("{0} = {1}({2})", nameOf(op.getLoc()), op.getKind(), spell(op.getInputs()));
  if (!op.getGuards().empty())
    out << " if " << spell(op.getGuards());
  if (!op.getAttrsAttr().empty())
    out << " " << op.getAttrsAttr();
  if (mlir::ArrayAttr dtypes = op.getDtypesAttr())
    out << " -> " << join(map_range(dtypes.getAsValueRange<DTypeAttr>(), stringifyDType), ", ");
}

static void print(mlir::Region &region, raw_ostream &out) {
  for (mlir::Operation &op : region.front().without_terminator()) {
    if (auto loop = dyn_cast<graph::WhileOp>(op)) {
      out << nameOf(loop.getLoc()) << " = while(" << spell(loop.getInits()) << ") {";
      print(loop.getCondition(), out);
      out << "} do {";
      print(loop.getLoopBody(), out);
      out << "}";
    } else if (isa<graph::IfOp, graph::CaseOp>(op)) {
      out << formatv("{0} = {1}({2})", nameOf(op.getLoc()), op.getName().stripDialect(),
                     spell(op.getOperands()));
      for (mlir::Region &branch : op.getRegions()) {
        out << " {";
        print(branch, out);
        out << "}";
      }
    } else if (isa<graph::UndefinedOp>(op)) {
      out << "undefined";
    } else if (auto input = dyn_cast<graph::InputOp>(op)) {
      print(input, out);
    } else {
      print(cast<graph::NodeOp>(op), out);
    }
    out << "; ";
  }
  out << "yield " << spell(region.front().back().getOperands());
}

std::string importPath(StringRef path, const ImportOptions &options) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  auto module = tensorFlowFrontend().importModel(path, options, context);
  if (!module)
    return "error: " + toString(module.takeError());
  EXPECT_TRUE(succeeded(mlir::verify(**module)));

  auto signature = (*module)->lookupSymbol<graph::SignatureOp>("main");
  std::string text;
  raw_string_ostream out(text);
  print(signature.getRegion(), out);
  out << " as ";
  interleaveComma(signature.getOutputNames().getAsValueRange<mlir::StringAttr>(), out);
  return text + ".";
}

std::string importBytes(StringRef bytes, const ImportOptions &options) {
  int descriptor = -1;
  SmallString<0> path;
  if (std::error_code error = sys::fs::createTemporaryFile("model", "", descriptor, path))
    reportFatalUsageError(errorCodeToError(error));
  FileRemover remover(path);
  raw_fd_ostream(descriptor, /*shouldClose=*/true) << bytes;
  return importPath(path, options);
}

void expectImports(const std::vector<Case> &cases) {
  for (const Case &test : cases)
    EXPECT_THAT(importBytes(test.file, test.options),
                AllOf(Not(StartsWith("error: ")), HasSubstr(test.expected)))
        << test.proves;
}

void expectRefusals(const std::vector<Case> &cases) {
  for (const Case &test : cases)
    EXPECT_THAT(importBytes(test.file, test.options),
                AllOf(StartsWith("error: "), HasSubstr(test.expected)))
        << test.proves;
}

} // namespace tfaot::test
