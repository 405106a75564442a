// cuBLAS, cuSOLVER, cuSPARSE and NCCL are loaded on first use. Linked in the usual way they would add a tenth
// of a second to the start of every program, which is more than most small solves take.
#pragma once

#include <cublas_v2.h>
#include <cusolver_common.h>

#include <string>
#include <vector>

namespace halcone::kernels {

enum class Library { cublas, cusolver, cusparse, nccl, driver };

/// The files of cuBLAS, cuSOLVER and cuSPARSE that cannot be loaded.
std::vector<std::string> missing_libraries();

/// Whether cuBLAS and cuSOLVER are installed.
bool can_load_dense_solver();

/// Throws DeviceError if the library or the function is missing.
void* find_in_library(Library library, const char* function);

/// Throws DeviceError, naming `what` was being done, unless `status` is success.
void check(cublasStatus_t status, const char* what);
void check(cusolverStatus_t status, const char* what);

}  // namespace halcone::kernels

#define HALCONE_FIND(library, name)                                                                          \
  ([] {                                                                                                      \
    static void* const found = halcone::kernels::find_in_library(halcone::kernels::Library::library, #name); \
    return reinterpret_cast<decltype(&(name))>(found);                                                       \
  }())

// This second level lets the libraries' own macros turn `name` into its versioned symbol first.
#define CUBLAS(name) HALCONE_FIND(cublas, name)
#define CUSOLVER(name) HALCONE_FIND(cusolver, name)
#define CUSPARSE(name) HALCONE_FIND(cusparse, name)
#define DRIVER(name) HALCONE_FIND(driver, name)
