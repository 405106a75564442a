// Tables cross by DLPack and are not copied. They are in use only until the call returns.
#include "python/native/tables.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "kernels/gpu_scope.hpp"
#include "python/native/convert.hpp"
#include "python/native/monitored_solver.hpp"
#include "solver/core/validate.hpp"
#include "solver/derivative/differentiator.hpp"
#include "solver/tensors/device_batch.hpp"
#include "solver/tensors/host_tables.hpp"

namespace halcone::python {
namespace {

using batch::Field;

/// Where a call's tables are. `gpu` is −1 for the host.
struct Site {
  std::int64_t count;
  int gpu;
  std::uintptr_t stream;

  // NOLINTNEXTLINE(performance-no-int-to-ptr): array libraries name a stream by its address.
  kernels::Stream cuda_stream() const { return reinterpret_cast<kernels::Stream>(stream); }
};

/// Keeps the arrays of a dictionary alive, and shows them as tables. One row stands for all the scenarios.
template <class Number>
struct HeldTables {
  HeldTables(const nb::dict& named, const Problem& problem, const Site& site) {
    for (const Field field : batch::all_fields) {
      const std::string name = batch::field_names[field];
      if (!named.contains(name.c_str())) continue;
      Array& array = arrays.emplace_back();
      if (!nb::try_cast(named[name.c_str()], array, false))
        throw InvalidInput(name + " must be a contiguous array of 64-bit floats");
      const std::int64_t length = batch::length_of(field, problem);
      const bool shared = std::is_const_v<Number> && array.shape(0) == 1;
      const bool in_place =
          site.gpu < 0 ? array.device_type() == nb::device::cpu::value
                       : array.device_type() != nb::device::cpu::value && array.device_id() == site.gpu;
      if (!in_place || !std::cmp_equal(array.shape(1), length) ||
          (!shared && !std::cmp_equal(array.shape(0), site.count)))
        throw InvalidInput(name + " has the wrong shape, or is on another device than the rest");
      if (length > 0) tables[field] = {array.data(), shared ? 0 : length};
    }
  }

  using Array = nb::ndarray<Number, nb::ndim<2>, nb::c_contig>;
  std::vector<Array> arrays;
  batch::ByField<tables::BasicTable<Number>> tables;
};

/// The warnings of the scenarios that have any, by scenario.
nb::dict warnings_by_scenario(std::size_t count,
                              const std::function<std::vector<std::string>(std::size_t)>& of) {
  nb::dict all;
  for (std::size_t k = 0; k < count; ++k) {
    const std::vector<std::string> warnings = of(k);
    if (warnings.empty()) continue;
    nb::list texts;
    for (const std::string& text : warnings) texts.append(to_text(text));
    all[nb::int_(k)] = nb::tuple(texts);
  }
  return all;
}

template <class Item, class Value>
nb::object column(const std::vector<Item>& items, const Value& value) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(),
                         [&](const Item& item) { return static_cast<double>(std::invoke(value, item)); });
  return to_array(std::move(values));
}

class TableSolver {
 public:
  TableSolver(Problem problem, Options options)
      : problem_(std::move(problem)),
        options_(MonitoredSolver::report_to(monitor_, std::move(options))),
        differentiator_(problem_) {
    validate(options_);
    validate_structure(problem_);
    validate_magnitudes(problem_);
  }
  TableSolver(const TableSolver&) = delete;
  ~TableSolver() { leave_gpu(); }

  nb::tuple solve(const Site& site, const nb::dict& data, const nb::dict& answers, Monitor& monitor) {
    const HeldTables<const double> from(data, problem_, site);
    const HeldTables<double> to(answers, problem_, site);
    const std::vector<Solution> solutions = run(monitor, [&] {
      if (site.gpu < 0)
        return tensors::solve_host_tables(problem_, site.count, from.tables, to.tables, options_);
      if (gpu_ != site.gpu) leave_gpu();
      const kernels::GpuScope scope(gpu_ = site.gpu);
      if (!on_gpu_) on_gpu_.emplace(problem_, options_at(site));
      return on_gpu_->solve(site.count, from.tables, to.tables, site.cuda_stream());
    });
    nb::dict figures;
    figures["primal_objective"] = column(solutions, &Solution::primal_objective);
    figures["dual_objective"] = column(solutions, &Solution::dual_objective);
    figures["primal_residual"] = column(solutions, &Solution::primal_residual);
    figures["dual_residual"] = column(solutions, &Solution::dual_residual);
    figures["gap"] = column(solutions, &Solution::gap);
    return nb::make_tuple(
        column(solutions, &Solution::status), column(solutions, &Solution::iterations), figures,
        to_text(solutions.empty() ? "cpu" : solutions.front().device),
        warnings_by_scenario(solutions.size(), [&](std::size_t k) { return solutions[k].warnings; }));
  }

  nb::tuple differentiate(const Site& site, bool reverse, const nb::dict& data, const nb::dict& given,
                          const nb::dict& results, nb::handle status_codes, bool solved_on_gpu,
                          Monitor& monitor) {
    const HeldTables<const double> at(data, problem_, site), from(given, problem_, site);
    const HeldTables<double> to(results, problem_, site);
    const std::vector<Status> statuses = converted<Status>(to_vector<std::uint8_t>(status_codes));
    const implicit::Request request{reverse ? implicit::Mode::reverse : implicit::Mode::forward, site.count,
                                    at.tables, from.tables, to.tables};
    const implicit::Outcomes found = run(monitor, [&] {
      return site.gpu < 0 ? differentiator_.from_host(request, options_, solved_on_gpu)
                          : differentiator_.from_gpu(request, options_at(site));
    });
    const std::vector<implicit::Outcome>& outcomes = found.of_scenarios;
    return nb::make_tuple(column(outcomes, &implicit::Outcome::residual),
                          column(outcomes, &implicit::Outcome::iterations), to_text(found.device),
                          warnings_by_scenario(outcomes.size(), [&](std::size_t k) {
                            return implicit::warnings_of(outcomes[k], statuses.at(k), options_);
                          }));
  }

 private:
  Options options_at(const Site& site) const {
    Options options = options_;
    options.gpu = site.gpu;
    options.stream = site.cuda_stream();
    return options;
  }

  /// Python's lock keeps other threads out, but not a callback or a signal handler on the solving thread.
  template <class Work>
  std::invoke_result_t<Work> run(Monitor& monitor, const Work& work) {
    if (monitor_) throw Error("this solver is in the middle of a call");
    monitor_ = &monitor;
    const std::unique_ptr<Monitor*, void (*)(Monitor**)> reset(&monitor_, [](Monitor** p) { *p = nullptr; });
    return monitor.run(work);
  }

  void leave_gpu() noexcept {
    try {
      const kernels::GpuScope scope(gpu_);
      on_gpu_.reset();
    } catch (const DeviceError&) {
      on_gpu_.reset();
    }
  }

  Monitor* monitor_ = nullptr;
  Problem problem_;
  Options options_;
  implicit::Differentiator differentiator_;
  int gpu_ = -1;
  std::optional<tensors::DeviceBatch> on_gpu_;
};

/// For array libraries that do not let others write to their arrays.
nb::object zeros_on_gpu(const Site& site, std::size_t length) {
  const kernels::GpuScope scope(site.gpu);
  std::unique_ptr<kernels::StreamMemory> memory = kernels::make_cuda_memory(site.cuda_stream());
  const auto count = static_cast<std::size_t>(site.count);
  double* data = memory->zeros<double>(count * length + 1).data();
  memory->wait();
  const nb::capsule owner(memory.release(),
                          [](void* held) noexcept { delete static_cast<kernels::StreamMemory*>(held); });
  return nb::ndarray<nb::array_api, double>(data, {count, length}, owner, {}, nb::dtype<double>(),
                                            nb::device::cuda::value, site.gpu)
      .cast();
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::class_<Site>(module, "Site").def(nb::init<std::int64_t, int, std::uintptr_t>());
  nb::class_<TableSolver>(module, "TableSolver")
      .def("__init__",
           [](TableSolver* self, Problem& taken, const Options& options) {
             const WithoutGil released;
             new (self) TableSolver(std::move(taken), options);
           })
      .def("solve", &TableSolver::solve)
      .def("differentiate", &TableSolver::differentiate);
  module.def("zeros_on_gpu", &zeros_on_gpu);
}

}  // namespace halcone::python
