#include "runtime/main/formats/Json.h"

#include "runtime/main/formats/Binary.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/JsonTree.h"
#include "runtime/main/formats/Shapes.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/support/Numbers.h"
#include "runtime/support/Scanner.h"

#include <cmath>

namespace tfaot::runtime {
namespace {

bool appendList(const JsonValue &value, Shape shape, OwnedTensor &tensor, Error &error) {
  if (value.kind == JsonValue::Kind::Object)
    return error.fail("line %zu: expected numbers, but found an object", value.line);
  if (value.isNested() == shape.empty() ||
      (value.isNested() && static_cast<int64_t>(value.children) != shape.front()))
    return error.fail("line %zu: its lists differ in length or depth", value.line);
  if (!value.isNested())
    return appendNumber(trim(value.text), '.', tensor, error) ||
           failedAt(error, "line %zu", value.line);
  for (const JsonValue *item = value.firstChild(); item != value.next(); item = item->next())
    if (!appendList(*item, shape.subspan(1), tensor, error))
      return false;
  return true;
}

bool readList(const JsonValue &list, const tfaot_tensor &input, OwnedTensor &tensor, Error &error) {
  Array<int64_t> shape;
  for (const JsonValue *first = &list; first != list.next() && first->isNested();
       first = first->firstChild()) {
    if (!shape.push(static_cast<int64_t>(first->children)))
      return error.outOfMemory();
    if (first->children == 0)
      break;
  }
  tensor.type = input.type;
  return appendList(list, shape, tensor, error) &&
         fitShape(shape, input, FlatList::IsOneItem, tensor, error);
}

const JsonValue *findMember(const JsonValue &object, const Request &request, Error &error) {
  // As in a request to TensorFlow Serving.
  if (object.children == 1 && object.firstChild()->key == "inputs" &&
      object.firstChild()->kind == JsonValue::Kind::Object)
    return findMember(*object.firstChild(), request, error);
  Array<std::string_view> names;
  for (const JsonValue *item = object.firstChild(); item != object.next(); item = item->next())
    if (!names.push(item->key)) {
      error.outOfMemory();
      return nullptr;
    }
  std::optional<size_t> chosen = chooseMember(names, request, error);
  if (!chosen)
    return nullptr;
  const JsonValue *member = object.firstChild();
  for (size_t index = 0; index < *chosen; ++index)
    member = member->next();
  return member;
}

bool fillWith(std::string_view text, const tfaot_tensor &input, OwnedTensor &tensor, Error &error) {
  tensor.type = input.type;
  if (!appendNumber(text, '.', tensor, error))
    return false;
  size_t width = tensor.bytes.size();
  if (!tensor.describe(input) || !tensor.allocate())
    return error.outOfMemory();
  for (size_t place = width; place < tensor.bytes.size(); ++place)
    tensor.bytes[place] = tensor.bytes[place - width];
  return true;
}

/// `next` counts the numbers written.
void writeList(JsonWriter &json, const tfaot_tensor &tensor, size_t axis, size_t &next) {
  Numbers numbers(tensor);
  if (axis < tensor.rank + (numbers.isComplex() ? 1 : 0)) {
    json.array([&] {
      for (int64_t left = axis < tensor.rank ? tensor.shape[axis] : 2; left > 0; --left)
        writeList(json, tensor, axis + 1, next);
    });
    return;
  }
  // JSON has no such numbers, and null would not tell them apart.
  if (double value = numbers[next]; !std::isfinite(value))
    json.string(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
  else if (value == 0 && std::signbit(value))
    json.literal("-0.0"); // Many readers take -0 for the integer.
  else
    json.literal(spellToReadBack(tensor, next).data());
  ++next;
}

} // namespace

bool readJson(std::string_view bytes, const Request &request, OwnedTensor &tensor, Error &error) {
  JsonTree tree;
  if (!tree.parse(bytes, error))
    return false;
  const JsonValue *list = &tree.root();
  if (list->kind == JsonValue::Kind::Object)
    list = findMember(*list, request, error);
  else if (request.count > 1)
    return error.fail("it must fill %zu inputs, so it must be an object with their names",
                      request.count);
  return list && readList(*list, request.input, tensor, error);
}

void writeJson(Printer &file, std::span<const tfaot_tensor> tensors) {
  JsonWriter json(file);
  json.object([&] {
    for (const tfaot_tensor &tensor : tensors) {
      size_t next = 0;
      writeList(json.key(tensor.name), tensor, 0, next);
    }
  });
  file.put('\n');
}

bool isLiteral(std::string_view text) {
  if (text.starts_with('['))
    return text.ends_with(']');
  for (Scanner fields(text); !fields.atEnd();)
    if (!parseBinary(trim(fields.takeField(','))))
      return false;
  return !text.empty();
}

bool readLiteral(std::string_view text, const tfaot_tensor &input, OwnedTensor &tensor,
                 Error &error) {
  bool isFixed = byteSize(input.type, shapeOf(input)).has_value();
  if (isFixed && parseBinary(text) && elementInfo(input.type).kind != ElementKind::Complex)
    return fillWith(text, input, tensor, error);
  Printer list;
  list.print(text.starts_with('[') ? "%.*s" : "[%.*s]", static_cast<int>(text.size()), text.data());
  return list.isComplete(error) && readJson(list.getText(), {input}, tensor, error);
}

} // namespace tfaot::runtime
