// Programs: what each driver builds, refuses, or crashes on.

#include "test/simulators/common/Violation.h"
#include "test/simulators/opencl/Bitcode.h"
#include "test/simulators/opencl/Haswell.h"
#include "test/simulators/opencl/Objects.h"

#include <algorithm>
#include <span>

namespace tfaot::simulator::opencl {
namespace {

using Format = Program::Format;

/// In the order of `Format`.
constexpr const char *formatNames[] = {"source", "spir", "native"};
/// Beignet tells its own binaries by their first byte.
constexpr char nativeMark = 1;

cl_program createProgram(cl_context context, Format format, std::string code, cl_int *status) {
  auto *program = new Program{{}, Context::of(context).isGpu, format, std::move(code)};
  return created(program->handle(), CL_SUCCESS, status);
}

cl_program createWithSource(cl_context context, cl_uint count, const char **parts,
                            const size_t *lengths, cl_int *status) {
  std::string source;
  for (cl_uint part = 0; part < count; ++part)
    source += lengths && lengths[part] ? std::string_view(parts[part], lengths[part]) : parts[part];
  return createProgram(context, Format::Source, source, status);
}

cl_program createWithBinary(cl_context context, cl_uint, const cl_device_id *, const size_t *bytes,
                            const unsigned char **starts, cl_int *, cl_int *status) {
  std::string code(*starts, *starts + *bytes);
  if (code.starts_with(nativeMark))
    return createProgram(context, Format::Native, code.substr(1), status);
  if (!code.starts_with(bitcodeMagic))
    return created<cl_program>(nullptr, CL_INVALID_BINARY, status);
  const char *wanted =
      Context::of(context).isGpu ? "spir-unknown-unknown" : "spir64-unknown-unknown";
  if (std::string triple = readTriple(code); triple != wanted)
    violation("the driver would crash: it reads old bitcode for %s, not '%s'", wanted,
              triple.c_str());
  return createProgram(context, Format::Spir, code, status);
}

/// Returns the log of a build that must fail, or null.
const char *findBuildFailure(const Program &program, std::string_view options) {
  if (!program.isGpu)
    return "fatal error: '_kernel.h' file not found";
  if (program.format == Format::Spir && playedDriver().failsOnSpir)
    return "Error: HSAIL doesn't support OpenCL extension spir.";
  if (options.find("correctly-rounded") != std::string_view::npos)
    return "this device cannot round division correctly";
  if (program.format == Format::Source && program.code.find("cl_khr_fp") != std::string::npos)
    return "this device has neither double nor half";
  return nullptr;
}

cl_int buildOnBacking(Program &program, const std::string &options) {
  const Backing &real = backing();
  const char *source = program.code.c_str();
  const auto *binary = reinterpret_cast<const unsigned char *>(source);
  size_t bytes = program.code.size();
  cl_int status = CL_SUCCESS;
  program.real =
      program.format == Format::Source
          ? real.api->clCreateProgramWithSource(real.context, 1, &source, &bytes, &status)
          : real.api->clCreateProgramWithBinary(real.context, 1, &real.device, &bytes, &binary,
                                                nullptr, &status);
  if (status != CL_SUCCESS)
    return status;
  return real.api->clBuildProgram(program.real, 1, &real.device, options.c_str(), nullptr, nullptr);
}

cl_int buildProgram(cl_program handle, cl_uint, const cl_device_id *, const char *given,
                    void (*)(cl_program, void *), void *) {
  Program &program = Program::of(handle);
  std::string options = given ? given : "";
  logEvent("build %s %s", program.isGpu ? "gpu" : "cpu",
           formatNames[static_cast<size_t>(program.format)]);
  if (const char *failure = findBuildFailure(program, options)) {
    program.log = failure;
    return CL_BUILD_PROGRAM_FAILURE;
  }
  if (playedDriver().rematerializes && !holdsValue("POCL_PREGION_VALUE_REMAT", "0"))
    violation("the driver could compute wrong values after a barrier");
  if (program.format == Format::Source)
    options += " -cl-std=CL1.2 -cl-denorms-are-zero";
  bool losesKernels = program.format == Format::Spir && !playedDriver().runsSpir;
  cl_int status = losesKernels ? CL_SUCCESS : buildOnBacking(program, options);
  program.isBuilt = status == CL_SUCCESS;
  return status;
}

cl_int getBuildInfo(cl_program handle, cl_device_id, cl_program_build_info query, size_t room,
                    void *to, size_t *size) {
  const Program &program = Program::of(handle);
  if (program.real)
    return backing().api->clGetProgramBuildInfo(program.real, backing().device, query, room, to,
                                                size);
  return query == CL_PROGRAM_BUILD_LOG ? Answer{room, to, size}.text(program.log)
                                       : CL_INVALID_VALUE;
}

cl_int getProgramInfo(cl_program handle, cl_program_info query, size_t room, void *to,
                      size_t *size) {
  cl_program real = Program::of(handle).real;
  if (!real)
    return CL_INVALID_PROGRAM_EXECUTABLE;
  auto ask = backing().api->clGetProgramInfo;
  if (size_t bytes = 0; query == CL_PROGRAM_BINARY_SIZES) {
    cl_int status = ask(real, query, sizeof(bytes), &bytes, nullptr);
    return status == CL_SUCCESS ? Answer{room, to, size}.value(sizeof(nativeMark) + bytes) : status;
  }
  if (query != CL_PROGRAM_BINARIES || !to || room < sizeof(char *))
    return CL_INVALID_VALUE;
  char *binary = *static_cast<char **>(to);
  *binary++ = nativeMark;
  return ask(real, query, sizeof(binary), static_cast<void *>(&binary), size);
}

cl_int releaseProgram(cl_program handle) {
  if (cl_program real = Program::of(handle).real)
    backing().api->clReleaseProgram(real);
  return destroy<Program>(handle);
}

} // namespace

cl_program createProgramWithIl(cl_context, const void *code, size_t bytes, cl_int *status) {
  // OpMemoryModel, with Physical32 and OpenCL.
  constexpr uint32_t narrowAddresses[] = {3 << 16 | 14, 1, 2};
  const auto *words = static_cast<const uint32_t *>(code);
  if (std::ranges::search(std::span(words, bytes / sizeof(*words)), narrowAddresses).empty())
    violation("the driver would crash: the SPIR-V is not for addresses of 32 bits");
  logEvent("build gpu spirv");
  return created<cl_program>(nullptr, CL_INVALID_VALUE, status);
}

void addProgramCalls(cl_icd_dispatch &table) {
  table.clCreateProgramWithSource = createWithSource;
  table.clCreateProgramWithBinary = createWithBinary;
  table.clBuildProgram = buildProgram;
  table.clGetProgramBuildInfo = getBuildInfo;
  table.clGetProgramInfo = getProgramInfo;
  table.clReleaseProgram = releaseProgram;
}

} // namespace tfaot::simulator::opencl
