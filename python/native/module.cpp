// halcone._native: the C++ interface, for arguments that the Python package has already put in order.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <type_traits>
#include <utility>

#include <halcone/batch.hpp>
#include <halcone/io.hpp>
#include <halcone/solver.hpp>
#include <halcone/verify.hpp>

#include "python/native/convert.hpp"
#include "python/native/gil.hpp"
#include "python/native/monitor.hpp"
#include "python/native/monitored_solver.hpp"
#include "python/native/tables.hpp"
#include "report/conflict.hpp"
#include "report/gpus.hpp"
#include "solver/core/validate.hpp"

namespace halcone::python {
namespace {

using namespace nb::literals;
constexpr nb::call_guard<WithoutGil> without_gil;

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const Error& error) {
    PyErr_SetObject(nb::module_::import_("halcone._errors").attr(type).ptr(), to_text(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InvalidInput& error) {
    raise("InvalidInput", error);
  } catch (const FileError& error) {
    raise("FileError", error);
  } catch (const DeviceError& error) {
    raise("DeviceError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

template <class Owner, class... Bases, class Number>
void bind_member(nb::class_<Owner, Bases...>& owner, const char* name, std::vector<Number> Owner::*member) {
  owner.def_prop_rw(
      name, [member](const Owner& self) { return to_array(self.*member); },
      [member](Owner& self, nb::handle array) { self.*member = to_vector<Number>(array); });
}

template <class Owner, class... Bases>
void bind_member(nb::class_<Owner, Bases...>& owner, const char* name, std::string Owner::*member) {
  owner.def_prop_rw(
      name, [member](const Owner& self) { return to_text(self.*member); },
      [member](Owner& self, nb::handle text) { self.*member = to_bytes(text); });
}

template <class Owner, class... Bases>
void bind_member(nb::class_<Owner, Bases...>& owner, const char* name, Names Owner::*member) {
  owner.def_prop_rw(
      name, [member](const Owner& self) { return to_tuple(self.*member); },
      [member](Owner& self, nb::handle texts) { self.*member = to_names(texts); });
}

void bind_enumerations(nb::module_& module) {
  nb::enum_<ConeKind>(module, "ConeKind")
      .value("second_order", ConeKind::second_order)
      .value("rotated_second_order", ConeKind::rotated_second_order)
      .value("exponential", ConeKind::exponential)
      .value("dual_exponential", ConeKind::dual_exponential)
      .value("power", ConeKind::power)
      .value("dual_power", ConeKind::dual_power)
      .value("semidefinite", ConeKind::semidefinite)
      .value("sparse_semidefinite", ConeKind::sparse_semidefinite);
  nb::enum_<Sense>(module, "Sense").value("minimize", Sense::minimize).value("maximize", Sense::maximize);
  nb::enum_<Norm>(module, "Norm").value("l2", Norm::l2).value("inf", Norm::infinity);
  nb::enum_<Criterion>(module, "Criterion")
      .value("componentwise", Criterion::componentwise)
      .value("normwise", Criterion::normwise);
  nb::enum_<Method>(module, "Method")
      .value("auto", Method::automatic)
      .value("pdhg", Method::pdhg)
      .value("interior-point", Method::interior_point)
      .value("low-rank", Method::low_rank);
  nb::enum_<Device>(module, "Device")
      .value("auto", Device::automatic)
      .value("cpu", Device::cpu)
      .value("cuda", Device::cuda);
  nb::enum_<Products>(module, "Products")
      .value("auto", Products::automatic)
      .value("fused", Products::fused)
      .value("cusparse", Products::cusparse);
  nb::enum_<FileFormat>(module, "FileFormat")
      .value("auto", FileFormat::from_extension)
      .value("mps", FileFormat::mps)
      .value("cbf", FileFormat::cbf)
      .value("sdpa", FileFormat::sdpa)
      .value("lp", FileFormat::lp);
  nb::enum_<Status> statuses(module, "Status");
  for (const Status status :
       {Status::optimal, Status::primal_infeasible, Status::dual_infeasible, Status::time_limit,
        Status::iteration_limit, Status::interrupted, Status::numerical_error, Status::stalled}) {
    statuses.value(to_string(status), status);
  }
}

void bind_problem(nb::module_& module) {
  nb::class_<SparseMatrix> matrix(module, "SparseMatrix");
  matrix.def_rw("rows", &SparseMatrix::rows).def_rw("columns", &SparseMatrix::columns);
  bind_member(matrix, "column_starts", &SparseMatrix::column_starts);
  bind_member(matrix, "row_indices", &SparseMatrix::row_indices);
  bind_member(matrix, "values", &SparseMatrix::values);

  nb::class_<Cone>(module, "Cone")
      .def(nb::init<ConeKind, std::int32_t, std::int32_t, std::int32_t>())
      .def_ro("kind", &Cone::kind)
      .def_ro("start", &Cone::start)
      .def_ro("size", &Cone::size)
      .def_ro("weights", &Cone::weights);

  nb::class_<MatrixPattern> pattern(module, "MatrixPattern");
  pattern.def(nb::init<>()).def_rw("order", &MatrixPattern::order);
  bind_member(pattern, "rows", &MatrixPattern::rows);
  bind_member(pattern, "columns", &MatrixPattern::columns);

  nb::class_<Domain> domain(module, "Domain");
  domain.def_rw("patterns", &Domain::patterns, nb::rv_policy::copy);
  domain.def_rw("cones", &Domain::cones, nb::rv_policy::copy).def_rw("power_weights", &Domain::power_weights);
  bind_member(domain, "lower", &Domain::lower);
  bind_member(domain, "upper", &Domain::upper);

  nb::class_<Problem> problem(module, "Problem");
  problem.def(nb::init<>())
      .def_rw("sense", &Problem::sense)
      .def_rw("objective_constant", &Problem::objective_constant)
      .def_ro("quadratic", &Problem::quadratic)
      .def_ro("constraints", &Problem::constraints)
      .def_ro("rows", &Problem::rows)
      .def_ro("variables", &Problem::variables)
      .def(
          "validate_structure", [](const Problem& problem) { validate_any_structure(problem); }, without_gil);
  bind_member(problem, "name", &Problem::name);
  bind_member(problem, "objective", &Problem::objective);
  bind_member(problem, "row_names", &Problem::row_names);
  bind_member(problem, "column_names", &Problem::column_names);
  bind_member(problem, "integers", &Problem::integers);
}

nb::list to_texts(const std::vector<std::string>& strings) {
  nb::list texts;
  for (const std::string& text : strings) texts.append(to_text(text));
  return texts;
}

void bind_results(nb::module_& module) {
  nb::class_<Figures>(module, "Figures")
      .def_rw("primal_objective", &Figures::primal_objective)
      .def_rw("dual_objective", &Figures::dual_objective)
      .def_rw("primal_residual", &Figures::primal_residual)
      .def_rw("dual_residual", &Figures::dual_residual)
      .def_rw("gap", &Figures::gap);

  nb::class_<ComponentwiseFigures>(module, "ComponentwiseFigures")
      .def_rw("primal_residual", &ComponentwiseFigures::primal_residual)
      .def_rw("dual_residual", &ComponentwiseFigures::dual_residual)
      .def_rw("gap", &ComponentwiseFigures::gap)
      .def_rw("objective_error", &ComponentwiseFigures::objective_error);

  nb::class_<MatrixFactor> factor(module, "MatrixFactor");
  factor.def(nb::init<>()).def_rw("order", &MatrixFactor::order).def_rw("rank", &MatrixFactor::rank);
  bind_member(factor, "entries", &MatrixFactor::entries);

  nb::class_<Solution, Figures> solution(module, "Solution");
  solution.def(nb::init<>())
      .def_rw("status", &Solution::status)
      .def_rw("criterion", &Solution::criterion)
      .def_rw("method", &Solution::method)
      .def_rw("componentwise", &Solution::componentwise)
      .def_prop_rw(
          "warnings", [](const Solution& self) { return to_texts(self.warnings); },
          [](Solution& self, nb::handle texts) {
            self.warnings.clear();
            for (const nb::handle text : texts) self.warnings.push_back(to_bytes(text));
          })
      .def_rw("factors", &Solution::factors, nb::rv_policy::copy)
      .def_rw("iterations", &Solution::iterations)
      .def_ro("largest_violation", &Solution::largest_violation)
      .def_ro("violated_row", &Solution::violated_row)
      .def_prop_ro("seconds", [](const Solution& self) {
        return nb::make_tuple(self.seconds.presolve, self.seconds.setup, self.seconds.iterate,
                              self.seconds.total, self.seconds.validate, self.seconds.verify);
      });
  bind_member(solution, "primal", &Solution::primal);
  bind_member(solution, "dual", &Solution::dual);
  bind_member(solution, "reduced_costs", &Solution::reduced_costs);
  bind_member(solution, "device", &Solution::device);

  nb::class_<Verdict, Figures> verdict(module, "Verdict");
  verdict.def_ro("accepted", &Verdict::accepted)
      .def_ro("componentwise", &Verdict::componentwise)
      .def_ro("largest_violation", &Verdict::largest_violation)
      .def_ro("violated_row", &Verdict::violated_row);
  bind_member(verdict, "reason", &Verdict::reason);
  bind_member(verdict, "warning", &Verdict::warning);

  nb::class_<Basis> basis(module, "Basis");
  basis.def(nb::init<>());
  for (const auto& [name, side] :
       {std::pair("variables", &Basis::variables), std::pair("rows", &Basis::rows)}) {
    basis.def_prop_rw(
        name, [member = side](const Basis& self) { return to_array(converted<std::uint8_t>(self.*member)); },
        [member = side](Basis& self, nb::handle codes) {
          self.*member = converted<BasisStatus>(to_vector<std::uint8_t>(codes));
        });
  }
}

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def_rw("tolerance", &Options::tolerance)
      .def_rw("feasibility_tolerance", &Options::feasibility_tolerance)
      .def_rw("gap_tolerance", &Options::gap_tolerance)
      .def_rw("norm", &Options::norm)
      .def_rw("criterion", &Options::criterion)
      .def_rw("method", &Options::method)
      .def_rw("products", &Options::products)
      .def_rw("time_limit", &Options::time_limit)
      .def_rw("iteration_limit", &Options::iteration_limit)
      .def_rw("device", &Options::device)
      .def_rw("gpu", &Options::gpu)
      .def_rw("threads", &Options::threads)
      .def_rw("presolve", &Options::presolve);

  nb::class_<Monitor>(module, "Monitor")
      .def(nb::init<nb::object, nb::object, bool>(), "on_progress"_a.none(), "log"_a.none(), "main_thread"_a)
      .def_prop_ro("history", [](const Monitor& self) { return to_array(self.history()); })
      .def_prop_ro("warnings", [](const Monitor& self) { return to_texts(self.warnings()); });
}

/// A method that hands its arrays to `method` of the solver.
template <class... Spans>
auto with_arrays(void (Solver::*method)(Spans...)) {
  return [method](MonitoredSolver& self, std::conditional_t<true, nb::handle, Spans>... arrays) {
    const auto call = [&](const auto&... vectors) {
      const WithoutGil released;
      (self.idle().*method)(vectors...);
    };
    call(to_vector<typename Spans::value_type>(arrays)...);
  };
}

void bind_solving(nb::module_& module) {
  nb::class_<MonitoredSolver>(module, "Solver")
      .def("__init__",
           [](MonitoredSolver* self, Problem& taken, const Options& options) {
             const WithoutGil released;
             new (self) MonitoredSolver(std::move(taken), options);
           })
      .def("solve", &MonitoredSolver::solve)
      .def("set_options", &MonitoredSolver::set_options, without_gil)
      .def("warm_start", with_arrays(&Solver::warm_start))
      .def("update_objective", with_arrays(&Solver::update_objective))
      .def("update_variable_bounds", with_arrays(&Solver::update_variable_bounds))
      .def("update_row_bounds", with_arrays(&Solver::update_row_bounds))
      .def_prop_ro("problem", &MonitoredSolver::problem, nb::rv_policy::reference_internal)
      // What is new comes as a problem of its own, of which only one side is read.
      .def(
          "add_rows",
          [](MonitoredSolver& self, const Problem& part) {
            self.idle().add_rows(part.constraints, part.rows, part.row_names);
          },
          without_gil)
      .def(
          "add_columns",
          [](MonitoredSolver& self, const Problem& part) {
            self.idle().add_columns(part.constraints, part.objective, part.variables, part.column_names);
          },
          without_gil)
      .def("remove_rows", with_arrays(&Solver::remove_rows))
      .def("remove_columns", with_arrays(&Solver::remove_columns))
      .def("update_coefficients",
           [](MonitoredSolver& self, nb::handle rows, nb::handle columns, nb::handle values) {
             const auto i = to_vector<std::int32_t>(rows), j = to_vector<std::int32_t>(columns);
             std::vector<Triplet> entries;
             for (const double value : to_vector<double>(values))
               entries.push_back({i.at(entries.size()), j.at(entries.size()), value});
             const WithoutGil released;
             self.idle().update_coefficients(entries);
           });

  module.def("solve_batch", [](const Problem& problem, std::size_t count, const nb::dict& tables,
                               const Options& options, Monitor& monitor) {
    std::vector<Scenario> scenarios(count);
    const auto fill = [&](const char* name, std::vector<double> Scenario::*member) {
      if (!tables.contains(name)) return;
      const auto table = nb::cast<nb::ndarray<const double, nb::ndim<2>, nb::c_contig>>(tables[name]);
      const std::size_t length = table.shape(1);
      for (std::size_t i = 0; i < count; ++i) {
        const double* row = table.data() + (table.shape(0) == count ? i * length : 0);
        (scenarios[i].*member).assign(row, row + length);
      }
    };
    fill("objective", &Scenario::objective);
    fill("variable_lower", &Scenario::variable_lower);
    fill("variable_upper", &Scenario::variable_upper);
    fill("row_lower", &Scenario::row_lower);
    fill("row_upper", &Scenario::row_upper);
    fill("constraints", &Scenario::constraints);
    fill("quadratic", &Scenario::quadratic);
    fill("primal_start", &Scenario::primal_start);
    fill("dual_start", &Scenario::dual_start);
    return monitor.run([&, watcher = &monitor] {
      monitor.log_problem(problem);
      return solve_batch(problem, scenarios, MonitoredSolver::report_to(watcher, options));
    });
  });

  module.def("verify", &verify, without_gil);
}

nb::list to_members(const std::vector<ConflictMember>& members) {
  nb::list list;
  for (const auto& [index, bound] : members) list.append(nb::make_tuple(index, report::bound_name(bound)));
  return list;
}

nb::tuple explain(const Problem& problem, const Solution& solution, const Options& options, bool irreducible,
                  Monitor& monitor) {
  const Conflict conflict = monitor.run([&, watcher = &monitor] {
    return find_conflict(problem, solution, MonitoredSolver::report_to(watcher, options),
                         irreducible ? ConflictSearch::irreducible : ConflictSearch::thin);
  });
  return nb::make_tuple(to_members(conflict.rows), to_members(conflict.variables), conflict.irreducible,
                        to_text(report::describe_conflict(problem, solution.status, conflict)));
}

nb::tuple survey_gpus() {
  const kernels::GpuSurvey survey = [] {
    const WithoutGil released;
    return kernels::survey_gpus();
  }();
  nb::list gpus, libraries;
  for (const kernels::GpuFacts& gpu : survey.gpus) {
    gpus.append(nb::make_tuple(gpu.ordinal, to_text(gpu.name), gpu.architecture, gpu.memory_bytes,
                               to_text(gpu.obstacle)));
  }
  for (const std::string& file : survey.missing_libraries) libraries.append(to_text(file));
  return nb::make_tuple(gpus, to_text(survey.obstacle), libraries, to_text(report::describe_gpus(survey)));
}

void bind_files(nb::module_& module) {
  module.def(
      "read_problem", [](nb::handle path, FileFormat format, std::int32_t sparse_order, Monitor& monitor) {
        const ReadOptions options{
            .format = format,
            .on_warning = [&](std::string_view warning) { monitor.on_message(Severity::warning, warning); },
            .on_progress =
                [&](double /*share*/) {
                  if (!monitor.poll_signals()) monitor.raise_kept();
                },
            .sparse_order = sparse_order};
        return monitor.run([&, file = to_bytes(path)] { return read_problem(file, options); });
      });
  module.def("write_problem", [](const Problem& problem, nb::handle path, FileFormat format) {
    const std::string file = to_bytes(path);
    const WithoutGil released;
    write_problem(problem, file, format);
  });
  module.def("read_solution", [](const Problem& problem, nb::handle path) {
    const std::string file = to_bytes(path);
    const WithoutGil released;
    return read_solution(problem, file);
  });
  module.def("write_solution", [](const Problem& problem, const Solution& solution, nb::handle path) {
    const std::string file = to_bytes(path);
    const WithoutGil released;
    write_solution(problem, solution, file);
  });
  module.def("write_basis", [](const Problem& problem, const Basis& basis, nb::handle path) {
    const std::string file = to_bytes(path);
    const WithoutGil released;
    write_basis(problem, basis, file);
  });
}

}  // namespace
}  // namespace halcone::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace halcone::python;
  nb::set_leak_warnings(false);  // What a daemon thread holds at exit is no leak of ours.
  nb::register_exception_translator(translate_error);
  bind_enumerations(module);
  bind_problem(module);
  bind_results(module);
  bind_options(module);
  bind_solving(module);
  bind_tables(module);
  bind_files(module);
  module.def("find_conflict", &explain);
  module.def("survey_gpus", &survey_gpus);
  module.def("version", &halcone::version);
}
