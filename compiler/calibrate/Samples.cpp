#include "compiler/calibrate/Samples.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tfaot;

/// So that the executable takes it neither for an option nor for a format's prefix.
static std::string asArgument(StringRef path) {
  return (sys::path::is_absolute(path) ? "" : "./") + path.str();
}

Expected<std::vector<Sample>> tfaot::listFolder(StringRef folder) {
  std::vector<Sample> samples;
  std::error_code code;
  for (sys::fs::recursive_directory_iterator entry(folder, code, /*follow_symlinks=*/false), end;
       !code && entry != end; entry.increment(code)) {
    if (sys::path::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (sys::fs::is_regular_file(entry->path()))
      samples.push_back({asArgument(entry->path())});
  }
  if (code)
    return createFileError(folder, code);
  sort(samples);
  return samples;
}

/// NumPy's name for the type, with the size of an element.
static std::string descriptorOf(DType dtype, size_t bytes) {
  char kind = isFloat(dtype) ? 'f' : (isUnsigned(dtype) ? 'u' : 'i');
  if (dtype == DType::Bool)
    kind = 'b';
  if (dtype == DType::Complex64 || dtype == DType::Complex128)
    kind = 'c';
  return formatv("<{0}{1}", kind, bytes);
}

/// An item of the stack, as a .npy file.
static std::string itemOf(const TrialOutput &stack, size_t number, size_t rank) {
  size_t bytes = stack.bytes.size() / stack.shape.front();
  std::string shape = rank == stack.shape.size() ? "1," : "";
  size_t elements = 1;
  for (int64_t size : drop_begin(stack.shape)) {
    shape += std::to_string(size) + ",";
    elements *= size;
  }
  std::string header = "{'descr': '" + descriptorOf(stack.dtype, bytes / elements) +
                       "', 'fortran_order': False, 'shape': (" + shape + ")}\n";
  std::string length{static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return std::string("\x93NUMPY\1\0", 8) + length + header +
         stack.bytes.substr(number * bytes, bytes);
}

/// Such an axis may be time as well as a batch, and the model takes the whole file either way.
static bool hasOpenFirstAxis(const std::unique_ptr<manifest::TensorT> &input) {
  constexpr size_t kImageRank = 4;
  return input->name == kLayerPort || input->name == kRangesPort ||
         (!input->shape.empty() && input->shape.front() < 0 && input->shape.size() < kImageRank);
}

Expected<std::vector<Sample>> tfaot::unstackFile(StringRef file, const manifest::SignatureT &model,
                                                 const CompileOptions &options,
                                                 const ScratchFolder &scratch, Reporter &reporter) {
  if (all_of(model.inputs, hasOpenFirstAxis))
    return std::vector<Sample>{{asArgument(file)}};
  Expected<Trial> reader = Trial::compile(options, Probe::StackedInputs, scratch, reporter);
  if (!reader)
    return reader.takeError();
  Expected<TrialOutputs> stacks = reader->run(asArgument(file));
  if (!stacks)
    return stacks.takeError();

  std::vector<Sample> samples(stacks->front().shape.front());
  for (auto [input, stack] : enumerate(*stacks)) {
    if (stack.bytes.empty() || std::cmp_not_equal(stack.shape.front(), samples.size()))
      return createStringError("'" + file + "' must have as many items for '" + stack.name +
                               "' as for every other input, and at least one");
    const auto &port = *find_if(model.inputs, [&](auto &each) { return each->name == stack.name; });
    for (auto [number, sample] : enumerate(samples)) {
      std::string path = scratch.pathOf(formatv("input{0}-{1}.npy", input, number));
      if (Error error = writeFile(path, itemOf(stack, number, port->shape.size())))
        return error;
      append_range(sample, std::array<std::string, 2>{"--input", stack.name + "=" + path});
    }
  }
  return samples;
}
