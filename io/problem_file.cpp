#include <filesystem>

#include <halcone/io.hpp>

#include "io/formats.hpp"
#include "io/text/fields.hpp"
#include "solver/core/sparse_matrices.hpp"
#include "solver/core/validate.hpp"

namespace halcone {
namespace io {
namespace {

/// How much of a piped MPS file is kept, in case it has to be read again in fixed format.
constexpr std::size_t mps_replay_bytes = std::size_t{64} << 20;

FileFormat resolve_format(const std::string& path, FileFormat format) {
  if (format != FileFormat::from_extension) return format;
  constexpr std::pair<std::string_view, FileFormat> extensions[] = {
      {".MPS", FileFormat::mps}, {".QPS", FileFormat::mps},    {".FREE-MPS", FileFormat::mps},
      {".CBF", FileFormat::cbf}, {".DAT-S", FileFormat::sdpa}, {".SDPA", FileFormat::sdpa},
      {".LP", FileFormat::lp}};
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (compression_of(path) != Compression::none) name = name.stem();
  if (const auto found = look_up(name.extension().string(), extensions)) return *found;
  fail(
      "cannot tell the format: name it (mps, lp, cbf or sdpa), or use a file that ends in .mps, .qps, .lp, "
      ".cbf or .dat-s, with or without .gz, .bz2, .xz or .zst");
}

struct ReaderAndWriter {
  decltype(&read_mps) read;
  decltype(&write_mps) write;
};

ReaderAndWriter functions_for(FileFormat format) {
  switch (format) {
    case FileFormat::mps: return {read_mps, write_mps};
    case FileFormat::lp: return {read_lp, write_lp};
    case FileFormat::cbf: return {read_cbf, write_cbf};
    default: return {read_sdpa, write_sdpa};
  }
}

}  // namespace

Problem read_problem_in_blocks(const std::string& path, const ReadOptions& options, std::size_t block_bytes) {
  // An MPS file may be read a second time, from the top. The progress that users see must not go backwards
  // then.
  double reported = 0;
  const auto report = [&](double share) {
    if (options.on_progress && share > reported) options.on_progress(reported = share);
  };
  Warnings warnings;
  Problem problem = naming_file(path, [&] {
    if (path != "-" && access(path.c_str(), R_OK) != 0) fail_system("open it");
    const FileFormat format = resolve_format(path, options.format);
    InputFile file(path, format == FileFormat::mps ? mps_replay_bytes : 0);
    return functions_for(format).read(
        file, {usable_threads(options.threads), block_bytes, report, options.sparse_order}, warnings);
  });
  report(1);
  if (options.on_warning) {
    for (const Fault& warning : warnings.in_file_order()) options.on_warning(describe(path, warning));
  }
  return problem;
}

}  // namespace io

Problem read_problem(const std::string& path, const ReadOptions& options) {
  return io::read_problem_in_blocks(path, options, io::TextOptions{}.block_bytes);
}

void write_problem(const Problem& problem, const std::string& path, FileFormat format) {
  using namespace io;
  naming_file(path, [&] {
    format = resolve_format(path, format);
    try {
      validate_any_structure(problem);
    } catch (const InvalidInput& error) {
      fail("the problem is not valid: {}", error.what());
    }
    if (has_sparse_matrices(problem) && format != FileFormat::cbf && format != FileFormat::sdpa)
      fail("only CBF and SDPA files can hold a sparse semidefinite cone");
    TextWriter out(path);
    functions_for(format).write(problem, out);
    out.commit();
  });
}

}  // namespace halcone
