// Einsum, of one or two operands. Each label stays an index of its own, so nothing is transposed
// or reshaped on the way in.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/frontends/tensorflow/ops/common/ComplexEdges.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/Parts.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

namespace {

/// A letter, or for an axis under an ellipsis its place from the right: -1, -2...
using Label = int;
using Labels = SmallVector<Label>;

struct Operand {
  bool has(Label label) const { return llvm::is_contained(labels, label); }

  Tensor tensor;
  Labels labels;
};

class Einsum {
public:
  explicit Einsum(const Node &node);
  Tensor lower();

private:
  Tensor lowerDistinct();
  Labels parse(StringRef term, int64_t ellipsisRank) const;
  void addOperand(StringRef term, const Tensor &tensor);
  void setOutput(StringRef term);
  Labels summedLabels() const;
  Shape sizesOf(const Labels &labels) const;
  /// Reads `operand` where each of `labels` has the matching one of `indices`.
  Expr read(const Operand &operand, const Labels &labels, Indices indices) const;
  Tensor sumOfProducts() const;
  Tensor contraction(Label column) const;

  const Node &node;
  SmallVector<Operand, 2> operands;
  /// A label that `written` repeats is in `output` once.
  Labels written, output;
  std::map<Label, Index> sizes;
};

} // namespace

constexpr llvm::StringLiteral kEllipsis = "...";

Einsum::Einsum(const Node &node) : node(node) {
  auto equation = dyn_cast_if_present<StringAttr>(node.attr("equation"));
  if (!equation || equation.getValue().count("->") != 1)
    node.refuse("needs an attribute 'equation' with one '->'");
  auto [inputs, result] = equation.getValue().split("->");
  SmallVector<StringRef> terms;
  inputs.split(terms, ',');
  if (terms.size() != node.inputCount() || terms.size() > 2)
    node.refuse(formatv("has {0} inputs and the equation '{1}'; it takes one or two, with a term "
                        "for each",
                        node.inputCount(), equation.getValue()));
  typedInput(node, 0, Takes::Numbers);
  for (auto [term, tensor] : llvm::zip_equal(terms, node.inputs(0, terms.size())))
    addOperand(term, tensor);
  setOutput(result);
}

Labels Einsum::parse(StringRef term, int64_t ellipsisRank) const {
  auto [before, after] = term.split(kEllipsis);
  if (!llvm::all_of(llvm::concat<const char>(before, after), llvm::isAlpha))
    node.refuse("the term '" + term + "' of its equation may have only letters and one '...'");
  Labels labels(before.begin(), before.end());
  if (term.contains(kEllipsis))
    llvm::append_range(labels, llvm::seq<Label>(-std::max<int64_t>(ellipsisRank, 0), 0));
  llvm::append_range(labels, after);
  return labels;
}

void Einsum::addOperand(StringRef term, const Tensor &tensor) {
  Labels labels = parse(term, tensor.rank() - llvm::count_if(term, llvm::isAlpha));
  if (std::ssize(labels) != tensor.rank())
    node.refuse("the term '" + term + "' does not fit the shape " + describe(tensor.shape()));
  for (auto [label, size] : llvm::zip_equal(labels, tensor.shape())) {
    Index &known = sizes.try_emplace(label, size).first->second;
    known = label < 0
                ? broadcastSizes(node, known, size)
                : node.unify(known, size, formatv("the sizes of '{0}'", static_cast<char>(label)));
  }
  operands.push_back({tensor, labels});
}

void Einsum::setOutput(StringRef term) {
  int64_t ellipsisRank = llvm::count_if(sizes, [](const auto &entry) { return entry.first < 0; });
  if (ellipsisRank > 0 && !term.contains(kEllipsis))
    node.refuse("its inputs have axes under '...', and its output has no '...'");
  written = parse(term, ellipsisRank);
  for (Label label : written) {
    if (!sizes.contains(label))
      node.refuse(formatv("the label '{0}' must be in an input", static_cast<char>(label)));
    if (!llvm::is_contained(output, label))
      output.push_back(label);
  }
}

/// The first operand's come last and in its order, so that the innermost sum runs along its memory.
Labels Einsum::summedLabels() const {
  Labels summed;
  for (const Operand &operand : llvm::reverse(operands)) {
    for (Label label : operand.labels) {
      llvm::erase(summed, label);
      if (!llvm::is_contained(output, label))
        summed.push_back(label);
    }
  }
  return summed;
}

Shape Einsum::sizesOf(const Labels &labels) const {
  return llvm::map_to_vector<4>(labels, [&](Label label) { return sizes.at(label); });
}

static int64_t placeOf(Label label, const Labels &labels) {
  return llvm::find(labels, label) - labels.begin();
}

Expr Einsum::read(const Operand &operand, const Labels &labels, Indices indices) const {
  Shape source;
  for (auto [label, size] : llvm::zip_equal(operand.labels, operand.tensor.shape())) {
    const Index &index = indices[placeOf(label, labels)];
    source.push_back(label < 0 ? broadcastIndex(size, sizes.at(label), index) : index);
  }
  return operand.tensor(source);
}

Tensor Einsum::sumOfProducts() const {
  Labels summed = summedLabels();
  auto labels = llvm::to_vector(llvm::concat<const Label>(output, summed));
  auto term = [&](Indices i, Indices k) {
    Expr first = read(operands.front(), labels, joined(i, k));
    return operands.size() == 1 ? first : first * read(operands.back(), labels, joined(i, k));
  };
  if (summed.empty())
    return map(sizesOf(output), [&](Indices i) { return term(i, {}); });
  return reduce(prim::Combiner::Add, sizesOf(output), sizesOf(summed), term);
}

/// Only the second operand has the label `column`.
Tensor Einsum::contraction(Label column) const {
  Labels parallel = output;
  llvm::erase(parallel, column);
  parallel.push_back(column);
  Labels summed = summedLabels();
  auto labels = llvm::to_vector(llvm::concat<const Label>(parallel, summed));
  Tensor sums = contract(sizesOf(parallel), sizesOf(summed), [&](Indices i, Indices k) {
    return std::pair{read(operands[0], labels, joined(i, k)),
                     read(operands[1], labels, joined(i, k))};
  });
  return transposed(
      sums, llvm::map_to_vector(output, [&](Label label) { return placeOf(label, parallel); }));
}

Tensor Einsum::lowerDistinct() {
  if (summedLabels().empty())
    return sumOfProducts();
  for (Label column : llvm::reverse(output)) {
    if (operands.front().has(column) == operands.back().has(column))
      continue;
    if (operands.front().has(column))
      std::swap(operands.front(), operands.back());
    return contraction(column);
  }
  return sumOfProducts();
}

/// A repeated label puts the result on a diagonal.
Tensor Einsum::lower() {
  Operand result{lowerDistinct(), output};
  if (written == output)
    return result.tensor;
  return map(sizesOf(written), [&](Indices i) {
    Expr isOnDiagonal = boolean(true);
    for (auto [label, index] : llvm::zip_equal(written, i))
      isOnDiagonal = isOnDiagonal & (index == i[placeOf(label, written)]);
    return select(isOnDiagonal, read(result, written, i), 0);
  });
}

static const OpFamily einsumOps([](OpTable &ops) {
  ops.add("Einsum", [](const Node &node) { return Einsum(node).lower(); });
  ops.addComplex("Einsum", [](const Node &node) {
    return node.inputCount() == 1 ? lowerByParts(node) : multiplyByParts(node);
  });
});
