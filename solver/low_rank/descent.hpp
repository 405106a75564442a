// Minimises the augmented Lagrangian over the factor, by preconditioned conjugate gradients. Along a line
// that function is a polynomial of degree 4, so each step goes to the line's exact minimum.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "solver/backend/backend.hpp"
#include "solver/low_rank/factored_form.hpp"
#include "solver/low_rank/processor.hpp"

namespace halcone::low_rank {

/// How far the point is from a solution, in the form's units.
struct Errors {
  double gradient = 0;   ///< relative to the factor, both in the preconditioner's norm
  double violation = 0;  ///< on the same scale
  double largest_violation = 0;
  double worth = 0;  ///< of the violations, in the objective
};

class Descent {
 public:
  /// The form and the processor must outlive it.
  Descent(const FactoredForm& form, Processor& processor);

  /// Roughly the nanoseconds that a step takes on one core.
  static double step_work(const FactoredForm& form, int rank);

  /// The factor's columns are a multiple of `strip_width`.
  void start_at(const std::vector<double>& factor, const std::vector<double>& multipliers, double penalty);

  /// Returns false if the function falls for ever along the line, or is not finite.
  bool step();

  /// Takes the estimates as the multipliers, and sets the penalty.
  void update_multipliers(double penalty);

  int rank() const { return operands_.rank; }
  double penalty() const { return operands_.penalty; }
  double objective() const { return objective_; }
  const Errors& errors() const { return errors_; }
  std::vector<double> factor() const { return fetch("factor"); }
  std::vector<double> estimates() const { return fetch("estimates"); }

  /// Everything that the next step depends on. `load` returns false, having changed nothing, if it does not
  /// fit.
  void store(NamedVectors& state);
  bool load(const NamedVectors& state);

 private:
  struct Array {
    double* Operands::*member;
    std::size_t size;
  };
  std::map<std::string, Array> lasting_arrays(int rank) const;
  std::vector<double> fetch(const std::string& name) const;
  std::vector<double*> scalars();

  template <class T>
  T* place(const std::vector<T>& values);
  Lists place_lists(const SparseMatrix& matrix);
  void place_neighbours();
  void lay_out(int rank);

  Sums run(Pass pass, double scalar = 0);
  double search_line(const Sums& from_costs, const Sums& at_start);
  void measure_afresh();
  void follow_step(double step, bool afresh);

  const FactoredForm& form_;
  Processor& processor_;
  bool has_inequalities_;
  Operands operands_{};
  Errors errors_;
  double objective_ = 0;
  double gradient_square_ = 0;  ///< in the preconditioner's norm
};

}  // namespace halcone::low_rank
