// Everything that a program needs in order to build, read, solve and check problems.
#pragma once

#include <halcone/batch.hpp>
#include <halcone/conflict.hpp>
#include <halcone/crossover.hpp>
#include <halcone/derivative.hpp>
#include <halcone/io.hpp>
#include <halcone/model.hpp>
#include <halcone/solver.hpp>
#include <halcone/summary.hpp>
#include <halcone/verify.hpp>

// Only a program that models with Eigen needs it installed.
#if __has_include(<Eigen/SparseCore>)
#include <halcone/eigen.hpp>
#endif
