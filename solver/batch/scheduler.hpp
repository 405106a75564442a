// Solves many scenarios at once on a device. The host fills free slots, launches the thread groups, and
// verifies what they offer; a scenario leaves its slot as soon as it has an answer.
#pragma once

#include <memory>
#include <vector>

#include "solver/batch/judgement.hpp"
#include "solver/batch/tasks.hpp"

namespace halcone::batch {

/// Takes the host's part when a batch's data and answers stay on the device. Pointers are to its memory.
class DeviceData {
 public:
  virtual ~DeviceData() = default;

  /// Does as `pack_inputs` for each scenario in turn.
  virtual void pack(std::span<const std::size_t> scenarios, const Plan& plan, double* inputs) = 0;

  /// Verifies a point for each scenario, and keeps it as that scenario's answer so far.
  virtual std::vector<Judgement> judge(std::span<const std::size_t> scenarios, double* points) = 0;

  /// Gives the Job this scenario's data, so that the host can test a ray.
  virtual void download(std::size_t scenario) = 0;
};

class BatchScheduler {
 public:
  /// Takes all the device memory that `solve` needs.
  BatchScheduler(Job& job, BatchDevice& device, Path path);

  /// With `data`, the Job's answers have no vectors, unless they are certificates. If the Job did not stop
  /// before the first call, this may be called again after Job::reopen with the same fields varying.
  void solve(DeviceData* data = nullptr);

 private:
  struct Resident {
    std::size_t scenario;
    Order order;
    Report report;
    bool answered = false;
  };
  using Residents = std::vector<Resident*>;

  std::size_t count_slots() const;
  void admit();
  void launch(const Residents& chosen, const ThreadGroupTask& task);
  void iterate(const Residents& chosen);
  void take_awaited_iterations();
  void multiply(Factor factor, int step, int scenarios);
  void run_multivectors(MultivectorTask::Kind kind, Factor factor, std::size_t blocks, int step,
                        int scenarios);
  void send_orders(const Residents& chosen);
  void gather(const Residents& chosen, Stored which);
  void fetch(const Residents& chosen, Stored which);
  Point fetched(std::size_t index) const;
  void judge_points(const Residents& chosen, Stored which);
  void settle(Resident& resident, Solution solution, Stored which);
  void judge_rays(const Residents& chosen);
  void answer(Resident& resident, Solution solution);

  template <class Predicate>
  Residents those(const Predicate& predicate);
  Residents at(Stage stage);

  Job& job_;
  BatchDevice& device_;
  DeviceData* data_ = nullptr;
  bool prepared_ = false;
  Plan plan_;
  Slots slots_;
  std::unique_ptr<double[]> exchange_;  ///< the host's copy of Slots::exchange
  std::vector<std::int32_t> free_slots_;
  std::vector<Resident> residents_;
  std::size_t admitted_ = 0;
  double step_seconds_ = 0;           ///< estimated, for one iteration of one scenario
  double iterations_per_launch_ = 0;  ///< of all the scenarios together
};

}  // namespace halcone::batch
