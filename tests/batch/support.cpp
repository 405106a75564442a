#include "tests/batch/support.hpp"

#include <random>

#include "solver/batch/scheduler.hpp"
#include "solver/core/host_algebra.hpp"
#include "tests/batch/host_device.hpp"

namespace halcone::test {
namespace {

std::vector<double> random_vector(std::int32_t size, std::mt19937& bits) {
  std::vector<double> values(size);
  for (double& value : values) value = static_cast<double>(bits()) * 0x1p-30 - 2;
  return values;
}

std::vector<double> plus(std::vector<double> values, double factor, const std::vector<double>& other) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += factor * other[i];
  return values;
}

struct Complementary {
  std::vector<double> point, multiplier;

  Complementary(const Domain& domain, std::mt19937& bits) {
    const DomainView view(domain, 1);
    const std::vector<double> outside = random_vector(domain.size(), bits);
    point = view.project(Set::points, outside);
    multiplier = view.project(Set::multipliers, plus(point, -1, outside));
  }
};

/// A sum of many members, which is inside the set and not on its boundary.
std::vector<double> deep_member(const Domain& cone, Set set, std::mt19937& bits) {
  constexpr int count = 30;
  std::vector<double> sum(cone.size());
  for (int k = 0; k < count; ++k)
    sum = plus(sum, 1.0 / count, DomainView(cone, 1).project(set, random_vector(cone.size(), bits)));
  return sum;
}

}  // namespace

std::vector<Solution> Batch::solve(Way way, Options options, std::size_t device_bytes) const {
  options.device = Device::cpu;
  if (way == Way::cpu) return solve_batch(problem, scenarios, options);
  const auto device =
      way >= Way::gpu_blocks ? batch::make_cuda_device(nullptr) : make_host_device(device_bytes);
  batch::Job job(problem, scenarios, options);
  const bool blocks = way == Way::host_blocks || way == Way::gpu_blocks;
  batch::BatchScheduler(job, *device, blocks ? batch::Path::blocks : batch::Path::multivectors).solve();
  return job.finish("cpu");
}

Problem Batch::instance(std::size_t scenario) const {
  const auto replace = [](std::vector<double>& shared, const std::vector<double>& own) {
    if (!own.empty()) shared = own;
  };
  Problem whole = problem;
  replace(whole.objective, scenarios[scenario].objective);
  replace(whole.variables.lower, scenarios[scenario].variable_lower);
  replace(whole.variables.upper, scenarios[scenario].variable_upper);
  replace(whole.rows.lower, scenarios[scenario].row_lower);
  replace(whole.rows.upper, scenarios[scenario].row_upper);
  replace(whole.constraints.values, scenarios[scenario].constraints);
  replace(whole.quadratic.values, scenarios[scenario].quadratic);
  return whole;
}

Batch vary(Problem problem, int scenarios) {
  std::mt19937 bits(scenarios);
  Batch batch{std::move(problem), std::vector<Scenario>(scenarios)};
  const Problem& shared = batch.problem;
  for (int k = 1; k < scenarios; ++k) {
    Scenario& scenario = batch.scenarios[k];
    const std::vector<double> moved(shared.variables.size(), 0.1 * k);
    const Complementary variables(shared.variables, bits);
    const Complementary rows(shared.rows, bits);
    const std::vector<double> x = plus(variables.point, 1, moved);
    const std::vector<double> shift =
        plus(multiply(shared.constraints, x, shared.rows.size()), -1, rows.point);
    scenario.variable_lower = plus(shared.variables.lower, 1, moved);
    scenario.variable_upper = plus(shared.variables.upper, 1, moved);
    scenario.row_lower = plus(shared.rows.lower, 1, shift);
    scenario.row_upper = plus(shared.rows.upper, 1, shift);
    if (k % 3 == 0) continue;
    const std::vector<double> gradient =
        plus(multiply_transposed(shared.constraints, rows.multiplier), 1, variables.multiplier);
    scenario.objective =
        plus(times(minimising_sign(shared), gradient), -1, multiply(shared.quadratic, x, x.size()));
  }
  return batch;
}

Batch around_cone(ConeKind kind, std::int32_t size, bool on_rows) {
  std::mt19937 bits(size);
  Batch batch;
  Problem& problem = batch.problem;
  Domain& cone = on_rows ? problem.rows : problem.variables;
  const bool weighted = kind == ConeKind::power || kind == ConeKind::dual_power;
  cone.add_cone(kind, size, weighted ? std::vector<double>{1, 2} : std::vector<double>{});
  (on_rows ? problem.variables : problem.rows).add_bounded(-infinity, infinity, size);
  std::vector<Triplet> identity(size);
  for (std::int32_t i = 0; i < size; ++i) identity[i] = {i, i, 1};
  problem.constraints = SparseMatrix::from_triplets(size, size, identity);
  problem.objective = deep_member(cone, Set::multipliers, bits);

  const std::vector<double> inside = deep_member(cone, Set::points, bits);
  for (const double sign : {1, -1}) {
    Scenario& fixed = batch.scenarios.emplace_back();
    (on_rows ? fixed.variable_lower : fixed.row_lower) = times(sign, inside);
    (on_rows ? fixed.variable_upper : fixed.row_upper) = times(sign, inside);
  }
  for (const double sign : {1, -1}) batch.scenarios.push_back({.objective = times(sign, problem.objective)});
  return batch;
}

bool same_bits(const Solution& a, const Solution& b) {
  return a.status == b.status && a.iterations == b.iterations && a.primal == b.primal && a.dual == b.dual &&
         a.reduced_costs == b.reduced_costs;
}

}  // namespace halcone::test
