// Burer and Monteiro's low-rank method. This decides, between steps of the descent, when to update the
// multipliers, raise the penalty, widen the factor, have the point verified, and give up.
#pragma once

#include "solver/control/stored_scalars.hpp"
#include "solver/low_rank/descent.hpp"

namespace halcone::low_rank {

class AugmentedLagrangian {
 public:
  /// The form and the processor must outlive it.
  AugmentedLagrangian(const FactoredForm& form, Processor& processor)
      : form_(form), descent_(form, processor) {}

  static int first_rank(const FactoredForm& form);

  /// Starts from a factor of fixed pseudo-random numbers.
  void start();

  /// Goes on from a stored state, or returns false if it does not fit. If the data are not the `same`, only
  /// the point is kept.
  bool resume(const NamedVectors& state, bool same);
  void store(NamedVectors& state);

  /// Returns false if the method has failed.
  bool step();

  /// Whether the point may meet this tolerance.
  bool is_worth_verifying(double tolerance) const;

  /// For a point whose worst figure was `excess` times its tolerance.
  void note_rejection(double excess, double tolerance);

  Point point() const { return form_.to_point(descent_.factor(), descent_.rank(), descent_.estimates()); }
  const Descent& descent() const { return descent_; }

  /// Whether it has used up these modelled nanoseconds, or is clearly going to.
  bool exceeds(double budget) const;

 private:
  struct State {
    double steps = 0, work = 0;
    double last_update = 0;  ///< of the multipliers, in steps
    double violation_at_update = infinity;
    double gradient_target = infinity;  ///< for the next update
    double milestone = infinity;        ///< the error when it last halved
    double last_progress = 0;
    double caution = 1;  ///< how far under the tolerance the error must be for a verification
    double raises = 0;   ///< of the penalty, in a row
  };

  StoredScalars scalars();
  double error() const;
  bool update_is_due() const;
  void update_multipliers();
  bool widen_if_fuller_than(double share);

  const FactoredForm& form_;
  Descent descent_;
  State state_;
};

}  // namespace halcone::low_rank
