// Seeded problems of any size. docs/generators.md states each model.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <halcone/problem.hpp>

namespace halcone::instances {

/// The most nonzeros, and the most columns, that a generated problem may have.
inline constexpr std::int64_t size_limit = 200'000'000;

inline constexpr std::uint64_t default_seed = 1;

struct Instance {
  Problem problem;
  std::optional<double> optimum;  ///< If the construction gives it.
};

class Random;

struct Family {
  std::string_view name;
  std::string_view description;  ///< The model, its class, and what SIZE counts.
  std::int32_t smallest_size;
  Instance (*build)(std::int64_t size, Random& random);
};

std::span<const Family> families();

/// The same arguments give the same bits on every platform. Throws InvalidInput, before allocating anything,
/// for an unknown family or a size out of range.
Instance generate(std::string_view family, std::int64_t size, std::uint64_t seed = default_seed);

}  // namespace halcone::instances
