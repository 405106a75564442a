// One libFuzzer target for each reader: HALCONE_FUZZ names the function. Any input must be refused with a
// FileError, or give a valid problem that survives writing; and the size of the blocks must not matter.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <variant>

#include "io/formats.hpp"
#include "io/model/memory.hpp"
#include "solver/core/validate.hpp"

namespace halcone::io {
namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::abort();
}

std::string file_in_memory() { return "/proc/self/fd/" + std::to_string(memfd_create("fuzz", 0)); }

/// The problem, or why the file is refused.
std::variant<Problem, std::string> try_reading(const std::string& path, FileFormat format,
                                               std::size_t block_bytes) {
  try {
    return read_problem_in_blocks(path, {.format = format, .threads = 1}, block_bytes);
  } catch (const FileError& error) {
    return error.what();
  }
}

bool has_cones(const Problem& problem) { return !problem.rows.cones.empty(); }

bool is_copy(Problem copy, const Problem& problem, FileFormat format) {
  if (format == FileFormat::lp) {  // Its writer respells the names that other solvers could not read.
    copy.row_names = problem.row_names;
    copy.column_names = problem.column_names;
  }
  return copy == problem;
}

void fuzz_problem(const std::string& path, std::string_view bytes, FileFormat format) {
  constexpr std::size_t one_block = 1 << 14;
  const auto outcome = try_reading(path, format, one_block);

  // Two outcomes may depend on the block size: recognising an archive, which looks only at the first block,
  // and the place where damage to compressed data is noticed.
  const bool seams_matter = compression_in(bytes) != Compression::none || bytes.find("ustar") != bytes.npos;
  const auto in_small_blocks = try_reading(path, format, 24 + bytes.size() % 64);
  require(seams_matter || outcome == in_small_blocks, "the outcome depends on the size of the blocks");

  const Problem* problem = std::get_if<Problem>(&outcome);
  if (!problem) return;
  validate_any_structure(*problem);
  static const std::string copy = file_in_memory();
  for (const FileFormat target : {FileFormat::mps, FileFormat::lp, FileFormat::cbf, FileFormat::sdpa}) {
    try {
      write_problem(*problem, copy, target);
    } catch (const FileError&) {
      const bool may_refuse = format == FileFormat::mps || (format == FileFormat::lp && has_cones(*problem));
      require(target != format || may_refuse, "a format cannot hold what was read from it");
      continue;
    }
    const auto again = try_reading(copy, target, one_block);
    if (const auto* message = std::get_if<std::string>(&again)) {
      require(message->find("of memory") != std::string::npos, message->c_str());
    } else {
      require(target != format || is_copy(std::get<Problem>(again), *problem, format),
              "writing and reading again changes the problem");
    }
  }
}

[[maybe_unused]] void fuzz_mps(const std::string& path, std::string_view bytes) {
  fuzz_problem(path, bytes, FileFormat::mps);
}
[[maybe_unused]] void fuzz_lp(const std::string& path, std::string_view bytes) {
  fuzz_problem(path, bytes, FileFormat::lp);
}
[[maybe_unused]] void fuzz_cbf(const std::string& path, std::string_view bytes) {
  fuzz_problem(path, bytes, FileFormat::cbf);
}
[[maybe_unused]] void fuzz_sdpa(const std::string& path, std::string_view bytes) {
  fuzz_problem(path, bytes, FileFormat::sdpa);
}

[[maybe_unused]] void fuzz_solution(const std::string& path, std::string_view) {
  static const Problem problem = read_problem(HALCONE_SOURCE_DIR "/tests/io/data/version-1.mps");
  try {
    read_solution(problem, path);
  } catch (const FileError&) {
  }
}

[[maybe_unused]] void fuzz_checkpoint(const std::string& path, std::string_view) {
  try {
    read_checkpoint(path);
  } catch (const FileError&) {
  }
}

}  // namespace
}  // namespace halcone::io

// Nothing in io calls this, but the linker asks for it, and the real one would bring in the solver's kernels.
halcone::Convexity halcone::validate_convexity(const Problem&) { std::abort(); }

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  // Inputs that declare millions of rows in a few bytes would otherwise take all the fuzzer's time.
  halcone::io::set_memory_ceiling(1 << 22);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace halcone::io;
  static const std::string path = file_in_memory();
  OutputFile file(path);
  file.write({data, size});
  file.commit();
  HALCONE_FUZZ(path, {data, size});
  return 0;
}
