#include "solver/low_rank/processor.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/teams.cuh"

namespace halcone::low_rank {
namespace {

using kernels::check;

constexpr int pass_threads = 512;
constexpr int most_pass_blocks =
    512;  // This is fixed, so that the order of a sum does not depend on the device.

/// Eight lanes of a warp, each with one number of a strip.
struct StripLanes : kernels::LaneTeam<strip_width> {
  using Strip = double;

  __device__ static double load(const double* from) { return from[rank()]; }
  __device__ static void store(double* to, double value) { to[rank()] = value; }
  __device__ static double total(double value) { return combine_all(value, kernels::Sum{}); }
  __device__ static bool leads() { return rank() == 0; }
};

template <Pass pass, bool adds_up>
__global__ void __launch_bounds__(pass_threads) pass_kernel(Operands operands, int count, Sums* block_sums) {
  constexpr int teams = pass_threads / strip_width;
  Sums sums{};
  for (int index = blockIdx.x * teams + threadIdx.x / strip_width; index < count; index += gridDim.x * teams)
    perform<pass>(StripLanes{}, operands, index, sums);
  if constexpr (adds_up) {
    using Block = kernels::BlockTeam<pass_threads>;
    for (double& term : sums.terms) term = Block::combine_all(term, kernels::Sum{});
    sums.largest = Block::combine_all(sums.largest, kernels::Largest{});
    if (threadIdx.x == 0) block_sums[blockIdx.x] = sums;
  }
}

class CudaProcessor final : public Processor {
 public:
  explicit CudaProcessor(cudaStream_t stream) : stream_(stream ? stream : cudaStreamPerThread) {
    Sums* sums = nullptr;
    check(cudaMallocHost(&sums, most_pass_blocks * sizeof(Sums)), "allocating memory");
    block_sums_.reset(sums);
  }

  void* allocate(std::size_t bytes) override { return arrays_.emplace_back(bytes).data(); }
  void release() override { arrays_.clear(); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying a vector");
    check(cudaStreamSynchronize(stream_), "copying a vector");
  }

  Sums run(Pass pass, const Operands& operands, int count, double /*work*/) override {
    const int blocks = std::min(count / (pass_threads / strip_width) + 1, most_pass_blocks);
    with_pass(pass, [&](auto constant) { launch<decltype(constant)::value>(blocks, operands, count); });
    kernels::check_launch("making a pass of the low-rank method");
    Sums sums{};
    if (!has_sums(pass)) return sums;
    check(cudaStreamSynchronize(stream_), "running its kernels");
    for (int block = 0; block < blocks; ++block) sums.merge(block_sums_.get()[block]);
    return sums;
  }

 private:
  struct FreeOnHost {
    void operator()(Sums* sums) const { cudaFreeHost(sums); }
  };

  template <Pass pass>
  void launch(int blocks, const Operands& operands, int count) {
    pass_kernel<pass, has_sums(pass)>
        <<<blocks, pass_threads, 0, stream_>>>(operands, count, block_sums_.get());
  }

  cudaStream_t stream_;
  std::vector<kernels::DeviceArray<char>> arrays_;
  std::unique_ptr<Sums, FreeOnHost> block_sums_;  ///< in the host's memory, where the GPU writes them
};

}  // namespace

std::unique_ptr<Processor> make_cuda_processor(kernels::Stream stream) {
  return std::make_unique<CudaProcessor>(stream);
}

}  // namespace halcone::low_rank
