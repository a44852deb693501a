#include "runtime/main/Options.h"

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
                                            {"--save-state", &Options::saveState}};
constexpr Option<size_t> counts[] = {
    {"--threads", &Options::threads}, {"--repeat", &Options::repeat}, {"--bench", &Options::bench}};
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
        if (!options.inputs.push({{}, argument}))
          return error.outOfMemory();
      } else if (std::string_view(argument) == "--") {
        onlyFilesFollow = true;
      } else if (!parseOption(argument)) {
        return false;
      }
    }
    if (options.selfTest &&
        (options.bench || options.repeat || options.profile || !options.outputs.empty()))
      return error.fail("--self-test does not go with --bench, --repeat, --profile or --output");
    if (options.saveState && (options.selfTest || options.bench))
      return error.fail("--save-state does not go with --bench or --self-test, which choose how "
                        "many calls to make; use --repeat");
    return !options.bench || !options.repeat ||
           error.fail("--bench and --repeat both set the number of runs; give one of them");
  }

private:
  bool parseOption(const char *argument) {
    std::string_view name = Scanner(argument).takeField('=');
    attachedValue = argument[name.size()] == '=' ? argument + name.size() + 1 : nullptr;
    if (const auto *option = find(switches, name)) {
      options.*option->field = true;
      return !attachedValue || error.fail("%s takes no value", option->name);
    }
    if (const auto *option = find(strings, name))
      return takeValue(*option);
    if (const auto *option = find(counts, name))
      return takeValue(*option);
    if (const auto *option = find(files, name))
      return takeValue(*option);
    return error.fail("unknown option '%s'; --help lists the options", argument);
  }

  template <typename T>
  bool takeValue(const Option<T> &option) {
    const char *value = attachedValue;
    if (!value && *next && !std::string_view(*next).starts_with("--"))
      value = *next++;
    if (!value || !*value)
      return error.fail("%s needs a value; see --help", option.name);
    return store(option.name, value, options.*option.field);
  }

  static bool store(const char *name, const char *value, const char *&field) {
    field = value;
    return true;
  }

  bool store(const char *name, const char *value, size_t &field) {
    field = parseNumber(value).value_or(0);
    return field > 0 || error.fail("%s takes a whole number above 0, not '%s'", name, value);
  }

  bool store(const char *name, const char *value, Array<NamedFile> &field) {
    const char *equals = strchr(value, '=');
    if (!equals)
      return field.push({{}, value}) || error.outOfMemory();
    if (equals == value || !equals[1])
      return error.fail("%s takes NAME=FILE, not '%s'; --info lists the names", name, value);
    return field.push({{value, equals}, equals + 1}) || error.outOfMemory();
  }

  const char *const *next;
  const char *attachedValue = nullptr;
  Options &options;
  Error &error;
};

} // namespace

bool parseOptions(const char *const *arguments, Options &options, Error &error) {
  return Parser(arguments, options, error).parse();
}

const char *optionsHelp() {
  return R"(  FILE...              .npy files, which fill the inputs in order
  --input NAME=FILE    the .npy file of one input; repeatable
  --output NAME=FILE   write an output as .npy; repeatable. Without it, each is summarized
  --output FILE, -o FILE
                       the same, for the outputs in order
  --device=DEVICE      auto, cpu, cpu:VARIANT, cuda[:N], amd[:N] or opencl[:N]
                       (default: TFAOT_DEVICE, else auto)
  --signature=NAME     the signature to call, where there are several
  --threads=N          default: the cores that the process may use; 1 starts no thread
  --repeat=N           call the model N times, keeping its state, and give the last outputs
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
