#pragma once

#include <string>
#include <vector>

namespace halcone::bench {

struct Outcome {
  std::string output;  ///< The end of its standard output.
  double seconds = 0;
  bool timed_out = false;
  bool succeeded = false;  ///< Whether it exited with code 0.
};

/// Runs a program, given by its path, with no input. It and all that it started are killed when it ends,
/// after `timeout` seconds, or if a signal ends this process.
Outcome run_process(std::vector<std::string> arguments, double timeout);

}  // namespace halcone::bench
