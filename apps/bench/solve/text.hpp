#pragma once

#include <string>
#include <string_view>

namespace halcone::bench {

std::string replaced(std::string text, std::string_view from, std::string_view to);

/// `text` with U+FFFD for bytes that are not UTF-8.
std::string valid_utf8(const std::string& text);

}  // namespace halcone::bench
