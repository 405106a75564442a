// A batch's vectors as arrays with a row for each scenario, in the memory of either device.
#pragma once

#include <span>

#include "kernels/batch/memory.hpp"
#include "solver/batch/field.hpp"

namespace halcone::tables {

using batch::ByField;
using batch::Field;

template <class Number>
struct BasicTable {
  Number* data = nullptr;   ///< null if the table is not given, or not wanted
  std::int64_t stride = 0;  ///< 0 if all the scenarios share one row

  constexpr Number* operator[](std::int64_t scenario) const {
    return data ? data + scenario * stride : nullptr;
  }
};

using Table = BasicTable<const double>;
using Tables = ByField<Table>;
using OutputTables = ByField<BasicTable<double>>;

}  // namespace halcone::tables
