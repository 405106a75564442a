// The benchmark's layouts and inputs, and the checks of its results.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <halcone/cone.hpp>
#include <halcone/kernels/norms.hpp>

namespace halcone::bench {

/// Cones side by side, which also serve as the segments for norms.
struct Batch {
  std::string name;
  std::vector<Cone> cones;
  int entries = 0;
  int longest = 0;
  bool inside =
      false;  ///< Whether the input is inside the cones; otherwise it is outside them and their polars.

  std::vector<kernels::Segment> segments() const;
};

Batch uniform_batch(int count, int size);

/// Shuffled cones, with an equal share of about `entries` for each size.
Batch mixed_batch(int entries, std::span<const int> sizes, ConeKind kind);

template <class T>
void fill_input(const Batch& batch, T* values);

/// The largest error of any entry against a long-double reference, relative to the size of its cone's input.
double projection_error(const Batch& batch, const double* input, const double* output);

/// The largest relative error of any norm against a long-double reference.
template <class T>
double norm_error(const Batch& batch, kernels::SegmentNorm norm, const T* input, const T* results);

/// Remembers whether every result was accurate.
class Verdict {
 public:
  /// Returns `error`, having reported it if it exceeds `tolerance`.
  double check(const Batch& batch, const char* method, double error, double tolerance = 1e-12);
  bool passed() const { return passed_; }

 private:
  bool passed_ = true;
};

/// The median of up to `repeats` timings in seconds, after one to warm up. It stops early once the timings
/// add up to a tenth of a second.
template <class Time>
double median_seconds(int repeats, const Time& time) {
  std::vector<double> times;
  for (double spent = time(); times.empty() || (std::ssize(times) < repeats && spent < 0.1);) {
    spent += times.emplace_back(time());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace halcone::bench
