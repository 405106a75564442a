#include "distributed/devices.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/cpu/machine.hpp"
#include "solver/backend/device_choice.hpp"

namespace halcone::distributed {
namespace {

bool ranks_share_a_gpu(const World& world, int gpu) {
  const kernels::GpuScope scope(gpu);
  auto identities = world.gather(gpu_identity());
  std::ranges::sort(identities);
  return std::ranges::adjacent_find(identities) != identities.end();
}

/// A rank's share of the cores that the ranks of its machine may use between them.
int share_of_cores(const Communicator& machine) {
  cpu_set_t cores = kernels::allowed_cores();
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine.get());
  const double together = std::min<double>(CPU_COUNT(&cores), std::ceil(kernels::own_group_limits().cores));
  return std::clamp(static_cast<int>(together) / machine.count(), 1, kernels::usable_cores());
}

}  // namespace

Devices choose_devices(const World& world, Options options) {
  world.roll_call();
  const Communicator machine = Communicator::on_this_machine(world.handle());
  const int share = share_of_cores(machine);
  Devices cpus{.threads = options.threads > 0 ? options.threads : share, .description = "CPU"};
  if (options.device == Device::cpu) return cpus;

  if (const int count = kernels::count_gpus(); options.gpu < 0 && count > 0)
    options.gpu = machine.index() % count;
  const Gpu gpu = find_gpu(options);
  if (!world.all(gpu.usable())) {
    cpus.description +=
        gpu.usable() ? ", as some ranks have no GPU" : ", as a GPU is not to be had: " + gpu.description;
    return cpus;
  }
  if (!ranks_share_a_gpu(world, gpu.ordinal)) {
    // NCCL does not support the instances into which MIG splits a GPU. The driver puts MIG in their names.
    const bool whole_gpus = world.all(gpu.description.find(" MIG ") == std::string::npos);
    return {gpu.ordinal, whole_gpus ? GpuLink::nccl : GpuLink::mpi, cpus.threads,
            gpu.description + ", one for each rank, linked by " + (whole_gpus ? "NCCL" : "MPI")};
  }
  if (options.device == Device::cuda)
    return {gpu.ordinal, GpuLink::mpi, cpus.threads,
            gpu.description + ", shared by ranks and so linked by MPI"};
  cpus.description += ", as there are more ranks than GPUs";
  return cpus;
}

}  // namespace halcone::distributed
