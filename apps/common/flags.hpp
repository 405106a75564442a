// Flags that both programs have, and numbers as people type them.
#pragma once

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <map>
#include <sstream>
#include <string>

#include <halcone/options.hpp>

#include "apps/common/console.hpp"

namespace halcone::apps {

/// The numbers that a flag takes.
struct NumberKind {
  const char* placeholder;
  const char* description;
  long double least;
  long double most;
  bool whole = false;
};

inline constexpr NumberKind tolerances{"T", "a positive number such as 1e-6",
                                       std::numeric_limits<double>::min(),
                                       std::numeric_limits<double>::max()};
inline constexpr NumberKind durations{"SECONDS", "a number of seconds, 0 or more", 0,
                                      std::numeric_limits<double>::infinity()};
inline constexpr NumberKind counts{"N", "a whole number from 0 to 2^63 - 1", 0,
                                   std::numeric_limits<std::int64_t>::max(), true};
inline constexpr NumberKind matrix_orders{"N", "a whole number from 1 to 65536", 1, 65536, true};
inline constexpr NumberKind thread_counts{"N", "a whole number from 0 to 1024", 0, 1024, true};

/// CLI11's own conversions would take "nan" and "", read 010 as 8, and refuse a count of 1e6.
template <class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target, const NumberKind& kind,
                        const std::string& help) {
  const auto store = [&target, name, kind](const std::string& text) {
    char* end = nullptr;
    const long double value = std::strtold(text.c_str(), &end);
    const bool in_range = value >= kind.least && value <= kind.most;
    if (text.empty() || *end != '\0' || !in_range || (kind.whole && value != std::floor(value))) {
      throw CLI::ValidationError(name, fmt::format("'{}' is not {}", text, kind.description));
    }
    target = static_cast<Target>(value);
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(kind.placeholder);
}

template <class Target, class Choice = Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  const auto store = [&target, name, choices, words](const std::string& text) {
    const auto found = choices.find(CLI::detail::to_lower(text));
    if (found == choices.end()) throw CLI::ValidationError(name, fmt::format("'{}' is not {}", text, words));
    target = found->second;
  };
  return app.add_option_function<std::string>(name, store, help)->type_name(words);
}

/// An empty path, as an unset shell variable gives, must not pass for a flag that was left out.
inline CLI::Option* add_path(CLI::App& app, const std::string& name, std::string& target,
                             const std::string& help) {
  const auto complaint = [](const std::string& text) -> std::string {
    return text.empty() ? "the path is empty" : "";
  };
  return app.add_option(name, target, help)->type_name("PATH")->check(complaint);
}

inline CLI::Option* add_criterion(CLI::App& app, std::optional<Criterion>& criterion,
                                  const std::string& help = "What optimal means (default componentwise)") {
  return add_choice<std::optional<Criterion>, Criterion>(
      app, "--criterion", criterion,
      {{"componentwise", Criterion::componentwise}, {"normwise", Criterion::normwise}}, help);
}

inline CLI::Option* add_method(CLI::App& app, Method& method) {
  return add_choice(app, "--method", method,
                    {{"auto", Method::automatic},
                     {"pdhg", Method::pdhg},
                     {"interior-point", Method::interior_point},
                     {"low-rank", Method::low_rank}},
                    "How to solve (default auto: PDHG, with an interior-point finish where that is faster)");
}

inline void add_tolerance_flags(CLI::App& app, Options& options) {
  add_number(app, "--tol", options.tolerance, tolerances,
             fmt::format("Limit on the relative residuals and gap (default {:.0e})", Options{}.tolerance));
  add_number(app, "--tol-feasibility", options.feasibility_tolerance, tolerances,
             "Replaces --tol for the primal and dual residuals");
  add_number(app, "--tol-gap", options.gap_tolerance, tolerances, "Replaces --tol for the gap");
  add_choice(app, "--norm", options.norm, {{"l2", Norm::l2}, {"inf", Norm::infinity}},
             "Norm of the residuals (default l2)");
  add_criterion(app, options.criterion,
                "What optimal means (default componentwise; check uses the solution's own)");
}

/// Parses a command line that must name one subcommand. Finishes after --help, --version or a mistake.
inline void parse_or_finish(CLI::App& app, int argc, const char* const* argv) {
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    finish(ExitCode::success);
  } catch (const CLI::ParseError& error) {
    print_message("error", error.what());
    const auto chosen = app.get_subcommands();
    print_log(fmt::format("Run '{}{} --help' for the usage.\n", app.get_name(),
                          chosen.empty() ? "" : " " + chosen.front()->get_name()));
    finish(ExitCode::bad_input);
  }
  if (app.get_subcommands().empty()) {
    print_log(app.help());
    finish(ExitCode::bad_input);
  }
}

}  // namespace halcone::apps
