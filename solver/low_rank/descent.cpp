#include "solver/low_rank/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/control/stored_scalars.hpp"
#include "solver/low_rank/quartic.hpp"

namespace halcone::low_rank {
namespace {

const std::string key_prefix = "low rank ";

/// A constraint's penalty follows the costs around its nodes, so that a few huge costs do not set all the
/// penalties.
std::vector<double> penalty_weights(const FactoredForm& form) {
  constexpr double least_share = 0.1;  // of a typical node's costs
  std::vector<double> node_costs(form.nodes);
  for (std::int32_t e = 0; e < form.entries(); ++e) {
    for (const std::int32_t node : {form.first_nodes[e], form.second_nodes[e]})
      node_costs[node] += form.costs[e] * form.costs[e];
  }
  std::vector<double> priced = node_costs;
  std::erase(priced, 0.0);
  const auto middle = priced.begin() + std::ssize(priced) / 2;
  std::ranges::nth_element(priced, middle);
  const double least = least_share * (priced.empty() ? 1 : std::sqrt(*middle));

  const SparseMatrix& matrix = form.constraints;
  std::vector<double> weights(matrix.rows, least);
  for (std::int32_t e = 0; e < form.entries(); ++e) {
    const double around =
        std::sqrt(std::min(node_costs[form.first_nodes[e]], node_costs[form.second_nodes[e]]));
    for (std::int64_t k = matrix.column_starts[e]; k < matrix.column_starts[e + 1]; ++k)
      weights[matrix.row_indices[k]] += around * matrix.values[k] * matrix.values[k];
  }
  return weights;
}

}  // namespace

Descent::Descent(const FactoredForm& form, Processor& processor)
    : form_(form), processor_(processor), has_inequalities_(form.lower != form.upper) {}

double Descent::step_work(const FactoredForm& form, int rank) {
  return 2000 + (form.entries() + 1.5 * form.nodes) * (8 + 0.6 * rank) +
         4.0 * static_cast<double>(form.constraints.nonzeros()) + 12.0 * form.constraints.rows;
}

template <class T>
T* Descent::place(const std::vector<T>& values) {
  void* const placed = processor_.allocate(values.size() * sizeof(T));
  processor_.copy(placed, values.data(), values.size() * sizeof(T));
  return static_cast<T*>(placed);
}

Lists Descent::place_lists(const SparseMatrix& matrix) {
  return {place(std::vector<std::int32_t>(matrix.column_starts.begin(), matrix.column_starts.end())),
          place(matrix.row_indices), place(matrix.values)};
}

void Descent::place_neighbours() {
  std::vector<std::int32_t> starts(form_.nodes + 1);
  const auto for_each_end = [&](const auto& visit) {
    for (std::int32_t e = form_.entries() - 1; e >= 0; --e) {
      const std::int32_t first = form_.first_nodes[e], second = form_.second_nodes[e];
      visit(first, second, e);
      if (first != second) visit(second, first, e);
    }
  };
  for_each_end([&](std::int32_t node, std::int32_t, std::int32_t) { ++starts[node]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> others(starts.back()), entries(starts.back());
  for_each_end([&](std::int32_t node, std::int32_t other, std::int32_t e) {
    others[--starts[node]] = other;
    entries[starts[node]] = e;
  });
  operands_.neighbours = {place(starts), place(others), nullptr};
  operands_.neighbour_entries = place(entries);
}

std::map<std::string, Descent::Array> Descent::lasting_arrays(int rank) const {
  const std::size_t nodes = form_.nodes, rows = form_.lower.size();
  return {{"factor", {&Operands::factor, nodes * rank}},
          {"direction", {&Operands::direction, nodes * rank}},
          {"preconditioned", {&Operands::preconditioned, nodes * rank}},
          {"tangential", {&Operands::tangential, nodes}},
          {"radial", {&Operands::radial, nodes}},
          {"activities", {&Operands::activities, rows}},
          {"multipliers", {&Operands::multipliers, rows}},
          {"estimates", {&Operands::estimates, rows}}};
}

void Descent::lay_out(int rank) {
  processor_.release();
  operands_ = {.rank = rank,
               .first_nodes = place(form_.first_nodes),
               .second_nodes = place(form_.second_nodes),
               .costs = place(form_.costs),
               .lower = place(form_.lower),
               .upper = place(form_.upper),
               .weights = place(penalty_weights(form_)),
               .rows = place_lists(transposed(form_.constraints)),
               .columns = place_lists(form_.constraints)};
  place_neighbours();
  const auto zeros = [&](std::size_t size) { return place(std::vector<double>(size)); };
  for (const auto& [name, array] : lasting_arrays(rank)) operands_.*array.member = zeros(array.size);
  operands_.gradient = zeros(std::size_t{1} * form_.nodes * rank);
  for (double** array : {&operands_.entry_slopes, &operands_.entry_bends, &operands_.reduced_costs})
    *array = zeros(form_.entries());
  for (double** array : {&operands_.slopes, &operands_.bends}) *array = zeros(form_.lower.size());
}

std::vector<double> Descent::fetch(const std::string& name) const {
  const Array array = lasting_arrays(rank()).at(name);
  std::vector<double> values(array.size);
  processor_.copy(values.data(), operands_.*array.member, values.size() * sizeof(double));
  return values;
}

Sums Descent::run(Pass pass, double scalar) {
  operands_.scalar = scalar;
  const auto nonzeros = static_cast<double>(form_.constraints.nonzeros());
  const int entries = form_.entries(), rows = form_.constraints.rows;
  switch (pass) {
    case Pass::multiply_entries: return processor_.run(pass, operands_, rows, 2 * nonzeros + 5.0 * rows);
    case Pass::model_line:
    case Pass::move_constraints: return processor_.run(pass, operands_, rows, 5.0 * rows);
    case Pass::price_entries: return processor_.run(pass, operands_, entries, nonzeros + 2.0 * entries);
    default:
      return processor_.run(pass, operands_, pass == Pass::multiply_rows ? entries : form_.nodes,
                            step_work(form_, rank()) / 3);
  }
}

void Descent::start_at(const std::vector<double>& factor, const std::vector<double>& multipliers,
                       double penalty) {
  lay_out(static_cast<int>(factor.size() / form_.nodes));
  processor_.copy(operands_.factor, factor.data(), factor.size() * sizeof(double));
  processor_.copy(operands_.estimates, multipliers.data(), multipliers.size() * sizeof(double));
  update_multipliers(penalty);
}

void Descent::update_multipliers(double penalty) {
  operands_.penalty = penalty;
  processor_.copy(operands_.multipliers, operands_.estimates, form_.lower.size() * sizeof(double));
  measure_afresh();
  follow_step(0, true);
}

/// Clears the rounding errors that steps have left in the activities. With the factor as the direction, the
/// changes of second order are the values themselves.
void Descent::measure_afresh() {
  double* const direction = std::exchange(operands_.direction, operands_.factor);
  objective_ = run(Pass::multiply_rows).terms[2];
  run(Pass::multiply_entries);
  operands_.direction = direction;
  processor_.copy(operands_.activities, operands_.bends, form_.lower.size() * sizeof(double));
}

bool Descent::step() {
  const Sums from_costs = run(Pass::multiply_rows);
  const double step = search_line(from_costs, run(Pass::multiply_entries));
  if (!std::isfinite(step)) return false;
  objective_ += step * (from_costs.terms[1] + step * from_costs.terms[2]);
  run(Pass::move_factor, step);
  follow_step(step, step == 0);
  return std::isfinite(errors_.gradient + errors_.violation);
}

/// With inequalities the polynomial changes along the line, so it is found again at each step that is tried.
double Descent::search_line(const Sums& from_costs, const Sums& at_start) {
  constexpr int refinements = 4;
  constexpr int most_tries = 60;
  const auto line_with = [&](const Sums& from_constraints) {
    Quartic line;
    for (int k = 0; k < Sums::count; ++k)
      line.coefficients[k] = from_costs.terms[k] + from_constraints.terms[k];
    return line;
  };
  double step = line_with(at_start).best_step();
  if (!has_inequalities_) return step;

  double best = 0, least = 0, below = 0, above = infinity;
  for (int tries = 0; tries < most_tries && (tries < refinements || best == 0); ++tries) {
    if (!(step > below && step < above))
      step = above < infinity ? 0.5 * (below + above) : std::max(4 * below, 1.0);
    const Quartic line = line_with(run(Pass::model_line, step));
    const double value = line.at(step);
    (line.slope_at(step) < 0 && value < least ? below : above) = step;
    if (value < least) {
      least = value;
      best = step;
    }
    const double next = line.best_step();
    if (std::fabs(next - step) <= 1e-3 * step && best == step) break;
    step = next;
  }
  return best;
}

/// The direction is Polak and Ribière's. It starts `afresh` from the gradient when the function has changed.
void Descent::follow_step(double step, bool afresh) {
  const Sums violations = run(Pass::move_constraints, step);
  run(Pass::price_entries);
  if (afresh) run(Pass::measure_curvature);
  const Sums gradient = run(Pass::find_gradient);
  const double share = (gradient.terms[0] - gradient.terms[1]) / gradient_square_;
  run(Pass::turn, afresh || !(share > 0) ? 0 : share);
  gradient_square_ = gradient.terms[0];
  errors_ = {std::sqrt(std::max(gradient.terms[0], 0.0) / gradient.terms[2]),
             std::sqrt(violations.terms[0] / gradient.terms[2]), violations.largest, violations.terms[1]};
}

std::vector<double*> Descent::scalars() {
  return {&operands_.penalty,         &objective_,   &gradient_square_, &errors_.gradient, &errors_.violation,
          &errors_.largest_violation, &errors_.worth};
}

void Descent::store(NamedVectors& state) {
  for (const auto& [name, array] : lasting_arrays(rank())) state[key_prefix + name] = fetch(name);
  StoredScalars{key_prefix + "descent", scalars()}.store(state);
}

bool Descent::load(const NamedVectors& state) {
  const StoredScalars stored{key_prefix + "descent", scalars()};
  if (!stored.is_in(state) || !state.contains(key_prefix + "factor")) return false;
  const auto rank = static_cast<int>(state.at(key_prefix + "factor").size() / form_.nodes);
  if (rank == 0 || rank % strip_width != 0) return false;
  for (const auto& [name, array] : lasting_arrays(rank)) {
    if (!state.contains(key_prefix + name) || state.at(key_prefix + name).size() != array.size) return false;
  }
  lay_out(rank);
  for (const auto& [name, array] : lasting_arrays(rank))
    processor_.copy(operands_.*array.member, state.at(key_prefix + name).data(), array.size * sizeof(double));
  stored.load(state);
  return true;
}

}  // namespace halcone::low_rank
