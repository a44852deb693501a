// The files that an artifact reads. The first bytes say what for, and the rest are the file.

#include "runtime/abi/Checksum.h"
#include "runtime/abi/Manifest_generated.h"
#include "runtime/main/InputFile.h"
#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Labels.h"
#include "runtime/session/StateFile.h"
#include "runtime/tensorflow/Config.h"
#include "test/fuzz/Fuzzer.h"

using namespace tfaot;
using namespace tfaot::fuzz;
using namespace tfaot::runtime;

namespace {

enum class Purpose : uint8_t { Input, Literal, Labels, State, Config };

/// test/fuzz/seeds.py writes the same.
struct Head {
  Purpose purpose;
  FileFormat format;
  uint8_t type, rank;
  int8_t sizes[4];
};

/// A wrong checksum would hide all else that is wrong with a chunk.
void mendPng(std::string &file) {
  constexpr size_t kSignatureBytes = 8;
  ByteReader reader(file, kSignatureBytes);
  while (file.starts_with("\x89PNG")) {
    uint32_t sum = crc32Of(reader.take(reader.big(4) + 4));
    std::string_view stored = reader.take(4);
    if (reader.isOverrun())
      return;
    sum = __builtin_bswap32(sum);
    std::memcpy(&file[stored.begin() - file.data()], &sum, sizeof sum);
  }
}

void readInput(const Head &head, FileName name, Error &error) {
  std::vector<int64_t> shape;
  for (int8_t size : std::span(head.sizes, head.rank % 5))
    shape.push_back(std::max<int64_t>(size, -1));
  const auto &types = manifest::EnumValuesElementType();
  auto type = static_cast<tfaot_type>(types[1 + head.type % (std::size(types) - 1)]);
  const tfaot_tensor input{"x", type, shape.size(), shape.data(), nullptr};
  const ReadOptions options{.pixels = {PixelScale()}, .sampleRate = 8000};
  FedPicture fed;
  OwnedTensor tensor;
  InputFile file(name);
  if (file.load(error) && file.read({input, {&input, 1}}, options, tensor, fed, error))
    require(byteSize(tensor.type, tensor.shape) == tensor.bytes.size());
  else
    require(!error.empty());
}

/// As StateFile.cpp has them, the header ends in the model's fingerprint and two checksums.
void mendState(std::string &file) {
  uint64_t header[5];
  if (file.size() < sizeof header || !file.starts_with("TFAOT"))
    return;
  std::memcpy(header, file.data(), sizeof header);
  header[2] = 0;
  header[3] = checksum(&file[sizeof header], file.size() - sizeof header);
  header[4] = checksum(header, sizeof header - sizeof *header);
  std::memcpy(file.data(), header, sizeof header);
}

void readState(const Head &head, Error &error) {
  manifest::ManifestT model;
  model.state = std::make_unique<manifest::StateT>();
  auto &variable = model.state->variables.emplace_back(std::make_unique<manifest::TensorT>());
  variable->name = "total";
  variable->type = manifest::ElementType::Float32;
  variable->shape = {1 + head.rank};
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(manifest::Manifest::Pack(builder, &model));
  Array<char> image;
  const manifest::Manifest &manifest = *manifest::GetManifest(builder.GetBufferPointer());
  if (readStateFile("file", manifest, image, error))
    require(image.size() == variable->shape[0] * sizeof(float));
  else
    require(!error.empty());
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Head head;
  if (size < sizeof head)
    return -1;
  std::memcpy(&head, data, sizeof head);
  if (head.purpose > Purpose::Config || head.format > FileFormat::Wav)
    return -1;
  std::string file(asText(data, size).substr(sizeof head));
  mendPng(file);
  if (head.type % 2 == 0)
    mendState(file);
  writeFile("file", file);

  Error error;
  Labels labels;
  if (head.purpose == Purpose::Input)
    readInput(head, {"file", head.format}, error);
  else if (head.purpose == Purpose::Literal && file.find('/') == std::string::npos)
    readInput(head, {file.c_str()}, error);
  else if (head.purpose == Purpose::State)
    readState(head, error);
  else if (head.purpose == Purpose::Config)
    std::ignore = tf::Config().parse({data + sizeof head, data + size});
  else if (readLabels(file, head.format, head.rank + 1, labels, error))
    require(labels.size() == head.rank + 1U);
  return 0;
}
