// The libFuzzer target of the reader that the variable HALCONE_FUZZ names. Any input must be refused with a
// FileError, or give a valid problem that survives writing; and the size of the blocks must not matter.
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <map>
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
    // Matrices of order 1 and 2 stay whole, so both kinds are met.
    return read_problem_in_blocks(path, {.format = format, .threads = 1, .sparse_order = 3}, block_bytes);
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

template <class Read>
void read_or_refuse(const Read& read) {
  try {
    read();
  } catch (const FileError&) {
  }
}

void fuzz_solution(const std::string& path) {
  const std::string folder = HALCONE_SOURCE_DIR "/tests/io/data/";
  static const Problem linear = read_problem(folder + "version-1.mps");
  static const Problem sparse = read_problem(folder + "version-3.dat-s", {.sparse_order = 1});
  for (const Problem* problem : {&linear, &sparse}) read_or_refuse([&] { read_solution(*problem, path); });
}

void fuzz_reader(std::string_view reader, const std::string& path, std::string_view bytes) {
  if (reader == "solution") return fuzz_solution(path);
  if (reader == "checkpoint") return read_or_refuse([&] { read_checkpoint(path); });
  static const std::map<std::string_view, FileFormat> formats{
      {"mps", FileFormat::mps}, {"lp", FileFormat::lp}, {"cbf", FileFormat::cbf}, {"sdpa", FileFormat::sdpa}};
  require(formats.contains(reader), "HALCONE_FUZZ must name a reader");
  fuzz_problem(path, bytes, formats.at(reader));
}

}  // namespace
}  // namespace halcone::io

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
  static const char* const reader = std::getenv("HALCONE_FUZZ");
  fuzz_reader(reader ? reader : "", path, {data, size});
  return 0;
}
