// Paige and Saunders's MINRES on a Linearisation's equations. It needs only products, and can pause.
#pragma once

#include "solver/derivative/linearisation.hpp"

namespace halcone::implicit {

template <class Team>
class Minres {
 public:
  HALCONE_HOST_DEVICE Minres(const Linearisation<Team>& equations, tables::Room& room)
      : solution(room.take(equations.view.size)),
        spare(room.take(equations.view.size)),
        equations_(equations),
        basis_(room.take(equations.view.size)),
        last_basis_(room.take(equations.view.size)),
        direction_(room.take(equations.view.size)),
        last_direction_(room.take(equations.view.size)) {}

  /// Starts from 0, and will stop once the residual's norm is `aim`.
  HALCONE_HOST_DEVICE void start(const double* right, double right_norm, double aim) {
    equations_.view.for_each(equations_.view.size, [&](int i) {
      basis_[i] = right_norm > 0 ? right[i] / right_norm : 0;
      solution[i] = last_basis_[i] = direction_[i] = last_direction_[i] = 0;
    });
    residual_ = first_residual_ = right_norm;
    aim_ = aim;
  }

  HALCONE_HOST_DEVICE bool is_done() const { return at_least_squares || !(residual_ > aim_); }

  /// How many iterations it will have taken when it is done, at its rate so far.
  double expected_iterations() const {
    return static_cast<double>(iterations) * std::log(first_residual_ / aim_) /
           std::log(first_residual_ / residual_);
  }

  /// Iterates until it is done, or has taken `until` iterations in all.
  HALCONE_HOST_DEVICE void iterate(std::int64_t until) {
    for (; !is_done() && iterations < until; ++iterations) step();
  }

  double* solution;
  double* spare;  ///< free for the caller between iterations
  std::int64_t iterations = 0;

  /// The matrix takes the residual to nearly 0, so it is singular, and no solution has a smaller residual.
  bool at_least_squares = false;

 private:
  HALCONE_HOST_DEVICE void step() {
    const tables::ScenarioView<Team>& view = equations_.view;
    double *const v = basis_, *const next = spare, *const last = last_basis_;
    equations_.apply_coupling(v, next);
    const double alpha = view.team.sum(0, view.size, [=, beta = beta_, variables = view.variables](int i) {
      return v[i] * (next[i] += (i < variables ? v[i] : -v[i]) - beta * last[i]);
    });
    beta_ = std::sqrt(
        view.team.sum(0, view.size, [=](int i) { return kernels::square(next[i] -= alpha * v[i]); }));

    // The last rotation acts on the tridiagonal matrix's new column, and a new one clears the entry under it.
    const double above = cosine_ * pending_ + sine_ * alpha;
    const double on_diagonal = sine_ * pending_ - cosine_ * alpha;
    const double far_above = far_pending_;
    far_pending_ = sine_ * beta_;
    pending_ = -cosine_ * beta_;
    // The scales bring the matrix's norm near 1, and rounding keeps this ratio above about 10⁻⁸.
    constexpr double least_image = 1e-7;
    at_least_squares = std::hypot(on_diagonal, pending_) <= least_image;
    if (at_least_squares) return;
    const double pivot = std::hypot(on_diagonal, beta_);
    cosine_ = on_diagonal / pivot;
    sine_ = beta_ / pivot;
    const double length = cosine_ * residual_;
    residual_ *= sine_;

    double *const recent = direction_, *const older = last_direction_;
    view.for_each(view.size,
                  [=, x = solution, per_pivot = 1 / pivot, per_beta = beta_ > 0 ? 1 / beta_ : 0](int i) {
                    older[i] = (v[i] - above * recent[i] - far_above * older[i]) * per_pivot;
                    x[i] += length * older[i];
                    last[i] = next[i] * per_beta;
                  });
    direction_ = older;
    last_direction_ = recent;
    basis_ = last;
    last_basis_ = v;
  }

  const Linearisation<Team>& equations_;
  double *basis_, *last_basis_, *direction_, *last_direction_;
  double beta_ = 0, cosine_ = -1, sine_ = 0, pending_ = 0, far_pending_ = 0;
  double first_residual_ = 0, residual_ = 0, aim_ = 0;
};

}  // namespace halcone::implicit
