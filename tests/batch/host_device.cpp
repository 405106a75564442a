#include "tests/batch/host_device.hpp"

#include <cstring>

#include "kernels/cpu/semidefinite_projection.hpp"
#include "solver/batch/multivector_task.hpp"
#include "solver/batch/thread_group_task.hpp"

namespace halcone::test {
namespace {

thread_local std::vector<double> block_scratch;

/// A thread group of one. It takes ranges backwards, which shows up work that relies on their order.
struct LoneThreadGroup {
  template <class F>
  void for_each(int begin, int end, const F& f) const {
    for (int i = end - 1; i >= begin; --i) f(i);
  }

  template <class F>
  void for_each_warp(int count, const F& f) const {
    for_each(0, count, [&](int i) { f(kernels::SoloTeam{}, i); });
  }

  template <class F>
  void for_each_block(int count, const F& f) const {
    for_each_warp(count, f);
  }

  void sync() const {}

  template <class Reduction, class Share, class Store>
  void join_lanes(int lanes, const Share& share_of, const Store& store) const {
    for (int first = 0; first < kernels::thread_group_lanes; first += lanes) {
      double total = share_of(first);
      for (int lane = first + 1; lane < first + lanes; ++lane)
        total = Reduction::combine(total, share_of(lane));
      store(first, total);
    }
  }

  template <class Totals>
  Totals merged(const Totals& totals, double* /*room*/) const {
    return totals;
  }

  template <class T>
  T share(const T& value) const {
    return value;
  }

  double* scratch() const { return block_scratch.data(); }

  void project_semidefinite(const kernels::ThreadGroupCones& cones, const kernels::WarmStarts& /*warm*/,
                            double* values) const {
    thread_local kernels::SemidefiniteProjection projection;
    for (const kernels::JacobiGroup& group : cones.groups) {
      for (int k = group.first; k < group.first + group.count; ++k)
        projection.project(values + cones.semidefinite[k].start, group.order);
    }
  }
};

class HostDevice final : public batch::BatchDevice {
 public:
  HostDevice(std::size_t free, int spoilt_answers) : free_(free), spoilt_answers_(spoilt_answers) {}

  std::size_t free_bytes() const override { return free_; }
  batch::DeviceLimits limits() const override { return {8, 48'000}; }

  void run(const batch::ThreadGroupTask& task, int thread_groups,
           const batch::ThreadGroupShape& shape) override {
    for (int index = 0; index < thread_groups; ++index) {
      spoil_scratch(shape.scratch_bytes);
      perform(task, LoneThreadGroup{}, index);
      const batch::Order& order = task.slots.orders[index];
      if (order.command != batch::Command::fetch || order.which == Stored::scales || spoilt_answers_ == 0)
        continue;
      --spoilt_answers_;
      const std::int64_t size = task.slots.plan->point_size();
      std::fill_n(task.slots.exchange + index * size, size, 0);
    }
  }

  void run(const batch::MultivectorTask& task, int blocks, int pairs) override {
    spoil_scratch(batch::MultivectorTask::scratch_bytes);
    for (int k = 0; k < blocks * pairs; ++k) perform(task, LoneThreadGroup{}, k % blocks, k / blocks);
  }

  void use(kernels::Stream /*stream*/) override {}
  void wait() override {}

 private:
  static void spoil_scratch(std::size_t bytes) {
    block_scratch = std::vector<double>(bytes / sizeof(double), no_value);
  }

  void* allocate_zeros(std::size_t bytes) override { return arrays_.emplace_back(bytes).data(); }
  void copy_bytes(const void* from, std::size_t bytes, void* to) override { std::memcpy(to, from, bytes); }

  std::size_t free_;
  int spoilt_answers_;
  std::vector<std::vector<std::byte>> arrays_;
};

}  // namespace

std::unique_ptr<batch::BatchDevice> make_host_device(std::size_t free_bytes, int spoilt_answers) {
  return std::make_unique<HostDevice>(free_bytes, spoilt_answers);
}

}  // namespace halcone::test
