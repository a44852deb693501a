#include "runtime/main/formats/Shapes.h"

namespace tfaot::runtime {
namespace {

bool allowsDimension(int64_t limit, int64_t dim) { return limit < 0 || dim == limit; }

struct ShapeFitter {
  bool matchesExactly(Shape found) const {
    if (!std::ranges::equal(wanted, found, allowsDimension))
      return false;
    std::ranges::copy(found, fitted);
    return true;
  }

  /// Shares the axes from `first` on among the `found` dimensions. The earlier take as many as they
  /// can, so that a dynamic batch is 1 where the file does not say.
  bool share(Shape found, size_t first) const {
    while (!found.empty() && found.front() == 1)
      found = found.subspan(1);
    if (found.empty())
      return spread(1, first, wanted.size());
    for (size_t end = wanted.size(); end > first; --end)
      if (spread(found.front(), first, end) && share(found.subspan(1), end))
        return true;
    return false;
  }

  /// Sizes the axes from `first` to `end` so that their product is `count`.
  bool spread(int64_t count, size_t first, size_t end) const {
    int64_t fixed = 1;
    std::optional<size_t> dynamicAxis;
    for (size_t axis = first; axis < end; ++axis) {
      fitted[axis] = wanted[axis] < 0 ? 1 : wanted[axis];
      if (__builtin_mul_overflow(fixed, fitted[axis], &fixed))
        return false;
      // Of two dynamic axes, only a batch can be taken to be 1.
      if (wanted[axis] < 0 && std::exchange(dynamicAxis, axis).value_or(0) != 0 && count != 1)
        return false;
    }
    if (count == fixed)
      return true;
    if (!dynamicAxis || fixed == 0 || count % fixed != 0)
      return false;
    fitted[*dynamicAxis] = count / fixed;
    bool cutsFlatList = *dynamicAxis == 0 && end == wanted.size() && fixed > 1 && count > 0;
    return !cutsFlatList || flatList == FlatList::MayBeBatch;
  }

  Shape wanted;
  int64_t *fitted;
  FlatList flatList;
};

} // namespace

bool allowsShape(const tfaot_tensor &input, Shape shape) {
  return std::ranges::equal(shapeOf(input), shape, allowsDimension);
}

bool fitShape(Shape found, const tfaot_tensor &input, FlatList flatList, OwnedTensor &tensor,
              Error &error) {
  bool isComplex = elementInfo(input.type).kind == ElementKind::Complex;
  OwnedTensor wanted;
  if (!wanted.describe(input) || (isComplex && !wanted.shape.push(2)) ||
      !tensor.describe(wanted.view()))
    return error.outOfMemory();
  ShapeFitter fitter{wanted.shape, tensor.shape.data(), flatList};
  if (!fitter.matchesExactly(found) && !fitter.share(found, 0))
    return error.fail("its values have the shape %s, but the model takes %s%s",
                      formatShape(found).data(), formatShape(shapeOf(input)).data(),
                      isComplex ? ", with two numbers for each element" : "");
  tensor.shape.truncate(tensor.shape.begin() + input.rank);
  return true;
}

} // namespace tfaot::runtime
