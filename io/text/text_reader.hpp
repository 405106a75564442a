// Reads a text file line by line, and its long sections in parallel.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "io/fault.hpp"
#include "io/parallel.hpp"
#include "io/text/block_source.hpp"

namespace halcone::io {

struct TextOptions {
  int threads = 1;
  std::size_t block_bytes = 1 << 18;  ///< A block and what is parsed from it fit in one core's cache.
  std::function<void(double)> on_progress;
  std::int32_t sparse_order = std::numeric_limits<std::int32_t>::max();  ///< as in ReadOptions
};

/// Removes the first line from `text`, and returns it without its line feed.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// The records of one block. A line's number within its block counts from 1.
template <class Record>
struct Records {
  std::vector<Record> items;
  std::vector<std::uint32_t> lines;

  void add(std::uint32_t line, const Record& record) {
    items.push_back(record);
    lines.push_back(line);
  }
  void clear() {
    items.clear();
    lines.clear();
  }
};

class TextReader {
 public:
  /// Skips a byte-order mark, and refuses by name what is clearly not text that we can read.
  TextReader(InputFile& file, TextOptions options);

  /// The next line, valid until the next call of any reading function; nothing at the end of the file.
  std::optional<std::string_view> next_line();

  /// The number of the last line read.
  std::int64_t line() const { return line_; }

  /// Whether `line`, which has been reached, is the last and has no line feed.
  bool ends_within(std::int64_t line) const;

  /// The share of the file that has been read; 0 for a pipe.
  double share() const { return share_; }

  int threads() const { return options_.threads; }

  /// Reads lines up to the first that `parse` declines, with one Piece for each block of them.
  ///   parse(text, line, piece)   adds a line to the piece, or returns false; many threads at once
  ///   finish(piece)              completes the piece; many threads at once
  ///   commit(piece)              takes the pieces in order, while `line()` is the line before the piece
  /// Line numbers, those in Faults included, count within the block. The Fault on the earliest line is the
  /// one thrown, so all three are called on what precedes a bad line. Blocks past the section's end may be
  /// parsed too, to no effect.
  template <class Piece, class Parse, class Finish, class Commit>
  void read_section(const Parse& parse, const Finish& finish, const Commit& commit) {
    std::vector<Padded<Piece>> pieces(1);
    read_blocks({
        .prepare = [&](int slots) { pieces.resize(slots); },
        .parse =
            [&](int slot, Scan& scan) {
              Piece& piece = pieces[slot].piece;
              piece.clear();
              scan.attempt(
                  [&] { scan.feed([&](auto text, auto line) { return parse(text, line, piece); }); });
              scan.attempt([&] { finish(piece); });
            },
        .commit = [&](int slot) { commit(pieces[slot].piece); },
    });
  }

  /// A section whose records take effect one by one: `parse` fills a Records, and `apply(record, line)` is
  /// given each in order, with its line in the file.
  template <class Record, class Parse, class Apply>
  void read_records(const Parse& parse, const Apply& apply) {
    const auto commit = [&](const Records<Record>& records) {
      std::size_t i = 0;
      try {
        for (; i < records.items.size(); ++i) apply(records.items[i], line_ + records.lines[i]);
      } catch (Fault& fault) {
        fault.line = records.lines[i];
        throw;
      }
    };
    read_section<Records<Record>>(
        parse, [](Records<Record>&) {}, commit);
  }

  /// Calls `action`, and gives the current line to a Fault that has none.
  template <class Action>
  auto locating_faults(const Action& action) {
    try {
      return action();
    } catch (Fault& fault) {
      if (fault.line == 0) fault.line = line_;
      throw;
    }
  }

 private:
  /// Keeps the pieces that different threads fill out of one another's cache lines.
  template <class Piece>
  struct alignas(128) Padded {
    Piece piece;
  };

  /// How far a section reaches into a block.
  struct Scan {
    std::string_view rest;
    std::uint32_t lines = 0;
    std::optional<Fault> fault;

    template <class Parse>
    void feed(const Parse& parse) {
      for (std::string_view text = rest; !text.empty() && parse(take_line(text), lines + 1); ++lines)
        rest = text;
    }

    template <class Action>
    void attempt(const Action& action) {
      try {
        action();
      } catch (Fault& found) {
        if (found.line == 0) found.line = lines + 1;
        if (!fault || found.line < fault->line) fault = found;
      }
    }
  };

  struct Section {
    std::function<void(int slots)> prepare;
    std::function<void(int slot, Scan&)> parse;
    std::function<void(int slot)> commit;
  };

  bool advance();
  void enter(const Block& block);
  void read_blocks(const Section& section);
  void read_blocks_in_parallel(const Section& section);
  bool commit_block(const Section& section, int slot, Scan& scan);

  TextOptions options_;
  BlockSource source_;
  Block current_;
  std::int64_t line_ = 0;
  std::int64_t unfinished_line_ = -1;
  double share_ = 0;
};

/// The first warning of each kind.
class Warnings {
 public:
  /// `kind` is a literal, and the start of the message; `detail()` is the rest.
  template <class Detail>
  void add(std::int64_t line, std::string_view kind, const Detail& detail) {
    if (!first_.contains(kind)) first_.emplace(kind, Fault(line, std::string(kind) + detail()));
  }
  void add(std::int64_t line, std::string_view kind) {
    add(line, kind, [] { return ""; });
  }

  std::vector<Fault> in_file_order() const;

 private:
  std::map<std::string_view, Fault> first_;
};

}  // namespace halcone::io
