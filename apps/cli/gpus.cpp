#include "report/gpus.hpp"

#include "apps/cli/commands.hpp"

namespace halcone::apps {

ExitCode run_gpus() {
  print(report::describe_gpus(kernels::survey_gpus()));
  return ExitCode::success;
}

}  // namespace halcone::apps
