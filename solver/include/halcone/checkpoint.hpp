#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace halcone {

/// A solve in progress, from which Solver::resume continues.
struct Checkpoint {
  std::uint64_t fingerprint = 0;  ///< Identifies the problem's data; names play no part.
  std::int64_t iterations = 0;

  /// The best point so far, on the problem as given. A solver that cannot use `state`, because its release or
  /// its presolve option differs, continues from this point instead.
  std::vector<double> primal;
  std::vector<double> dual;

  /// The method's own state. Its keys are not part of the interface.
  std::map<std::string, std::vector<double>> state;

  friend bool operator==(const Checkpoint&, const Checkpoint&) = default;
};

}  // namespace halcone
