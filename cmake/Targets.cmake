# For code that takes far longer to optimise than to run.
set(halcone_light_optimisation $<IF:$<CONFIG:Sanitize>,-O0,-O1>)

# The language level, warnings, private include root and unity groups of every Halcone target.
function(halcone_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CUDA_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno;-fno-trapping-math>"
    "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>"  # of loops that it does not vectorise
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda>")
  halcone_join_sources(${target})
endfunction()

# Sets `variable` to the sources under the current folder. Files in a folder named `cuda` need the toolkit;
# a file named `no_cuda.cpp` stands in for them in a build without it. Likewise `mpi` and `no_mpi.cpp`.
function(halcone_find_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  foreach(part cuda mpi)
    string(TOUPPER HALCONE_${part} option)
    if(${option})
      list(FILTER sources EXCLUDE REGEX "(^|/)no_${part}\\.cpp$")
    else()
      list(FILTER sources EXCLUDE REGEX "(^|/)${part}/")
    endif()
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# A library halcone_NAME made of the current folder, with its public headers under include/. It is installed, and
# exported as halcone::NAME. Link what only its build needs as $<BUILD_INTERFACE:...>, and CUDA's runtime as
# ${halcone_cuda_runtime}; halcone-config.cmake.in must find anything else. Further arguments go to add_library.
function(halcone_add_library target)
  halcone_find_sources(sources)
  list(FILTER sources EXCLUDE REGEX "^fuzz/")
  add_library(${target} ${ARGN} ${sources})
  halcone_configure(${target})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  # Eigen allocates differently under -march=native, so a program's copy of its templates must not replace ours.
  target_compile_definitions(${target} PRIVATE Eigen=HalconeEigen)
  string(REPLACE halcone_ "" name ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    INSTALL_RPATH "$ORIGIN;$ORIGIN/halcone")
  # No source reads NAME_EXPORTS. Without it, a compiler cache sees the same commands in static and shared builds.
  set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "")
  if(NOT HALCONE_INSTALL)
    return()
  endif()
  install(TARGETS ${target} EXPORT halcone-${name}
    ARCHIVE COMPONENT development
    LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
  install(EXPORT halcone-${name} NAMESPACE halcone:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/halcone
    COMPONENT development)
endfunction()
