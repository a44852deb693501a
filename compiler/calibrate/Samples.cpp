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

/// How many of the stack's rows make one sample for this input.
static size_t rowsPerSample(const TrialOutput &stack, const manifest::TensorT &input) {
  return input.shape.size() == stack.shape.size() ? std::max<int64_t>(input.shape.front(), 1) : 1;
}

/// A sample of the stack, as a .npy file.
static std::string itemOf(const TrialOutput &stack, size_t number, const manifest::TensorT &input) {
  size_t rows = rowsPerSample(stack, input);
  size_t bytes = stack.bytes.size() / stack.shape.front() * rows;
  std::string shape = input.shape.size() == stack.shape.size() ? std::to_string(rows) + "," : "";
  size_t elements = rows;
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

  std::vector<Sample> samples;
  for (auto [input, stack] : enumerate(*stacks)) {
    const auto &port = *find_if(model.inputs, [&](auto &each) { return each->name == stack.name; });
    size_t count = stack.shape.front() / rowsPerSample(stack, *port);
    if (stack.bytes.empty() || count == 0 || (input > 0 && count != samples.size()))
      return createStringError("the stacks have different numbers of samples, or none");
    samples.resize(count);
    for (auto [number, sample] : enumerate(samples)) {
      std::string path = scratch.pathOf(formatv("input{0}-{1}.npy", input, number));
      if (Error error = writeFile(path, itemOf(stack, number, *port)))
        return error;
      append_range(sample, std::array<std::string, 2>{"--input", stack.name + "=" + path});
    }
  }
  return samples;
}
