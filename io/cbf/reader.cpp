#include <algorithm>
#include <array>
#include <set>

#include "io/cbf/cones.hpp"
#include "io/formats.hpp"
#include "io/model/coordinates.hpp"
#include "io/model/memory.hpp"
#include "io/model/semidefinite.hpp"
#include "io/text/fields.hpp"

namespace halcone::io {
namespace cbf {
namespace {

enum class Item {
  ver,
  objsense,
  powcones,
  dual_powcones,
  psdvar,
  var,
  integers,
  psdcon,
  con,
  objfcoord,
  objacoord,
  objbcoord,
  fcoord,
  acoord,
  bcoord,
  hcoord,
  dcoord,
  change,
};

constexpr std::pair<std::string_view, Item> items[] = {{"VER", Item::ver},
                                                       {"OBJSENSE", Item::objsense},
                                                       {"POWCONES", Item::powcones},
                                                       {"POW*CONES", Item::dual_powcones},
                                                       {"PSDVAR", Item::psdvar},
                                                       {"VAR", Item::var},
                                                       {"INT", Item::integers},
                                                       {"PSDCON", Item::psdcon},
                                                       {"CON", Item::con},
                                                       {"OBJFCOORD", Item::objfcoord},
                                                       {"OBJACOORD", Item::objacoord},
                                                       {"OBJBCOORD", Item::objbcoord},
                                                       {"FCOORD", Item::fcoord},
                                                       {"ACOORD", Item::acoord},
                                                       {"BCOORD", Item::bcoord},
                                                       {"HCOORD", Item::hcoord},
                                                       {"DCOORD", Item::dcoord},
                                                       {"CHANGE", Item::change}};

constexpr std::int64_t any_count = std::numeric_limits<std::int64_t>::max();

bool is_skipped(const Fields& fields) { return fields.empty() || fields[0].starts_with('#'); }
bool is_item(const Fields& fields) { return fields.size() == 1 && is_letter(fields[0].front()); }

Item parse_item(std::string_view word) {
  if (const auto item = look_up(word, items)) return *item;
  if (is_keyword(word, "PSDVARRANK1") || is_keyword(word, "PSDCONRANK1")) {
    fail("{} is not supported: a limit on rank is not convex", quote(word));
  }
  fail_expected("a keyword, such as VAR, CON, OBJACOORD, ACOORD or BCOORD", word);
}

std::int32_t scalar_index(const Structure& structure, std::string_view word, std::string_view what) {
  return parse_integer(word, 0, structure.scalars - 1, what);
}

/// The last three fields are an entry of the matrix that `which` picks. Returns its place among the packed
/// matrices, and its packed value.
std::pair<std::int32_t, double> packed_entry(const Structure& structure, std::string_view which,
                                             const Fields& fields) {
  const std::int64_t matrix = parse_integer(which, 0, std::ssize(structure.orders) - 1, "a matrix");
  const std::int32_t order = structure.orders[matrix];
  const std::int64_t r = parse_integer(fields[fields.size() - 3], 0, order - 1, "a matrix row");
  const std::int64_t c = parse_integer(fields[fields.size() - 2], 0, order - 1, "a matrix column");
  return {structure.packed_starts[matrix] + packed_index(order, r, c), parse_packed(fields.back(), r == c)};
}

/// An item's count, and the form of the lines that it counts.
struct List {
  Item item;
  std::int64_t count;
  int fields;
  std::string_view form;
};

class Reader {
 public:
  Reader(InputFile& file, const TextOptions& options, Warnings& warnings)
      : text_(file, options), warnings_(warnings) {
    variables_.sparse_order = rows_.sparse_order = options.sparse_order;
  }

  Problem read() {
    text_.locating_faults([&] {
      for (Fields fields = next_fields(); !fields.empty(); fields = next_fields()) {
        if (!is_item(fields)) fail_expected(seen_.empty() ? "VER" : "a keyword alone on its line", line_);
        const Item item = parse_item(fields[0]);
        if (seen_.empty() && item != Item::ver) fail_expected("VER first", line_);
        if (!seen_.insert(item).second) fail("{} appears twice", keyword_for(item, items));
        read_item(item);
      }
      if (!seen_.contains(Item::objsense))
        fail("the file ends with no {}", seen_.empty() ? "VER" : "OBJSENSE");
    });
    return assemble();
  }

 private:
  /// The next line that is not blank or a comment; no fields at the end of the file.
  Fields next_fields() {
    while (const auto line = text_.next_line()) {
      line_ = *line;
      if (const Fields fields(line_); !is_skipped(fields)) return fields;
    }
    return {};
  }

  Fields require_fields(int count, std::string_view form) {
    const Fields fields = next_fields();
    if (fields.empty()) fail("expected {}, found the end of the file", form);
    if (fields.size() != count) fail_expected(form, line_);
    return fields;
  }

  std::int64_t read_integer(std::int64_t least, std::int64_t most, std::string_view what) {
    return parse_integer(require_fields(1, what)[0], least, most, what);
  }

  void read_item(Item item) {
    const auto row = [&](std::string_view word) { return scalar_index(rows_, word, "a row"); };
    const auto variable = [&](std::string_view word) { return scalar_index(variables_, word, "a variable"); };
    switch (item) {
      case Item::ver: read_integer(1, 4, "a version"); return;
      case Item::objsense: return read_sense();
      case Item::powcones: return read_power_table(powers_.primal);
      case Item::dual_powcones: return read_power_table(powers_.dual);
      case Item::var: return read_cones(item, variables_);
      case Item::con: return read_cones(item, rows_);
      case Item::psdvar: return read_orders(item, variables_);
      case Item::psdcon: return read_orders(item, rows_);
      case Item::integers: return read_integers();
      case Item::change: return skip_changes();
      case Item::objbcoord:
        problem_.objective_constant = parse_finite(require_fields(1, "the objective's constant")[0]);
        return;
      case Item::objacoord:
        return read_coordinates(item, 2, "a variable and a value", [&](const Fields& fields) {
          return Triplet{variable(fields[0]), 0, parse_finite(fields[1])};
        });
      case Item::acoord:
        return read_coordinates(item, 3, "a row, a variable and a value", [&](const Fields& fields) {
          return Triplet{row(fields[0]), variable(fields[1]), parse_finite(fields[2])};
        });
      case Item::bcoord:
        return read_coordinates(item, 2, "a row and a value", [&](const Fields& fields) {
          return Triplet{row(fields[0]), 0, parse_finite(fields[1])};
        });
      case Item::objfcoord:
      case Item::dcoord:
        return read_coordinates(
            item, 4, "a matrix, two indices in it and a value", [&](const Fields& fields) {
              const auto [place, value] =
                  packed_entry(item == Item::dcoord ? rows_ : variables_, fields[0], fields);
              return Triplet{place, 0, value};
            });
      case Item::fcoord:
        return read_coordinates(item, 5, "a row, a matrix, two indices in it and a value",
                                [&](const Fields& fields) {
                                  const auto [place, value] = packed_entry(variables_, fields[1], fields);
                                  return Triplet{row(fields[0]), place, value};
                                });
      case Item::hcoord:
        return read_coordinates(item, 5, "a matrix, a variable, two indices and a value",
                                [&](const Fields& fields) {
                                  const auto [place, value] = packed_entry(rows_, fields[0], fields);
                                  return Triplet{place, variable(fields[1]), value};
                                });
    }
  }

  /// Reads the lines up to the next keyword, and checks their number against the declared count. Nothing is
  /// allocated from that count, since it may be wrong. `finish` and `commit` are those of
  /// TextReader::read_section.
  template <class Piece, class Parse, class Finish, class Commit>
  void read_list(const List& list, const Parse& parse, const Finish& finish, const Commit& commit) {
    const std::string_view keyword = keyword_for(list.item, items);
    const std::int64_t count_line = text_.line();
    std::int64_t found = 0;
    const auto parse_line = [&](std::string_view text, std::uint32_t line, Piece& piece) {
      const Fields fields(text);
      if (is_skipped(fields)) return true;
      if (is_item(fields)) return false;
      if (fields.size() != list.fields) fail_expected(list.form, text);
      piece.add(line, parse(fields));
      return true;
    };
    text_.read_section<Piece>(parse_line, finish, [&](Piece& piece) {
      if (std::ssize(piece.items) > list.count - found) {
        fail_at(piece.lines[list.count - found], "{} has more entries than the {} that line {} announces",
                keyword, list.count, count_line);
      }
      found += piece.items.size();
      commit(piece);
    });
    if (found == list.count) return;
    const bool ended = next_fields().empty();
    fail("{} has only {} of the {} entries that line {} announces before {}", keyword, found, list.count,
         count_line, ended ? "the end of the file" : quote(trim(line_)));
  }

  template <class Record, class Parse>
  std::vector<Record> read_list(const List& list, const Parse& parse) {
    std::vector<Record> all;
    read_list<Records<Record>>(
        list, parse, [](auto&) {},
        [&](const Records<Record>& piece) {
          make_room(all, piece.items.size(), 4);
          all.insert(all.end(), piece.items.begin(), piece.items.end());
        });
    return all;
  }

  void require_room() const {
    require_indexable(rows_.size(), "rows");
    require_indexable(variables_.size(), "columns");
    require_memory_for_sizes(rows_.least_stored(), variables_.least_stored());
  }

  std::int64_t read_count(std::string_view word) {
    const std::int64_t count = parse_integer(word, 0, any_count, "a count");
    require_memory_for_coefficients(count);
    return count;
  }
  std::int64_t read_count() { return read_count(require_fields(1, "a count")[0]); }

  template <class Parse>
  void read_coordinates(Item item, int fields, std::string_view form, const Parse& parse) {
    Coordinates& coordinates = coordinates_[item];
    read_list<CoordinatePiece>(
        {item, read_count(), fields, form}, parse, [](CoordinatePiece& piece) { piece.seal(); },
        [&](CoordinatePiece& piece) { piece.move_to(coordinates, text_.line()); });
  }

  void read_sense() {
    const std::string_view word = require_fields(1, "MIN or MAX")[0];
    if (!is_keyword(word, "MIN") && !is_keyword(word, "MAX")) fail_expected("MIN or MAX", word);
    problem_.sense = is_keyword(word, "MAX") ? Sense::maximize : Sense::minimize;
  }

  void read_power_table(PowerWeights& table) {
    const Fields header = require_fields(2, "the number of vectors and their total length");
    const std::int64_t header_line = text_.line();
    const std::int64_t count = parse_integer(header[0], 0, most_entries, "a count");
    const std::int64_t total = parse_integer(header[1], 0, any_count, "a total length");
    std::int64_t found = 0;
    while (std::ssize(table) < count) {
      const std::int64_t length = read_integer(1, most_entries, "a vector's length");
      for (std::vector<double>& weights = table.emplace_back(); std::ssize(weights) < length; ++found) {
        weights.push_back(parse_finite(require_fields(1, "a power cone's parameter")[0]));
        if (weights.back() <= 0) fail_expected("a positive parameter", line_);
      }
    }
    if (found != total) fail_at(header_line, "the vectors' lengths add up to {}, not to {}", found, total);
  }

  void read_cones(Item item, Structure& structure) {
    const Fields header = require_fields(2, "the number of scalars and the number of cones");
    const std::int64_t header_line = text_.line();
    structure.scalars = parse_integer(header[0], 0, most_entries, "a number of scalars");
    require_room();
    structure.cones = read_list<ConeLine>(
        {item, read_count(header[1]), 2, "a cone and its size"},
        [&](const Fields& fields) { return parse_cone_line(fields[0], fields[1], powers_); });
    std::int64_t total = 0;
    for (const ConeLine& cone : structure.cones) total += cone.size;
    if (total != structure.scalars) {
      fail_at(header_line, "the cones' sizes add up to {}, not to the {} stated here", total,
              structure.scalars);
    }
  }

  void read_orders(Item item, Structure& structure) {
    constexpr std::string_view what = "a matrix's order";
    const auto parse = [&](const Fields& fields) { return parse_integer(fields[0], 1, largest_order, what); };
    for (const auto order : read_list<std::int32_t>({item, read_count(), 1, what}, parse))
      structure.add_matrix(order);
    require_room();
  }

  void read_integers() {
    const auto parse = [&](const Fields& fields) {
      return scalar_index(variables_, fields[0], "a variable");
    };
    std::vector<std::int32_t>& integers = problem_.integers;
    integers = read_list<std::int32_t>({Item::integers, read_count(), 1, "a variable"}, parse);
    std::ranges::sort(integers);
    integers.erase(std::unique(integers.begin(), integers.end()), integers.end());
  }

  /// Reads to the end of the file, so that a compressed file's checksum is checked.
  void skip_changes() {
    warnings_.add(text_.line(), "only the first problem is read: CHANGE and what follows it are ignored");
    while (text_.next_line()) {
    }
  }

  /// The coordinates of `scalar` and, moved past the scalar rows or columns, those of `packed`.
  Coordinates join(Coordinates scalar, Item packed, std::int32_t row_offset, std::int32_t column_offset) {
    for (CoordinateBatch& batch : coordinates_[packed]) {
      batch.row_offset = row_offset;
      batch.column_offset = column_offset;
      scalar.push_back(std::move(batch));
    }
    return scalar;
  }

  Problem assemble() {
    const int threads = text_.threads();
    const auto take = [&](Item item) { return std::move(coordinates_[item]); };
    Coordinates entries =
        join(join(take(Item::acoord), Item::fcoord, 0, variables_.scalars), Item::hcoord, rows_.scalars, 0);
    Coordinates costs = join(take(Item::objacoord), Item::objfcoord, variables_.scalars, 0);
    Coordinates constants = join(take(Item::bcoord), Item::dcoord, rows_.scalars, 0);
    SparseBlocks variables = variables_.blocks(), rows = rows_.blocks();
    variables.renumber({{entries, &Triplet::column}, {costs, &Triplet::row}});
    rows.renumber({{entries, &Triplet::row}, {constants, &Triplet::row}});
    problem_.constraints =
        assemble_matrix(std::exchange(entries, {}), rows.size(), variables.size(), threads);

    problem_.variables = make_domain(variables_, variables, powers_, threads);
    assign_large(problem_.objective, variables.size(), 0, threads);
    for_each_distinct(costs, variables.size(),
                      [&](std::int32_t j, double cost) { problem_.objective[j] = cost; });

    problem_.rows = make_domain(rows_, rows, powers_, threads);
    for_each_distinct(constants, rows.size(), [&](std::int32_t i, double constant) {
      problem_.rows.lower[i] -= constant;
      problem_.rows.upper[i] -= constant;
    });
    return std::move(problem_);
  }

  TextReader text_;
  Warnings& warnings_;
  std::string_view line_;  ///< The last that `next_fields` read.
  std::set<Item> seen_;
  PowerTables powers_;
  Structure variables_, rows_;
  std::map<Item, Coordinates> coordinates_;
  Problem problem_;
};

}  // namespace
}  // namespace cbf

Problem read_cbf(InputFile& file, const TextOptions& options, Warnings& warnings) {
  return cbf::Reader(file, options, warnings).read();
}

}  // namespace halcone::io
