// The list of cones is read on the GPU here.
#define HALCONE_CONTROL __host__ __device__
#pragma nv_diag_error 20011, 20014

#include "kernels/batch/cuda/team.cuh"
#include "solver/tensors/perform.hpp"

namespace halcone::tensors {
namespace {

__global__ void __launch_bounds__(kernels::TeamLaunch::most_threads, 2)
    tensor_kernel(const __grid_constant__ Task task) {
  const auto team = kernels::GpuTeam::of_launch(task.teams, task.team_exchange);
  for (std::int64_t position = team.index(); position < task.count; position += task.teams)
    perform(task, team, position, {task.rooms + team.index() * task.room_size});
}

}  // namespace

void launch_on_gpu(const Task& task, const kernels::TeamLaunch& shape, kernels::Stream stream) {
  kernels::launch_teams(tensor_kernel, task, shape, stream);
}

}  // namespace halcone::tensors
