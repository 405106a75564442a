// Scratch files, and problems from text.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <halcone/io.hpp>

#include "tests/support/test.hpp"

namespace halcone::test {

using Values = std::vector<double>;

/// A folder that is removed with its contents.
class Folder {
 public:
  Folder() : path_(std::filesystem::temp_directory_path() / "halcone-io-XXXXXX") {
    REQUIRE(mkdtemp(path_.data()));
  }
  Folder(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  std::ptrdiff_t count() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

  std::string save(const std::string& name, const std::string& bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

 private:
  std::string path_;
};

inline std::string contents(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// The message of the FileError that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const FileError& error) {
    return error.what();
  }
  return "no error";
}

struct Reading {
  Problem problem;
  std::vector<std::string> warnings;
};

inline Reading read_text(const std::string& extension, const std::string& text) {
  Reading reading;
  const auto warn = [&](std::string_view warning) { reading.warnings.emplace_back(warning); };
  reading.problem = read_problem(Folder().save("model." + extension, text), {.on_warning = warn});
  return reading;
}

inline Problem written_and_read(const Problem& problem, const std::string& extension) {
  const Folder folder;
  write_problem(problem, folder / ("copy." + extension));
  return read_problem(folder / ("copy." + extension));
}

/// Reads a file, and checks that writing it loses nothing.
inline Problem parse(const std::string& extension, const std::string& text) {
  Problem problem = read_text(extension, text).problem;
  CHECK(written_and_read(problem, extension) == problem);
  return problem;
}

struct BadFile {
  std::string text;
  int line;
  std::string words;
};

inline void check_refused(const std::string& extension, const std::vector<BadFile>& files) {
  for (const BadFile& file : files) {
    INFO(file.text);
    const std::string message = error_of([&] { read_text(extension, file.text); });
    CHECK_THAT(message,
               ContainsSubstring("model." + extension + ", line " + std::to_string(file.line) + ": "));
    CHECK_THAT(message, ContainsSubstring(file.words));
  }
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// The matrix by rows, with its zeros.
inline std::vector<Values> dense(const SparseMatrix& matrix) {
  std::vector<Values> rows(matrix.rows, Values(matrix.columns));
  for (std::int32_t j = 0; j < matrix.columns; ++j) {
    for (std::int64_t k = matrix.column_starts[j]; k < matrix.column_starts[j + 1]; ++k) {
      rows[matrix.row_indices[k]][j] = matrix.values[k];
    }
  }
  return rows;
}

}  // namespace halcone::test
