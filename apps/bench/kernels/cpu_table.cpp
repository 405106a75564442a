#include <chrono>
#include <cmath>

#include <halcone/kernels/projection.hpp>

#include "apps/bench/kernels/suites.hpp"
#include "apps/bench/kernels/table.hpp"
#include "kernels/cones/second_order.hpp"

namespace halcone::bench {
namespace {

constexpr int cached_entries = 32'000;  // 256 kB, which a core's second-level cache holds.

double scalar_norm(const double* values, int begin, int end) {
  double squares = 0;
  for (int i = begin; i < end; ++i) squares += values[i] * values[i];
  return std::sqrt(squares);
}

void scalar_projection(const Batch& batch, double* values) {
  for (const Cone& cone : batch.cones) {
    double* const v = values + cone.start;
    const kernels::RadialStep step = kernels::SecondOrderCone::step(v[0], 0, scalar_norm(v, 1, cone.size));
    v[0] = step.first;
    for (int i = 1; i < cone.size; ++i) v[i] *= step.shrink;
  }
}

void add_row(Table& table, const Batch& batch, int threads, int repeats, Verdict& verdict) {
  std::vector<double> input(batch.entries);
  fill_input(batch, input.data());
  std::vector<double> values;
  std::vector<double> norms;
  const auto microseconds = [&](const auto& work) {
    return 1e6 * median_seconds(repeats, [&] {
             values = input;
             norms.assign(batch.cones.size(), 0.0);
             const auto start = std::chrono::steady_clock::now();
             work();
             return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
           });
  };
  const auto time_projection = [&](const char* method, const auto& work) {
    const double time = microseconds(work);
    verdict.check(batch, method, projection_error(batch, input.data(), values.data()));
    return time;
  };
  const auto time_norms = [&](const char* method, const auto& work) {
    const double time = microseconds(work);
    verdict.check(batch, method, norm_error(batch, kernels::SegmentNorm::l2, input.data(), norms.data()));
    return time;
  };

  kernels::CpuProjector projector(batch.cones, {}, threads);
  kernels::CpuNorms norm_plan(batch.segments(), threads);
  const double loop = time_projection("the scalar loop", [&] { scalar_projection(batch, values.data()); });
  const double projection = time_projection("CpuProjector", [&] { projector.project(values.data()); });
  const double norm_loop = time_norms("the scalar norm", [&] {
    std::ranges::transform(batch.cones, norms.begin(),
                           [&](const Cone& cone) { return scalar_norm(&values[cone.start], 0, cone.size); });
  });
  const double norm = time_norms(
      "CpuNorms", [&] { norm_plan.compute(kernels::SegmentNorm::l2, values.data(), norms.data()); });
  table.add_row({batch.name, threads == 1 ? "1" : "all", figure(loop), figure(projection),
                 figure(loop / projection), figure(norm_loop), figure(norm), figure(norm_loop / norm)});
}

}  // namespace

void print_cpu_table(const KernelBenchOptions& options, Verdict& verdict) {
  Table table("On the CPU, in microseconds", {"cones × size", "threads", "loop", "projection", "speed-up",
                                              "norm loop", "2-norm", "speed-up"});
  table.show();
  for (const int size : {3, 10, 100, 1000, cached_entries}) {
    add_row(table, uniform_batch(cached_entries / size, size), 1, options.repeats, verdict);
  }
  const int entries = std::min(options.entries, 10'000'000);
  for (const int size : {3, 1000, entries}) {
    add_row(table, uniform_batch(std::max(entries / size, 1), size), 0, options.repeats, verdict);
  }
}

}  // namespace halcone::bench
