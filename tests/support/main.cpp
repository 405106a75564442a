#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#endif

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "tests/support/test.hpp"

namespace {
bool skipped = false;
}

void halcone::test::skip(const std::string& reason) {
  std::cout << "skipped: " << reason << '\n';
  skipped = true;
}

std::string halcone::test::public_instances() {
  const char* chosen = std::getenv("HALCONE_PUBLIC_INSTANCES");
  const std::string folder = chosen ? chosen : HALCONE_SOURCE_DIR "/../shared/instances";
  return std::filesystem::is_directory(folder) ? folder : "";
}

int main(int argc, char** argv) {
  constexpr int skip_code = 77;
  if (Catch::Session().run(argc, argv) != 0) return EXIT_FAILURE;
  return skipped ? skip_code : EXIT_SUCCESS;
}
