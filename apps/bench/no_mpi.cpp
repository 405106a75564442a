#include <halcone/error.hpp>

#include "apps/bench/huge.hpp"

namespace halcone::bench {

Status run_huge_on_ranks(const HugeBenchOptions& /*options*/) {
  throw InvalidInput("this build has no MPI; build with -DHALCONE_MPI=ON");
}

}  // namespace halcone::bench
