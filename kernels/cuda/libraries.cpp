#include "kernels/cuda/libraries.hpp"

#include <cusparse.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <halcone/error.hpp>

namespace halcone::kernels {

namespace {

std::string file_of(Library library) {
  if (library == Library::driver) return "libcuda.so.1";
  if (library == Library::cublas) return fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
  if (library == Library::cusolver) return fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR);
  return library == Library::cusparse ? fmt::format("libcusparse.so.{}", CUSPARSE_VER_MAJOR) : "libnccl.so.2";
}

}  // namespace

std::vector<std::string> missing_libraries() {
  std::vector<std::string> missing;
  for (const Library library : {Library::cublas, Library::cusolver, Library::cusparse}) {
    if (!dlopen(file_of(library).c_str(), RTLD_LAZY)) missing.push_back(file_of(library));
  }
  return missing;
}

bool can_load_dense_solver() {
  static const bool found = dlopen(file_of(Library::cublas).c_str(), RTLD_LAZY) &&
                            dlopen(file_of(Library::cusolver).c_str(), RTLD_LAZY);
  return found;
}

void* find_in_library(Library library, const char* function) {
  const std::string file = file_of(library);
  void* handle = dlopen(file.c_str(), RTLD_LAZY);
  void* found = handle ? dlsym(handle, function) : nullptr;
  if (!found) throw DeviceError(fmt::format("cannot load {} from {}: {}", function, file, dlerror()));
  return found;
}

void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuBLAS failed while {}: {}", what, CUBLAS(cublasGetStatusString)(status)));
}

void check(cusolverStatus_t status, const char* what) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuSOLVER failed while {}: status {}", what, static_cast<int>(status)));
}

}  // namespace halcone::kernels
