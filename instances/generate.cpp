#include "instances/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include <halcone/error.hpp>

#include "instances/families.hpp"

namespace halcone::instances {
namespace {

constexpr Family all_families[] = {
    {"flow", "LP: SIZE commodities share the arcs of a 100 x 100 torus", 1, flow},
    {"transport", "LP: optimal transport between two sets of SIZE points", 1, transport},
    {"pagerank", "LP: the ranks of SIZE pages", 4, pagerank},
    {"planted", "LP: SIZE random columns with a known optimum", 20, planted},
    {"portfolio", "SOCP: SIZE assets under a factor risk bound", 1, portfolio},
    {"group_lasso", "SOCP: regression on SIZE groups of features", 2, group_lasso},
    {"denoise", "SOCP: total-variation denoising of SIZE x SIZE pixels", 2, denoise},
    {"logistic", "exponential: logistic regression on SIZE samples", 50, logistic},
    {"fisher", "exponential: a market equilibrium of SIZE buyers", 1, fisher},
    {"pnorm", "power: a 1.5-norm fit to SIZE samples", 50, pnorm},
    {"maxcut", "semidefinite: the max-cut relaxation on SIZE nodes, one block", 4, maxcut},
    {"eigenvalues", "semidefinite: the least sum of SIZE small matrices' largest eigenvalues", 3,
     eigenvalues},
    {"grid_maxcut", "semidefinite: the max-cut relaxation on a SIZE x SIZE grid, one sparse block", 2,
     grid_maxcut},
    {"power_flow", "semidefinite: the relaxation of AC power flow on SIZE x SIZE buses, one sparse block", 2,
     power_flow},
    {"lasso", "quadratic: sparse regression on SIZE samples", 10, lasso},
};

const Family& find_family(std::string_view name) {
  const auto* found = std::ranges::find(all_families, name, &Family::name);
  if (found != std::end(all_families)) return *found;
  std::string names;
  for (const Family& family : all_families) names.append(names.empty() ? "" : ", ").append(family.name);
  throw InvalidInput(fmt::format("there is no family '{}'; choose from {}", name, names));
}

}  // namespace

std::span<const Family> families() { return all_families; }

Instance generate(std::string_view name, std::int64_t size, std::uint64_t seed) {
  const Family& family = find_family(name);
  if (size < family.smallest_size) {
    throw InvalidInput(
        fmt::format("{} needs a size of at least {}, not {}", name, family.smallest_size, size));
  }
  if (size > size_limit) {
    throw InvalidInput(fmt::format("size {} is past the limit of {} nonzeros", size, size_limit));
  }
  Random random(seed);
  Instance instance = family.build(size, random);
  instance.problem.name = fmt::format("{}-{}-seed{}", name, size, seed);
  return instance;
}

}  // namespace halcone::instances
