#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "apps/cli/commands.hpp"
#include "apps/cli/job.hpp"
#include "apps/cli/load.hpp"
#include "apps/cli/report.hpp"
#include "apps/cli/stop.hpp"
#include "apps/common/output.hpp"
#include "report/describe.hpp"
#include "report/progress.hpp"
#include "solver/core/sparse_matrices.hpp"

namespace halcone::apps {
namespace {

/// Refuses, before any work is done, outputs that cannot be written or that would destroy another file.
void check_outputs(const SolveArguments& arguments) {
  struct Output {
    const std::string& path;
    std::string_view flag;
    std::string_view replaceable_input;
  };
  // Standard input may be redirected from a file. A terminal, which is both input and output, is no loss.
  const bool is_redirected = arguments.file.path == "-" && std::filesystem::is_regular_file("/dev/stdin");
  std::vector<std::pair<std::string, std::string_view>> in_use{
      {is_redirected ? "/dev/stdin" : arguments.file.path, "the problem"},
      {arguments.warm_start, "--warm-start"},
      {arguments.resume, "--resume"}};
  for (const Output& output :
       {Output{arguments.solution, "--solution", "--warm-start"},
        Output{arguments.checkpoint, "--checkpoint", "--resume"}, Output{arguments.trace, "--trace", ""},
        Output{arguments.basis, "--basis", ""}}) {
    if (output.path.empty()) continue;
    require_writable(output.path);
    for (const auto& [path, use] : in_use) {
      if (!path.empty() && use != output.replaceable_input && same_file(path, output.path)) {
        throw FileError(fmt::format("{}: {} would overwrite the file of {}", output.path, output.flag, use));
      }
    }
    in_use.emplace_back(output.path, output.flag);
  }
}

bool may_use_gpu(const SolveArguments& arguments) {
  if (arguments.options.device != Device::automatic) return arguments.options.device == Device::cuda;
  constexpr std::uintmax_t large_file_bytes = 4'000'000;
  std::error_code error;
  return std::filesystem::file_size(arguments.file.path, error) >= large_file_bytes && !error;
}

ExitCode exit_code(Status status) {
  if (status == Status::optimal || is_certificate(status)) return ExitCode::success;
  return status == Status::numerical_error ? ExitCode::failure : ExitCode::stopped;
}

/// Reports a failed write and returns false, since the solve is worth more than any one of its files.
template <class Write>
bool attempt(const Write& write) {
  try {
    write();
    return true;
  } catch (const FileError& error) {
    print_message("error", error.what());
    return false;
  }
}

class SolveCommand {
 public:
  explicit SolveCommand(const SolveArguments& arguments) : arguments_(arguments) {}

  [[noreturn]] void run() {
    const std::unique_ptr<JobSolver> solver = load();
    const Problem& problem = solver->problem();
    if (!arguments_.quiet) log_problem(problem);
    if (!arguments_.trace.empty()) trace_.emplace(arguments_.trace).append(report::trace_header);

    Solution solution = solver->solve();
    if (solution.status == Status::interrupted) solution.status = stop_reason_.value_or(solution.status);
    look_further(problem, solution);
    report(problem, solution);

    const bool solution_saved = arguments_.solution.empty() ||
                                attempt([&] { write_solution(problem, solution, arguments_.solution); });
    const bool basis_saved = arguments_.basis.empty() || !basis_ ||
                             attempt([&] { write_basis(problem, *basis_, arguments_.basis); });
    if (!solution_saved || !basis_saved || !checkpoint_saved_ || !trace_whole_) finish(ExitCode::bad_input);
    const bool lacks_vertex = arguments_.crossover && solution.status == Status::optimal && !basis_;
    finish(lacks_vertex ? ExitCode::stopped : exit_code(solution.status));
  }

 private:
  std::unique_ptr<JobSolver> load() {
    const Watchdog watchdog(arguments_.options.time_limit, [this](Status reason) { give_up(reason); });
    std::optional<Checkpoint> checkpoint;
    if (!arguments_.resume.empty()) checkpoint = read_checkpoint(arguments_.resume);
    Problem problem = load_problem(arguments_.file, arguments_.options.threads, arguments_.quiet);
    read_seconds_ = seconds_since_start();
    if (arguments_.crossover) require_usable_crossover(problem);

    auto solver = blaming_file(arguments_.file.name(),
                               [&] { return make_solver(std::move(problem), solver_options()); });
    if (checkpoint) blaming_file(arguments_.resume, [&] { solver->resume(std::move(*checkpoint)); });
    if (!arguments_.warm_start.empty()) blaming_file(arguments_.warm_start, [&] { warm_start(*solver); });
    return solver;
  }

  /// A missing library is reported as a flag that cannot be met.
  static void require_usable_crossover(const Problem& problem) {
    try {
      require_crossover(problem);
    } catch (const Error& error) {
      throw InvalidInput(error.what());
    }
  }

  /// Finds the vertex of an optimum, or the conflict behind a certificate.
  void look_further(const Problem& problem, Solution& solution) {
    Options options = arguments_.options;
    options.on_progress = [this](const Progress&) { return !reason_to_stop(arguments_.options.time_limit); };
    if (arguments_.crossover && solution.status == Status::optimal) {
      if (!arguments_.quiet) print_message("note", "Crossing over to a vertex");
      basis_ = crossover(problem, solution, options);
    }
    if (!arguments_.conflict || !is_certificate(solution.status) || has_sparse_matrices(problem)) return;
    // The certificate is the answer, and must not be lost for want of room to explain it.
    try {
      conflict_ = find_conflict(problem, solution, options, *arguments_.conflict);
    } catch (const std::exception& error) {
      print_message("warning", fmt::format("no conflict was found: {}", error.what()));
    }
    if (conflict_ && arguments_.conflict == ConflictSearch::irreducible && !conflict_->irreducible)
      print_message("warning",
                    "the conflict is not known to be irreducible, as some members were left undecided");
  }

  void warm_start(JobSolver& solver) const {
    const Solution start = read_solution(solver.problem(), arguments_.warm_start);
    if (is_certificate(start.status)) throw InvalidInput("it holds a certificate, not a point to start from");
    solver.warm_start(start.primal, start.dual);
  }

  Options solver_options() {
    Options options = arguments_.options;
    options.time_limit = std::max(options.time_limit - seconds_since_start(), 0.0);
    options.on_progress = [this](const Progress& progress) { return on_progress(progress); };
    options.on_message = [this](Severity severity, std::string_view message) {
      // The solution holds its warnings, which are printed after it.
      if (severity == Severity::note && !arguments_.quiet) print_message("note", message);
    };
    if (!arguments_.checkpoint.empty()) {
      options.on_checkpoint = [this](const Checkpoint& checkpoint) {
        checkpoint_saved_ = attempt([&] { write_checkpoint(checkpoint, arguments_.checkpoint); });
      };
    }
    return options;
  }

  bool on_progress(const Progress& progress) {
    if (!arguments_.quiet) print_log(table_.add(progress));
    const bool is_check = !std::isnan(progress.primal_weight);
    if (is_check && trace_ && trace_whole_)
      trace_whole_ = attempt([&] { trace_->append(report::trace_line(progress)); });
    // The solver's own clock misses the time between its construction and the solve.
    stop_reason_ = reason_to_stop(arguments_.options.time_limit);
    return !stop_reason_;
  }

  void log_problem(const Problem& problem) const {
    const ProblemSummary summary = summarize(problem);
    print_log(report::describe_problem(problem, summary));
    if (!arguments_.given_flags.empty()) print_log(report::labelled("options", arguments_.given_flags));
    print_log(report::range_warnings(summary));
  }

  void report(const Problem& problem, const Solution& solution) const {
    std::optional<Verdict> verdict;
    if (!arguments_.quiet && !is_certificate(solution.status) && !std::isnan(solution.gap)) {
      verdict = report::find_largest_violation(problem, solution, arguments_.options);
    }
    show({solution, &problem, verdict ? &*verdict : nullptr, read_seconds_, seconds_since_start(),
          conflict_ ? &*conflict_ : nullptr, basis_.has_value()});
    for (const std::string& warning : solution.warnings) print_message("warning", warning);
  }

  [[noreturn]] void give_up(Status reason) const {
    Solution nothing;
    nothing.status = reason;
    nothing.criterion = arguments_.options.criterion.value_or(nothing.criterion);
    const double seconds = seconds_since_start();
    show({.solution = nothing, .read_seconds = seconds, .total_seconds = seconds});
    finish(exit_code(reason));
  }

  void show(const Report& report) const {
    if (!arguments_.quiet) print_log(arguments_.json ? '\n' + in_words(report) : "\n");
    print(arguments_.json ? as_json(report) : in_words(report));
  }

  const SolveArguments& arguments_;
  double read_seconds_ = 0;
  report::ProgressTable table_;
  std::optional<GrowingFile> trace_;
  std::optional<Status> stop_reason_;
  std::optional<Basis> basis_;
  std::optional<Conflict> conflict_;
  bool trace_whole_ = true;
  bool checkpoint_saved_ = true;
};

}  // namespace

ExitCode run_solve(const SolveArguments& arguments) {
  check_outputs(arguments);
  catch_stop_signals();
  if (job_ranks() == 0 && may_use_gpu(arguments)) {
    if (std::thread start = try_thread([gpu = arguments.options.gpu] { prepare_gpu(gpu); }); start.joinable())
      start.detach();
  }
  if (!arguments.quiet) {
    print_log(fmt::format("Halcone {}\n{}", version(), report::labelled("file", arguments.file.name())));
  }
  SolveCommand(arguments).run();
}

}  // namespace halcone::apps
