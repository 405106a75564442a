// Solves batch after batch of one problem, whose data and answers are tables in a device's memory. The host
// sees only a few scalars for each scenario, except for those that it must take over.
#pragma once

#include <functional>
#include <optional>

#include "solver/batch/scheduler.hpp"
#include "solver/tables/growing_array.hpp"
#include "solver/tensors/task.hpp"

namespace halcone::tensors {

/// The calling thread's current GPU, or the tests' stand-in for one.
struct Hardware {
  std::function<std::unique_ptr<batch::BatchDevice>(kernels::Stream)> make_device = batch::make_cuda_device;
  std::function<void(const Task&, const kernels::TeamLaunch&, kernels::Stream)> launch = launch_on_gpu;
};

/// It must be made, used and destroyed with the same current GPU.
class DeviceBatch final : private batch::DeviceData {
 public:
  /// `problem` must outlive it. Throws InvalidInput if that or the options are not valid.
  DeviceBatch(const Problem& problem, Options options, Hardware hardware = {});

  /// As `solve_batch`, on `stream`, whose work has ended on return. The solutions have no vectors.
  std::vector<Solution> solve(std::size_t count, const tables::Tables& data,
                              const tables::OutputTables& answers, kernels::Stream stream);

 private:
  /// The iteration's memory, for up to `count` scenarios that vary in these fields.
  struct Iteration {
    std::size_t count;
    batch::ByField<bool> varying;
    batch::Path path;
    std::unique_ptr<batch::BatchDevice> device;
    std::unique_ptr<batch::BatchScheduler> scheduler;
  };

  void pack(std::span<const std::size_t> scenarios, const batch::Plan& plan, double* inputs) override;
  std::vector<batch::Judgement> judge(std::span<const std::size_t> scenarios, double* points) override;
  void download(std::size_t scenario) override;

  void number_quadratic_variables();
  void launch(Task::Kind kind, std::size_t count, const std::size_t* scenarios);
  std::vector<Finding> screen(std::size_t count);
  void iterate(const batch::ByField<bool>& varying);
  void solve_on_host(const std::vector<std::size_t>& chosen, Device device, std::vector<Solution>& solutions);

  const Problem& problem_;
  Options options_;
  Hardware hardware_;
  batch::Job job_;
  std::unique_ptr<batch::BatchDevice> memory_;
  std::size_t free_bytes_;
  Task task_;                        ///< with what all of a call's tasks share
  std::vector<Scenario> scenarios_;  ///< empty, but for those that the host has needed
  std::optional<Iteration> iteration_;
  tables::GrowingArray<double> rooms_;
  tables::GrowingArray<std::size_t> chosen_;
  tables::GrowingArray<Screening> screenings_;
  tables::GrowingArray<batch::Judgement> judgements_;
};

}  // namespace halcone::tensors
