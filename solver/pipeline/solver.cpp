// The public Solver: it owns the problem and the options, and tells the Pipeline when they change.
#include <algorithm>
#include <utility>

#include <halcone/solver.hpp>

#include "solver/core/edits.hpp"
#include "solver/core/fingerprint.hpp"
#include "solver/pipeline/local_platform.hpp"
#include "solver/pipeline/pipeline.hpp"

namespace halcone {
namespace {

/// Overwrites in place, so that views of the problem stay valid. Returns whether anything changed.
bool overwrite(std::vector<double>& stored, std::span<const double> given) {
  if (std::ranges::equal(stored, given)) return false;
  std::ranges::copy(given, stored.begin());
  return true;
}

}  // namespace

class Solver::Impl {
 public:
  Impl(Problem problem, Options options) : problem_(std::move(problem)), options_(std::move(options)) {
    validate(options_);
    const auto start = Clock::now();
    validate_any_structure(problem_, options_.threads);
    validate_magnitudes(problem_, options_.threads);
    pipeline_.reserve_time(seconds_since(start));
    platform_.convexity = validate_convexity(problem_);
    const double seconds = seconds_since(start);
    pipeline_.note_preparation({.total = seconds, .validate = seconds});
  }

  /// For every call that changes the solver.
  Impl& idle() {
    pipeline_.require_idle();
    return *this;
  }

  /// For every call that changes the matrix.
  const Problem& editable() {
    refuse_sparse_matrices(idle().problem_);
    return problem_;
  }

  Pipeline& pipeline() { return pipeline_; }

  void resume(Checkpoint checkpoint) {
    if (checkpoint.fingerprint != fingerprint(problem_))
      throw InvalidInput("the checkpoint belongs to another problem");
    require_size("the checkpoint's primal vector", checkpoint.primal.size(), problem_.variables.size());
    require_size("the checkpoint's dual vector", checkpoint.dual.size(), problem_.rows.size());
    pipeline_.resume(std::move(checkpoint));
  }

  void update_objective(std::span<const double> objective) {
    validate_objective(objective, problem_.variables.size());
    if (!overwrite(problem_.objective, objective)) return;
    platform_.presolve.note_new_costs();
    pipeline_.note_new_data();
  }

  void update_bounds(const char* entry, Domain Problem::*side, std::span<const double> lower,
                     std::span<const double> upper) {
    Domain& domain = problem_.*side;
    if (lower.empty()) lower = domain.lower;
    if (upper.empty()) upper = domain.upper;
    validate_bounds(entry, domain, lower, upper);
    // `upper` may be a view of the lower bounds that are about to be overwritten.
    const std::vector<double> new_upper(upper.begin(), upper.end());
    const bool lower_changed = overwrite(domain.lower, lower);
    if (!overwrite(domain.upper, new_upper) && !lower_changed) return;
    platform_.presolve.note_new_bounds();
    pipeline_.note_new_data();
  }

  /// `rows` and `columns` are the old indices of the changed problem's first ones. Any others are new.
  void replace_problem(Problem changed, Indices rows, Indices columns) {
    const Point& old = pipeline_.start();
    Point start;
    if (!old.primal.empty() || !old.dual.empty()) {
      start = {picked(old.primal, columns), picked(old.dual, rows)};
      start.primal.resize(changed.variables.size());
      start.dual.resize(changed.rows.size());
    }
    pipeline_.note_new_matrix(std::move(start));
    platform_.presolve.forget();
    problem_ = std::move(changed);
  }

  /// For a problem that has all of the present rows and columns first.
  void extend_problem(Problem changed) {
    replace_problem(std::move(changed), indices_without("row", problem_.rows, {}),
                    indices_without("variable", problem_.variables, {}));
  }

  void remove(Indices removed_rows, Indices removed_columns) {
    const std::vector<std::int32_t> rows = indices_without("row", editable().rows, removed_rows);
    const std::vector<std::int32_t> columns =
        indices_without("variable", problem_.variables, removed_columns);
    if (removed_rows.empty() && removed_columns.empty()) return;
    replace_problem(part_of(problem_, rows, columns), rows, columns);
  }

  void set_options(Options options) {
    validate(options);
    const bool moves = options.device != options_.device || options.gpu != options_.gpu;
    const bool runs_differently =
        platform_.gpu() >= 0 ? options.stream != options_.stream || options.products != options_.products
                             : options.threads != options_.threads;
    if (moves || runs_differently) pipeline_.drop_backend();
    if (moves) platform_.device.reset();
    if ((moves || options.method != options_.method) && platform_.formulation().presolve_is_deferred)
      platform_.presolve.forget();
    if (options.presolve != options_.presolve) {
      pipeline_.drop_presolve();
      platform_.presolve.forget();
    }
    if (Tolerances::from(options) != Tolerances::from(options_) || options.norm != options_.norm)
      pipeline_.note_new_tolerances();
    options_ = std::move(options);
  }

  const Options& options() const { return options_; }
  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
  Options options_;
  LocalPlatform platform_{problem_, options_};
  Pipeline pipeline_{platform_, options_};
};

Solver::Solver(Problem problem, Options options)
    : impl_(std::make_unique<Impl>(std::move(problem), std::move(options))) {}
Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

Solution Solver::solve() { return impl_->pipeline().solve(); }
void Solver::warm_start(std::span<const double> primal, std::span<const double> dual) {
  impl_->pipeline().warm_start(primal, dual);
}
void Solver::resume(Checkpoint checkpoint) { impl_->idle().resume(std::move(checkpoint)); }
void Solver::update_objective(std::span<const double> objective) {
  impl_->idle().update_objective(objective);
}
void Solver::update_variable_bounds(std::span<const double> lower, std::span<const double> upper) {
  impl_->idle().update_bounds("variable", &Problem::variables, lower, upper);
}
void Solver::update_row_bounds(std::span<const double> lower, std::span<const double> upper) {
  impl_->idle().update_bounds("row", &Problem::rows, lower, upper);
}
void Solver::add_rows(const SparseMatrix& entries, const Domain& rows, const Names& names) {
  impl_->extend_problem(with_rows(impl_->editable(), entries, rows, names));
}
void Solver::add_columns(const SparseMatrix& entries, std::span<const double> objective,
                         const Domain& variables, const Names& names) {
  impl_->extend_problem(with_columns(impl_->editable(), entries, objective, variables, names));
}
void Solver::remove_rows(std::span<const std::int32_t> rows) { impl_->remove(rows, {}); }
void Solver::remove_columns(std::span<const std::int32_t> columns) { impl_->remove({}, columns); }
void Solver::update_coefficients(std::span<const Triplet> entries) {
  impl_->extend_problem(with_coefficients(impl_->editable(), entries));
}
void Solver::set_options(Options options) { impl_->idle().set_options(std::move(options)); }
const Options& Solver::options() const { return impl_->options(); }
const Problem& Solver::problem() const { return impl_->problem(); }

const char* version() { return HALCONE_VERSION; }

}  // namespace halcone
