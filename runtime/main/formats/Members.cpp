#include "runtime/main/formats/Members.h"

#include "runtime/main/formats/Strings.h"

#include <utility>

namespace tfaot::runtime {
namespace {

bool namesTensor(std::string_view name, const tfaot_tensor &tensor) {
  return withoutFirstOutput(name) == withoutFirstOutput(tensor.name);
}

std::optional<size_t> chooseByPlace(std::span<const std::string_view> names,
                                    const Request &request) {
  if (names.size() != request.count || !request.place)
    return std::nullopt;
  Text<32> automatic;
  automatic.assign("arr_%zu", *request.place);
  std::string_view name = names[*request.place];
  for (const tfaot_tensor &other : request.inputs)
    if (namesTensor(name, other))
      return std::nullopt;
  if (request.count > 1 && name != automatic.data())
    return std::nullopt;
  return request.place;
}

} // namespace

std::string_view withoutFirstOutput(std::string_view name) {
  if (name.ends_with(":0"))
    name.remove_suffix(2);
  return name;
}

std::optional<size_t> chooseMember(std::span<const std::string_view> names, const Request &request,
                                   Error &error) {
  std::optional<size_t> found;
  Text<256> list;
  for (size_t index = 0; index < names.size(); ++index) {
    if (namesTensor(names[index], request.input) && std::exchange(found, index)) {
      error.fail("it has '%s' twice", request.input.name);
      return std::nullopt;
    }
    list.append("%s'%s'", index ? ", " : "", excerpt(names[index]).data());
  }
  if (!found)
    found = chooseByPlace(names, request);
  if (!found)
    error.fail("it has no array named '%s'; it has %s", request.input.name,
               list.empty() ? "none" : list.data());
  return found;
}

} // namespace tfaot::runtime
