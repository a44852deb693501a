#include "runtime/main/Info.h"

#include "runtime/main/Options.h"
#include "runtime/main/Ports.h"
#include "runtime/main/Summary.h"
#include "runtime/main/Tune.h"
#include "runtime/main/formats/Quantized.h"
#include "runtime/support/Tensors.h"

namespace tfaot::runtime {
namespace {

tfaot_model_info describeModel() {
  tfaot_model_info model;
  tfaot_describe_model(&model);
  return model;
}

void printTensor(Printer &printer, const char *role, const tfaot_tensor &tensor) {
  printer.print("  %-6s ", role);
  printDescription(printer, tensor);
}

/// Leaves out what the artifact says of a tensor whose shape rules it out.
Media mediaOf(const Ports &ports, size_t index) {
  Media media = ports.media[index];
  const tfaot_tensor &tensor = ports[index];
  if (!PixelLayout::of(shapeOf(tensor)))
    media.pixels = {};
  else if (!media.pixels.scale && tensor.type == TFAOT_UINT8 && !isQuantized(media.quantization))
    media.pixels.scale = PixelScale();
  media.sampleRate = tensor.rank > 0 ? media.sampleRate : 0;
  return media;
}

void printChannels(Printer &printer, const char *option, const ChannelValues &list) {
  for (size_t channel = 0; channel < list.count; ++channel)
    printer.print("%s%s", channel ? "," : option, spellReal(list[channel], 6).data());
}

void printMedia(Printer &printer, const Media &media) {
  printQuantization(printer, media.quantization);
  if (const PixelRange *range = media.pixels.findRange()) {
    printer.print(", pixels %s", range->name);
  } else if (media.pixels.scale) {
    printChannels(printer, ", pixels less ", media.pixels.scale->mean);
    printChannels(printer, " over ", media.pixels.scale->deviation);
  }
  if (media.pixels.isBgr)
    printer.print(", blue first");
  if (media.sampleRate)
    printer.print(", sound of %u Hz", media.sampleRate);
  if (media.isSampleRate)
    printer.print(", the sample rate");
  if (!media.labels.empty())
    printer.print(", with labels");
}

void printPorts(Printer &printer, const Ports &ports) {
  for (size_t position = 0; position < ports.size(); ++position) {
    size_t index = ports.order[position];
    printTensor(printer, ports.role, ports[index]);
    if (position >= ports.positioned)
      printer.print(", no position");
    else if (ports.size() > 1)
      printer.print(", position %zu", position + 1);
    printMedia(printer, mediaOf(ports, index));
    printer.print("\n");
  }
}

void writeChannels(JsonWriter &json, const ChannelValues &list) {
  json.array([&] {
    for (size_t channel = 0; channel < list.count; ++channel)
      json.number(list[channel]);
  });
}

void writeMedia(JsonWriter &json, const Media &media) {
  writeQuantization(json, media.quantization);
  if (media.pixels.scale)
    json.key("pixels").object([&] {
      const PixelRange *range = media.pixels.findRange();
      json.key("range").string(range ? range->name : nullptr);
      writeChannels(json.key("mean"), media.pixels.scale->mean);
      writeChannels(json.key("std"), media.pixels.scale->deviation);
      json.key("bgr").boolean(media.pixels.isBgr);
    });
  if (media.sampleRate)
    json.key("sample_rate").integer(media.sampleRate);
}

void writePorts(JsonWriter &json, const char *key, const char *orderKey, const Ports &ports) {
  json.key(key).array([&] {
    for (size_t index = 0; index < ports.size(); ++index)
      json.object([&] {
        writeDescription(json, ports[index]);
        writeMedia(json, mediaOf(ports, index));
      });
  });
  json.key(orderKey).array([&] {
    for (size_t position = 0; position < ports.positioned; ++position)
      json.string(ports[ports.order[position]].name);
  });
}

/// Calls `visit(name, inputs, outputs)`.
template <typename Visitor>
bool forEachSignature(Visitor visit) {
  tfaot_signature_info signature;
  for (size_t index = 0; tfaot_describe_signature(index, &signature) == TFAOT_OK; ++index) {
    Ports inputs, outputs;
    if (!inputs.load(index, Ports::Side::Input) || !outputs.load(index, Ports::Side::Output))
      return false;
    visit(signature.name, inputs, outputs);
  }
  return true;
}

bool printSignatures(Printer &printer) {
  return forEachSignature([&](const char *name, const Ports &inputs, const Ports &outputs) {
    printer.print("signature %s\n", name);
    printPorts(printer, inputs);
    printPorts(printer, outputs);
  });
}

/// Calls `visit(device, isDefault)`. The default is the first that auto would try to open.
template <typename Visitor>
bool forEachDeviceAndDefault(Visitor visit) {
  bool hasDefault = false;
  return forEachDevice([&](const tfaot_device_info &device) {
    bool isEligible = !device.problem && !device.passed_over;
    visit(device, isEligible && !std::exchange(hasDefault, true));
  });
}

} // namespace

bool printHelp(Printer &printer, const char *programName) {
  printer.print("usage: %s [FILE...] [options]\n\n%s the compiled model %s.\n\n%s\n", programName,
                isTuner() ? "Times schedules for" : "Runs", describeModel().name,
                isTuner() ? tunerHelp() : optionsHelp());
  return printSignatures(printer);
}

bool printModel(Printer &printer) {
  tfaot_model_info model = describeModel();
  printer.print("model     %s\ncompiler  %s\ntargets   ", model.name, model.compiler);
  for (size_t index = 0; index < model.target_count; ++index)
    printer.print("%s%s", index ? ", " : "", tfaot_target(index));
  printer.print("\nweights   %zu bytes\n", model.weight_bytes);
  if (model.state_bytes > 0)
    printer.print("state     %zu bytes\n", model.state_bytes);
  tfaot_tensor variable;
  for (size_t index = 0; tfaot_describe_variable(index, &variable) == TFAOT_OK; ++index) {
    printTensor(printer, "variable", variable);
    printer.print("\n");
  }
  return printSignatures(printer);
}

bool writeModel(JsonWriter &json) {
  tfaot_model_info model = describeModel();
  json.key("model").string(model.name);
  json.key("compiler").string(model.compiler);
  json.key("targets").array([&] {
    for (size_t index = 0; index < model.target_count; ++index)
      json.string(tfaot_target(index));
  });
  json.key("weight_bytes").integer(static_cast<int64_t>(model.weight_bytes));
  json.key("state").array([&] {
    tfaot_tensor variable;
    for (size_t index = 0; tfaot_describe_variable(index, &variable) == TFAOT_OK; ++index)
      json.object([&] { writeDescription(json, variable); });
  });
  bool isListed = false;
  json.key("signatures").array([&] {
    isListed = forEachSignature([&](const char *name, const Ports &inputs, const Ports &outputs) {
      json.object([&] {
        json.key("name").string(name);
        writePorts(json, "inputs", "input_order", inputs);
        writePorts(json, "outputs", "output_order", outputs);
      });
    });
  });
  return isListed;
}

bool printDevices(Printer &printer) {
  return forEachDeviceAndDefault([&](const tfaot_device_info &device, bool isDefault) {
    printer.print("%-11s %s%s", device.name, device.description, *device.description ? ": " : "");
    if (device.problem)
      printer.print("unusable: %s\n", device.problem);
    else if (device.passed_over)
      printer.print("usable with %s, but auto passes over it: %s\n", device.binary,
                    device.passed_over);
    else
      printer.print("usable with %s%s\n", device.binary, isDefault ? ", and auto's choice" : "");
  });
}

bool writeDevices(JsonWriter &json) {
  bool isListed = false;
  json.key("devices").array([&] {
    isListed = forEachDeviceAndDefault([&](const tfaot_device_info &device, bool isDefault) {
      json.object([&] {
        json.key("name").string(device.name);
        json.key("description").string(device.description);
        json.key("usable").boolean(!device.problem);
        json.key("binary").string(device.binary);
        json.key("default").boolean(isDefault);
        json.key("reason").string(device.problem ? device.problem : device.passed_over);
      });
    });
  });
  return isListed;
}

} // namespace tfaot::runtime
