// The list of cones is read on the GPU here.
#define HALCONE_CONTROL __host__ __device__
#pragma nv_diag_error 20011, 20014

#include "kernels/batch/cuda/team.cuh"
#include "solver/derivative/derivation.hpp"

namespace halcone::implicit {
namespace {

using kernels::GpuTeam;

__device__ double clock_seconds() {
  std::uint64_t nanoseconds = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return 1e-9 * static_cast<double>(nanoseconds);
}

__global__ void __launch_bounds__(kernels::TeamLaunch::most_threads, 2)
    derivative_kernel(const __grid_constant__ GpuTask task) {
  constexpr std::int64_t iterations_between_clocks = 256;
  const GpuTeam team = GpuTeam::of_launch(task.teams, task.exchange);
  const double deadline = clock_seconds() + task.seconds;
  const auto has_time = [&] { return team.max(0, 1, [&](int) { return deadline - clock_seconds(); }) > 0; };
  for (std::int64_t scenario = team.index(); scenario < task.request.count; scenario += task.teams) {
    tables::Room room{task.rooms + team.index() * task.room_size};
    Derivation<GpuTeam> derivation(team, task.structure, task.request, scenario, room);
    derivation.begin(task.tolerance);
    Minres<GpuTeam>& minres = derivation.minres;
    while (!minres.is_done() && minres.iterations < task.iteration_limit && has_time())
      minres.iterate(min(minres.iterations + iterations_between_clocks, task.iteration_limit));
    const Outcome outcome = derivation.finish();
    if (team.leads()) task.outcomes[scenario] = outcome;
    team.sync();
  }
}

}  // namespace

void launch(const GpuTask& task, const kernels::TeamLaunch& shape, kernels::Stream stream) {
  kernels::launch_teams(derivative_kernel, task, shape, stream);
}

}  // namespace halcone::implicit
