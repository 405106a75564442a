#include "solver/tensors/device_batch.hpp"

#include <algorithm>

#include "solver/tensors/host_tables.hpp"
#include "solver/tensors/perform.hpp"

namespace halcone::tensors {

DeviceBatch::DeviceBatch(const Problem& problem, Options options, Hardware hardware)
    : problem_(problem),
      options_(std::move(options)),
      hardware_(std::move(hardware)),
      job_(problem, {}, options_),
      memory_(hardware_.make_device(options_.stream)),
      free_bytes_(memory_->free_bytes()) {
  if (!tables::fits_in_structure(problem))
    throw InvalidInput("the problem is too large to stay on the GPU: the limit is about 10⁹ nonzeros");
  task_.structure = tables::place_structure(problem, *memory_);
  task_.structure.infinite_from = infinite_from;
  task_.tolerances = Tolerances::from(options_);
  task_.norm = options_.norm;
}

void DeviceBatch::number_quadratic_variables() {
  const SparseMatrix& q = problem_.quadratic;
  std::vector<std::int32_t> places(problem_.variables.size(), -1);
  for (std::int32_t j = 0; j < q.columns; ++j) {
    if (q.column_starts[j + 1] > q.column_starts[j]) places[j] = task_.quadratic_order++;
  }
  task_.quadratic_places = memory_->place(places).data();
}

/// `scenarios` is on the host, or null for the first `count`.
void DeviceBatch::launch(Task::Kind kind, std::size_t count, const std::size_t* scenarios) {
  if (count == 0) return;
  const auto make_memory = [&] { return hardware_.make_device(options_.stream); };
  Task task = task_;
  task.kind = kind;
  task.count = static_cast<std::int64_t>(count);
  if (scenarios) {
    std::size_t* placed = chosen_.reserve(scenarios_.size(), make_memory);
    memory_->copy(scenarios, count, placed);
    task.scenarios = placed;
  }
  // The shape follows from the whole batch, so that a sum's order does not depend on who else is in the
  // launch.
  task.room_size = room_size(task);
  kernels::TeamLaunch shape = kernels::TeamLaunch::choose(std::ssize(scenarios_), task.structure.work,
                                                          task.room_size * sizeof(double), free_bytes_);
  task.team_exchange =
      rooms_.reserve(kernels::team_exchange_size + shape.teams * task.room_size, make_memory);
  task.rooms = task.team_exchange + kernels::team_exchange_size;
  task.teams = shape.teams = static_cast<int>(std::min<std::int64_t>(shape.teams, task.count));
  hardware_.launch(task, shape, options_.stream);
}

std::vector<Finding> DeviceBatch::screen(std::size_t count) {
  const tables::Table& quadratic = task_.data[Field::quadratic];
  if (quadratic.data && !task_.quadratic_places) number_quadratic_variables();
  task_.screenings = screenings_.reserve(count, [&] { return hardware_.make_device(options_.stream); });
  launch(Task::Kind::screen, count, nullptr);
  std::vector<Screening> screenings(count);
  memory_->copy(task_.screenings, count, screenings.data());
  std::vector<Finding> findings(count);
  for (std::size_t k = 0; k < count; ++k)
    findings[k] = std::max(screenings[k].rest, screenings[quadratic.stride == 0 ? 0 : k].quadratic);
  return findings;
}

void DeviceBatch::pack(std::span<const std::size_t> scenarios, const batch::Plan& plan, double* inputs) {
  for (const Field field : batch::all_fields) task_.input_offsets[field] = plan.input(field).offset;
  task_.input_size = plan.input_size;
  task_.exchange = inputs;
  launch(Task::Kind::pack, scenarios.size(), scenarios.data());
}

std::vector<batch::Judgement> DeviceBatch::judge(std::span<const std::size_t> scenarios, double* points) {
  task_.exchange = points;
  task_.judgements =
      judgements_.reserve(scenarios_.size(), [&] { return hardware_.make_device(options_.stream); });
  launch(Task::Kind::judge, scenarios.size(), scenarios.data());
  std::vector<batch::Judgement> judgements(scenarios.size());
  memory_->copy(task_.judgements, judgements.size(), judgements.data());
  return judgements;
}

void DeviceBatch::download(std::size_t scenario) {
  scenarios_[scenario] = read_scenario(problem_, task_.data, scenario, *memory_);
}

void DeviceBatch::iterate(const batch::ByField<bool>& varying) {
  // A multivector costs as much for one scenario as for 16.
  batch::Path path = batch::best_path(job_);
  if (path == batch::Path::multivectors && scenarios_.size() <= kernels::multivector_width / 2)
    path = batch::Path::clusters;
  const std::size_t count = job_.open().size();
  if (!iteration_ || iteration_->count < count || iteration_->varying.values != varying.values ||
      iteration_->path != path) {
    iteration_.reset();
    std::unique_ptr<batch::BatchDevice> device = hardware_.make_device(options_.stream);
    auto scheduler = std::make_unique<batch::BatchScheduler>(job_, *device, path);
    if (job_.stopped()) return;
    iteration_.emplace(Iteration{count, varying, path, std::move(device), std::move(scheduler)});
  }
  iteration_->device->use(options_.stream);
  iteration_->scheduler->solve(this);
  memory_->wait();
}

/// The scenarios must have been downloaded.
void DeviceBatch::solve_on_host(const std::vector<std::size_t>& chosen, Device device,
                                std::vector<Solution>& solutions) {
  if (chosen.empty()) return;
  job_.say(Severity::note, std::to_string(chosen.size()) + " of the scenarios go through the host's memory");
  std::vector<Scenario> scenarios;
  scenarios.reserve(chosen.size());
  for (const std::size_t k : chosen) scenarios.push_back(std::move(scenarios_[k]));
  Options options = options_;
  options.device = device;
  options.time_limit = job_.stopped() ? 0 : job_.options_for({}).time_limit;
  std::vector<Solution> solved = solve_batch(problem_, scenarios, options);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (job_.stopped() && solved[i].status == Status::time_limit) solved[i].status = *job_.stopped();
    write_answer(problem_, solved[i], task_.answers, chosen[i], *memory_);
    solutions[chosen[i]] = std::move(solved[i]);
  }
}

std::vector<Solution> DeviceBatch::solve(std::size_t count, const tables::Tables& data,
                                         const tables::OutputTables& answers, kernels::Stream stream) {
  options_.stream = stream;
  memory_->use(stream);
  task_.data = data;
  task_.answers = answers;
  scenarios_.assign(count, {});
  // The starts always vary, so that a first call without them does not have a plan of its own.
  batch::ByField<bool> varying;
  for (const Field field : batch::all_fields) varying[field] = data[field].data || batch::is_point(field);
  job_.reopen(scenarios_, {}, varying);

  const bool can_stay = options_.device != Device::cpu && options_.method != Method::interior_point &&
                        options_.products != Products::cusparse &&
                        batch::thread_groups_can_solve(job_, memory_->limits());
  const std::vector<Finding> findings = screen(count);
  std::vector<std::size_t> open, for_host, stalled;
  std::optional<Problem> room;
  for (std::size_t k = 0; k < count; ++k)
    (can_stay && findings[k] != Finding::for_host ? open : for_host).push_back(k);
  for (const std::size_t k : for_host) {
    download(k);
    batch::validate_scenario(problem_, scenarios_[k], k, room);
  }
  job_.reopen(scenarios_, open, varying);
  if (!open.empty()) iterate(varying);

  std::vector<Solution> solutions(count);
  for (const std::size_t k : open) {
    Solution& solution = solutions[k];
    solution = job_.answer_of(k).value_or(Solution{{}, job_.stopped().value_or(Status::interrupted)});
    solution.device = "cuda";
    solution.criterion = task_.tolerances.criterion;
    if (findings[k] == Finding::nearly_convex || job_.convexity_of(k) == Convexity::nearly)
      solution.warnings.emplace_back(nearly_convex_warning);
    if (is_certificate(solution.status)) write_answer(problem_, solution, answers, k, *memory_);
    // The CPU has the interior-point finish, which often ends what PDHG cannot.
    const bool gave_up = solution.status == Status::stalled || solution.status == Status::numerical_error;
    if (gave_up && options_.method == Method::automatic && !job_.stopped()) {
      download(k);
      stalled.push_back(k);
    }
  }
  solve_on_host(for_host, options_.device, solutions);
  solve_on_host(stalled, Device::cpu, solutions);
  return solutions;
}

}  // namespace halcone::tensors
