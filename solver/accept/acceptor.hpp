// Turns a back end's points and rays into answers, each verified on the user's own problem.
#pragma once

#include <optional>

#include "solver/accept/acceptance_state.hpp"
#include "solver/pdhg/iteration.hpp"
#include "solver/transform/formulation.hpp"

namespace halcone {

class Acceptor {
 public:
  Acceptor(const Formulation& formulation, Backend& backend, const Options& options);
  Acceptor(const Acceptor&) = delete;
  ~Acceptor();

  /// Adds the componentwise figures to the check if they are needed, and keeps its point if it is the best.
  void record(Check& check);

  /// Adds the componentwise figures of the back end's latest point to its check.
  void measure_componentwise(Check& check);

  /// Verifies the latest point if its figures make that worthwhile, and returns it if it is optimal.
  std::optional<Solution> try_point(const Check& check);

  /// Searches for a certificate if one is due.
  std::optional<Solution> try_rays(const Check& check);

  /// Returns a point of the working problem as the answer, if it is optimal.
  std::optional<Solution> verify(Point point) const;

  /// A point of the working problem as a Solution, which is optimal only if it earns that.
  Solution judged(Point working_point) const;

  /// Keeps a point that is not the back end's, in case it stays the best.
  void offer(const Solution& solution);

  /// The best point so far. Its status is `reason`, unless it proves to be optimal. Measuring it may take
  /// `seconds`.
  Solution best(Status reason, double seconds = infinity);

  /// The time that it has spent on testing points and rays.
  double seconds() const { return seconds_; }
  Point best_point();
  Point best_point_of_pdhg() { return formulation_.to_original(backend_.download(Stored::best)); }
  bool has_offer() const { return offered_.has_value(); }

  /// Whether the working problem's answers keep failing on the original.
  bool transforms_failed() const {
    return formulation_.can_drop_transforms() && state.rejections >= Parameters::rejections_to_drop_presolve;
  }

  const Tolerances tolerances;
  const double nonzeros;  ///< of the original problem, over all ranks
  /// Roughly the iterations that take as long as heavy work on the host; 0 on a CPU.
  const double host_delay;
  AcceptanceState state;

 private:
  void find_floors_ahead(double iterations);

  const Formulation& formulation_;
  Backend& backend_;
  const Options& options_;
  bool floors_are_costly_;
  std::optional<double> objective_floor_;  ///< set once the back end has the floors
  std::optional<Solution> offered_;
  mutable double seconds_ = 0;
};

}  // namespace halcone
