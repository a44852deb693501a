/* run-kernel SOURCE NUMBER...: runs the OpenCL kernel `run(global int *)` on the first device, with
 * a work-item for each number, and prints what the numbers have become. It uses nothing of tfaot.
 */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_NUMBERS 64

int main(int argc, char **argv) {
  cl_int numbers[MAX_NUMBERS];
  size_t count = 0;
  for (; count + 2 < (size_t)argc && count < MAX_NUMBERS; ++count)
    numbers[count] = atoi(argv[count + 2]);

  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, (const char **)&argv[1], NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "run", NULL);
  size_t bytes = count * sizeof(cl_int);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, numbers, NULL);

  /* An earlier failure leaves a null object, which fails here. */
  if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) ||
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, &count, 0, NULL, NULL) ||
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, numbers, 0, NULL, NULL)) {
    fputs("error: the kernel did not run\n", stderr);
    return 1;
  }
  for (size_t index = 0; index < count; ++index)
    printf("%d\n", numbers[index]);
  return 0;
}
