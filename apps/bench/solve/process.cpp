#include "apps/bench/solve/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <future>
#include <memory>
#include <system_error>

namespace halcone::bench {
namespace {

std::atomic<pid_t> running_group = 0;

// The child has a process group of its own, so the terminal's signals miss it.
void take_child_along(int number) {
  if (const pid_t group = running_group) kill(-group, SIGKILL);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

pid_t spawn_group(std::vector<std::string>& arguments, int output) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawn(&child, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + arguments[0]);
  return child;
}

std::string read_tail(std::FILE* file) {
  constexpr long most_bytes = 1 << 16;
  std::fseek(file, 0, SEEK_END);
  std::fseek(file, std::max(0L, std::ftell(file) - most_bytes), SEEK_SET);
  std::string text(most_bytes, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  return text;
}

}  // namespace

Outcome run_process(std::vector<std::string> arguments, double timeout) {
  using Clock = std::chrono::steady_clock;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, take_child_along) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }

  const Clock::time_point start = Clock::now();
  const pid_t child = running_group = spawn_group(arguments, fileno(output.get()));
  // The child is left unreaped, so that its group's number cannot pass to another process before the kill.
  auto ended = std::async(std::launch::async, [child] {
    siginfo_t ignored;
    waitid(P_PID, child, &ignored, WEXITED | WNOWAIT);
    return Clock::now();
  });
  const bool timed_out =
      ended.wait_for(std::chrono::duration<double>(timeout)) == std::future_status::timeout;
  kill(-child, SIGKILL);
  const std::chrono::duration<double> elapsed = ended.get() - start;
  running_group = 0;
  int status = -1;
  waitpid(child, &status, 0);
  return {read_tail(output.get()), elapsed.count(), timed_out, status == 0};
}

}  // namespace halcone::bench
