#include "apps/cli/load.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>

#include "apps/cli/stop.hpp"

namespace halcone::apps {
namespace {

/// One line of the terminal, which appears only once the work has gone on for a noticeable time.
class ProgressBar {
 public:
  ~ProgressBar() { erase(); }

  void show(double share) {
    constexpr int width = 40;
    const std::lock_guard lock(mutex_);
    const double now = seconds_since_start();
    if (now < next_drawing_) return;
    next_drawing_ = now + 0.1;
    visible_ = true;
    const std::string filled(std::clamp(static_cast<int>(share * width), 0, width), '#');
    print_log(fmt::format("\rreading [{:<{}}] {:3.0f}%", filled, width, 100 * share));
  }

  void erase() {
    const std::lock_guard lock(mutex_);
    if (visible_) print_log("\r\x1b[K");
    visible_ = false;
  }

 private:
  std::mutex mutex_;
  double next_drawing_ = seconds_since_start() + 0.25;
  bool visible_ = false;
};

}  // namespace

Problem load_problem(const ProblemFile& file, int threads, bool quiet) {
  if (file.path == "-" && file.format == FileFormat::from_extension) {
    throw InvalidInput("standard input needs --format mps, lp, cbf or sdpa");
  }
  ProgressBar bar;
  ReadOptions options{.format = file.format, .threads = threads, .sparse_order = file.sparse_order};
  if (!quiet) {
    options.on_warning = [&bar](std::string_view warning) {
      bar.erase();
      print_message("warning", warning);
    };
    if (isatty(STDERR_FILENO)) options.on_progress = [&bar](double share) { bar.show(share); };
  }
  return read_problem(file.path, options);
}

}  // namespace halcone::apps
