#pragma once

#include <cstdint>
#include <functional>

namespace halcone::io {

/// The threads that reading or writing uses for an option of `threads`, where 0 means every core.
int usable_threads(int threads);

/// Calls `work(begin, end)` on the ranges of `grain` items that make up [0, count). One range starts no
/// thread.
void for_ranges(std::int64_t count, std::int64_t grain, int threads,
                const std::function<void(std::int64_t, std::int64_t)>& work);

/// A stream of jobs. Each has a slot, from 0 to pipeline_slots − 1 in rotation, until it is committed.
struct Pipeline {
  std::function<bool(int slot)> take;    ///< One at a time, in order. False if no job is left.
  std::function<void(int slot)> work;    ///< Many at a time.
  std::function<bool(int slot)> commit;  ///< One at a time, in order. False abandons the later jobs.
};

inline int pipeline_slots(int threads) { return 3 * threads; }

/// Overlaps the three stages. An exception from any of them stops the rest, and is thrown again here.
void run_pipeline(const Pipeline& pipeline, int threads);

}  // namespace halcone::io
