// The rows are those that CBF would give: the linear inequalities first, and then the packed matrices.
#include <cstdlib>

#include "io/cbf/cones.hpp"
#include "io/formats.hpp"
#include "io/model/coordinates.hpp"
#include "io/model/memory.hpp"
#include "io/model/semidefinite.hpp"
#include "io/text/fields.hpp"

namespace halcone::io {
namespace sdpa {
namespace {

struct DiagonalBlock {
  std::int32_t order = 0;
  bool is_linear = false;
  std::int32_t first_row = 0;
};

/// F₀ is the right-hand side, and the other matrices are columns.
struct Piece {
  CoordinatePiece constants, coefficients;

  void clear() {
    constants.clear();
    coefficients.clear();
  }
};

bool is_comment(std::string_view word) { return word.starts_with('*') || word.starts_with('"'); }

class Reader {
 public:
  Reader(InputFile& file, const TextOptions& options) : text_(file, options) {
    rows_.sparse_order = options.sparse_order;
  }

  Problem read() {
    std::int32_t variables = 0;
    std::int32_t block_count = 0;
    text_.locating_faults([&] {
      read_header(1, "the number of variables",
                  [&](auto word, auto what) { variables = parse_integer(word, 0, most_entries, what); });
      read_header(1, "the number of blocks",
                  [&](auto word, auto what) { block_count = parse_integer(word, 0, most_entries, what); });
      read_header(block_count, "a block's size", [&](auto word, auto what) { add_block(word, what); });
      require_memory_for_sizes(rows_.least_stored(), variables);
      read_header(variables, "a cost",
                  [&](auto word, auto) { problem_.objective.push_back(parse_finite(word)); });
    });
    for (DiagonalBlock& block : blocks_) block.first_row += block.is_linear ? 0 : rows_.scalars;
    rows_.cones.push_back({.size = rows_.scalars});

    Coordinates constants, coefficients;
    text_.read_section<Piece>([&](std::string_view text, std::uint32_t line,
                                  Piece& piece) { return parse_entry(text, line, piece); },
                              [](Piece& piece) {
                                piece.constants.seal();
                                piece.coefficients.seal();
                              },
                              [&](Piece& piece) {
                                piece.constants.move_to(constants, text_.line());
                                piece.coefficients.move_to(coefficients, text_.line());
                              });

    SparseBlocks rows = rows_.blocks();
    rows.renumber({{coefficients, &Triplet::row}, {constants, &Triplet::row}});
    problem_.constraints = assemble_matrix(coefficients, rows.size(), variables, text_.threads());
    problem_.variables.add_bounded(-infinity, infinity, variables);
    problem_.rows = cbf::make_domain(rows_, rows, {}, text_.threads());
    for_each_distinct(constants, rows.size(),
                      [&](std::int32_t i, double value) { problem_.rows.lower[i] = value; });
    return std::move(problem_);
  }

 private:
  /// Passes `count` numbers to `use(word, what)`. They may take several lines, and a remark may follow them.
  template <class Use>
  void read_header(std::int32_t count, std::string_view what, const Use& use) {
    std::string line;
    std::string_view rest;
    for (std::int32_t found = 0; found < count;) {
      if (const std::string_view word = take_word(rest); !word.empty() && !is_comment(word)) {
        use(word, what);
        ++found;
        continue;
      }
      const auto next = text_.next_line();
      if (!next) fail("expected {}, found the end of the file", what);
      line = next->substr(0, next->find('='));
      std::ranges::replace_if(
          line, [](char c) { return std::string_view("{}(),").find(c) != std::string_view::npos; }, ' ');
      rest = line;
    }
    // A further number means that the count is wrong, or that a comma was meant as a decimal point.
    const std::string_view surplus = take_word(rest);
    if (try_number(surplus)) {
      fail("expected the line to end after {} (of {} in all), found {}", what, count, quote(surplus));
    }
  }

  void add_block(std::string_view word, std::string_view what) {
    const std::int32_t size = parse_integer(word, -most_entries, largest_order, what);
    if (size == 0) fail_expected("a block's size other than 0", word);
    const DiagonalBlock block{
        std::abs(size), size <= 1,
        size <= 1 ? rows_.scalars : static_cast<std::int32_t>(rows_.packed_starts.back())};
    require_indexable(rows_.size() + (block.is_linear ? block.order : packed_size(block.order)), "rows");
    if (block.is_linear) {
      rows_.scalars += block.order;
    } else {
      rows_.add_matrix(block.order);
    }
    blocks_.push_back(block);
  }

  bool parse_entry(std::string_view text, std::uint32_t line, Piece& piece) const {
    const Fields fields(text.substr(0, text.find('*')));
    if (fields.empty() || is_comment(fields[0])) return true;
    if (fields.size() != 5) fail_expected("a matrix, a block, two indices in it and a value", text);
    const std::int32_t matrix = parse_integer(fields[0], 0, problem_.objective.size(), "a matrix");
    const DiagonalBlock& block = blocks_[parse_integer(fields[1], 1, blocks_.size(), "a block") - 1];
    const std::int32_t r = parse_integer(fields[2], 1, block.order, "a row of the block") - 1;
    const std::int32_t c = parse_integer(fields[3], 1, block.order, "a column of the block") - 1;
    if (block.is_linear && r != c) fail_expected("an entry on the diagonal of a diagonal block", text);
    const std::int32_t row = block.first_row + (block.is_linear ? r : packed_index(block.order, r, c));
    (matrix == 0 ? piece.constants : piece.coefficients)
        .add(line, {row, std::max(matrix - 1, 0), parse_packed(fields[4], r == c)});
    return true;
  }

  TextReader text_;
  cbf::Structure rows_;
  std::vector<DiagonalBlock> blocks_;
  Problem problem_;
};

}  // namespace
}  // namespace sdpa

Problem read_sdpa(InputFile& file, const TextOptions& options, Warnings&) {
  return sdpa::Reader(file, options).read();
}

}  // namespace halcone::io
