// Blocks, threads, compression, pipes and limits.
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <random>

#include "io/formats.hpp"
#include "io/model/memory.hpp"
#include "tests/io/files.hpp"

using namespace halcone;
using namespace halcone::test;

namespace {

/// Named, with one dense column, one dense row, some integers, and rows out of step with the columns.
Problem sizeable_problem(std::int32_t size) {
  std::mt19937 random(3);
  Problem problem;
  std::vector<Triplet> entries;
  for (std::int32_t j = 0; j < size; ++j) {
    problem.rows.add_bounded(j % 3 ? j : -infinity, j % 3 == 1 ? infinity : j);
    problem.variables.add_bounded(0, j % 5 ? infinity : 0);
    problem.objective.push_back(j / 7.0);
    problem.row_names.push_back(fmt::format("row{}", j));
    problem.column_names.push_back(fmt::format("col{}", j));
    if (j % 100 < 30) problem.integers.push_back(j);
    entries.insert(entries.end(), {{j, size / 2, 1}, {0, j, 2}, {std::int32_t(random() % size), j, 0.1}});
  }
  problem.constraints = SparseMatrix::from_triplets(size, size, entries);
  return problem;
}

std::string text_of(const Problem& problem, const std::string& extension) {
  const Folder folder;
  write_problem(problem, folder / ("a." + extension));
  return contents(folder / ("a." + extension));
}

Problem read_through_pipe(const std::string& bytes, FileFormat format) {
  const Folder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const auto writer = std::async(std::launch::async, [&] { folder.save("pipe", bytes); });
  return read_problem(folder / "pipe", {.format = format});
}

}  // namespace

TEST_CASE("a large problem is written and read in parallel without change") {
  const Folder folder;
  const Problem large = sizeable_problem(500000);  // enough for threads to touch pages ahead of the matrix
  write_problem(large, folder / "a.mps");
  CHECK(read_problem(folder / "a.mps", {.threads = 4}) == large);

  const Problem middling = sizeable_problem(70000);
  write_problem(middling, folder / "a.lp.zst");
  CHECK(read_problem(folder / "a.lp.zst", {.threads = 4}) == middling);

  Problem unnamed = middling;
  unnamed.row_names = unnamed.column_names = {};
  write_problem(unnamed, folder / "a.cbf.gz");
  CHECK(read_problem(folder / "a.cbf.gz", {.threads = 4}) == unnamed);
}

TEST_CASE("neither the problem nor the first error depends on blocks or threads") {
  const std::string extension = GENERATE("mps", "lp", "cbf");
  const std::string text = text_of(sizeable_problem(400), extension);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) lines.emplace_back(io::take_line(rest));

  const Folder folder;
  std::mt19937 random(5);
  int refused = 0;
  for (int trial = 0; trial < 40; ++trial) {
    // Lines are copied nearby or swapped, which repeats entries, resumes columns and unsorts rows.
    std::vector<std::string> changed = lines;
    for (int change = 0; change < trial % 4; ++change) {
      const std::size_t from = random() % (lines.size() - 8);
      std::string& other = changed[from + 1 + random() % 7];
      trial % 8 < 4 ? void(other = changed[from]) : other.swap(changed[from]);
      if (extension == "lp" && trial % 2) other += " <=";  // Its lines make sense in almost any order.
    }
    std::string bytes;
    for (const std::string& line : changed) bytes += line + "\n";
    if (trial % 3 == 0) bytes = io::compress(bytes, io::Compression::gzip);
    const std::string path = folder.save("a." + extension, bytes);

    Problem whole, in_blocks;
    const std::string error = error_of([&] { whole = read_problem(path, {.threads = 1}); });
    refused += error != "no error";
    for (const int threads : {1, 3}) {
      CHECK(error_of([&] {
              in_blocks = io::read_problem_in_blocks(path, {.threads = threads}, 50 + 9 * trial);
            }) == error);
      CHECK(in_blocks == whole);
    }
  }
  CHECK(refused > 5);
  CHECK(refused < 35);
}

TEST_CASE("compressed files are known by their contents and checked to their end") {
  const auto compression =
      GENERATE(io::Compression::gzip, io::Compression::bzip2, io::Compression::xz, io::Compression::zstd);
  const Problem problem = sizeable_problem(50);
  const std::string text = text_of(problem, "mps");
  const std::string packed = io::compress(text, compression);
  CHECK(read_text("MPS.GZ", packed).problem == problem);
  CHECK(read_text("mps", packed + std::string(9, '\0')).problem == problem);
  CHECK(read_text("mps.gz", text).problem == problem);
  const std::string in_two =
      io::compress(text.substr(0, 99), compression) + io::compress(text.substr(99), compression);
  CHECK(read_text("mps.bz2", in_two).problem == problem);

  for (const std::size_t kept : {packed.size() / 2, packed.size() - 1}) {
    CHECK_THAT(error_of([&] { read_text("mps.gz", packed.substr(0, kept)); }),
               ContainsSubstring("cut short"));
  }
  std::string damaged = packed;
  damaged[damaged.size() - 3] ^= 1;
  CHECK_THAT(error_of([&] { read_text("mps.gz", damaged); }), ContainsSubstring("damaged"));
  CHECK_THAT(error_of([&] { read_text("mps", packed + "some more text"); }), ContainsSubstring("damaged"));
  CHECK_THAT(error_of([&] { read_text("mps", io::compress(packed, compression)); }),
             ContainsSubstring("compressed twice"));
  CHECK(read_through_pipe(in_two, FileFormat::mps) == problem);
}

TEST_CASE("zstd data may open with a frame to skip, and may not ask for a huge dictionary") {
  using namespace std::string_literals;
  const Problem problem = sizeable_problem(5);
  const std::string packed = io::compress(text_of(problem, "mps"), io::Compression::zstd);
  CHECK(read_text("mps.zst", "\x50\x2a\x4d\x18\2\0\0\0xy"s + packed).problem == problem);
  CHECK_THAT(error_of([] { read_text("mps.zst", "\x28\xb5\x2f\xfd\0\xa8\1\0\0"s); }),
             ContainsSubstring("limit of 1024 MiB"));
}

TEST_CASE("every kind of file is compressed as its extension says") {
  const std::string extension = GENERATE(".gz", ".bz2", ".xz", ".ZST");
  const Folder folder;
  const Problem problem = read_problem(HALCONE_SOURCE_DIR "/tests/io/data/version-1.mps");
  const Solution solution = read_solution(problem, HALCONE_SOURCE_DIR "/tests/io/data/version-2.sol");
  Checkpoint checkpoint;
  checkpoint.primal.resize(140000);  // more than one member
  std::iota(checkpoint.primal.begin(), checkpoint.primal.end(), 0);
  const std::string paths[] = {folder / ("a.mps" + extension), folder / ("a.sol" + extension),
                               folder / ("a.checkpoint" + extension)};
  write_problem(problem, paths[0]);
  write_solution(problem, solution, paths[1]);
  write_checkpoint(checkpoint, paths[2]);
  for (const std::string& path : paths) {
    CHECK(io::compression_of(path) != io::Compression::none);
    CHECK(io::compression_in(contents(path)) == io::compression_of(path));
  }
  CHECK(read_problem(paths[0]) == problem);
  CHECK(read_solution(problem, paths[1]).primal == solution.primal);
  CHECK(read_checkpoint(paths[2]).primal == checkpoint.primal);
}

TEST_CASE("a pipe is read like a file even if it needs a second reading") {
  const std::string fixed = contents(HALCONE_SOURCE_DIR "/io/fuzz/seeds/mps/fixed.mps");
  const Problem expected = read_text("mps", fixed).problem;
  CHECK(read_through_pipe(fixed, FileFormat::mps) == expected);
  CHECK(read_through_pipe(io::compress(fixed, io::Compression::bzip2), FileFormat::mps) == expected);
  const Problem large = sizeable_problem(20000);
  CHECK(read_through_pipe(text_of(large, "mps"), FileFormat::mps) == large);
}

TEST_CASE("progress rises to one and its callback can end the reading") {
  const Folder folder;
  const std::string path = folder.save("a.mps", text_of(sizeable_problem(400), "mps"));
  Values shares;
  io::read_problem_in_blocks(
      path, {.threads = 3, .on_progress = [&](double share) { shares.push_back(share); }}, 500);
  CHECK(shares.size() > 20);
  CHECK(std::ranges::is_sorted(shares));
  CHECK(shares.back() == 1);

  const auto give_up = [](double share) {
    if (share > 0.5) throw std::logic_error("enough");
  };
  CHECK_THROWS_AS(io::read_problem_in_blocks(path, {.threads = 3, .on_progress = give_up}, 500),
                  std::logic_error);
}

TEST_CASE("what is not a problem file is refused by name") {
  const Folder folder;
  const auto refusal = [](const std::string& path, FileFormat format = FileFormat::from_extension) {
    return error_of([&] { read_problem(path, {.format = format}); });
  };
  CHECK_THAT(refusal(folder / "absent.mps"), ContainsSubstring("absent.mps: cannot open it"));
  CHECK_THAT(refusal(folder / ".", FileFormat::cbf), ContainsSubstring("directory"));
  CHECK_THAT(refusal("-"), ContainsSubstring("standard input: cannot tell the format"));
  CHECK_THAT(refusal(folder.save("a.mps", "")), ContainsSubstring("empty"));
  CHECK_THAT(refusal(folder.save("a.mps", "\xff\xfeN")), ContainsSubstring("UTF-16"));
  CHECK_THAT(refusal(folder.save("a.cbf", "VER\r3\r")), ContainsSubstring("carriage return"));
  CHECK_THAT(refusal(folder.save("a.mps", "\x1b[2J\n")), ContainsSubstring("\"\\x1b[2J\""));

  const std::string endless = folder.save("a.cbf", "VER\n3\n");
  std::filesystem::resize_file(endless, 2 * io::longest_line);
  CHECK_THAT(refusal(endless), ContainsSubstring("line 3: the line is longer than the limit"));
}

TEST_CASE("a header that claims more than memory allows is refused") {
  io::set_memory_ceiling(1 << 30);
  // Order 19,999 is the largest whose triangle is stored whole.
  check_refused("cbf", {{"VER\n3\nVAR\n2000000000 1\nF 2000000000\n", 4, "2000000000 columns need"},
                        {"VER\n3\nPSDCON\n1\n19999\n", 5, "of memory"}});
  check_refused("dat-s", {{"1\n1\n19999\n1\n", 3, "of memory"}});
  io::set_memory_ceiling(infinity);
}
