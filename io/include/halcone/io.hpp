// Problem, solution, basis and checkpoint files. Everything here throws FileError, which names the file, the
// line if there is one, and the cause. A file is replaced only once its new contents are whole and on disk.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <halcone/checkpoint.hpp>
#include <halcone/crossover.hpp>
#include <halcone/error.hpp>
#include <halcone/problem.hpp>
#include <halcone/solution.hpp>

namespace halcone {

enum class FileFormat { from_extension, mps, cbf, sdpa, lp };

struct ReadOptions {
  FileFormat format = FileFormat::from_extension;
  int threads = 0;  ///< 0 uses every core.

  /// Called for constructs that solvers read in different ways: once for each kind, with the line.
  std::function<void(std::string_view)> on_warning;

  /// Called with the share of the file that has been read, from 0 to 1, by one thread at a time.
  std::function<void(double)> on_progress;

  /// Semidefinite blocks of at least this order become sparse cones, which hold only the entries that the
  /// file names.
  std::int32_t sparse_order = 20'000;
};

/// Reads a plain, gzip, bzip2, xz or zstd file. The path "-" is standard input, and needs a format.
Problem read_problem(const std::string& path, const ReadOptions& options = {});

/// Writes every value exactly, compressed if the path ends in .gz, .bz2, .xz or .zst. Throws if the format
/// cannot hold the problem.
void write_problem(const Problem& problem, const std::string& path,
                   FileFormat format = FileFormat::from_extension);

void write_solution(const Problem& problem, const Solution& solution, const std::string& path);

/// Throws if the file's rows and columns are not those of `problem`.
Solution read_solution(const Problem& problem, const std::string& path);

/// Writes the MPS basis format. Throws InvalidInput unless `basis` fits the problem.
void write_basis(const Problem& problem, const Basis& basis, const std::string& path);

void write_checkpoint(const Checkpoint& checkpoint, const std::string& path);
Checkpoint read_checkpoint(const std::string& path);

}  // namespace halcone
