#pragma once

#include <vector>

#include "solver/low_rank/factored_form.hpp"

namespace halcone::low_rank {

/// The length that the data suggest for each row of the factor, before the form is scaled. It follows any
/// change in the units of a matrix's rows and columns, so the method does not depend on them.
std::vector<double> fit_node_sizes(const FactoredForm& form);

}  // namespace halcone::low_rank
