#include "kernels/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <halcone/error.hpp>

#include "kernels/cones/list.hpp"

namespace halcone::kernels {
namespace {

std::optional<ConeFacts> find_facts(ConeKind kind) {
  std::optional<ConeFacts> found;
  for_each_cone_kind([&](auto /*shape*/, const ConeFacts& facts) {
    if (facts.kind == kind) found = facts;
  });
  // This kind has no projection, so it is not in the list.
  if (kind == ConeKind::sparse_semidefinite) found = {kind, kind, "sparse semidefinite"};
  return found;
}

ConeFacts facts_of(ConeKind kind) {
  if (const auto facts = find_facts(kind)) return *facts;
  throw InvalidInput(fmt::format("{} is not a kind of cone", static_cast<int>(kind)));
}

void validate_weights(const PowerWeights& weights) {
  for (std::size_t list = 0; list < weights.size(); ++list) {
    if (weights[list].empty()) throw InvalidInput(fmt::format("list {} of power weights is empty", list));
    for (const double weight : weights[list]) {
      if (weight > 0.0 && std::isfinite(weight)) continue;
      throw InvalidInput(fmt::format(
          "list {} of power weights holds {}, but weights must be positive and finite", list, weight));
    }
  }
}

/// What is wrong with the cone's size or weights; empty if nothing is.
std::string shape_fault(const Cone& cone, const ConeFacts& facts, const PowerWeights& weights) {
  if (cone.size < facts.least_size || cone.size > facts.greatest_size) {
    const bool small = cone.size < facts.least_size;
    const char* limit = facts.least_size == facts.greatest_size ? "exactly" : small ? "at least" : "at most";
    return fmt::format("has size {}, but needs {} {}", cone.size, limit,
                       small ? facts.least_size : facts.greatest_size);
  }
  if (cone.kind == ConeKind::semidefinite &&
      SemidefiniteCone::size(SemidefiniteCone::order(cone.size)) != cone.size) {
    return fmt::format("has size {}, which is not n(n + 1)/2 for any order n", cone.size);
  }
  if (!facts.weighted) return {};
  if (cone.weights < 0 || static_cast<std::size_t>(cone.weights) >= weights.size()) {
    return fmt::format("names list {} of weights, but there are {} lists", cone.weights, weights.size());
  }
  if (const std::size_t count = weights[cone.weights].size(); count > static_cast<std::size_t>(cone.size)) {
    return fmt::format("has size {}, but {} weights", cone.size, count);
  }
  return {};
}

std::string placement_fault(const Cone& cone, std::int64_t previous_end, std::int64_t length) {
  if (cone.start < 0) return fmt::format("starts at {}, before the first entry", cone.start);
  if (cone.start < previous_end) {
    return fmt::format("starts at {}, but the one before ends at {}: cones must be in order and not overlap",
                       cone.start, previous_end);
  }
  if (const std::int64_t end = std::int64_t{cone.start} + cone.size; end > length) {
    return fmt::format("ends at {}, but there are only {} entries", end, length);
  }
  return {};
}

}  // namespace

void validate_cones(std::span<const Cone> cones, const PowerWeights& weights, std::int64_t length) {
  validate_any_cones(cones, weights, length);
  if (const auto sparse = std::ranges::find(cones, ConeKind::sparse_semidefinite, &Cone::kind);
      sparse != cones.end()) {
    throw InvalidInput(
        fmt::format("cone {} is a sparse semidefinite one, which can only be solved, verified and "
                    "written, in one process; state it as a whole matrix",
                    sparse - cones.begin()));
  }
}

void validate_any_cones(std::span<const Cone> cones, const PowerWeights& weights, std::int64_t length) {
  validate_weights(weights);
  std::int64_t previous_end = 0;
  for (std::size_t index = 0; index < cones.size(); ++index) {
    const Cone& cone = cones[index];
    // Large problems have long runs of like cones, and the first of a run vouches for the others' shape.
    const Cone* last = index > 0 ? &cones[index - 1] : nullptr;
    const bool is_like_last =
        last && cone.kind == last->kind && cone.size == last->size && cone.weights == last->weights;
    std::string fault;
    if (!is_like_last) {
      const auto facts = find_facts(cone.kind);
      if (!facts)
        throw InvalidInput(fmt::format("cone {} is of unknown kind {}", index, static_cast<int>(cone.kind)));
      fault = shape_fault(cone, *facts, weights);
    }
    if (fault.empty()) fault = placement_fault(cone, previous_end, length);
    if (!fault.empty())
      throw InvalidInput(fmt::format("cone {} ({}) {}", index, cone_name(cone.kind), fault));
    previous_end = std::int64_t{cone.start} + cone.size;
  }
}

ConeKind dual_kind(ConeKind kind) { return facts_of(kind).dual; }

const char* cone_name(ConeKind kind) { return facts_of(kind).name; }

}  // namespace halcone::kernels
