#include "compiler/calibrate/Samples.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tfaot;

Sample tfaot::wholeFile(StringRef file) {
  // The executable must take it neither for an option nor for a format's prefix.
  return {(sys::path::is_absolute(file) ? "" : "./") + file.str()};
}

Expected<std::vector<Sample>> tfaot::listFolder(StringRef folder) {
  std::vector<Sample> samples;
  std::error_code code;
  for (sys::fs::recursive_directory_iterator entry(folder, code, /*follow_symlinks=*/false), end;
       !code && entry != end; entry.increment(code)) {
    if (sys::path::filename(entry->path()).starts_with("."))
      entry.no_push();
    else if (sys::fs::is_regular_file(entry->path()))
      samples.push_back(wholeFile(entry->path()));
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

bool tfaot::takesAnyLength(const manifest::SignatureT &model) {
  constexpr size_t kImageRank = 4;
  return all_of(model.inputs, [](const std::unique_ptr<manifest::TensorT> &input) {
    return input->name == kLayerPort || input->name == kRangesPort ||
           (!input->shape.empty() && input->shape.front() < 0 && input->shape.size() < kImageRank);
  });
}

Expected<std::vector<Sample>> tfaot::unstackFile(StringRef file, const Trial &reader,
                                                 const manifest::SignatureT &model,
                                                 const ScratchFolder &scratch) {
  Expected<TrialOutputs> stacks = reader.run(wholeFile(file));
  if (!stacks)
    return stacks.takeError();

  if (stacks->empty())
    return createStringError("the model has no inputs");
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
