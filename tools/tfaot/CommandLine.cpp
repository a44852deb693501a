// LLVM's own option parser is global, and would offer the user each of LLVM's options too.

#include "tools/tfaot/CommandLine.h"

#include "targets/gpu/GenerateGpu.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace tfaot;
using Command = CommandLine::Command;

StringRef CommandLine::usage() {
  return R"(Compiles a TensorFlow graph into one executable or library that needs nothing installed.

usage: tfaot MODEL [options]
       tfaot tune MODEL [options]              make a program that times schedules where it runs
       tfaot inspect MODEL|ARTIFACT [--json]   inputs, outputs and unsupported ops; or the code carried
       tfaot extract ARTIFACT -o DIR           write out each GPU binary
       tfaot targets                           list the targets
       tfaot ops [--json]                      list the supported ops; --json adds each op's family

MODEL is a SavedModel, a .meta file beside its checkpoint, a GraphDef, binary or text, or a .tflite.

  --targets=LIST        the devices to carry code for, as in gfx803,sm_86,x86-64 (default x86-64)
  -o PATH               the artifact (default: the model's name, in the current folder)
  --emit=KIND           exe (default), a library with its C header beside it: shared or static,
                        or libtensorflow, which takes the place of TensorFlow's C library
  --os=OS               linux (default), windows, or none for bare metal
  --prefix=NAME         what a library's functions start with (default: the library's name)
  --no-libc             a Linux executable, for CPUs alone, that needs no C library
  --input NAME[=SHAPE]  feed this signature key or tensor, and cut the graph there; repeatable
                        SHAPE is 1x224x224x3, 7 or scalar; ? keeps a dimension as the model has it
  --output NAME         compute this key or tensor; repeatable
                        (default: the signature's outputs, or the nodes that nothing reads)
  --set NAME=VALUE      pin an input to a constant, as in --set is_training=false; repeatable
  --signature=NAME      a signature of the SavedModel; repeatable, and they share the variables
                        (default: its only one, or serving_default)
  --tags=LIST           the SavedModel's graph (default: its only one, or serve)
  --checkpoint=PREFIX   the variables' values, as in model.ckpt-1000 (default: the model's own)
  --pixels=RANGE        what the model takes for black and white: 0..1, -1..1 or 0..255
                        (default: what the graph shows; otherwise each run must state it)
  --mean=M, --std=S     the same, as (pixel - M) / S, with one value or one for each channel
  --bgr                 the model's channels are blue, green, red
  --sample-rate=HZ      the rate of the model's audio, to which the executable resamples
                        (default: what the graph shows; otherwise each run must state it)
  --quantize=MODE       f16 or int8-weights store float32 weights in a half or a quarter of the
                        room; int8 also computes in bytes, and needs --calibrate
  --calibrate=PATH      a folder of typical inputs, or one file of them stacked; the errors against
                        float32 are reported
  --keep-float=NAME     do not quantize this layer, or those in this scope; repeatable
  --winograd=on|off     off sums every convolution directly, which is slower and rounds less
  --ptxas=PATH|none     NVIDIA's assembler; without one, sm targets carry PTX alone
  --tuning=FILE         use the schedules that the program of 'tfaot tune' wrote; repeatable
  --gpu-tile=NAME       use this tile for GPU matrix products, to compare it with the default
  --no-deflate          leave Vulkan and OpenCL code uncompressed, which suits an archive of artifacts
  --dump=DIR            write the IR after each stage, for tfaot-opt
  --help, --version
)";
}

static Expected<std::vector<int64_t>> parseShape(StringRef text) {
  std::vector<int64_t> shape;
  if (text == "scalar")
    return shape;
  for (StringRef word : split(text, 'x')) {
    int64_t size = -1;
    if (word != "?" && (word.getAsInteger(10, size) || size < 0))
      return createStringError("'" + text +
                               "' is not a shape; write 1x224x224x3, ?x10, 7 or scalar");
    shape.push_back(size);
  }
  return shape;
}

static Error addInput(CommandLine &line, StringRef value) {
  auto [name, shape] = value.rsplit('=');
  ImportOptions::Input &input = line.import.inputs.emplace_back(name.str());
  return value.contains('=') ? parseShape(shape).moveInto(input.shape) : Error::success();
}

static Error addOutput(CommandLine &line, StringRef value) {
  line.import.outputs.push_back(value.str());
  return Error::success();
}

static Error addPin(CommandLine &line, StringRef value) {
  auto [name, constant] = value.rsplit('=');
  if (name.empty() || constant.empty())
    return createStringError("--set takes NAME=VALUE, and was given '" + value + "'");
  line.import.pins.push_back({name.str(), constant.str()});
  return Error::success();
}

static Error addSignature(CommandLine &line, StringRef value) {
  if (!is_contained(line.import.signatures, value))
    line.import.signatures.push_back(value.str());
  return Error::success();
}

static Error addTags(CommandLine &line, StringRef value) {
  for (StringRef tag : split(value, ','))
    line.import.tags.push_back(tag.str());
  return Error::success();
}

static Error setCheckpoint(CommandLine &line, StringRef value) {
  line.import.checkpoint = value;
  return Error::success();
}

static Error setGpuTile(CommandLine &line, StringRef value) {
  std::vector<std::string> names = gpuTileNames();
  if (!is_contained(names, value))
    return createStringError("there is no tile '" + value + "'; choose from " + join(names, ", "));
  line.gpuTile = value;
  return Error::success();
}

template <std::string CommandLine::*field>
static Error set(CommandLine &line, StringRef value) {
  line.*field = value;
  return Error::success();
}

static Error setWinograd(CommandLine &line, StringRef value) {
  if (value != "on" && value != "off")
    return createStringError("--winograd takes on or off, and was given '" + value + "'");
  line.avoidsWinograd = value == "off";
  return Error::success();
}

/// The names are in the order of the enumeration.
template <typename Enum>
static Error choose(StringRef option, StringRef value, ArrayRef<StringRef> names, Enum &field) {
  const StringRef *found = find(names, value);
  if (found == names.end())
    return createStringError(option + "=" + value + " is not supported; choose from " +
                             join(names, ", "));
  field = static_cast<Enum>(found - names.begin());
  return Error::success();
}

static Error setKind(CommandLine &line, StringRef value) {
  return choose("--emit", value, {"exe", "shared", "static", "libtensorflow"}, line.packaging.kind);
}

static Error setOs(CommandLine &line, StringRef value) {
  return choose("--os", value, {"linux", "windows", "none"}, line.packaging.platform.os);
}

static Error setQuantize(CommandLine &line, StringRef value) {
  return choose("--quantize", value, {"f16", "int8-weights", "int8"}, line.quantize.emplace());
}

static Error addKeptFloat(CommandLine &line, StringRef value) {
  line.keptFloat.push_back(value.str());
  return Error::success();
}

static Error addTuningFile(CommandLine &line, StringRef value) {
  line.tuningFiles.push_back(value.str());
  return Error::success();
}

static Error setPrefix(CommandLine &line, StringRef value) {
  if (!isAlpha(value.front()) || !all_of(value, [](char c) { return isAlnum(c) || c == '_'; }))
    return createStringError("--prefix takes a letter and then letters, digits or _, not '" +
                             value + "'");
  line.packaging.prefix = value;
  return Error::success();
}

static Error setPixels(CommandLine &line, StringRef value) {
  auto names = map_to_vector(pixelRanges, [](const PixelRange &r) { return StringRef(r.name); });
  size_t index = 0;
  if (Error error = choose("--pixels", value, names, index))
    return error;
  line.media.pixels.range = &pixelRanges[index];
  return Error::success();
}

template <ChannelValues PixelOptions::*field>
static Error setChannels(CommandLine &line, StringRef value) {
  constexpr bool isDivisor = field == &PixelOptions::deviation;
  ChannelValues &list = line.media.pixels.*field = {};
  for (StringRef word : split(value, ',')) {
    double number = 0;
    if (!to_float(word.trim(), number) || word.trim().empty() || !std::isfinite(number) ||
        (isDivisor && number <= 0) || list.count == std::size(list.values))
      return createStringError(
          Twine(isDivisor ? "--std takes a number above 0" : "--mean takes a number") +
          ", or one for each channel with commas between, not '" + value + "'");
    list.values[list.count++] = number;
  }
  return Error::success();
}

static Error setSampleRate(CommandLine &line, StringRef value) {
  if (!to_integer(value, line.media.sampleRate, 10) || line.media.sampleRate == 0)
    return createStringError("--sample-rate takes a whole number of hertz, such as 16000, not '" +
                             value + "'");
  return Error::success();
}

namespace {
struct Option {
  StringRef name;
  Error (*apply)(CommandLine &, StringRef value);
};
} // namespace

constexpr Option kOptions[] = {
    {"--targets", set<&CommandLine::targets>},
    {"-o", set<&CommandLine::output>},
    {"--input", addInput},
    {"--output", addOutput},
    {"--set", addPin},
    {"--signature", addSignature},
    {"--tags", addTags},
    {"--checkpoint", setCheckpoint},
    {"--pixels", setPixels},
    {"--mean", setChannels<&PixelOptions::mean>},
    {"--std", setChannels<&PixelOptions::deviation>},
    {"--sample-rate", setSampleRate},
    {"--quantize", setQuantize},
    {"--calibrate", set<&CommandLine::calibration>},
    {"--keep-float", addKeptFloat},
    {"--winograd", setWinograd},
    {"--ptxas", set<&CommandLine::ptxas>},
    {"--tuning", addTuningFile},
    {"--gpu-tile", setGpuTile},
    {"--dump", set<&CommandLine::dumpFolder>},
    {"--emit", setKind},
    {"--os", setOs},
    {"--prefix", setPrefix},
};

/// Takes one option and its value off `words`.
static Error takeOption(CommandLine &line, ArrayRef<const char *> &words) {
  StringRef word = words.consume_front();
  auto [name, value] = word.split('=');
  const Option *option = std::ranges::min_element(
      kOptions, {}, [&](const Option &known) { return known.name.edit_distance(name); });
  constexpr unsigned kLikelyTypo = 2;
  if (option->name != name)
    return createStringError(
        "unknown option '" + name + "'" +
        (option->name.edit_distance(name) <= kLikelyTypo && name.size() > 2 * kLikelyTypo
             ? "; did you mean " + option->name.str() + "?"
             : "; 'tfaot --help' lists the options"));
  if (!word.contains('=') && !words.empty())
    value = words.consume_front();
  if (value.empty())
    return createStringError(name + " needs a value");
  return option->apply(line, value);
}

static Error checkKind(const Packaging &packaging) {
  Os os = packaging.platform.os;
  bool isExecutable = packaging.kind == ArtifactKind::Executable;
  bool isStatic = packaging.kind == ArtifactKind::StaticLibrary;
  if (os == Os::None && !isStatic)
    return createStringError("--os=none needs --emit=static");
  if (os == Os::Windows && isStatic)
    return createStringError("--os=windows has no static library; --emit=shared gives a DLL and "
                             "its import library");
  if (!packaging.usesLibc && (os != Os::Linux || !isExecutable))
    return createStringError("--no-libc is for a Linux executable");
  if (!packaging.prefix.empty() && !packaging.hasHeader())
    return createStringError("--prefix goes with --emit=shared or --emit=static");
  return Error::success();
}

static Error checkOperands(const CommandLine &line) {
  bool takesFile = is_contained(
      {Command::Compile, Command::Tune, Command::Inspect, Command::Extract}, line.command);
  if (takesFile && line.file.empty())
    return createStringError(Twine("no ") +
                             (line.command == Command::Extract ? "artifact" : "model") +
                             " was given; see 'tfaot --help'");
  if (!takesFile && !line.file.empty())
    return createStringError("unexpected argument '" + line.file + "'");
  if (line.command == Command::Extract && line.output.empty())
    return createStringError("extract needs a folder: -o DIR");
  if (line.json && line.command != Command::Inspect && line.command != Command::Ops)
    return createStringError("--json goes with 'tfaot inspect' or 'tfaot ops'");
  if (line.command == Command::Tune &&
      (line.packaging.kind != ArtifactKind::Executable || !line.tuningFiles.empty()))
    return createStringError("'tfaot tune' makes an executable from the default schedules; --emit "
                             "and --tuning go with the compilation that follows");
  if (line.quantize == QuantizeMode::Int8 && line.calibration.empty())
    return createStringError(
        "--quantize=int8 needs typical inputs: add --calibrate=PATH, or choose "
        "--quantize=int8-weights");
  if (!line.quantize && !(line.calibration.empty() && line.keptFloat.empty()))
    return createStringError("--calibrate and --keep-float go with --quantize");
  if (const char *conflict = line.media.pixels.findConflict())
    return createStringError(conflict);
  return checkKind(line.packaging);
}

Expected<CommandLine> CommandLine::parse(ArrayRef<const char *> words) {
  CommandLine line;
  line.command = StringSwitch<Command>(words.empty() ? "" : words.front())
                     .Case("tune", Command::Tune)
                     .Case("inspect", Command::Inspect)
                     .Case("extract", Command::Extract)
                     .Case("targets", Command::Targets)
                     .Case("ops", Command::Ops)
                     .Default(Command::Compile);
  if (line.command != Command::Compile)
    words.consume_front();
  while (!words.empty()) {
    StringRef word = words.front();
    if (word == "--help" || word == "-h" || word == "--version")
      return CommandLine{word == "--version" ? Command::Version : Command::Help};
    if (word == "--json") {
      line.json = true;
      words.consume_front();
    } else if (word == "--no-libc") {
      line.packaging.usesLibc = false;
      words.consume_front();
    } else if (word == "--no-deflate") {
      line.deflates = false;
      words.consume_front();
    } else if (word == "--bgr") {
      line.media.pixels.isBgr = true;
      words.consume_front();
    } else if (word.starts_with("-")) {
      if (Error error = takeOption(line, words))
        return error;
    } else if (line.file.empty()) {
      line.file = words.consume_front();
    } else if (line.command == Command::Compile && !sys::fs::exists(line.file)) {
      return createStringError(
          "'" + line.file +
          "' is neither a file nor a command; the commands "
          "are tune, inspect, extract, targets and ops, and compiling needs none");
    } else {
      return createStringError("unexpected argument '" + word + "' after '" + line.file + "'");
    }
  }
  if (Error error = checkOperands(line))
    return error;
  return line;
}
