// docs/solution-files.md describes the format. Later releases must go on reading every version.
#include <algorithm>
#include <charconv>
#include <cmath>

#include <halcone/io.hpp>

#include "io/model/memory.hpp"
#include "io/text/fields.hpp"
#include "io/text/text_reader.hpp"
#include "io/text/text_writer.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/verify/tolerances.hpp"

namespace halcone {
namespace io {
namespace {

constexpr std::string_view signature = "halcone-solution";
constexpr int format_version = 3;
constexpr int version_without_factors = 2;
constexpr std::string_view no_figure = "none";

constexpr std::pair<std::string_view, double Figures::*> figures[] = {
    {"primal_objective", &Figures::primal_objective},
    {"dual_objective", &Figures::dual_objective},
    {"primal_residual", &Figures::primal_residual},
    {"dual_residual", &Figures::dual_residual},
    {"gap", &Figures::gap}};

// Format 2 adds the criterion, these figures, the number of relaxed integers and the warnings.
constexpr std::pair<std::string_view, double ComponentwiseFigures::*> componentwise_figures[] = {
    {"componentwise_primal_residual", &ComponentwiseFigures::primal_residual},
    {"componentwise_dual_residual", &ComponentwiseFigures::dual_residual},
    {"componentwise_gap", &ComponentwiseFigures::gap},
    {"objective_error", &ComponentwiseFigures::objective_error}};

struct Heading {
  std::string_view title;
  std::vector<double> Solution::*values;
};

/// A line for each column, or each row, with its name and a value from each vector that the solution has.
struct Table {
  std::string_view keyword;
  Domain Problem::*domain;
  std::string (Problem::*name)(std::int32_t) const;
  std::vector<Heading> headings;
};

std::vector<Table> tables() {
  return {{"columns",
           &Problem::variables,
           &Problem::column_name,
           {{"primal", &Solution::primal}, {"reduced_cost", &Solution::reduced_costs}}},
          {"rows", &Problem::rows, &Problem::row_name, {{"dual", &Solution::dual}}}};
}

/// Writes as \xHH the bytes that would break a line or be lost in splitting it. A backslash is escaped only
/// before an x, so nearly every name appears unchanged.
std::string escaped(std::string name) {
  const auto needs_escape = [&](std::size_t i) {
    const auto byte = static_cast<unsigned char>(name[i]);
    return byte < ' ' || (byte == ' ' && (i == 0 || i + 1 == name.size())) ||
           (byte == '\\' && name[i + 1] == 'x');
  };
  std::size_t i = 0;
  while (i < name.size() && !needs_escape(i)) ++i;
  if (i == name.size()) return name;
  std::string spelt = name.substr(0, i);
  for (; i < name.size(); ++i) {
    spelt +=
        needs_escape(i) ? fmt::format("\\x{:02x}", static_cast<unsigned char>(name[i])) : name.substr(i, 1);
  }
  return spelt;
}

std::string unescaped(std::string_view spelt) {
  std::string text;
  for (std::size_t i = 0; i < spelt.size(); ++i) {
    unsigned char byte = spelt[i];
    const char* digits = spelt.data() + i + 2;
    if (i + 4 <= spelt.size() && spelt.substr(i, 2) == "\\x" &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2)
      i += 3;
    text += static_cast<char>(byte);
  }
  return text;
}

void write_table(const Problem& problem, const Solution& solution, const Table& table, TextWriter& out) {
  const std::int32_t count = (problem.*table.domain).size();
  std::string header = fmt::format("{} {}", table.keyword, count);
  std::vector<const std::vector<double>*> vectors;
  for (const auto& [title, member] : table.headings) {
    const std::vector<double>& values = solution.*member;
    if (values.empty()) continue;
    if (std::ssize(values) != count) {
      fail("the solution has {} {} values, and the problem has {} {}", values.size(), title, count,
           table.keyword);
    }
    header += fmt::format(" {}", title);
    vectors.push_back(&values);
  }
  out.line(header);
  out.each(count, [&](Text& text, std::int32_t i) {
    text.put(' ');
    text.put(escaped((problem.*table.name)(i)));
    for (const std::vector<double>* values : vectors) {
      text.put(' ');
      text.put((*values)[i]);
    }
    text.put('\n');
  });
}

void write_factors(const Solution& solution, TextWriter& out) {
  out.line("factors", std::ssize(solution.factors));
  for (const MatrixFactor& factor : solution.factors) {
    if (factor.order < 0 || factor.rank < 0 ||
        std::ssize(factor.entries) != std::int64_t{factor.order} * factor.rank)
      fail("a factor of {} by {} has {} entries", factor.order, factor.rank, factor.entries.size());
    out.line("factor", factor.order, factor.rank);
    out.each(factor.rank > 0 ? factor.order : 0, [&](Text& text, std::int32_t row) {
      for (std::int32_t k = 0; k < factor.rank; ++k) {
        text.put(' ');
        text.put(factor.entries[std::int64_t{row} * factor.rank + k]);
      }
      text.put('\n');
    });
  }
}

/// Removes the last word from `text` and returns it.
std::string_view take_last_word(std::string_view& text) {
  text = trim(text);
  std::size_t begin = text.size();
  while (begin > 0 && !is_blank(text[begin - 1])) --begin;
  const std::string_view word = text.substr(begin);
  text = text.substr(0, begin);
  return word;
}

double parse_value(std::string_view word) {
  if (const std::optional<double> value = try_number(word)) return *value;
  fail_expected("a number", word);
}

class Reader {
 public:
  Reader(const Problem& problem, InputFile& file) : problem_(problem), text_(file, {usable_threads(0)}) {}

  Solution read() {
    text_.locating_faults([&] {
      const std::int64_t version = read_summary();
      for (const Table& table : tables()) read_table(table);
      if (version > version_without_factors) read_factors();
      value_of("end");
      while (const auto line = text_.next_line()) {
        if (!trim(*line).empty()) fail_expected("nothing after the last line, \"end\"", *line);
      }
    });
    return std::move(solution_);
  }

 private:
  std::string_view next_line() {
    while (const auto line = text_.next_line()) {
      if (!trim(*line).empty()) return *line;
    }
    fail("the file is cut short: its last line is not \"end\"");
  }

  /// The rest of the next line, which must begin with `key`.
  std::string_view value_of(std::string_view key) {
    const std::string_view line = next_line();
    std::string_view rest = line;
    if (take_word(rest) != key) fail_expected(fmt::format("a line that begins \"{}\"", key), line);
    return trim(rest);
  }

  /// Returns the format's version.
  std::int64_t read_summary() {
    constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
    const auto version = parse_integer(value_of(signature), 1, any, "a format version");
    if (version > format_version) {
      fail("the file has format version {}, and this release reads up to version {}", version,
           format_version);
    }
    value_of("problem");
    solution_.status = parse_status(value_of("status"));
    for (const auto& [key, member] : figures) solution_.*member = figure_of(key);
    solution_.iterations = parse_integer(value_of("iterations"), 0, any, "a number of iterations");
    solution_.device = value_of("device");
    solution_.method = Method::automatic;
    solution_.criterion = version == 1 ? Criterion::normwise : parse_criterion(value_of("criterion"));
    if (version == 1) return version;
    for (const auto& [key, member] : componentwise_figures) solution_.componentwise.*member = figure_of(key);
    parse_integer(value_of("relaxed_integers"), 0, most_entries, "a number of variables");
    for (auto left = parse_integer(value_of("warnings"), 0, any, "a number of warnings"); left > 0; --left)
      solution_.warnings.push_back(unescaped(value_of("warning")));
    return version;
  }

  /// Nothing is allocated from the stated sizes, since they may be wrong.
  void read_factors() {
    const auto cones = static_cast<std::int64_t>(count_sparse_matrices(problem_.variables) +
                                                 count_sparse_matrices(problem_.rows));
    const std::int64_t count = parse_integer(value_of("factors"), 0, most_entries, "a number of factors");
    if (count > cones)
      fail("the solution has {} factors, and the problem has {} sparse matrices", count, cones);
    while (std::ssize(solution_.factors) < count) {
      std::string_view sizes = value_of("factor");
      MatrixFactor& factor = solution_.factors.emplace_back();
      factor.order = parse_integer(take_word(sizes), 0, most_entries, "a factor's order");
      factor.rank = parse_integer(trim(sizes), 0, most_entries, "a factor's rank");
      for (std::int32_t row = 0; row < factor.order && factor.rank > 0; ++row) {
        std::string_view line = next_line();
        for (std::int32_t k = 0; k < factor.rank; ++k) factor.entries.push_back(parse_value(take_word(line)));
        if (!trim(line).empty()) fail_expected(fmt::format("only {} numbers on the line", factor.rank), line);
      }
    }
  }

  double figure_of(std::string_view key) {
    const std::string_view word = value_of(key);
    return word == no_figure ? no_value : parse_value(word);
  }

  static Criterion parse_criterion(std::string_view word) {
    for (const Criterion criterion : {Criterion::componentwise, Criterion::normwise}) {
      if (word == criterion_name(criterion)) return criterion;
    }
    fail_expected("componentwise or normwise", word);
  }

  static Status parse_status(std::string_view word) {
    for (int code = 0; code <= static_cast<int>(Status::stalled); ++code) {
      if (word == to_string(static_cast<Status>(code))) return static_cast<Status>(code);
    }
    fail_expected("a status", word);
  }

  void read_table(const Table& table) {
    const std::int32_t count = (problem_.*table.domain).size();
    std::string_view header = value_of(table.keyword);
    if (const auto stated = parse_integer(take_word(header), 0, most_entries, "a count"); stated != count) {
      fail("the solution has {} {} and the problem has {}, so it belongs to another problem", stated,
           table.keyword, count);
    }
    std::vector<std::vector<double>*> vectors;
    std::string_view title = take_word(header);
    for (const Heading& heading : table.headings) {
      if (title != heading.title) continue;
      vectors.push_back(&(solution_.*heading.values));
      assign_large(*vectors.back(), count, 0, text_.threads());
      title = take_word(header);
    }
    if (!title.empty()) fail_expected("a heading of this table", title);

    struct Line {
      std::string_view name;
      std::array<double, 2> values;
    };
    const auto parse = [&](std::string_view text, std::uint32_t line, Records<Line>& records) {
      if (text.empty() || !is_blank(text[0])) return false;
      Line parsed{};
      for (std::size_t k = vectors.size(); k-- > 0;) parsed.values[k] = parse_value(take_last_word(text));
      parsed.name = trim(text);
      records.add(line, parsed);
      return true;
    };
    std::int32_t found = 0;
    text_.read_records<Line>(parse, [&](const Line& line, std::int64_t) {
      if (found == count) fail("the table has more than its {} {}", count, table.keyword);
      if (const std::string name = escaped((problem_.*table.name)(found)); line.name != name) {
        fail("the solution has {} where the problem has {}, so it is damaged or belongs to another problem",
             quote(line.name), quote(name));
      }
      for (std::size_t k = 0; k < vectors.size(); ++k) (*vectors[k])[found] = line.values[k];
      ++found;
    });
    if (found < count) fail("the table is cut short, after {} of its {} {}", found, count, table.keyword);
  }

  const Problem& problem_;
  TextReader text_;
  Solution solution_;
};

}  // namespace
}  // namespace io

void write_solution(const Problem& problem, const Solution& solution, const std::string& path) {
  using namespace io;
  naming_file(path, [&] {
    TextWriter out(path);
    const auto put_text = [&](std::string_view key, const std::string& text) {
      text.empty() ? out.line(key) : out.line(key, escaped(text));
    };
    const auto put_figure = [&](std::string_view key, double figure) {
      std::isnan(figure) ? out.line(key, no_figure) : out.line(key, figure);
    };
    const bool has_factors = !solution.factors.empty();
    out.line(signature, has_factors ? format_version : version_without_factors);
    put_text("problem", problem.name);
    put_text("status", to_string(solution.status));
    for (const auto& [key, member] : figures) put_figure(key, solution.*member);
    out.line("iterations", solution.iterations);
    put_text("device", solution.device);
    put_text("criterion", criterion_name(solution.criterion));
    for (const auto& [key, member] : componentwise_figures) put_figure(key, solution.componentwise.*member);
    out.line("relaxed_integers", std::ssize(problem.integers));
    out.line("warnings", std::ssize(solution.warnings));
    for (const std::string& warning : solution.warnings) put_text("warning", warning);
    for (const Table& table : tables()) write_table(problem, solution, table, out);
    if (has_factors) write_factors(solution, out);
    out.line("end");
    out.commit();
  });
}

Solution read_solution(const Problem& problem, const std::string& path) {
  return io::naming_file(path, [&] {
    io::InputFile file(path);
    return io::Reader(problem, file).read();
  });
}

}  // namespace halcone
