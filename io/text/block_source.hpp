#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/fault.hpp"
#include "io/stream/input_file.hpp"

namespace halcone::io {

inline constexpr std::size_t longest_line = std::size_t{128} << 20;

/// Consecutive whole lines of a file.
struct Block {
  std::vector<char> storage;
  std::string_view text;       ///< The lines that have not been read yet.
  std::optional<Fault> fault;  ///< Why nothing can be read after them; its line counts on from 0 there.
  double share = 0;            ///< How much of the file lies before the block's end; 0 for a pipe.

  /// The part of the file that `load` has yet to fetch.
  std::int64_t unloaded_offset = 0;
  std::size_t unloaded_size = 0;
};

/// Cuts a file into blocks of about `block_bytes`.
class BlockSource {
 public:
  BlockSource(InputFile& file, std::size_t block_bytes) : file_(file), block_bytes_(block_bytes) {}

  /// Makes `block` the next one, reusing its storage. False at the end of the file.
  bool take(Block& block);

  /// Fetches the text of a block that was taken. Any thread may, so a plain file is copied in parallel.
  void load(Block& block) const;

  /// Makes `block` the next one to be taken.
  void put_back(Block&& block) { returned_.push_front(std::move(block)); }

 private:
  void mark_out(Block& block);
  void read_next(Block& block);

  InputFile& file_;
  std::size_t block_bytes_;
  std::deque<Block> returned_;
  std::int64_t offset_ = 0;  ///< With random access, where the next block begins.
  std::string carried_;      ///< Without it, the start of the next block's first line.
  bool ended_ = false;
};

}  // namespace halcone::io
