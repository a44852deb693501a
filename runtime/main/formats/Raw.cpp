#include "runtime/main/formats/Raw.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Shapes.h"
#include "runtime/main/formats/Strings.h"

namespace tfaot::runtime {

bool readRaw(std::string_view bytes, const tfaot_tensor &input, OwnedTensor &tensor, Error &error) {
  const ElementInfo &element = componentOf(input.type);
  if (bytes.size() % element.bytes != 0)
    return error.fail("its %zu bytes are no whole number of %s values", bytes.size(), element.name);
  const int64_t count[] = {static_cast<int64_t>(bytes.size() / element.bytes)};
  if (!fitShape(count, input, FlatList::MayBeBatch, tensor, error))
    return failedAt(error, "%zu bytes of %s", bytes.size(), element.name);
  if (input.type == TFAOT_BOOL)
    for (uint8_t byte : bytes)
      if (byte > 1)
        return error.fail("bool cannot hold %d", byte);
  return appendBytes(tensor.bytes, bytes) || error.outOfMemory();
}

} // namespace tfaot::runtime
