// What the host asks of the teams that look after a batch whose data and answers stay on a device.
#pragma once

#include "solver/batch/judgement.hpp"
#include "solver/tables/structure.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone::tensors {

using batch::Field;

/// As in Python, where these tables come from, a bound of this magnitude is infinite unless it is an apex.
inline constexpr double infinite_from = 1e20;

/// What a scenario's data are found to be, from the best case to the worst.
enum class Finding : std::uint8_t {
  sound,
  nearly_convex,
  for_host,  ///< They are invalid, or only the host can tell what they mean.
};

struct Screening {
  Finding quadratic = Finding::sound;  ///< found only for scenario 0 if all share one Q
  Finding rest = Finding::sound;
};

/// Q's convexity is tested on the device if it has entries for at most this many variables.
inline constexpr int most_cholesky_order = 512;

struct Task {
  enum class Kind : std::uint8_t {
    screen,  ///< Check each scenario's data, and make its start its answer so far.
    pack,    ///< Write the solver's inputs to `exchange`.
    judge,   ///< Verify the points in `exchange`, and make them the answers so far.
  };

  Kind kind = Kind::screen;
  std::int64_t count = 0;
  const std::size_t* scenarios = nullptr;  ///< null for the first `count`
  tables::Structure structure;
  tables::Tables data;  ///< with the starts as the point
  tables::OutputTables answers;

  Screening* screenings = nullptr;
  const std::int32_t* quadratic_places = nullptr;  ///< each variable's number among those in Q, or −1
  std::int32_t quadratic_order = 0;                ///< how many those are

  double* exchange = nullptr;
  batch::ByField<std::int64_t> input_offsets;  ///< as in batch::Input
  std::int64_t input_size = 0;

  Tolerances tolerances{};
  Norm norm = Norm::l2;
  batch::Judgement* judgements = nullptr;

  int teams = 0;
  std::int64_t room_size = 0;  ///< of each team
  double* rooms = nullptr;
  double* team_exchange = nullptr;
};

/// Queues the task on the calling thread's current GPU.
void launch_on_gpu(const Task& task, const kernels::TeamLaunch& shape, kernels::Stream stream);

}  // namespace halcone::tensors
