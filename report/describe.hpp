// Problems and results in words, as lines of a label and a value.
#pragma once

#include <string>
#include <string_view>

#include <halcone/problem.hpp>
#include <halcone/summary.hpp>
#include <halcone/verify.hpp>

namespace halcone::report {

std::string labelled(std::string_view label, std::string_view value);

std::string describe_size(const Problem& problem);

/// Sense, size, integers, cones and coefficient ranges.
std::string describe_problem(const Problem& problem, const ProblemSummary& summary);

/// Nothing, unless the problem has integer variables.
std::string describe_integers(std::size_t count);

/// Those of the objectives, residuals and gap that exist.
std::string describe_figures(const Figures& figures);

std::string describe_figures(const ComponentwiseFigures& figures);
std::string describe_method(Method method);

/// A list of the phases and their times, for the middle of a line.
std::string describe_phases(const Seconds& seconds);

/// A verdict that is good only for its violation, and so costs less than a whole one on a large problem.
Verdict find_largest_violation(const Problem& problem, const Solution& solution, Options options);

/// Nothing, unless a row is violated.
std::string describe_violation(const Problem& problem, const Verdict& verdict);

/// A line of warning, with its remedy, for each range that is likely to slow a solve or blunt its tolerance.
std::string range_warnings(const ProblemSummary& summary);

}  // namespace halcone::report
