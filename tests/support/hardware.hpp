#pragma once

#include <halcone/options.hpp>

namespace halcone::test {

/// Where a test's solves run.
struct Hardware {
  Device device;
  Products products = Products::automatic;

  Options with(Options options) const {
    options.device = device;
    options.products = products;
    return options;
  }
};

}  // namespace halcone::test
