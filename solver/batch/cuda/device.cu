// Here a GPU's own threads run the method's control flow, so all of it must be callable there.
#define HALCONE_CONTROL __host__ __device__
#pragma nv_diag_error 20011, 20014

#include "kernels/cuda/crew.cuh"
#include "kernels/cuda/runtime.hpp"
#include "solver/batch/crew_task.hpp"
#include "solver/batch/panel_task.hpp"

namespace halcone::batch {
namespace {

using kernels::check;
using kernels::GpuCrew;

__global__ void __launch_bounds__(kernels::most_block_threads) crew_kernel(CrewTask task) {
  perform(task, GpuCrew{}, GpuCrew::index());
}

__global__ void __launch_bounds__(PanelTask::threads, 4) panel_kernel(PanelTask task) {
  perform(task, GpuCrew{}, blockIdx.x, blockIdx.y);
}

class CudaDevice final : public BatchDevice {
 public:
  explicit CudaDevice(cudaStream_t stream) : stream_(stream ? stream : cudaStreamPerThread) {
    constexpr int portable_cluster = 8;
    constexpr auto asking = "asking for the device's limits";
    int gpu = 0;
    int shared_bytes = 0;
    cudaFuncAttributes compiled{};
    check(cudaGetDevice(&gpu), asking);
    check(cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu), asking);
    check(cudaFuncGetAttributes(&compiled, crew_kernel), "loading its kernels");
    limits_ = {compiled.ptxVersion >= 90 ? portable_cluster : 1, shared_bytes - compiled.sharedSizeBytes};
    check(cudaFuncSetAttribute(crew_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(limits_.scratch_bytes)),
          "setting up a kernel");
  }

  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  DeviceLimits limits() const override { return limits_; }

  void run(const CrewTask& task, int crews, const CrewShape& shape) override {
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(shape.blocks), 1, 1};
    const cudaLaunchConfig_t config{dim3(crews * shape.blocks),
                                    dim3(shape.threads),
                                    shape.scratch_bytes,
                                    stream_,
                                    &cluster,
                                    shape.blocks > 1};
    check(cudaLaunchKernelEx(&config, crew_kernel, task), "launching a batch's crews");
  }

  void run(const PanelTask& task, int blocks, int pairs) override {
    panel_kernel<<<dim3(blocks, pairs), PanelTask::threads, PanelTask::scratch_bytes, stream_>>>(task);
    kernels::check_launch("launching a batch's products");
  }

  void wait() override { check(cudaStreamSynchronize(stream_), "running a batch"); }

 private:
  void* allocate_zeros(std::size_t bytes) override {
    void* memory = arrays_.emplace_back(bytes).data();
    check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
    return memory;
  }

  void copy_bytes(const void* from, std::size_t bytes, void* to) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying a batch's data");
    wait();
  }

  cudaStream_t stream_;
  DeviceLimits limits_;
  std::vector<kernels::DeviceArray<std::byte>> arrays_;
};

}  // namespace

std::unique_ptr<BatchDevice> make_cuda_device(kernels::Stream stream) {
  return std::make_unique<CudaDevice>(stream);
}

}  // namespace halcone::batch
