#include "test/fuzz/Mutator.h"

#include "test/fuzz/Fuzzer.h"

#include <google/protobuf/reflection.h>

#include <cmath>
#include <cstring>

using google::protobuf::Reflection;

namespace tfaot::fuzz {

void Mutator::mutate(Message &root) {
  places.clear();
  names.clear();
  survey(root);
  if (places.empty())
    return;
  Place place = places[below(places.size())];
  if (place.field->is_repeated() && (place.field->message_type() || oneIn(2)))
    rearrange(place);
  else if (oneIn(8))
    place.message->GetReflection()->ClearField(place.message, place.field);
  else
    changeValue(place);
}

void Mutator::survey(Message &message) {
  const Reflection &reflection = *message.GetReflection();
  const auto &type = *message.GetDescriptor();
  for (int number = 0; number < type.field_count(); ++number) {
    const Field *field = type.field(number);
    int count = field->is_repeated() ? reflection.FieldSize(message, field)
                                     : int{reflection.HasField(message, field)};
    // Most fields are absent, and most of those would be ignored.
    bool isDull = count == 0 || field->name() == "key" || field->name() == "name" ||
                  (field->message_type() && !field->is_repeated());
    if (!isDull || oneIn(16))
      places.push_back({&message, field});
    if (field->name() == "name")
      names.push_back(reflection.GetString(message, field));
    for (int index = 0; field->message_type() && index < count; ++index)
      survey(field->is_repeated() ? *reflection.MutableRepeatedMessage(&message, field, index)
                                  : *reflection.MutableMessage(&message, field));
  }
}

/// Drops, repeats or moves an element.
void Mutator::rearrange(Place place) {
  auto [message, field] = place;
  const Reflection &reflection = *message->GetReflection();
  int count = reflection.FieldSize(*message, field);
  if (count > 0 && oneIn(2)) {
    reflection.SwapElements(message, field, static_cast<int>(below(count)), count - 1);
    if (!oneIn(3))
      reflection.RemoveLast(message, field);
  } else if (field->message_type()) {
    Message *added = reflection.AddMessage(message, field);
    if (count > 0)
      added->CopyFrom(
          reflection.GetRepeatedMessage(*message, field, static_cast<int>(below(count))));
  } else {
    changeValue(place);
  }
}

template <typename T, typename Get, typename Set, typename Change>
void Mutator::update(Place place, Get get, Set set, Change change) {
  auto [message, field] = place;
  const Reflection &reflection = *message->GetReflection();
  if (!field->is_repeated()) {
    (reflection.*set)(message, field, static_cast<T>(change((reflection.*get)(*message, field))));
    return;
  }
  auto elements = reflection.GetMutableRepeatedFieldRef<T>(message, field);
  if (elements.empty() || oneIn(4))
    elements.Add(T());
  int index = static_cast<int>(below(elements.size()));
  elements.Set(index, static_cast<T>(change(elements.Get(index))));
}

void Mutator::changeValue(Place place) {
  using R = Reflection;
  // TensorFlow's types, and one more.
  constexpr size_t kEnumerators = 25;
  auto integer = [&](auto old) { return changeInteger(static_cast<int64_t>(old)); };
  auto real = [&](double) { return changeReal(); };
  switch (place.field->cpp_type()) {
  case Field::CPPTYPE_INT32:
    return update<int32_t>(place, &R::GetInt32, &R::SetInt32, integer);
  case Field::CPPTYPE_INT64:
    return update<int64_t>(place, &R::GetInt64, &R::SetInt64, integer);
  case Field::CPPTYPE_UINT32:
    return update<uint32_t>(place, &R::GetUInt32, &R::SetUInt32, integer);
  case Field::CPPTYPE_UINT64:
    return update<uint64_t>(place, &R::GetUInt64, &R::SetUInt64, integer);
  case Field::CPPTYPE_DOUBLE:
    return update<double>(place, &R::GetDouble, &R::SetDouble, real);
  case Field::CPPTYPE_FLOAT:
    return update<float>(place, &R::GetFloat, &R::SetFloat, real);
  case Field::CPPTYPE_BOOL:
    return update<bool>(place, &R::GetBool, &R::SetBool, std::logical_not());
  case Field::CPPTYPE_ENUM:
    return update<int32_t>(place, &R::GetEnumValue, &R::SetEnumValue,
                           [&](int) { return below(kEnumerators); });
  case Field::CPPTYPE_STRING:
    return update<std::string>(place, &R::GetString, &R::SetString, [&](std::string old) {
      return changeText(*place.field, std::move(old));
    });
  case Field::CPPTYPE_MESSAGE:
    place.message->GetReflection()->MutableMessage(place.message, place.field);
  }
}

int64_t Mutator::changeInteger(int64_t old) {
  constexpr int64_t kEdges[] = {INT64_MIN, INT32_MIN, -1,        0,         1,       1 << 16,
                                1LL << 32, 1LL << 40, INT32_MAX, 1LL << 62, 1 << 30, INT64_MAX};
  if (oneIn(2))
    return kEdges[below(std::size(kEdges))];
  return static_cast<int64_t>((oneIn(2) ? old : 0) + below(9) - 3);
}

double Mutator::changeReal() {
  constexpr double kEdges[] = {0, -1, 0.5, 3, 1e-40, 1e10, -1e30, INFINITY, NAN};
  return kEdges[below(std::size(kEdges))];
}

std::string Mutator::changeText(const Field &field, std::string old) {
  if (field.name() == "op" && !kinds.empty())
    return kinds[below(kinds.size())];
  if (size_t width = oneIn(2) ? 4 : 8; field.name() == "tensor_content" && old.size() >= width) {
    char *element = &old[below(old.size() / width) * width];
    int64_t value = 0;
    std::memcpy(&value, element, width);
    value = changeInteger(value);
    std::memcpy(element, &value, width);
    return old;
  }
  if (field.name() != "s" && !names.empty() && !oneIn(4)) {
    const std::string &name = names[below(names.size())];
    return oneIn(8) ? "^" + name : oneIn(6) ? name + ":" + std::to_string(below(4)) : name;
  }
  size_t size = old.size();
  old.resize(size + 16);
  old.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t *>(old.data()), size, old.size()));
  return old;
}

} // namespace tfaot::fuzz
