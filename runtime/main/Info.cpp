#include "runtime/main/Info.h"

#include "runtime/main/Options.h"
#include "runtime/main/Summary.h"
#include "runtime/support/Tensors.h"

namespace tfaot::runtime {
namespace {

using Describe = decltype(tfaot_describe_input);

tfaot_model_info describeModel() {
  tfaot_model_info model;
  tfaot_describe_model(&model);
  return model;
}

/// The signatures share them.
tfaot_status describeVariable(size_t /*signature*/, size_t variable, tfaot_tensor *tensor) {
  return tfaot_describe_variable(variable, tensor);
}

void printTensors(Printer &printer, const char *role, Describe describe, size_t signature) {
  tfaot_tensor tensor;
  for (size_t index = 0; describe(signature, index, &tensor) == TFAOT_OK; ++index)
    printer.print("  %-6s %s: %s %s\n", role, tensor.name, elementInfo(tensor.type).name,
                  formatShape(shapeOf(tensor)).data());
}

void printSignatures(Printer &printer) {
  tfaot_signature_info signature;
  for (size_t index = 0; tfaot_describe_signature(index, &signature) == TFAOT_OK; ++index) {
    printer.print("signature %s\n", signature.name);
    printTensors(printer, "input", tfaot_describe_input, index);
    printTensors(printer, "output", tfaot_describe_output, index);
  }
}

void writeTensors(JsonWriter &json, Describe describe, size_t signature) {
  json.array([&] {
    tfaot_tensor tensor;
    for (size_t index = 0; describe(signature, index, &tensor) == TFAOT_OK; ++index)
      json.object([&] { writeDescription(json, tensor); });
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

void printHelp(Printer &printer, const char *programName) {
  printer.print("usage: %s [FILE...] [options]\n\nRuns the compiled model %s.\n\n%s\n", programName,
                describeModel().name, optionsHelp());
  printSignatures(printer);
}

void printModel(Printer &printer) {
  tfaot_model_info model = describeModel();
  printer.print("model     %s\ncompiler  %s\ntargets   ", model.name, model.compiler);
  for (size_t index = 0; index < model.target_count; ++index)
    printer.print("%s%s", index ? ", " : "", tfaot_target(index));
  printer.print("\nweights   %zu bytes\n", model.weight_bytes);
  if (model.state_bytes > 0)
    printer.print("state     %zu bytes\n", model.state_bytes);
  printTensors(printer, "variable", describeVariable, 0);
  printSignatures(printer);
}

void writeModel(JsonWriter &json) {
  tfaot_model_info model = describeModel();
  json.key("model").string(model.name);
  json.key("compiler").string(model.compiler);
  json.key("targets").array([&] {
    for (size_t index = 0; index < model.target_count; ++index)
      json.string(tfaot_target(index));
  });
  json.key("weight_bytes").integer(static_cast<int64_t>(model.weight_bytes));
  writeTensors(json.key("state"), describeVariable, 0);
  json.key("signatures").array([&] {
    tfaot_signature_info signature;
    for (size_t index = 0; tfaot_describe_signature(index, &signature) == TFAOT_OK; ++index)
      json.object([&] {
        json.key("name").string(signature.name);
        writeTensors(json.key("inputs"), tfaot_describe_input, index);
        writeTensors(json.key("outputs"), tfaot_describe_output, index);
      });
  });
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
