// What the host asks of a device that holds a batch, and what it hears back.
#pragma once

#include <cstdint>
#include <memory>

#include "kernels/batch/stream_memory.hpp"
#include "solver/accept/diagnosis.hpp"
#include "solver/backend/objective.hpp"
#include "solver/batch/thread_group_sweep.hpp"

namespace halcone::batch {

/// Where a scenario is in its loop. A launch may leave it at any stage but `checked` and `seeking_ray`.
enum class Stage : std::uint8_t {
  between_blocks,
  awaiting_iterations,  ///< The multivector kernels are to take its block's plain iterations.
  offers_point,
  checked,
  seeking_ray,
  offers_ray,
  stopped,
};

struct Report {
  Stage stage = Stage::between_blocks;
  bool dual_ray = false;  ///< which rays are on offer
  bool primal_ray = false;
  Status stopped_by = Status::numerical_error;
  int awaited_iterations = 0;
  std::int64_t iterations = 0;
  Symptoms symptoms;
};

enum class Command : std::uint8_t {
  prepare,  ///< Set up the template workspace that each new scenario copies, with any shared scales.
  begin,    ///< Take the inputs from the exchange, and iterate.
  resume,   ///< The awaited iterations have been taken, or the host has rejected the offer.
  fetch,    ///< Put a stored point in the exchange.
};

struct Order {
  std::int32_t slot = 0;
  Command command = Command::resume;
  Stored which = Stored::latest;
  Figures rejected;  ///< the host's figures for the point that it rejected
  ComponentwiseFigures rejected_componentwise;
};

/// The plain iterations that a scenario is waiting for the multivector kernels to take.
struct AwaitedIterations {
  Sweeps<PrimalStep<true>> sweeps;
  QuadraticStep quadratic;
  int first_offset;
  int count;
};

/// A batch's memory on the device. A slot holds one scenario at a time.
struct Slots {
  const Plan* plan = nullptr;
  double* workspaces = nullptr;  ///< the template workspace, and then one for each slot
  AwaitedIterations* awaited = nullptr;
  double* multivectors = nullptr;  ///< a pair for every 16 scenarios that iterate together

  // These are indexed by position in the latest launch, not by slot.
  Order* orders = nullptr;
  Report* reports = nullptr;
  double* exchange = nullptr;
};

/// A thread group for each order.
struct ThreadGroupTask {
  Slots slots;
  std::int64_t most_iterations = 0;  ///< A scenario pauses at the first check after this many.

  /// If this is not negative, the thread groups only project and finish the cones of the awaited iteration
  /// with this index.
  int multivector_step = -1;
  Factor factor = Factor::transposed;
};

/// A block for each tile and pair of multivectors. The orders name the slots, 16 to a pair.
struct MultivectorTask {
  static constexpr int threads = 256;
  static constexpr int pieces_per_block = threads / kernels::threads_per_multivector_row;
  static constexpr int tile_pitch = kernels::multivector_width + 1;  // padded to avoid bank conflicts
  static constexpr std::size_t scratch_bytes =
      sizeof(double) * kernels::MultivectorTile::most_rows * tile_pitch;

  enum class Kind : std::uint8_t {
    pieces,       ///< Multiply the pieces of long rows.
    sweep,        ///< Multiply, and finish the rows that are in no cone.
    gather,       ///< Copy the scenarios' state to the multivector,
    gather_cones  ///< or only the tiles that have cones.
  };

  Slots slots;
  Kind kind = Kind::sweep;
  Factor factor = Factor::transposed;
  int step = 0;
  int scenarios = 0;
};

/// Runs thread_group_task.hpp's and multivector_task.hpp's `perform`, in the order asked for.
class BatchDevice : public kernels::StreamMemory {
 public:
  virtual DeviceLimits limits() const = 0;
  virtual void run(const ThreadGroupTask& task, int thread_groups, const ThreadGroupShape& shape) = 0;
  virtual void run(const MultivectorTask& task, int blocks, int pairs) = 0;
};

/// The calling thread's current GPU. A null stream stands for the thread's own.
std::unique_ptr<BatchDevice> make_cuda_device(kernels::Stream stream);

}  // namespace halcone::batch
