#pragma once

#include <nanobind/nanobind.h>

namespace halcone::python {

/// Binds what solves and differentiates batches whose vectors are tables, on the host or on a GPU.
void bind_tables(nanobind::module_& module);

}  // namespace halcone::python
