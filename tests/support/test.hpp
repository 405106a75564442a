// Catch2 version 2 or 3, and skipping that shows in both.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>
inline auto ContainsSubstring(const std::string& text) { return Catch::Matchers::Contains(text); }
#endif

#include <string>

#include <halcone/kernels/cuda.hpp>

namespace halcone::test {

/// Says why, and makes the program exit with the code that CTest reports as "Skipped".
void skip(const std::string& reason);

/// The folder of public problems beside the checkout, or $HALCONE_PUBLIC_INSTANCES; empty if there is none.
std::string public_instances();

}  // namespace halcone::test

#define SKIP_WITHOUT_GPU()                                          \
  if (const auto gpu = halcone::kernels::probe_cuda(); !gpu.usable) \
  return halcone::test::skip(gpu.description)

#define SKIP_WITHOUT_PUBLIC_INSTANCES() \
  if (halcone::test::public_instances().empty()) return halcone::test::skip("no public problems")
