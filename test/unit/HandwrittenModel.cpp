#include "test/unit/HandwrittenModel.h"

#include "test/unit/Scratch.h"

namespace tfaot::test {
namespace {

using namespace manifest;

constexpr float table[] = {2, 3, 5, -7};

constexpr std::string_view openClSource = R"(
kernel void scale(global char *x, uint xAt, global char *rows, uint rowsAt, global char *table,
                  uint tableAt, global char *y, uint yAt, long n, global int *status) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  int row = ((global int *)(rows + rowsAt))[i];
  if (row < 0 || row >= 4) {
    *status = 2;
    row = 0;
  }
  ((global float *)(y + yAt))[i] =
      ((global float *)(x + xAt))[i] * ((global float *)(table + tableAt))[row];
}

kernel void count(global char *y, uint yAt, global char *total, uint totalAt, long n,
                  global int *status) {
  if (get_global_id(0) != 0)
    return;
  int positives = 0;
  for (int i = 0; i < n; ++i)
    positives += ((global float *)(y + yAt))[i] > 0;
  *(global int *)(total + totalAt) = positives;
}
)";

template <typename T>
T &append(std::vector<std::unique_ptr<T>> &list, T value) {
  return *list.emplace_back(std::make_unique<T>(std::move(value)));
}

std::unique_ptr<PlanT> makePlan() {
  auto plan = std::make_unique<PlanT>();
  append(plan->entries, {.function = 0, .arena = {128}, .work = -1});
  append(plan->kernels, {.name = "scale", .tensors = 4, .scalars = 1, .nodes = {"gather", "mul"}});
  append(plan->kernels, {.name = "count", .tensors = 2, .scalars = 1, .nodes = {"sum"}});
  return plan;
}

} // namespace

TensorT makeTensor(const char *name, ElementType type, std::vector<int64_t> shape) {
  TensorT tensor;
  tensor.name = name;
  tensor.type = type;
  tensor.shape = std::move(shape);
  return tensor;
}

PackageContents handwrittenModel() {
  PackageContents contents;
  ManifestT &manifest = contents.manifest;
  manifest.version = FormatVersion::Current;
  manifest.compiler = "tfaot tests";
  manifest.model = "handwritten";
  manifest.checks = {"node 'mul': lengths {0} and {1} differ", "node 'gather': row {0} is invalid"};
  manifest.weights = {{0, 0}, {256, 64 + sizeof(table)}};

  SignatureT &signature = append(manifest.signatures, {});
  signature.name = "lookup";
  append(signature.inputs, makeTensor("x:0", ElementType::Float32, {-1}));
  append(signature.inputs, makeTensor("in/rows", ElementType::Int32, {-1}));
  append(signature.outputs, makeTensor("y", ElementType::Float32, {-1}));
  append(signature.outputs, makeTensor("echo:1", ElementType::Float32, {-1}));
  append(signature.outputs, makeTensor("positives", ElementType::Int32, {}));
  append(signature.outputs, makeTensor("kept", ElementType::Float32, {-1}));

  contents.objects = {readFile(HANDWRITTEN_OBJECT)};
  contents.entrySymbols = {"lookupEntry"};
  contents.weights = {{256 + 64, {reinterpret_cast<const char *>(table), sizeof(table)}}};
  return contents;
}

void addCpuTarget(PackageContents &contents) {
  ManifestT &manifest = contents.manifest;
  manifest.targets.emplace_back("x86-64");
  manifest.cpu_plan = makePlan();
  CpuFeature avx2 = CpuFeature::Avx | CpuFeature::Avx2 | CpuFeature::Fma;
  for (auto [name, features] :
       {std::pair("avx512", avx2 | CpuFeature::Avx512), {"avx2", avx2}, {"sse2", {}}}) {
    CpuVariantT &variant = append(manifest.cpu_variants, {});
    variant.name = name;
    variant.features = features;
  }
  contents.cpuKernelSymbols = {"scaleKernel", "countKernel"};
}

GpuBinaryT &addOpenClBinary(PackageContents &contents, const char *variant, uint32_t groupSize) {
  contents.manifest.gpu_plan = makePlan();
  GpuBinaryT &binary = append(contents.manifest.gpu_binaries, {});
  binary.target = "opencl-c";
  binary.variant = variant;
  binary.format = BinaryFormat::OpenClC;
  binary.index_bits = 32;
  binary.code.assign(openClSource.begin(), openClSource.end());
  binary.code.push_back('\0');
  append(binary.launches, {.group_size = groupSize, .tile = {1, 1, groupSize}});
  append(binary.launches, {.group_size = groupSize, .tile = {1, 1, 1}});
  return binary;
}

} // namespace tfaot::test
