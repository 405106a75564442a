// The subcommands of `halcone`. docs/command-line.md says what each flag means.
#pragma once

#include <cstdint>
#include <string>

#include <halcone/conflict.hpp>
#include <halcone/io.hpp>
#include <halcone/options.hpp>

#include "apps/common/console.hpp"

namespace halcone::apps {

struct ProblemFile {
  std::string path;
  FileFormat format = FileFormat::from_extension;
  std::int32_t sparse_order = ReadOptions{}.sparse_order;

  std::string name() const { return path == "-" ? "standard input" : path; }
};

/// A path is empty if its flag was not given.
struct SolveArguments {
  ProblemFile file;
  Options options;
  std::string solution, warm_start, trace, checkpoint, resume, basis;
  std::optional<ConflictSearch> conflict = ConflictSearch::thin;
  bool crossover = false;
  bool json = false;
  bool quiet = false;
  std::string given_flags;  ///< as typed, for the log
};

ExitCode run_solve(const SolveArguments& arguments);
ExitCode run_check(const ProblemFile& file, const std::string& solution_path, const Options& options);
ExitCode run_info(const ProblemFile& file);
ExitCode run_gpus();
ExitCode run_convert(const ProblemFile& file, const std::string& output);
ExitCode run_generate(const std::string& family, std::int64_t size, std::uint64_t seed,
                      const std::string& output);

}  // namespace halcone::apps
