#include "runtime/main/formats/Wav.h"

#include "runtime/main/formats/Bytes.h"
#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Resample.h"

#include <bit>
#include <cinttypes>

namespace tfaot::runtime {
namespace {

constexpr unsigned integerCoding = 1, floatCoding = 3, extensibleCoding = 0xFFFE;
/// An axis that is longer than this is time.
constexpr int64_t maxSoundChannels = 8;
/// A damaged rate must not make a small file fill the memory.
constexpr uint64_t maxUpsampling = 100;

struct Sound {
  size_t frames() const { return data.size() / (channels * sampleBytes); }
  /// The magnitude of the lowest sample.
  double fullScale() const { return coding == floatCoding ? 1 : 1U << (8 * sampleBytes - 1); }

  /// Silence is 0.
  double sampleAt(size_t frame, size_t channel) const {
    uint64_t bits =
        ByteReader(data, (frame * channels + channel) * sampleBytes).little(sampleBytes);
    if (coding == floatCoding)
      return sampleBytes == sizeof(double) ? std::bit_cast<double>(bits)
                                           : std::bit_cast<float>(static_cast<uint32_t>(bits));
    auto value = static_cast<double>(static_cast<uint32_t>(bits));
    if (sampleBytes == 1)
      return value - fullScale();
    return value < fullScale() ? value : value - 2 * fullScale();
  }

  double mixAt(size_t frame) const {
    double sum = sampleAt(frame, 0);
    for (size_t channel = 1; channel < channels; ++channel)
      sum += sampleAt(frame, channel);
    return sum / static_cast<double>(channels);
  }

  unsigned coding = 0, rate = 0;
  size_t channels = 0, sampleBytes = 0;
  std::string_view data;
};

bool parseSoundFormat(ByteReader chunk, Sound &sound, Error &error) {
  sound.coding = chunk.little(2);
  sound.channels = chunk.little(2);
  sound.rate = chunk.little(4);
  chunk.take(4); // Bytes a second.
  size_t frameBytes = chunk.little(2);
  size_t bits = chunk.little(2);
  sound.sampleBytes = (bits + 7) / 8;
  if (sound.coding == extensibleCoding) {
    chunk.take(8);
    sound.coding = chunk.little(2);
  }
  if (sound.coding == floatCoding ? bits != 32 && bits != 64
                                  : sound.coding != integerCoding || bits == 0 || bits > 32)
    return error.fail("its samples have coding %u and %zu bits; convert them to PCM", sound.coding,
                      bits);
  return (sound.channels > 0 && sound.rate > 0 &&
          frameBytes == sound.channels * sound.sampleBytes) ||
         error.fail("its header is damaged");
}

bool parseSound(std::string_view bytes, Sound &sound, Error &error) {
  ByteReader file(bytes, 8);
  if (!bytes.starts_with("RIFF") || file.take(4) != "WAVE")
    return error.fail("it is not a WAV file");
  while (!file.atEnd()) {
    std::string_view name = file.take(4);
    uint64_t size = file.little(4);
    // A program that writes to a pipe cannot go back to fill the size in.
    constexpr uint64_t minUnknownSize = 0x7FFF0000;
    if (name == "data" && size >= minUnknownSize)
      size = std::min<uint64_t>(size, file.rest().size());
    std::string_view chunk = file.take(size);
    if (file.isOverrun())
      return error.fail("it is truncated; write or copy it again");
    if (name == "fmt " && !parseSoundFormat(ByteReader(chunk), sound, error))
      return false;
    if (name == "data" && sound.channels > 0) {
      sound.data = chunk;
      break;
    }
    file.take(size % 2);
  }
  return (!sound.data.empty() && sound.frames() > 0) || error.fail("it has no samples");
}

/// A long static axis, or else the first dynamic one that is not a batch.
size_t findTimeAxis(Shape shape) {
  size_t longest = 0;
  std::optional<size_t> dynamicAxis;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > shape[longest])
      longest = axis;
    if (shape[axis] < 0 && dynamicAxis.value_or(0) == 0)
      dynamicAxis = axis;
  }
  return shape[longest] > maxSoundChannels ? longest : dynamicAxis.value_or(longest);
}

struct SoundLayout {
  uint32_t rate;
  /// At that rate, before any silence.
  uint64_t soundFrames;
  size_t frames = 0, channels = 1;
  bool isPlanar = false;
};

/// Sizes the dynamic dimensions of `shape`.
bool layOutSound(const Sound &sound, std::span<int64_t> shape, SoundLayout &layout, Error &error) {
  Text<256> wanted = formatShape(shape);
  size_t time = findTimeAxis(shape);
  auto channels = static_cast<int64_t>(sound.channels);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0)
      shape[axis] = axis == time       ? static_cast<int64_t>(layout.soundFrames)
                    : axis == time + 1 ? channels
                                       : 1;
    if (axis == time || shape[axis] == 1)
      continue;
    if (shape[axis] != channels || layout.channels > 1)
      return error.fail("it has %zu samples in %zu channel(s), but the model takes %s",
                        sound.frames(), sound.channels, wanted.data());
    layout.channels = sound.channels;
    layout.isPlanar = axis < time;
  }
  layout.frames = shape[time];
  return layout.soundFrames <= layout.frames ||
         error.fail("it has %" PRIu64 " samples at %u Hz, but the model takes %s; cut it%s",
                    layout.soundFrames, layout.rate, wanted.data(),
                    layout.rate == sound.rate ? ", or give the model's own --sample-rate" : "");
}

/// An integer input does not say what its full scale is. 16 bits are usual in any wider type.
bool fitsIntegers(const Sound &sound, const SoundLayout &layout, const ElementInfo &element) {
  return sound.coding == integerCoding && element.kind == ElementKind::Signed &&
         layout.channels == sound.channels &&
         (sound.sampleBytes == element.bytes || (sound.sampleBytes == 2 && element.bytes > 2));
}

bool storeSound(const Sound &sound, const SoundLayout &layout, OwnedTensor &tensor, Error &error) {
  const ElementInfo &element = elementInfo(tensor.type);
  if (!isFloating(tensor.type) && !fitsIntegers(sound, layout, element))
    return error.fail("%s cannot hold its samples, of %zu bits in %zu channel(s), unchanged",
                      element.name, 8 * sound.sampleBytes, sound.channels);
  std::ranges::fill(tensor.bytes, 0);
  double peak = sound.fullScale();
  for (size_t channel = 0; channel < layout.channels; ++channel) {
    Array<double> samples;
    if (!samples.resize(sound.frames()))
      return error.outOfMemory();
    for (size_t frame = 0; frame < samples.size(); ++frame)
      samples[frame] = layout.channels == 1 ? sound.mixAt(frame) : sound.sampleAt(frame, channel);
    if (!resample(samples, sound.rate, layout.rate))
      return error.outOfMemory();
    for (size_t frame = 0; frame < samples.size(); ++frame) {
      double sample = isFloating(tensor.type)
                          ? samples[frame] / peak
                          : std::clamp(nearestWhole(samples[frame]), -peak, peak - 1);
      size_t index =
          layout.isPlanar ? channel * layout.frames + frame : frame * layout.channels + channel;
      if (!storeNumber(sample, tensor, index))
        return error.fail("%s cannot hold sample %zu", element.name, frame);
    }
  }
  return true;
}

bool storeRate(uint32_t rate, OwnedTensor &tensor, Error &error) {
  const ElementInfo &element = elementInfo(tensor.type);
  if (!tensor.allocate())
    return error.outOfMemory();
  return (element.kind != ElementKind::Complex && storeNumber(rate, tensor, 0)) ||
         error.fail("%s cannot hold its rate, %u", element.name, rate);
}

} // namespace

bool readWav(std::string_view bytes, const tfaot_tensor &input, uint32_t rate, OwnedTensor &tensor,
             size_t &silence, Error &error) {
  Sound sound;
  if (!parseSound(bytes, sound, error))
    return false;
  if (!tensor.describe(input))
    return error.outOfMemory();
  if (rate == 0 && input.rank > 0)
    return error.fail("the model does not show which sample rate it takes; state the rate that it "
                      "was trained on, here or when compiling, as in --sample-rate=16000. This "
                      "file has %u Hz",
                      sound.rate);
  rate = rate == 0 || rate == ownSampleRate ? sound.rate : rate;
  if (input.rank == 0)
    return storeRate(rate, tensor, error);
  if (rate > maxUpsampling * sound.rate)
    return error.fail("its rate of %u Hz is too low to resample to %u Hz", sound.rate, rate);
  SoundLayout layout{rate, resampledLength(sound.frames(), sound.rate, rate)};
  if (!layOutSound(sound, tensor.shape, layout, error))
    return false;
  if (!tensor.allocate())
    return error.outOfMemory();
  silence = layout.frames - layout.soundFrames;
  return storeSound(sound, layout, tensor, error);
}

} // namespace tfaot::runtime
