#include "compiler/frontends/tensorflow/ops/common/ListAccess.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;
using prim::Combiner;

static bool isComplete(const std::optional<Shape> &shape) {
  return shape && llvm::all_of(*shape, std::mem_fn(&Index::isNonNegative));
}

TensorList tfaot::listInput(const Node &node, size_t number) {
  TensorList list = listInputAsItIs(node, number);
  list.materialize();
  return list;
}

const TensorList &tfaot::listInputAsItIs(const Node &node, size_t number) {
  if (!node.edge(number).list())
    node.refuse(formatv("input {0} is {1}, and must be a list of tensors", number,
                        node.edge(number).kind()));
  return *node.edge(number).list();
}

TensorList tfaot::makeList(const Node &node, const Index &size, DType dtype,
                           std::optional<Shape> shape) {
  node.require(size >= 0, "its size is negative: {0}", size);
  requireAddressable(node, size);
  TensorList list{asExtent(size)};
  if (shape)
    list.declared = llvm::map_to_vector<6>(
        *shape, [](const Index &extent) { return extent.constant().value_or(-1); });
  if (isComplete(shape))
    list.allocate(*shape, dtype);
  return list;
}

TensorList tfaot::readable(const Node &node, TensorList list, DType dtype,
                           std::optional<Shape> shape) {
  if (list.hasStorage()) {
    if (list.storage.dtype() != dtype)
      node.refuse(formatv("expects {0}, and its list holds {1}", dtype, list.storage.dtype()));
    return list;
  }
  if (!shape && list.declared)
    shape.emplace(ArrayRef(*list.declared));
  if (shape && list.declared && shape->size() == list.declared->size())
    for (auto [extent, known] : llvm::zip_equal(*shape, *list.declared))
      extent = known < 0 ? extent : known;
  for (const Index &extent : shape.value_or(Shape{-1}))
    node.require(extent >= 0, "reads a list before anything gives its elements a shape");
  list.allocate(*shape, dtype);
  return list;
}

TensorList tfaot::resized(TensorList list, const Index &size) {
  Index kept = list.size;
  list.size = asExtent(size);
  auto copy = [&](const Tensor &x, int64_t fill) {
    return map(replaced(x.shape(), 0, list.size),
               [&](Indices i) { return x.readIf(i[0] < kept, i, fill); });
  };
  if (list.hasStorage())
    list.storage = copy(list.storage, 0);
  if (list.isRagged())
    list.dims = copy(list.dims, TensorList::kUnwritten);
  return list;
}

TensorList tfaot::zeroed(TensorList list) {
  if (list.hasStorage())
    list.storage = filled(list.storage.shape(), 0, list.storage.dtype());
  return list;
}

TensorList tfaot::sumOfLists(const Node &node, TensorList a, const TensorList &b) {
  Index size = node.unify(a.size, b.size, "the sizes of the lists");
  if (!a.hasStorage() || !b.hasStorage())
    return a.hasStorage() ? a : b;
  node.requireSameType(a.storage, b.storage);
  if (a.isRagged() || b.isRagged())
    node.refuse("adds lists whose elements may differ in shape, which is not supported");
  Shape shape = unifyShapes(node, a.roomShape(), b.roomShape(), "the shapes of the elements");
  a.storage = map(joined(size, shape), [&](Indices i) { return a.storage(i) + b.storage(i); });
  return a;
}

static void requirePosition(const Node &node, const Index &position, const Index &size) {
  node.require(inBounds(position, size), "index {0} is out of range for a list of size {1}",
               {position, size});
}

/// In a kernel: the position for row `row`, made safe if it is out of range.
static Index positionAt(const Node &node, const TensorList &list, const Tensor &positions,
                        const Index &row) {
  if (!positions.exists())
    return row;
  Index position = Index::of(positions(row));
  node.require(inBounds(position, list.size), "an index is out of range for the list");
  return min(max(position, 0), list.size - 1);
}

/// The shape that the written ones of `count` elements have along the ragged axes from `first` on.
static Shape commonShape(const Node &node, const TensorList &list, const Index &count, size_t first,
                         function_ref<Index(const Index &)> positionOf) {
  Shape shape(list.roomShape());
  for (size_t axis : list.ragged.set_bits()) {
    if (axis < first)
      continue;
    auto extent = [&](const Index &row) { return list.dims({positionOf(row), axis}); };
    Tensor maximum =
        reduce(Combiner::Max, {}, count, [&](Indices, Indices r) { return extent(r[0]); });
    Index declared = list.declared ? (*list.declared)[axis] : -1;
    shape[axis] = declared.is(-1) ? asExtent(indexOnHost(maximum)) : declared;
    requireAll(
        node, count, [&](Indices i) { return (extent(i[0]) == maximum({})) | (extent(i[0]) < 0); },
        "the elements of its list differ in shape");
  }
  return shape;
}

Tensor tfaot::getElement(const Node &node, const TensorList &list, const Index &position) {
  requirePosition(node, position, list.size);
  Shape shape(list.roomShape());
  for (size_t axis : list.ragged.set_bits()) {
    Index extent = indexOnHost(map({}, [&](Indices) { return list.dims({position, axis}); }));
    node.require(extent >= 0, "reads element {0}, which has not been written", position);
    shape[axis] = asExtent(extent);
  }
  return map(shape, [&](Indices i) { return list.storage(joined(position, i)); });
}

/// Readies the list for elements of this shape at positions below `count`. Returns the shape with
/// what the list knows of it.
static Shape prepareWrite(const Node &node, TensorList &list, const Index &count, DType dtype,
                          Shape shape) {
  size_t rank = list.declared ? list.declared->size() : shape.size();
  if (list.hasStorage())
    rank = list.roomShape().size();
  if (rank != shape.size())
    node.refuse(formatv("writes an element of shape {0} among ones of rank {1}, which is not "
                        "supported",
                        describe(shape), rank));
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (list.declared && (*list.declared)[axis] >= 0)
      extent = node.unify(extent, (*list.declared)[axis], "an element's size and the list's");
  if (!list.hasStorage())
    list.allocate(shape, dtype);
  if (list.storage.dtype() != dtype)
    node.refuse(formatv("writes {0} to a list of {1}", dtype, list.storage.dtype()));

  llvm::SmallBitVector differs(rank);
  for (auto [axis, extent, room] : llvm::enumerate(shape, list.roomShape())) {
    if (list.isUniform && !list.ragged[axis]) {
      node.unify(extent, room, "the sizes of a TensorArray's elements");
      extent = room;
    }
    differs[axis] = !extent.is(room);
  }
  list.makeRagged(differs);
  list.reserve(list.grows ? count : 0, shape);
  if (list.grows)
    list.size = asExtent(max(list.size, count));
  return shape;
}

/// Records the shape of each of `count` elements.
static void writeDims(TensorList &list, const Index &count,
                      function_ref<Index(const Index &)> positionOf,
                      function_ref<Shape(const Index &)> shapeOf) {
  if (!list.isRagged())
    return;
  list.dims = mapInto(list.dims, {count, list.dims.dim(1)}, [&](Indices i) {
    Expr extent = Index(0);
    for (auto [axis, size] : llvm::enumerate(shapeOf(i[0])))
      extent = select(i[1] == axis, size, extent);
    return Placed{extent, {positionOf(i[0]), i[1]}};
  });
}

TensorList tfaot::setElement(const Node &node, TensorList list, const Index &position,
                             const Tensor &value) {
  if (list.grows) {
    node.require(position >= 0, "index {0} is negative", position);
    requireAddressable(node, position);
  } else {
    requirePosition(node, position, list.size);
  }
  Shape shape = prepareWrite(node, list, position + 1, value.dtype(), Shape(value.shape()));
  list.storage = mapInto(list.storage, value.shape(),
                         [&](Indices i) { return Placed{value(i), joined(position, i)}; });
  writeDims(list, 1, [&](const Index &) { return position; }, [&](const Index &) { return shape; });
  return list;
}

/// A kernel can make a position safe only if there is one.
static void requireSome(const Node &node, const TensorList &list, const Index &count) {
  node.require((count == 0) | (list.size > 0), "indexes an empty list");
}

Tensor tfaot::gatherElements(const Node &node, const TensorList &list, const Tensor &positions) {
  Index count = positions.exists() ? positions.dim(0) : list.size;
  requireSome(node, list, count);
  auto positionOf = [&](const Index &row) { return positionAt(node, list, positions, row); };
  Shape shape = commonShape(node, list, count, /*first=*/0, positionOf);
  return map(joined(count, shape), [&](Indices i) {
    Shape place = replaced(i, 0, positionOf(i[0]));
    return list.isRagged() ? list.storage.readPadded(place, 0) : list.storage(place);
  });
}

TensorList tfaot::scatterElements(const Node &node, TensorList list, const Tensor &positions,
                                  const Tensor &values) {
  if (values.rank() == 0)
    node.refuse("cannot scatter a scalar");
  Index count = values.dim(0);
  Index needed = count;
  if (positions.exists()) {
    count = node.unify(positions.dim(0), count, "the numbers of indices and of values");
    needed = list.grows ? rowsNeeded(node, positions) : 0;
  } else if (!list.grows) {
    node.unify(list.size, count, "the size of the list and the number of values");
  }
  Shape shape = prepareWrite(node, list, needed, values.dtype(), removed(values.shape(), 0));
  requireSome(node, list, count);
  auto positionOf = [&](const Index &row) { return positionAt(node, list, positions, row); };
  if (!positions.exists() && areSame(values.shape(), list.storage.shape()))
    list.storage = values;
  else
    list.storage = mapInto(list.storage, values.shape(), [&](Indices i) {
      return Placed{values(i), replaced(i, 0, positionOf(i[0]))};
    });
  writeDims(list, count, positionOf, [&](const Index &) { return shape; });
  return list;
}

/// Where each of `lengths` begins when they are laid end to end, and last their sum.
static Tensor startsOf(const Tensor &lengths) {
  auto add = [&](Indices, ArrayRef<Buffer> out) {
    forRange(0, lengths.dim(0), [&](const Index &row) {
      out[0].store(row + 1, out[0].load(row) + convert(lengths(row), DType::Int64));
    });
  };
  return serial({}, filled(lengths.dim(0) + 1, 0, DType::Int64), add).front();
}

static Index totalOf(const Tensor &starts) {
  return indexOnHost(sliced(starts, 0, starts.dim(0) - 1, 1));
}

Results tfaot::concatElements(const Node &node, const TensorList &list) {
  if (list.roomShape().empty())
    node.refuse("cannot concatenate scalars");
  Shape shape = commonShape(node, list, list.size, /*first=*/1, std::identity());
  if (!list.ragged[0]) {
    Tensor stacked =
        map(joined(list.size, shape), [&](Indices i) { return list.storage.readPadded(i, 0); });
    return {reshape(stacked, replaced(shape, 0, list.size * shape[0])),
            filled(list.size, shape[0], DType::Int64)};
  }
  Tensor lengths =
      map(list.size, [&](Indices i) { return convert(list.dims({i[0], 0}), DType::Int64); });
  requireAll(
      node, list.size, [&](Indices i) { return lengths(i) >= 0; },
      "an element of its list has not been written");
  Tensor starts = startsOf(lengths);
  Tensor all = emptyTensor(replaced(shape, 0, totalOf(starts)), list.storage.dtype());
  auto copy = [&](Indices element, ArrayRef<Buffer> out) {
    Index start = Index::of(starts(element));
    forEach(replaced(shape, 0, Index::of(lengths(element))), {}, [&](Indices i, Carried) {
      out[0].store(replaced(i, 0, start + i[0]), list.storage(joined(element, i)));
      return Exprs();
    });
  };
  return {serial(list.size, all, copy).front(), lengths};
}

TensorList tfaot::splitIntoElements(const Node &node, TensorList list, const Tensor &values,
                                    const Tensor &lengths) {
  if (values.rank() == 0)
    node.refuse("cannot split a scalar");
  Index count = lengths.dim(0);
  if (!list.grows)
    count = node.unify(list.size, count, "the size of the list and the number of lengths");
  requireAll(
      node, count, [&](Indices i) { return inBounds(Index::of(lengths(i)), values.dim(0) + 1); },
      "a length is negative or too large");
  Tensor starts = startsOf(lengths);
  node.unify(totalOf(starts), values.dim(0), "the sum of the lengths and the number of rows");

  Tensor longest = reduce(Combiner::Max, {}, count, [&](Indices, Indices r) { return lengths(r); });
  Shape room = replaced(values.shape(), 0, asExtent(indexOnHost(longest)));
  list.isUniform = false;
  if (list.declared && !list.declared->empty())
    list.declared->front() = -1;
  room = prepareWrite(node, list, count, values.dtype(), room);
  auto isLongest = [&](const Expr &length) { return Index::of(length).is(room[0]); };
  if (!isKnownOnHost(lengths) || !llvm::all_of(hostElements(lengths), isLongest))
    list.makeRagged(llvm::SmallBitVector(room.size()).set(0));
  list.storage = mapInto(list.storage, joined(count, room), [&](Indices i) {
    Shape from = replaced(i.drop_front(), 0, Index::of(starts(i[0])) + i[1]);
    return Placed{values.readPadded(from, 0), Shape(i)};
  });
  writeDims(list, count, std::identity(),
            [&](const Index &row) { return replaced(room, 0, Index::of(lengths(row))); });
  return list;
}
