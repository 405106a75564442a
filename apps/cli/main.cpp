#include <halcone/solver.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/job.hpp"
#include "apps/common/flags.hpp"
#include "instances/generate.hpp"
#include "report/text.hpp"

namespace halcone::apps {
namespace {

void add_problem_file(CLI::App& command, const std::string& name, ProblemFile& file) {
  add_path(command, name, file.path,
           "An MPS, LP, CBF or SDPA file, plain, .gz, .bz2, .xz or .zst; - is standard input")
      ->required();
  add_choice(command, "--format", file.format,
             {{"mps", FileFormat::mps},
              {"lp", FileFormat::lp},
              {"cbf", FileFormat::cbf},
              {"sdpa", FileFormat::sdpa}},
             fmt::format("Format of {} (default: by its extension)", name));
  add_number(command, "--sparse-order", file.sparse_order, matrix_orders,
             fmt::format("Keep matrices of this order and above sparse (default {})", file.sparse_order));
}

std::string given_flags(const CLI::App& command) {
  std::string text;
  for (const CLI::Option* option : command.parse_order()) {
    if (option->get_positional()) continue;
    text += (text.empty() ? "" : " ") + option->get_name();
    if (option->get_expected_min() > 0) text += " " + option->results().back();
  }
  return text;
}

CLI::App* add_solve(CLI::App& app, SolveArguments& arguments) {
  CLI::App& command = *app.add_subcommand("solve", "Solve a problem");
  Options& options = arguments.options;
  add_problem_file(command, "FILE", arguments.file);
  add_tolerance_flags(command, options);
  add_number(command, "--time-limit", options.time_limit, durations,
             "Wall-clock limit, reading included (default none)");
  add_number(command, "--iteration-limit", options.iteration_limit, counts,
             "Limit on iterations (default none)");
  add_method(command, options.method);
  add_choice(command, "--device", options.device,
             {{"auto", Device::automatic}, {"cpu", Device::cpu}, {"cuda", Device::cuda}},
             "Where to iterate (default auto: the GPU if the problem repays starting it)");
  add_choice(command, "--products", options.products,
             {{"auto", Products::automatic}, {"fused", Products::fused}, {"cusparse", Products::cusparse}},
             "What multiplies by the matrix on a GPU (default auto: the fused kernels)");
  add_number(command, "--threads", options.threads, thread_counts, "CPU threads (default 0: every core)");
  command.add_flag_callback(
      "--no-presolve", [&options] { options.presolve = false; }, "Solve the problem as it is written");
  add_choice(
      command, "--conflict", arguments.conflict,
      {{"none", std::nullopt}, {"thin", ConflictSearch::thin}, {"irreducible", ConflictSearch::irreducible}},
      "How hard to look for the few rows that make it infeasible or unbounded (default thin)");
  command.add_flag("--crossover", arguments.crossover, "End an LP at a vertex; needs the HiGHS library");
  add_path(command, "--basis", arguments.basis, "Write the vertex's basis here; implies --crossover");
  add_path(command, "--solution", arguments.solution, "Write the solution or certificate here");
  auto* warm_start = add_path(command, "--warm-start", arguments.warm_start, "Start from this solution file");
  command.add_flag("--json", arguments.json, "Print the result as one JSON object");
  command.add_flag("--quiet", arguments.quiet, "Print only the result and errors");
  add_path(command, "--trace", arguments.trace, "Write the convergence history here, as CSV");
  auto* checkpoint = add_path(command, "--checkpoint", arguments.checkpoint,
                              "Save the state here at intervals, and at a limit or signal");
  add_number(command, "--checkpoint-every", options.checkpoint_interval, durations,
             fmt::format("Interval between checkpoints (default {})", options.checkpoint_interval))
      ->needs(checkpoint);
  add_path(command, "--resume", arguments.resume, "Continue from this checkpoint")->excludes(warm_start);
  command.footer(
      "Example:\n  halcone solve model.mps.gz --tol 1e-6 --time-limit 600 --solution model.sol\n\n"
      "Exit codes: 0 optimal or proved infeasible, 2 bad flag or file, 3 limit or interruption,\n"
      "4 numerical error, out of memory or device fault.");
  return &command;
}

std::string list_families() {
  std::string text = "Families:\n";
  for (const auto& family : instances::families()) {
    text += fmt::format("  {:<13}{}\n", family.name, family.description);
  }
  return text;
}

ExitCode run(int argc, const char* const* argv) {
  if (argc > 1 && std::string_view(argv[1]) == "solve") join_job();
  CLI::App app("First-order conic optimization on GPUs and CPUs.", "halcone");
  app.set_version_flag("--version", fmt::format("halcone {}", version()));
  app.footer("Example:\n  halcone solve model.mps --tol 1e-6 --solution model.sol");
  app.get_formatter()->column_width(32);

  SolveArguments solve_arguments;
  const CLI::App* solve = add_solve(app, solve_arguments);

  ProblemFile file;
  std::string solution, output;
  const std::string output_help = "Its extension chooses the format and compression";
  Options options;

  CLI::App* check = app.add_subcommand("check", "Recompute a solution's residuals, or test a certificate");
  add_problem_file(*check, "FILE", file);
  add_path(*check, "SOLUTION", solution, "A file written by solve --solution")->required();
  add_tolerance_flags(*check, options);
  check->footer("Example:\n  halcone check model.mps model.sol --tol 1e-6\n\nExits with 1 if it fails.");

  CLI::App* info = app.add_subcommand("info", "Show sizes, cones, coefficient ranges and memory needed");
  add_problem_file(*info, "FILE", file);
  info->footer("Example:\n  halcone info model.cbf.gz");

  CLI::App* convert = app.add_subcommand("convert", "Rewrite a problem as MPS, LP, CBF or SDPA");
  add_problem_file(*convert, "IN", file);
  add_path(*convert, "OUT", output, output_help)->required();
  convert->footer("Example:\n  halcone convert model.mps model.cbf.gz");

  std::string family;
  std::int64_t size = 0;
  std::uint64_t seed = instances::default_seed;
  CLI::App* generate = app.add_subcommand("generate", "Write a seeded problem of any size");
  generate->add_option("FAMILY", family, "One of those below")->required();
  add_number(*generate, "SIZE", size, counts,
             fmt::format("May give up to {} nonzeros", report::grouped(instances::size_limit)))
      ->required();
  add_path(*generate, "OUT", output, output_help)->required();
  add_number(*generate, "--seed", seed, counts, fmt::format("Chooses the random data (default {})", seed));
  generate->footer(list_families() + "\nExample:\n  halcone generate denoise 500 denoise.cbf --seed 7");

  const CLI::App* gpus = app.add_subcommand("gpus", "List the GPUs, and say why any would not be used");

  parse_or_finish(app, argc, argv);
  if (*check) return run_check(file, solution, options);
  if (*gpus) return run_gpus();
  if (*info) return run_info(file);
  if (*convert) return run_convert(file, output);
  if (*generate) return run_generate(family, size, seed, output);
  if (!solve_arguments.basis.empty()) solve_arguments.crossover = true;
  solve_arguments.given_flags = given_flags(*solve);
  return run_solve(solve_arguments);
}

}  // namespace
}  // namespace halcone::apps

int main(int argc, char** argv) {
  halcone::apps::run_program([&] { return halcone::apps::run(argc, argv); });
}
