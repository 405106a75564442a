// Options by name, and callbacks.
#include <charconv>
#include <cmath>
#include <functional>
#include <limits>

#include "capi/boundary.hpp"

using namespace halcone;
using namespace halcone::capi;

namespace {

struct Settings {
  Options options;
  bool crossover;
  std::optional<ConflictSearch> conflict;
};

/// An option's value, as it was given.
struct Given {
  const std::string& option;
  const std::string& text;

  double number() const {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
      refuse("{} must be a number, not '{}'", option, text);
    return value;
  }

  /// A number past the type's range stands for its end.
  template <class Integer>
  Integer whole() const {
    const double value = number();
    if (value != std::floor(value)) refuse("{} must be a whole number, not {}", option, text);
    using Limits = std::numeric_limits<Integer>;
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
  }

  template <class Choice>
  Choice among(const std::map<std::string, Choice>& choices) const {
    return look_up((option + " setting").c_str(), choices, text);
  }

  bool flag() const { return among<bool>({{"0", false}, {"1", true}, {"false", false}, {"true", true}}); }
};

void set_option(Settings& settings, const std::string& option, const std::string& text) {
  Options& options = settings.options;
  const Given given{option, text};
  const std::map<std::string, std::function<void()>> setters{
      {"tolerance", [&] { options.tolerance = given.number(); }},
      {"feasibility_tolerance", [&] { options.feasibility_tolerance = given.number(); }},
      {"gap_tolerance", [&] { options.gap_tolerance = given.number(); }},
      {"time_limit", [&] { options.time_limit = given.number(); }},
      {"iteration_limit", [&] { options.iteration_limit = given.whole<std::int64_t>(); }},
      {"gpu", [&] { options.gpu = given.whole<int>(); }},
      {"threads", [&] { options.threads = given.whole<int>(); }},
      {"presolve", [&] { options.presolve = given.flag(); }},
      {"crossover", [&] { settings.crossover = given.flag(); }},
      {"norm",
       [&] {
         options.norm = given.among<Norm>({{"l2", Norm::l2}, {"inf", Norm::infinity}});
       }},
      {"device",
       [&] {
         options.device =
             given.among<Device>({{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}});
       }},
      {"criterion",
       [&] {
         options.criterion = given.among<Criterion>(
             {{"componentwise", Criterion::componentwise}, {"normwise", Criterion::normwise}});
       }},
      {"method",
       [&] {
         options.method = given.among<Method>({{"auto", Method::automatic},
                                               {"pdhg", Method::pdhg},
                                               {"interior-point", Method::interior_point},
                                               {"low-rank", Method::low_rank}});
       }},
      {"products",
       [&] {
         options.products = given.among<Products>(
             {{"auto", Products::automatic}, {"fused", Products::fused}, {"cusparse", Products::cusparse}});
       }},
      {"conflict", [&] {
         settings.conflict =
             given.among<std::optional<ConflictSearch>>({{"none", std::nullopt},
                                                         {"thin", ConflictSearch::thin},
                                                         {"irreducible", ConflictSearch::irreducible}});
       }}};
  look_up("option", setters, option)();
}

template <class Change>
halcone_code change_settings(halcone_solver* handle, const Change& change) {
  return guarded([&] {
    Solver& solver = idle_solver(handle);
    Settings settings{solver.options(), handle->crossover, handle->conflict};
    change(settings);
    solver.set_options(std::move(settings.options));
    handle->crossover = settings.crossover;
    handle->conflict = settings.conflict;
  });
}

}  // namespace

halcone_code halcone_solver_set_number(halcone_solver* solver, const char* option, double value) {
  return change_settings(solver, [&](Settings& settings) {
    set_option(settings, required_text("the option's name", option), fmt::to_string(value));
  });
}

halcone_code halcone_solver_set_text(halcone_solver* solver, const char* option, const char* value) {
  return change_settings(solver, [&](Settings& settings) {
    set_option(settings, required_text("the option's name", option),
               required_text("the option's value", value));
  });
}

halcone_code halcone_solver_on_progress(halcone_solver* solver, halcone_progress_callback callback,
                                        void* data) {
  return change_settings(solver, [&](Settings& settings) {
    settings.options.on_progress = nullptr;
    if (!callback) return;
    settings.options.on_progress = [callback, data](const Progress& now) {
      const halcone_progress progress{
          now.iterations,    now.seconds, now.primal_objective, now.dual_objective, now.primal_residual,
          now.dual_residual, now.gap};
      return callback(&progress, data) == 0;
    };
  });
}

halcone_code halcone_solver_on_message(halcone_solver* solver, halcone_message_callback callback,
                                       void* data) {
  return change_settings(solver, [&](Settings& settings) {
    settings.options.on_message = nullptr;
    if (!callback) return;
    settings.options.on_message = [callback, data](Severity severity, std::string_view message) {
      callback(severity == Severity::warning ? 1 : 0, std::string(message).c_str(), data);
    };
  });
}
