#include "io/fault.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace halcone::io {

void fail_system(std::string_view action) {
  fail("cannot {}: {}", action, std::generic_category().message(errno));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 300;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string describe(const std::string& path, const Fault& fault) {
  const std::string file = path == "-" ? "standard input" : path;
  return fault.line ? fmt::format("{}, line {}: {}", file, fault.line, fault.what())
                    : fmt::format("{}: {}", file, fault.what());
}

}  // namespace halcone::io
