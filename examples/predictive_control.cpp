// Model-predictive control of a cart with limited force and speed. At each tick only the measured state
// changes, so one solver is updated and starts from its last plan.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <halcone/model.hpp>
#include <halcone/solver.hpp>

namespace {

constexpr int horizon = 30;
constexpr double tick = 0.1;
constexpr double top_speed = 2;

halcone::SparseMatrix diagonal(int size, double value) {
  std::vector<halcone::Triplet> entries(size);
  for (int i = 0; i < size; ++i) entries[i] = {i, i, value};
  return halcone::SparseMatrix::from_triplets(size, size, entries);
}

}  // namespace

int main() {
  halcone::Model model;
  const halcone::Variables position = model.add_variables("position", horizon + 1);
  const halcone::Variables speed = model.add_variables("speed", horizon + 1);
  const halcone::Variables force = model.add_variables("force", horizon, -1, 1);
  const auto now = [](const halcone::Variables& state) { return state.segment(0, horizon); };
  const auto next = [](const halcone::Variables& state) { return state.segment(1, horizon); };

  model.add_equations("motion", next(position) - now(position) - tick * now(speed));
  model.add_equations("thrust", next(speed) - now(speed) - tick * force);
  model.add_constraints("speed limit", next(speed), -top_speed, top_speed);
  const halcone::Block measured_position = model.add_equations("measured position", position[0]);
  const halcone::Block measured_speed = model.add_equations("measured speed", speed[0]);
  model.add_quadratic(position, diagonal(horizon + 1, 1));
  model.add_quadratic(speed, diagonal(horizon + 1, 0.5));
  model.add_quadratic(force, diagonal(horizon, 0.1));

  halcone::Solver solver(model.problem(), {.tolerance = 1e-6});
  std::vector<double> lower = solver.problem().rows.lower;
  std::vector<double> upper = solver.problem().rows.upper;

  double cart_position = -10;
  double cart_speed = 0;
  std::printf("%5s %9s %7s %7s %11s\n", "time", "position", "speed", "force", "iterations");
  for (int step = 0; step < 150; ++step) {
    measured_position.of(lower)[0] = measured_position.of(upper)[0] = cart_position;
    measured_speed.of(lower)[0] = measured_speed.of(upper)[0] = cart_speed;
    solver.update_row_bounds(lower, upper);
    const halcone::Solution plan = solver.solve();
    if (plan.status != halcone::Status::optimal || std::abs(cart_speed) > top_speed + 1e-3)
      return EXIT_FAILURE;

    const double push = force.of(plan.primal)[0];
    if (step % 10 == 0) {
      std::printf("%5.1f %9.4f %7.3f %7.3f %11lld\n", step * tick, cart_position, cart_speed, push,
                  static_cast<long long>(plan.iterations));
    }
    // The real cart has friction, of which the model knows nothing.
    cart_position += tick * cart_speed;
    cart_speed += tick * (push - 0.05 * cart_speed);
  }
  return std::abs(cart_position) < 1e-2 && std::abs(cart_speed) < 1e-2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
