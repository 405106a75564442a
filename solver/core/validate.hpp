// The parts of validation. All throw InvalidInput.
#pragma once

#include <cstddef>
#include <span>

#include <halcone/options.hpp>
#include <halcone/problem.hpp>

#include "solver/core/point.hpp"

namespace halcone {

void require_size(const char* what, std::size_t size, std::size_t expected);

void require_shape(std::int64_t rows, std::int64_t columns);

void validate_matrix(const char* name, const SparseMatrix& matrix, std::int32_t rows, std::int32_t columns,
                     int threads = 1);

/// `entry` is what a message calls one, such as "variable" or "row".
void validate_domain(const char* entry, const Domain& domain);

/// There may be no names at all.
void validate_names(const char* what, const Names& names, std::size_t expected);

/// Everything but convexity.
void validate_any_structure(const Problem& problem, int threads = 1);

/// The same for code that cannot take sparse semidefinite cones. Like the other functions here, it refuses
/// them.
void validate_structure(const Problem& problem);
void refuse_sparse_matrices(const Problem& problem);

/// Everything but the matrices, and one matrix, for a problem that is given in pieces. Both check magnitudes
/// too.
void validate_vectors(const Problem& problem);
void validate_entries(const char* name, const SparseMatrix& matrix, std::int32_t rows, std::int32_t columns);

enum class Convexity { exact, nearly };

inline constexpr const char* nearly_convex_warning =
    "Q is convex only to about five digits, and is treated as convex: an optimum may be only a stationary "
    "point. "
    "Give Q more digits, or add a little to its diagonal";

Convexity validate_convexity(const Problem& problem);

/// A problem may be valid and still have coefficients whose squares overflow in the solver's norms.
void validate_magnitudes(const Problem& problem, int threads = 1);

/// New data for a valid problem.
void validate_objective(std::span<const double> costs, std::int32_t columns);
void validate_bounds(const char* entry, const Domain& domain, std::span<const double> lower,
                     std::span<const double> upper);

/// An empty vector stands for zeros.
Point starting_point(const Problem& problem, std::span<const double> primal, std::span<const double> dual);

void validate(const Options& options);

}  // namespace halcone
