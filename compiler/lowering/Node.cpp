#include "compiler/lowering/Node.h"

#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/SignatureLowering.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

Edge tfaot::noResult() { return Unusable{"not a tensor", Unusable::Cause::NoResult}; }

bool tfaot::isComputable(DType dtype) {
  using enum DType;
  return isUnsigned(dtype) || isFloat(dtype) || isComplex(dtype) ||
         llvm::is_contained({Int8, Int16, Int32, Int64}, dtype);
}

Node Node::withInputs(ArrayRef<Edge> others) const {
  Node changed = *this;
  changed.edges = others;
  return changed;
}

Node Node::asKind(StringRef other, ArrayRef<NamedAttribute> more) const {
  NamedAttrList all(attributes);
  for (NamedAttribute attribute : more)
    all.set(attribute.getName(), attribute.getValue());
  Node changed = *this;
  changed.opKind = other;
  changed.attributes = all.getDictionary(op->getContext());
  return changed;
}

StringRef Node::name() const { return nodeName(op); }

std::string Node::title() const { return formatv("node '{0}' ({1})", name(), node().getKind()); }

SmallVector<DType> Node::resultTypes() const {
  ArrayAttr dtypes = node().getDtypesAttr();
  return dtypes ? llvm::to_vector_of<DType>(dtypes.getAsValueRange<DTypeAttr>())
                : SmallVector<DType>();
}

const Edge &Node::edge(size_t number) const {
  if (number >= edges.size())
    refuse(formatv("has {0} inputs, and needs at least {1}", edges.size(), number + 1));
  return edges[number];
}

const Edge &Node::snapshot(size_t number) const { return signature.snapshot(edge(number)); }

const Tensor &Node::input(size_t number) const {
  const Edge &found = edge(number).handle() ? contents(number) : edge(number);
  if (!found.tensor().exists() || found.imaginary().exists())
    refuse(formatv("cannot use input {0}, which is {1}", number, found.kind()));
  return found.tensor();
}

const Tensor &Node::input(size_t number, int64_t rank) const {
  const Tensor &tensor = input(number);
  if (tensor.rank() != rank)
    refuse(formatv("input {0} has shape {1}, and must have rank {2}", number,
                   describe(tensor.shape()), rank));
  return tensor;
}

SmallVector<Tensor> Node::inputs(size_t begin, size_t end) const {
  SmallVector<Tensor> tensors{input(begin)};
  for (size_t number = begin + 1; number < end; ++number) {
    requireSameType(tensors.front(), input(number));
    tensors.push_back(input(number));
  }
  return tensors;
}

Shape Node::indices(size_t number) const {
  const Tensor &tensor = input(number);
  if (isFloat(tensor.dtype()) || tensor.dtype() == DType::Bool)
    refuse(formatv("input {0} is {1}, and must hold integers", number, tensor.dtype()));
  if (!fitsOnHost(tensor))
    refuse(formatv("input {0} has shape {1}; it must be short, and its length known when "
                   "compiling (give the model's inputs their shapes with --input)",
                   number, describe(tensor.shape())));
  return llvm::map_to_vector<4>(hostElements(tensor), [](const Expr &x) { return Index::of(x); });
}

Index Node::index(size_t number) const {
  Shape values = indices(number);
  if (values.size() != 1)
    refuse(formatv("input {0} has {1} elements, and must have one", number, values.size()));
  return values.front();
}

SmallVector<int64_t> Node::integers(size_t number) const {
  Tensor known = evaluateIfConstant(input(number));
  Edges evaluated(edges);
  evaluated[number] = known;
  std::optional<SmallVector<int64_t>> values = constantsOf(withInputs(evaluated).indices(number));
  if (!values)
    refuse(
        formatv("input {0} must be known when compiling; if it is fed, pin it with --set", number));
  return *values;
}

int64_t Node::integer(size_t number) const {
  SmallVector<int64_t> values = integers(number);
  if (values.size() != 1)
    refuse(formatv("input {0} has {1} elements, and must have one", number, values.size()));
  return values.front();
}

Expr Node::scalar(size_t number) const {
  unify(input(number).size(), 1, formatv("the size of input {0} and a scalar's", number));
  return hostElements(reshape(input(number), {})).front();
}

static size_t resourceOf(const Node &node, size_t number) {
  const Edge &found = node.edge(number);
  if (!found.handle())
    node.refuse(formatv("input {0} is {1}, and must be a handle", number, found.kind()));
  return found.handle()->resource;
}

const Edge &Node::contents(size_t number) const {
  return signature.resources[resourceOf(*this, number)];
}

void Node::assign(size_t number, Edge contents) const {
  if (const Persistent *variable = edge(number).variable())
    return signature.state.add(*variable);
  signature.resources[resourceOf(*this, number)] = std::move(contents);
}

Handle Node::makeResource(Edge contents) const {
  signature.resources.push_back(std::move(contents));
  return {signature.resources.size() - 1};
}

Edge Node::variable(const Persistent &declared, bool isReference) const {
  if (std::optional<size_t> resource = signature.state.find(declared.name)) {
    const Persistent &known = signature.state.variables()[*resource];
    if (known.dtype != declared.dtype || known.initial.getType() != declared.initial.getType())
      refuse("shares the name '" + declared.name + "' with a variable of another type or shape");
    return Handle{*resource, isReference};
  }
  Edge edge = constantEdge(declared.initial, declared.dtype);
  return TensorValue{edge.tensor(), edge.imaginary(), std::make_shared<const Persistent>(declared)};
}

Tensor Node::recall(const Tensor &initial) const {
  if (std::optional<size_t> resource = signature.state.find(name()))
    return signature.resources[*resource].tensor();
  SmallVector<Attribute> elements;
  for (const Expr &element : hostElements(initial))
    if (!matchPattern(toStorage(element).value(), m_Constant(&elements.emplace_back())))
      llvm::report_fatal_error("a node's first memory is not a constant");
  auto type = cast<ShapedType>(initial.value().getType());
  signature.state.add({name(), initial.dtype(), DenseElementsAttr::get(type, elements)});
  return initial;
}

void Node::remember(const Tensor &next) const {
  if (std::optional<size_t> resource = signature.state.find(name()))
    signature.resources[*resource] = next;
}

template <typename Attr>
Attr Node::typedAttr(StringRef name, bool isOptional) const {
  Attribute found = attr(name);
  if (!found && !isOptional)
    refuse("lacks the attribute '" + name + "'");
  if (found && !isa<Attr>(found))
    refuse("has the wrong kind of value for the attribute '" + name + "'");
  return cast_if_present<Attr>(found);
}

int64_t Node::intAttr(StringRef name, std::optional<int64_t> fallback) const {
  auto found = typedAttr<IntegerAttr>(name, fallback.has_value());
  return found ? found.getInt() : fallback.value_or(0);
}

double Node::floatAttr(StringRef name, std::optional<double> fallback) const {
  auto found = typedAttr<FloatAttr>(name, fallback.has_value());
  return found ? found.getValueAsDouble() : fallback.value_or(0);
}

bool Node::boolAttr(StringRef name, bool fallback) const {
  auto found = typedAttr<BoolAttr>(name, true);
  return found ? found.getValue() : fallback;
}

DType Node::typeAttr(StringRef name, std::optional<DType> fallback) const {
  return computedType(declaredType(name, fallback));
}

DType Node::storedTypeAttr(StringRef name) const { return partType(declaredType(name)); }

DType Node::declaredType(StringRef name, std::optional<DType> fallback) const {
  int64_t number = fallback ? intAttr(name, static_cast<int64_t>(*fallback)) : intAttr(name);
  std::optional<DType> dtype = symbolizeDType(number);
  if (!dtype || !isComputable(*dtype))
    refuse(formatv("has {0}={1}, a type that is not supported", name,
                   dtype ? stringifyDType(*dtype).str() : std::to_string(number)));
  return *dtype;
}

SmallVector<int64_t> Node::intsAttr(StringRef name) const {
  auto found = typedAttr<ArrayAttr>(name, true);
  if (!found)
    return {};
  if (!llvm::all_of(found, llvm::IsaPred<IntegerAttr>))
    refuse("needs integers in the attribute '" + name + "'");
  return llvm::map_to_vector(found, [](Attribute x) { return cast<IntegerAttr>(x).getInt(); });
}

StringRef Node::choiceAttr(StringRef name, ArrayRef<StringRef> choices) const {
  auto found = typedAttr<StringAttr>(name, true);
  if (found && !llvm::is_contained(choices, found.getValue()))
    refuse(formatv("has {0}={1}; supported are {2}", name, found.getValue(),
                   llvm::join(choices, ", ")));
  return found ? found.getValue() : choices.front();
}

void Node::refuse(const Twine &reason) const {
  throw Refusal{op->getLoc(), (title() + ": " + reason).str()};
}

void Node::require(const Expr &condition, const Twine &reason, Indices values) const {
  if (!condition.isFalse())
    return check(condition, title() + ": " + reason, values);
  std::string text = reason.str();
  for (auto [number, value] : llvm::enumerate(values))
    if (size_t at = text.find("{" + std::to_string(number) + "}"); at != std::string::npos)
      text.replace(at, 3, StringRef(describe(value)).trim("[]"));
  throw CertainFailure{{op->getLoc(), title() + ": " + text}};
}

Index Node::unify(const Index &a, const Index &b, const Twine &what) const {
  require(a == b, what + " must be equal, and are {0} and {1}", {a, b});
  signature.noteEqual(a, b);
  return b.complexity() < a.complexity() ? b : a;
}

int64_t Node::axis(int64_t value, int64_t rank) const {
  if (value < -rank || value >= rank)
    refuse(formatv("axis {0} is out of range for rank {1}", value, rank));
  return value < 0 ? value + rank : value;
}

void Node::requireSameType(const Tensor &a, const Tensor &b) const {
  if (a.dtype() != b.dtype())
    refuse(formatv("its inputs must have one type, and are {0} and {1}", a.dtype(), b.dtype()));
}

void Node::requireFloat(const Tensor &tensor) const {
  if (!isFloat(tensor.dtype()))
    refuse(formatv("takes floating-point numbers, and was given {0}", tensor.dtype()));
}
