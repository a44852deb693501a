#include "runtime/main/Bindings.h"

namespace tfaot::runtime {
namespace {

class InputBinder {
public:
  InputBinder(const Options &options, Bindings &bindings, Error &error)
      : options(options), bindings(bindings), inputs(bindings.inputs), files(bindings.inputFiles),
        error(error) {}

  bool bind() {
    if (!files.resize(inputs.size()))
      return error.outOfMemory();
    if (options.makesUpInputs())
      return true;
    if (!bindHeaders() || !bindNamed())
      return false;
    bool endsWithBundle = !bare.empty() && bare.end()[-1]->isBundle();
    for (size_t index = 0; index < inputs.size() && !endsWithBundle; ++index)
      if (inputs.media[index].isSampleRate && bare.size() < countUnfilled())
        files[index].isImpliedRate = !files[index].file;
    if (bare.size() > countUnfilled())
      return error.fail("no input is left for '%s': the model has %zu. To write an output, use "
                        "--output FILE",
                        bare[countUnfilled()]->path, inputs.size());
    return bindBare(endsWithBundle);
  }

private:
  size_t countUnfilled() const {
    return std::ranges::count_if(inputs.order, [&](size_t at) { return bindings.isLoose(at); });
  }

  bool bindHeaders() {
    for (const HeaderOption &option : options.headers) {
      std::optional<size_t> named = inputs.find(option.input);
      if (!option.input.empty() && !named)
        return error.fail("--header names '%.*s', which is no input",
                          static_cast<int>(option.input.size()), option.input.data());
      for (size_t index = 0; index < inputs.size(); ++index)
        if (named ? named == index : files[index].header == HeaderRow::Unknown)
          files[index].header = option.header;
    }
    return true;
  }

  bool bindNamed() {
    for (const NamedFile &file : options.inputs) {
      if (!file.tensor && !bare.push(&file))
        return error.outOfMemory();
      if (file.tensor && std::exchange(files[*file.tensor].file, &file))
        return error.fail("input '%s' is given twice", inputs[*file.tensor].name);
    }
    return true;
  }

  bool bindBare(bool endsWithBundle) {
    std::span<const NamedFile *> left = bare;
    size_t unfilled = countUnfilled();
    for (size_t position = 0; position < inputs.size(); ++position) {
      size_t index = inputs.order[position];
      if (!bindings.isLoose(index))
        continue;
      bool takesTheRest = endsWithBundle && left.size() == 1;
      if (left.empty())
        return error.fail("input '%s' (%s, %s) is missing; give a file, or --input %s=FILE",
                          inputs[index].name, elementInfo(inputs[index].type).name,
                          formatShape(shapeOf(inputs[index])).data(), inputs[index].name);
      if (position >= inputs.positioned && unfilled > 1 && !takesTheRest)
        return leaveLoose(left, endsWithBundle || left.size() == unfilled);
      files[index].file = left.front();
      left = left.subspan(takesTheRest ? 0 : 1);
      --unfilled;
    }
    return true;
  }

  bool leaveLoose(std::span<const NamedFile *> left, bool areEnough) {
    if (!areEnough)
      return error.fail(
          "a file is missing for one of the inputs %s; give each as --input NAME=FILE",
          inputs.listNames([&](size_t at) { return bindings.isLoose(at); }).data());
    for (const NamedFile *file : left)
      if (!bindings.looseFiles.push(file))
        return error.outOfMemory();
    return true;
  }

  const Options &options;
  Bindings &bindings;
  const Ports &inputs;
  Array<InputBinding> &files;
  Error &error;
  Array<const NamedFile *> bare;
};

} // namespace

bool bindInputs(const Options &options, Bindings &bindings, Error &error) {
  return InputBinder(options, bindings, error).bind();
}

} // namespace tfaot::runtime
