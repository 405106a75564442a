#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace halcone::io {

enum class Compression { none, gzip, bzip2 };

/// The compression that a path's last extension names, in either case.
Compression compression_of(const std::string& path);

/// Unpacks one gzip member or bzip2 stream. A file may hold several, one after another.
class Decompressor {
 public:
  static std::unique_ptr<Decompressor> create(Compression compression);
  virtual ~Decompressor() = default;

  /// Advances both spans past what it used. True at the member's end, once its checksum has matched.
  virtual bool unpack(std::span<char>& input, std::span<char>& output) = 0;
};

/// One whole member.
std::string compress(std::string_view bytes, Compression compression);

}  // namespace halcone::io
