#include "runtime/main/Options.h"

#include "runtime/main/formats/Elements.h"
#include "runtime/main/formats/Strings.h"
#include "runtime/os/Files.h"
#include "runtime/support/Scanner.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

template <typename T>
struct Option {
  const char *name;
  T Options::*field;
};

constexpr Option<bool> switches[] = {
    {"--help", &Options::help},          {"-h", &Options::help},
    {"--info", &Options::info},          {"--list-devices", &Options::listDevices},
    {"--json", &Options::json},          {"--profile", &Options::profile},
    {"--self-test", &Options::selfTest},
};
constexpr Option<const char *> strings[] = {{"--device", &Options::device},
                                            {"--signature", &Options::signature},
                                            {"--load-state", &Options::loadState},
                                            {"--save-state", &Options::saveState},
                                            {"--labels", &Options::labels}};
constexpr Option<size_t> counts[] = {{"--threads", &Options::threads},
                                     {"--repeat", &Options::repeat},
                                     {"--bench", &Options::bench},
                                     {"--top", &Options::top}};
constexpr Option<Array<NamedFile>> files[] = {
    {"--input", &Options::inputs}, {"--output", &Options::outputs}, {"-o", &Options::outputs}};

template <typename T, size_t Count>
const Option<T> *find(const Option<T> (&table)[Count], std::string_view name) {
  const Option<T> *found = std::ranges::find(table, name, &Option<T>::name);
  return found == std::end(table) ? nullptr : found;
}

class Parser {
public:
  Parser(const char *const *arguments, Options &options, Error &error)
      : next(arguments), options(options), error(error) {}

  bool parse() {
    bool onlyFilesFollow = false;
    while (*next) {
      const char *argument = *next++;
      if (onlyFilesFollow || argument[0] != '-') {
        if (!options.inputs.push({parseFileName(argument)}))
          return error.outOfMemory();
      } else if (std::string_view(argument) == "--") {
        onlyFilesFollow = true;
      } else if (!parseOption(argument)) {
        return false;
      }
    }
    if (const char *conflict = options.pixels.findConflict())
      return error.fail("%s", conflict);
    if (options.selfTest &&
        (options.bench || options.repeat || options.profile || !options.outputs.empty()))
      return error.fail("--self-test does not go with --bench, --repeat, --profile or --output");
    if (options.saveState && (options.selfTest || options.bench))
      return error.fail("--save-state does not go with --bench or --self-test, which choose how "
                        "many calls to make; use --repeat");
    if ((options.top || options.labels) && (options.selfTest || options.bench))
      return error.fail("--top and --labels do not go with --bench or --self-test");
    return !options.bench || !options.repeat ||
           error.fail("--bench and --repeat both set the number of runs; give one of them");
  }

private:
  bool parseOption(const char *argument) {
    std::string_view name = Scanner(argument).takeField('=');
    attachedValue = argument[name.size()] == '=' ? argument + name.size() + 1 : nullptr;
    optionName.assign("%.*s", static_cast<int>(name.size()), argument);
    if (const auto *option = find(switches, name))
      return setSwitch(options.*option->field);
    if (const auto *option = find(strings, name))
      return takeValue(options.*option->field);
    if (const auto *option = find(counts, name))
      return takeValue(options.*option->field);
    if (const auto *option = find(files, name))
      return takeValue(options.*option->field);
    if (name == "--pixels" || name == "--output-pixels")
      return takeValue(name == "--pixels" ? options.pixels.range : options.outputPixels);
    if (name == "--mean" || name == "--std")
      return takeValue(name == "--mean" ? options.pixels.mean : options.pixels.deviation);
    if (name == "--bgr")
      return setSwitch(options.pixels.isBgr);
    if (name == "--sample-rate")
      return takeSampleRate();
    if (name == "--seed")
      return takeValue(options.seed);
    if (name == "--header")
      return takeValue(options.headers);
    if (name == "--empty-rows")
      return takeValue(options.emptyRows);
    return error.fail("unknown option '%s'; --help lists the options", argument);
  }

  bool setSwitch(bool &field) {
    field = true;
    return !attachedValue || error.fail("%s takes no value", optionName.data());
  }

  template <typename T>
  bool takeValue(T &field) {
    const char *value = attachedValue;
    if (!value && *next && !std::string_view(*next).starts_with("--"))
      value = *next++;
    if (!value || !*value)
      return error.fail("%s needs a value; see --help", optionName.data());
    return store(optionName.data(), value, field);
  }

  bool takeSampleRate() {
    size_t rate = 0;
    if (!takeValue(rate))
      return false;
    options.sampleRate = rate;
    return rate < INT32_MAX || error.fail("--sample-rate takes hertz, such as 16000");
  }

  static bool store(const char *name, const char *value, const char *&field) {
    field = value;
    return true;
  }

  bool store(const char *name, const char *value, size_t &field) {
    field = parseNumber(value).value_or(0);
    return field > 0 || error.fail("%s takes a whole number above 0, not '%s'", name, value);
  }

  bool store(const char *name, const char *value, std::optional<int64_t> &field) {
    field = parseNumber(value);
    return field || error.fail("%s takes a whole number from 0 up, not '%s'", name, value);
  }

  bool store(const char *name, const char *value, ChannelValues &field) {
    bool isDivisor = &field == &options.pixels.deviation;
    field = {};
    for (Scanner list(value); !list.atEnd();) {
      std::optional<double> number = parseFinite(trim(list.takeField(',')));
      if (!number || (isDivisor && *number <= 0) || field.count == std::size(field.values))
        return error.fail("%s takes a number%s, or one for each channel with commas between, not "
                          "'%s'",
                          name, isDivisor ? " above 0" : "", value);
      field.values[field.count++] = *number;
    }
    return true;
  }

  bool store(const char *name, const char *value, const PixelRange *&field) {
    field = findPixelRange(value);
    return field || error.fail("%s takes 0..1, -1..1 or 0..255, not '%s'", name, value);
  }

  bool store(const char *name, const char *value, Array<HeaderOption> &field) {
    const char *equals = strrchr(value, '=');
    std::string_view answer = equals ? equals + 1 : value;
    if (answer != "yes" && answer != "no")
      return error.fail("%s takes yes or no, or for one input NAME=yes or NAME=no, not '%s'", name,
                        value);
    return field.push({{value, equals ? equals : value},
                       answer == "yes" ? HeaderRow::Present : HeaderRow::Absent}) ||
           error.outOfMemory();
  }

  bool store(const char *name, std::string_view value, EmptyRows &field) {
    field = value == "skip" ? EmptyRows::Skip : EmptyRows::NotANumber;
    return value == "skip" || value == "nan" || error.fail("%s takes skip or nan", name);
  }

  bool store(const char * /*name*/, const char *value, Array<NamedFile> &field) {
    return field.push({parseFileName(value), value}) || error.outOfMemory();
  }

  const char *const *next;
  Text<32> optionName;
  const char *attachedValue = nullptr;
  Options &options;
  Error &error;
};

} // namespace

bool Options::readsStream() const {
  auto isStream = [](const char *path) { return path && os::isStream(path); };
  return std::ranges::any_of(inputs, isStream, &NamedFile::path) || isStream(loadState) ||
         (labels && isStream(parseFileName(labels).path));
}

bool parseOptions(const char *const *arguments, Options &options, Error &error) {
  return Parser(arguments, options, error).parse();
}

const char *optionsHelp() {
  return R"(  FILE...              files that fill the inputs in their order, or else where they alone fit:
                       .npy, .npz, .json, .csv, .png, .jpg, .wav or .raw. One .npz file or JSON
                       object may hold them all, by name
  --input NAME=FILE    the file of one input, or its value, as in 0.5 or 1,2,3; repeatable
  --output NAME=FILE   write an output as .npy, .npz, .json, .csv, .png or .raw; repeatable.
                       Without it, each is summarized
  --output FILE, -o FILE
                       the same, for the outputs in order; .npz and .json take all that are left.
                       For any file, a prefix can name the format, as in csv:/dev/stdout
  --pixels=RANGE       what the model takes for black and white: 0..1, -1..1 or 0..255
  --mean=M, --std=S    the same, as (pixel - M) / S, with one value or one for each channel.
                       Pixels go to 255, or to 1 if M and S are fractions such as 0.485 and 0.229
  --bgr                the model's channels are blue, green, red
  --output-pixels=RANGE
                       what the model gives for black and white, if that is another range
  --sample-rate=HZ     the rate that the model takes, to which sound is resampled
  --header=yes|no      whether a table starts with a header, even one of numbers; for one input,
                       NAME=yes or NAME=no
  --empty-rows=skip|nan
                       whether an empty row of a table is passed over, or stands for missing values
  --top=N              print the N classes with the highest scores
  --labels=FILE        the names of the classes: one on each line, or as .csv or .json
  --device=DEVICE      auto, cpu, cpu:VARIANT, cuda[:N], amd[:N], vulkan[:N]
                       or opencl[:N]
                       (default: TFAOT_DEVICE, else auto)
  --signature=NAME     the signature to call, where there are several
  --threads=N          default: the cores that the process may use; 1 starts no thread
  --repeat=N           call the model N times, keeping its state, and give the last outputs
  --seed=N             make the random ops that have no seed of their own repeatable
  --load-state=FILE    start from a saved state, and not from the model's own variables
  --save-state=FILE    write the variables that calls change, after the last call
  --bench=N            time N runs after warming up; makes up inputs if none are given
  --profile            time each kernel, and name the nodes that it came from
  --json               print one JSON object instead of text
  --info               describe the model
  --list-devices       list the devices, the binary that each would use, and auto's choice
  --self-test          run on every usable device, and compare each result with the CPU's
  --help               print this
)";
}

} // namespace tfaot::runtime
