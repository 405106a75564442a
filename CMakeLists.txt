cmake_minimum_required(VERSION 3.25)
project(halcone VERSION 0.1.0 DESCRIPTION "First-order conic optimization on GPUs and CPUs" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(HALCONE_BUILD_APPS "Build the halcone command and the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HALCONE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HALCONE_INSTALL "Add Halcone to what cmake --install installs" ${PROJECT_IS_TOP_LEVEL})
option(HALCONE_MPI "Build halcone::distributed, which needs MPI" OFF)

if(HALCONE_INSTALL)
  include(GNUInstallDirs)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)

add_subdirectory(kernels)
add_subdirectory(solver)
add_subdirectory(io)

if(HALCONE_BUILD_APPS OR HALCONE_BUILD_TESTS)
  add_subdirectory(instances)
  add_subdirectory(apps)
endif()

if(HALCONE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(HALCONE_INSTALL)
  include(cmake/Package.cmake)
endif()
