// The CPU's divisible team (tiers.hpp). One thread runs the caller's code, and shares long loops with others.
#pragma once

#include <algorithm>

#include "kernels/batch/square_algebra.hpp"
#include "kernels/batch/tiers.hpp"
#include "kernels/cones/team.hpp"
#include "kernels/cpu/threads.hpp"

namespace halcone::kernels {

/// One thread, which may call on others for dense products.
struct HostPart : SoloTeam {
  int threads = 1;

  static bool leads() { return true; }

  /// Four running totals keep an addition from waiting for the last.
  template <class F, class Combine>
  double reduce(int begin, int end, const F& f, Combine combine) const {
    constexpr int lanes = 4;
    constexpr int least_length = 4 * lanes;
    double total = Combine::identity;
    if (end - begin >= least_length) {
      double of_lane[lanes] = {total, total, total, total};
      for (; end - begin >= lanes; begin += lanes) {
        for (int lane = 0; lane < lanes; ++lane)
          of_lane[lane] = combine(of_lane[lane], static_cast<double>(f(begin + lane)));
      }
      total = combine(combine(of_lane[0], of_lane[1]), combine(of_lane[2], of_lane[3]));
    }
    for (; begin < end; ++begin) total = combine(total, static_cast<double>(f(begin)));
    return total;
  }

  template <class F>
  double sum(int begin, int end, const F& f) const {
    return reduce(begin, end, f, Sum{});
  }
};

void multiply_squares(const HostPart& part, int order, SquareFactor left, SquareFactor right,
                      double* product);
void decompose_symmetric(const HostPart& part, int order, double* matrix, double* values, double* vectors);

class HostTeam : public TeamReductions<HostTeam> {
 public:
  HostTeam() = default;
  explicit HostTeam(int threads) : threads_(threads) {}

  template <class F>
  void for_each(int begin, int end, const F& f) const {
    for_each_piece(begin, end, piece_length,
                   [&](int first, int last) { SoloTeam{}.for_each(first, last, f); });
  }

  /// The pieces do not depend on the number of threads, and so neither does the result.
  template <class F, class Combine>
  double reduce(int begin, int end, const F& f, Combine combine) const {
    constexpr int most_pieces = 64;
    const int length = std::max(piece_length, (end - begin) / most_pieces + 1);
    double of_piece[most_pieces];
    for_each_piece(begin, end, length, [&](int first, int last) {
      of_piece[(first - begin) / length] = HostPart{}.reduce(first, last, f, combine);
    });
    return SoloTeam{}.reduce(
        0, count_pieces(begin, end, length), [&](int piece) { return of_piece[piece]; }, combine);
  }

  template <class F>
  void for_each_item(const Tiers& tiers, const F& f) const {
    constexpr std::array<int, Tiers::count> items_in_piece{piece_length / 4, piece_length / 32, 32, 1,
                                                           1 << 30};
    for (int tier = 0; tier < Tiers::count; ++tier) {
      const HostPart part{{}, tier + 1 == Tiers::count ? threads_ : 1};
      for_each_piece(tiers.starts[tier], tiers.starts[tier + 1], items_in_piece[tier],
                     [&](int first, int last) {
                       for (int k = first; k < last; ++k) f(part, tiers.items[k]);
                     });
    }
  }

  void sync() const {}
  static bool leads() { return true; }

 private:
  static constexpr int piece_length = 8192;

  static int count_pieces(int begin, int end, int length) {
    return end > begin ? (end - begin - 1) / length + 1 : 0;
  }

  template <class F>
  void for_each_piece(int begin, int end, int length, const F& f) const {
    const auto run = [&](int piece) {
      const int first = begin + piece * length;
      f(first, first + std::min(length, end - first));
    };
    run_pieces(count_pieces(begin, end, length), ShareWork(&run));
  }

  void run_pieces(int pieces, ShareWork work) const;

  int threads_ = 1;
};

}  // namespace halcone::kernels
