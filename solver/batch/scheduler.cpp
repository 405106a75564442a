#include "solver/batch/scheduler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "solver/accept/ray_search.hpp"
#include "solver/backend/device_choice.hpp"

namespace halcone::batch {
namespace {

/// The target length of a launch. It is short because the job is polled, and answers are verified, only
/// between launches.
constexpr double launch_seconds = 0.03;

/// Roughly the `iteration_cost` that a GPU gets through in a second, once it has this many scenarios.
constexpr double cost_per_second = 4e11;
constexpr std::size_t scenarios_to_fill = 128;

}  // namespace

BatchScheduler::BatchScheduler(Job& job, BatchDevice& device, Path path)
    : job_(job),
      device_(device),
      step_seconds_((1 + iteration_cost(job.problem)) / cost_per_second),
      iterations_per_launch_(launch_seconds / step_seconds_) {
  const std::optional<Plan> plan = make_plan(job, path, device.limits(), device);
  if (!plan) return;
  plan_ = *plan;
  const std::size_t count = count_slots();
  const std::size_t pairs =
      path == Path::multivectors ? (count + kernels::multivector_width - 1) / kernels::multivector_width : 0;
  const std::size_t exchanged = count * std::max(plan_.input_size, plan_.point_size());
  slots_ = {device.place(std::vector{plan_}).data(),
            device.zeros<double>((count + 1) * plan_.workspace_size).data(),
            device.zeros<AwaitedIterations>(count).data(),
            device.zeros<double>(pairs * plan_.multivector_pair_size()).data(),
            device.zeros<Order>(count).data(),
            device.zeros<Report>(count).data(),
            device.zeros<double>(exchanged).data()};
  exchange_ = std::make_unique_for_overwrite<double[]>(exchanged);
  free_slots_.resize(count);
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
}

std::size_t BatchScheduler::count_slots() const {
  const std::size_t bytes =
      sizeof(double) * (plan_.workspace_size + plan_.input_size + 2 * plan_.point_size()) +
      sizeof(AwaitedIterations);
  // Half of the free memory is left for other solvers, and for the threads' stacks.
  const std::size_t in_memory = device_.free_bytes() / 2 / bytes;

  // A launch runs at least one block of iterations for each scenario, so the number of slots is limited to
  // keep launches short. More slots would not be faster.
  constexpr double longest_block = 256;
  constexpr double most = 1 << 15;
  const double in_time = 4 * launch_seconds / (longest_block * step_seconds_);
  const auto useful = static_cast<std::size_t>(std::clamp(in_time, 2.0 * scenarios_to_fill, most));
  return std::max<std::size_t>(1, std::min({job_.open().size(), in_memory, useful}));
}

template <class Predicate>
BatchScheduler::Residents BatchScheduler::those(const Predicate& predicate) {
  Residents chosen;
  for (Resident& resident : residents_) {
    if (!resident.answered && predicate(resident)) chosen.push_back(&resident);
  }
  return chosen;
}

BatchScheduler::Residents BatchScheduler::at(Stage stage) {
  return those([&](const Resident& resident) { return resident.report.stage == stage; });
}

void BatchScheduler::solve(DeviceData* data) {
  if (job_.stopped()) return;
  data_ = data;
  admitted_ = 0;
  for (const Resident& resident : std::exchange(residents_, {})) free_slots_.push_back(resident.order.slot);
  if (!std::exchange(prepared_, true)) {
    Resident model{.order = {.command = Command::prepare}};
    launch({&model}, {slots_});
  }

  while (admitted_ < job_.open().size() || !residents_.empty()) {
    if (const std::optional<Status> status = job_.poll()) {
      for (Resident& resident : residents_) resident.report.stopped_by = *status;
      return judge_points(those([](const Resident&) { return true; }), Stored::best);
    }
    admit();
    // Scenarios that have paused catch up first, so that all of them take their plain iterations together.
    Residents due =
        those([](const Resident& resident) { return resident.report.stage != Stage::awaiting_iterations; });
    if (due.empty()) {
      take_awaited_iterations();
      if (job_.stopped()) continue;
      due = at(Stage::awaiting_iterations);
    }
    iterate(due);
    judge_points(at(Stage::offers_point), Stored::latest);
    judge_rays(at(Stage::offers_ray));
    judge_points(at(Stage::stopped), Stored::best);
    for (const Resident& resident : residents_) {
      if (resident.answered) free_slots_.push_back(resident.order.slot);
    }
    std::erase_if(residents_, std::mem_fn(&Resident::answered));
  }
}

/// Fills the free slots. New scenarios go to the front, because a thread group finds its inputs by its
/// position in the launch.
void BatchScheduler::admit() {
  std::vector<Resident> newcomers;
  for (; !free_slots_.empty() && admitted_ < job_.open().size(); free_slots_.pop_back())
    newcomers.push_back({job_.open()[admitted_++], {free_slots_.back(), Command::begin}});
  residents_.insert(residents_.begin(), newcomers.begin(), newcomers.end());
  const auto scenarios = std::span(job_.open()).subspan(admitted_ - newcomers.size(), newcomers.size());
  if (data_) return data_->pack(scenarios, plan_, slots_.exchange);
  job_.for_each(scenarios.size(), job_.workers_for_pass(scenarios.size()),
                [&](Worker& worker, std::size_t i) {
                  pack_inputs(job_, worker, plan_, scenarios[i], exchange_.get() + i * plan_.input_size);
                });
  device_.copy(exchange_.get(), scenarios.size() * plan_.input_size, slots_.exchange);
}

void BatchScheduler::send_orders(const Residents& chosen) {
  std::vector<Order> orders(chosen.size());
  std::ranges::transform(chosen, orders.begin(), &Resident::order);
  device_.copy(orders.data(), orders.size(), slots_.orders);
}

void BatchScheduler::launch(const Residents& chosen, const ThreadGroupTask& task) {
  send_orders(chosen);
  device_.run(task, static_cast<int>(chosen.size()), plan_.thread_group);
  for (Resident* resident : chosen) resident->order.command = Command::resume;
}

void BatchScheduler::iterate(const Residents& chosen) {
  const auto start = Clock::now();
  const double each =
      iterations_per_launch_ / static_cast<double>(std::max(chosen.size(), scenarios_to_fill));
  const auto most_iterations = static_cast<std::int64_t>(std::clamp(each, 1.0, 8192.0));
  launch(chosen, {slots_, most_iterations});
  std::vector<Report> reports(chosen.size());
  device_.copy(slots_.reports, reports.size(), reports.data());

  bool used_up = false;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const std::int64_t taken = reports[i].iterations - chosen[i]->report.iterations;
    job_.count_iterations(taken);
    used_up = used_up || taken >= most_iterations;
    chosen[i]->report = reports[i];
  }
  // Where a scenario pauses has no effect on its answer, so the length of a launch may depend on timing.
  const double room = std::clamp(launch_seconds / seconds_since(start), 0.25, 4.0);
  if (used_up)
    iterations_per_launch_ =
        room * static_cast<double>(most_iterations * std::max(chosen.size(), scenarios_to_fill));
}

/// Runs the plain iterations of all waiting scenarios on multivectors. If the job stops, this may return part
/// of the way through.
void BatchScheduler::take_awaited_iterations() {
  // After this sort, the scenarios that have iterations left are always at the front.
  Residents waiting = at(Stage::awaiting_iterations);
  std::ranges::stable_sort(waiting, std::greater{},
                           [](const Resident* resident) { return resident->report.awaited_iterations; });
  send_orders(waiting);
  auto scenarios = static_cast<int>(waiting.size());
  run_multivectors(MultivectorTask::Kind::gather, Factor::constraints, plan_.rows.multivectors.tiles.size(),
                   0, scenarios);

  double queued_seconds = 0;
  for (int step = 0; step < waiting.front()->report.awaited_iterations; ++step) {
    while (waiting[scenarios - 1]->report.awaited_iterations <= step) --scenarios;
    multiply(Factor::transposed, step, scenarios);
    multiply(Factor::constraints, step, scenarios);
    multiply(Factor::quadratic, step, scenarios);
    queued_seconds += scenarios * step_seconds_;
    if (queued_seconds < launch_seconds) continue;
    queued_seconds = 0;
    device_.wait();
    if (job_.poll()) return;
  }
}

void BatchScheduler::multiply(Factor factor, int step, int scenarios) {
  const MatrixPlan& matrix = plan_.matrix_of(factor);
  const std::size_t piece_blocks =
      (matrix.multivectors.pieces.size() + MultivectorTask::pieces_per_block - 1) /
      MultivectorTask::pieces_per_block;
  run_multivectors(MultivectorTask::Kind::pieces, factor, piece_blocks, step, scenarios);
  run_multivectors(MultivectorTask::Kind::sweep, factor, matrix.multivectors.tiles.size(), step, scenarios);
  if (!matrix.roles) return;
  device_.run({.slots = slots_, .multivector_step = step, .factor = factor}, scenarios, plan_.thread_group);
  run_multivectors(MultivectorTask::Kind::gather_cones, factor, matrix.multivectors.tiles_with_cones.size(),
                   step, scenarios);
}

void BatchScheduler::run_multivectors(MultivectorTask::Kind kind, Factor factor, std::size_t blocks, int step,
                                      int scenarios) {
  if (blocks == 0) return;
  device_.run({slots_, kind, factor, step, scenarios}, static_cast<int>(blocks),
              (scenarios + kernels::multivector_width - 1) / kernels::multivector_width);
}

/// Leaves the points in Slots::exchange.
void BatchScheduler::gather(const Residents& chosen, Stored which) {
  for (Resident* resident : chosen) resident->order = {resident->order.slot, Command::fetch, which};
  launch(chosen, {slots_});
}

/// Leaves the points in `exchange_`.
void BatchScheduler::fetch(const Residents& chosen, Stored which) {
  gather(chosen, which);
  device_.copy(slots_.exchange, chosen.size() * plan_.point_size(), exchange_.get());
}

Point BatchScheduler::fetched(std::size_t index) const {
  const double* primal = exchange_.get() + index * plan_.point_size();
  const double* dual = primal + plan_.variables.size;
  return {{primal, dual}, {dual, dual + plan_.rows.size}};
}

/// Verifies stored points.
void BatchScheduler::judge_points(const Residents& chosen, Stored which) {
  if (chosen.empty()) return;
  if (data_) {
    gather(chosen, which);
    std::vector<std::size_t> scenarios(chosen.size());
    std::ranges::transform(chosen, scenarios.begin(), &Resident::scenario);
    const std::vector<Judgement> judgements = data_->judge(scenarios, slots_.exchange);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      Solution solution{judgements[i].figures,
                        judgements[i].accepted ? Status::optimal : chosen[i]->report.stopped_by};
      solution.componentwise = judgements[i].componentwise;
      settle(*chosen[i], std::move(solution), which);
    }
    return;
  }
  fetch(chosen, which);
  job_.for_each(chosen.size(), job_.most_workers(), [&](Worker& worker, std::size_t i) {
    Resident& resident = *chosen[i];
    const Formulation formulation = job_.formulate(worker, resident.scenario);
    settle(resident,
           formulation.judge(formulation.to_original(fetched(i)), job_.options_for(worker),
                             resident.report.stopped_by),
           which);
  });
}

/// A latest point becomes the answer only if it is optimal; a best point always does, because its scenario
/// has stopped.
void BatchScheduler::settle(Resident& resident, Solution solution, Stored which) {
  resident.order.rejected = static_cast<const Figures&>(solution);
  resident.order.rejected_componentwise = solution.componentwise;
  if (solution.status == Status::optimal || which == Stored::best)
    answer(resident, diagnosed(std::move(solution), resident.report.symptoms));
}

void BatchScheduler::judge_rays(const Residents& chosen) {
  if (chosen.empty()) return;
  for (std::size_t i = 0; data_ && i < chosen.size(); ++i) data_->download(chosen[i]->scenario);
  fetch(chosen, Stored::scales);
  std::vector<Point> scales;
  scales.reserve(chosen.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) scales.push_back(fetched(i));
  fetch(chosen, Stored::ray);
  job_.for_each(chosen.size(), job_.most_workers(), [&](Worker& worker, std::size_t i) {
    Resident& resident = *chosen[i];
    const Formulation formulation = job_.formulate(worker, resident.scenario);
    const Point ray = fetched(i);
    RaySearch search;
    if (resident.report.dual_ray) try_on_host(Status::primal_infeasible, formulation, ray, scales[i], search);
    if (resident.report.primal_ray && !search.certificate)
      try_on_host(Status::dual_infeasible, formulation, ray, scales[i], search);
    if (search.certificate) answer(resident, std::move(*search.certificate));
  });
}

void BatchScheduler::answer(Resident& resident, Solution solution) {
  solution.iterations = resident.report.iterations;
  job_.answer(resident.scenario, std::move(solution));
  resident.answered = true;
}

}  // namespace halcone::batch
