#include "tests/kernels/segments/on_device.hpp"

#include <algorithm>

#include "kernels/cuda/runtime.hpp"

void halcone::test::run_as_graph(const std::vector<std::span<std::byte>>& buffers, const DeviceWork& work) {
  using kernels::check;
  std::vector<kernels::DeviceArray<std::byte>> copies;
  std::vector<void*> pointers;
  pointers.reserve(buffers.size());
  for (const std::span<const std::byte> buffer : buffers)
    pointers.push_back(copies.emplace_back(buffer).data());

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal), "capturing");
  work(pointers, cudaStreamPerThread);
  check(cudaStreamEndCapture(cudaStreamPerThread, &graph), "capturing");
  check(cudaGraphInstantiate(&executable, graph, 0), "instantiating a graph");
  check(cudaGraphLaunch(executable, cudaStreamPerThread), "launching a graph");
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    std::ranges::copy(copies[i].to_host(cudaStreamPerThread), buffers[i].begin());
  }
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}
