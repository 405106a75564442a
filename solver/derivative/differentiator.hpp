// Differentiates batches of one problem on either device, and keeps what a later batch can reuse.
#pragma once

#include <optional>

#include <halcone/derivative.hpp>

#include "kernels/batch/host_memory.hpp"
#include "kernels/batch/stream_memory.hpp"
#include "solver/core/deadline.hpp"
#include "solver/derivative/task.hpp"
#include "solver/tables/growing_array.hpp"

namespace halcone::implicit {

struct Outcomes {
  std::vector<Outcome> of_scenarios;
  const char* device = "cpu";
};

class Differentiator {
 public:
  /// `problem` must be valid, and outlive it. Throws InvalidInput if it is too large.
  explicit Differentiator(const Problem& problem);
  ~Differentiator();

  /// For tables in the host's memory. `solved_on_gpu` guides Device::automatic.
  Outcomes from_host(const Request& request, const Options& options, bool solved_on_gpu);

  /// For tables in the memory of the GPU that the options name. No vector is copied to the host.
  Outcomes from_gpu(const Request& request, const Options& options);

 private:
  struct OnGpu {
    int ordinal;
    std::unique_ptr<kernels::StreamMemory> memory;
    tables::Structure structure;
    std::size_t free_bytes;
    tables::GrowingArray<double> rooms;
    tables::GrowingArray<Outcome> outcomes;
  };

  void leave_gpu() noexcept;
  const tables::Structure& host_structure();
  std::vector<Outcome> run_on_gpu(int ordinal, const Request& request, const Options& options,
                                  Clock::time_point started);
  std::vector<Outcome> copy_and_run_on_gpu(int ordinal, const Request& request, const Options& options,
                                           Clock::time_point started);

  const Problem& problem_;
  kernels::HostMemory host_memory_;
  std::optional<tables::Structure> host_structure_;
  std::optional<OnGpu> gpu_;
};

/// The reasons to doubt a derivative at a solution with this status. Their words do not depend on the
/// scenario.
std::vector<std::string> warnings_of(const Outcome& outcome, Status status, const Options& options);

}  // namespace halcone::implicit
