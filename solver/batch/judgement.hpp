#pragma once

#include <halcone/solution.hpp>

namespace halcone::batch {

/// The verdict on a point that stays on the device.
struct Judgement {
  Figures figures;
  ComponentwiseFigures componentwise;
  bool accepted = false;
};

}  // namespace halcone::batch
