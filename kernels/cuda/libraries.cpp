#include "kernels/cuda/libraries.hpp"

#include <cusolver_common.h>
#include <cusparse.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <halcone/error.hpp>

namespace halcone::kernels {

void* find_in_library(Library library, const char* function) {
  const std::string file = library == Library::cublas ? fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR)
                           : library == Library::cusolver
                               ? fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR)
                               : fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR);
  void* handle = dlopen(file.c_str(), RTLD_LAZY);
  void* found = handle ? dlsym(handle, function) : nullptr;
  if (!found) throw DeviceError(fmt::format("cannot load {} from the CUDA toolkit: {}", function, dlerror()));
  return found;
}

void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuBLAS failed while {}: {}", what, CUBLAS(cublasGetStatusString)(status)));
}

}  // namespace halcone::kernels
