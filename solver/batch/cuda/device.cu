// Here a GPU's own threads run the method's control flow, so all of it must be callable there.
#define HALCONE_CONTROL __host__ __device__
#pragma nv_diag_error 20011, 20014

#include "kernels/batch/cuda/memory.hpp"
#include "kernels/cuda/thread_group.cuh"
#include "solver/batch/multivector_task.hpp"
#include "solver/batch/thread_group_task.hpp"

namespace halcone::batch {
namespace {

using kernels::check;
using kernels::GpuThreadGroup;

__global__ void __launch_bounds__(kernels::most_block_threads) thread_group_kernel(ThreadGroupTask task) {
  perform(task, GpuThreadGroup{}, GpuThreadGroup::index());
}

__global__ void __launch_bounds__(MultivectorTask::threads, 4) multivector_kernel(MultivectorTask task) {
  perform(task, GpuThreadGroup{}, blockIdx.x, blockIdx.y);
}

class CudaDevice final : public kernels::CudaMemory<BatchDevice> {
 public:
  explicit CudaDevice(cudaStream_t stream) : CudaMemory(stream) {
    constexpr int portable_cluster = 8;
    constexpr auto asking = "asking for the device's limits";
    int gpu = 0;
    int shared_bytes = 0;
    cudaFuncAttributes compiled{};
    check(cudaGetDevice(&gpu), asking);
    check(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu), asking);
    check(cudaFuncGetAttributes(&compiled, thread_group_kernel), "loading its kernels");
    limits_ = {compiled.ptxVersion >= 90 ? portable_cluster : 1, shared_bytes - compiled.sharedSizeBytes};
    check(cudaFuncSetAttribute(thread_group_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(limits_.scratch_bytes)),
          "setting up a kernel");
  }

  DeviceLimits limits() const override { return limits_; }

  void run(const ThreadGroupTask& task, int thread_groups, const ThreadGroupShape& shape) override {
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(shape.blocks), 1, 1};
    const cudaLaunchConfig_t config{dim3(thread_groups * shape.blocks),
                                    dim3(shape.threads),
                                    shape.scratch_bytes,
                                    stream(),
                                    &cluster,
                                    shape.blocks > 1};
    check(cudaLaunchKernelEx(&config, thread_group_kernel, task), "launching a batch's thread groups");
  }

  void run(const MultivectorTask& task, int blocks, int pairs) override {
    multivector_kernel<<<dim3(blocks, pairs), MultivectorTask::threads, MultivectorTask::scratch_bytes,
                         stream()>>>(task);
    kernels::check_launch("launching a batch's products");
  }

 private:
  DeviceLimits limits_;
};

}  // namespace

std::unique_ptr<BatchDevice> make_cuda_device(kernels::Stream stream) {
  return std::make_unique<CudaDevice>(stream);
}

}  // namespace halcone::batch
