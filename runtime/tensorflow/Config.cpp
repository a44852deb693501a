#include "runtime/tensorflow/Config.h"

#include "runtime/support/Scanner.h"

using namespace tfaot::runtime;

namespace {

using Bytes = std::span<const uint8_t>;

/// A field of a protobuf message has a number or bytes.
struct Field {
  std::string_view text() const {
    return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
  }

  uint64_t tag = 0, number = 0;
  Bytes bytes;
};

bool takeVarint(Bytes &bytes, uint64_t &value) {
  value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    uint8_t byte = bytes.front();
    bytes = bytes.subspan(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80)
      return true;
  }
  return false;
}

bool takeField(Bytes &bytes, Field &field) {
  enum Wire : uint8_t { Varint = 0, Fixed64 = 1, Sized = 2, Fixed32 = 5 };
  uint64_t key = 0;
  if (!takeVarint(bytes, key))
    return false;
  field.tag = key >> 3;
  uint64_t wire = key & 7, length = wire == Fixed64 ? 8 : 4;
  if (wire == Varint)
    return takeVarint(bytes, field.number);
  bool hasLength = wire == Sized ? takeVarint(bytes, length) : wire == Fixed64 || wire == Fixed32;
  if (!hasLength || length > bytes.size())
    return false;
  field.bytes = bytes.first(length);
  bytes = bytes.subspan(length);
  return true;
}

/// The last one with that tag counts, and one that is absent is zero or empty.
Field findField(Bytes message, uint64_t tag) {
  Field found;
  for (Field field; takeField(message, field); field = {})
    if (field.tag == tag)
      found = field;
  return found;
}

/// A negative count means the calling thread.
size_t threadCount(const Field &field) {
  auto count = static_cast<int32_t>(field.number);
  return count < 0 ? 1 : count;
}

} // namespace

bool tf::Config::parse(Bytes bytes) {
  enum Tag : uint8_t { DeviceCount = 1, IntraOpThreads = 2, InterOpThreads = 5, GpuOptions = 6 };
  constexpr uint64_t key = 1, value = 2, visibleDeviceList = 5;
  *this = {};
  while (!bytes.empty()) {
    Field field;
    if (!takeField(bytes, field) || field.tag == 0)
      return false;
    if (field.tag == DeviceCount && findField(field.bytes, key).text() == "GPU")
      allowsGpu = findField(field.bytes, value).number != 0;
    if (field.tag == IntraOpThreads)
      threadsPerRun = threadCount(field);
    if (field.tag == InterOpThreads)
      concurrentRuns = threadCount(field);
    if (field.tag == GpuOptions)
      gpu = Scanner(findField(field.bytes, visibleDeviceList).text()).takeNumber().value_or(0);
  }
  return true;
}

TF_EXPORT TF_SessionOptions *TF_NewSessionOptions() { return new TF_SessionOptions; }
TF_EXPORT void TF_DeleteSessionOptions(TF_SessionOptions *options) { delete options; }

TF_EXPORT void TF_SetTarget(TF_SessionOptions *options, const char *target) {
  options->isRemote = target && *target;
}

void TF_SetConfig(TF_SessionOptions *options, const uint8_t *bytes, size_t length,
                  TF_Status *status) {
  options->config.parse({bytes, length})
      ? status->succeed()
      : status->fail(tf::Code::InvalidArgument, "the ConfigProto does not decode");
}

/// Nothing in these would mean anything here, so they are empty messages.
TF_EXPORT TF_Buffer *TF_GetAllOpList() { return new TF_Buffer; }
TF_EXPORT TF_Buffer *TF_CreateConfig() { return new TF_Buffer; }
TF_EXPORT TF_Buffer *TF_CreateRunOptions() { return new TF_Buffer; }
