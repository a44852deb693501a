#include "test/simulators/cuda/tests/Harness.h"

#include <fstream>
#include <sstream>

namespace tfaot::simulator {

void CudaTest::SetUp() {
  setenv("TFAOT_SIMULATE", "sm_50,gfx803,sm_86,sm_121", 1);
  play("");
  ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
  use(Sm121);
}

void CudaTest::TearDown() { EXPECT_EQ(cuDevicePrimaryCtxRelease(device), CUDA_SUCCESS); }

void CudaTest::use(CUdevice ordinal) {
  if (device >= 0)
    TearDown();
  device = ordinal;
  CUcontext context = nullptr;
  ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, device), CUDA_SUCCESS);
  ASSERT_EQ(cuCtxSetCurrent(context), CUDA_SUCCESS);
}

void CudaTest::play(const char *fault) { setenv("TFAOT_SIMULATE_FAULT", fault, 1); }

CUdeviceptr CudaTest::allocate(size_t words) {
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc(&address, words * sizeof(uint64_t)), CUDA_SUCCESS);
  return address;
}

CUdeviceptr CudaTest::upload(std::span<const uint64_t> words) {
  CUdeviceptr address = allocate(words.size());
  EXPECT_EQ(cuMemcpyHtoD(address, words.data(), words.size_bytes()), CUDA_SUCCESS);
  return address;
}

std::vector<uint64_t> CudaTest::download(CUdeviceptr address, size_t words) {
  std::vector<uint64_t> result(words);
  EXPECT_EQ(cuMemcpyDtoH(result.data(), address, words * sizeof(uint64_t)), CUDA_SUCCESS);
  return result;
}

CUfunction CudaTest::load(const std::string &ptx, const char *name) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  EXPECT_EQ(cuModuleLoadData(&module, ptx.c_str()), CUDA_SUCCESS);
  EXPECT_EQ(cuModuleGetFunction(&kernel, module, name), CUDA_SUCCESS);
  return kernel;
}

CUresult CudaTest::launch(CUfunction kernel, unsigned blocks, unsigned threads, CUdeviceptr in,
                          CUdeviceptr out) {
  void *arguments[] = {&in, &out};
  return cuLaunchKernel(kernel, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
}

std::string compiled(const std::string &stem) {
  std::ostringstream text;
  text << std::ifstream(PTX_FOLDER "/" + stem + ".ptx").rdbuf();
  return text.str();
}

std::string probe(const std::string &body, const std::string &header) {
  return header + R"(
.address_size 64
.visible .entry probe(.param .u64 in, .param .u64 out) {
  .reg .pred %p0; .reg .b16 %h<4>; .reg .b32 %r<4>; .reg .b64 %d<4>, %in, %out;
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out];
  ld.global.b64 %d1, [%in]; ld.global.b64 %d2, [%in+8]; ld.global.b64 %d3, [%in+16];
  cvt.u32.u64 %r1, %d1; cvt.u32.u64 %r2, %d2; cvt.u32.u64 %r3, %d3;
  cvt.u16.u64 %h1, %d1; cvt.u16.u64 %h2, %d2; cvt.u16.u64 %h3, %d3;
  mov.b64 %d0, 0; mov.b32 %r0, 0; mov.b16 %h0, 0; mov.pred %p0, 0;
  )" + body +
         R"(;
  cvt.u64.u32 %d1, %r0; cvt.u64.u16 %d2, %h0; selp.b64 %d3, 1, 0, %p0;
  or.b64 %d0, %d0, %d1; or.b64 %d0, %d0, %d2; or.b64 %d0, %d0, %d3;
  st.global.b64 [%out], %d0;
  ret;
})";
}

} // namespace tfaot::simulator
