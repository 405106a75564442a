// What the host asks of the teams that differentiate a batch, and what it hears back.
#pragma once

#include <halcone/kernels/cuda.hpp>

#include "solver/tables/structure.hpp"

namespace halcone::implicit {

enum class Mode : std::uint8_t {
  forward,  ///< from changes of the data to those of the point
  reverse,  ///< from a loss's gradient in the point to its gradient in the data
};

struct Request {
  Mode mode = Mode::reverse;
  std::int64_t count = 0;
  tables::Tables data;   ///< with the solutions as the point; what is not given is the shared problem's
  tables::Tables given;  ///< what the mode starts from; what is not given is 0
  tables::OutputTables results;  ///< what it leads to
};

/// How one scenario's equations were solved.
struct Outcome {
  double residual = 0;  ///< relative to the right-hand side
  std::int32_t iterations = 0;
  bool at_kink = false;
  bool singular = false;
  bool unfinished = false;  ///< A limit stopped the iteration.
  bool factored = false;
};

/// A Request for a GPU's teams, with all that they need in its memory.
struct GpuTask {
  Request request;
  tables::Structure structure;
  double tolerance = 0;
  std::int64_t iteration_limit = 0;
  double seconds = 0;  ///< after which the teams stop iterating
  int teams = 0;
  std::int64_t room_size = 0;  ///< of each team
  double* rooms = nullptr;
  double* exchange = nullptr;
  Outcome* outcomes = nullptr;
};

/// Queues the task on the calling thread's current GPU.
void launch(const GpuTask& task, const kernels::TeamLaunch& shape, kernels::Stream stream);

}  // namespace halcone::implicit
