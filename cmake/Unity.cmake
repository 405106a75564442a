# Unity builds, which compile several sources as one and so read the headers that they share only once.
# Sources that are joined must not define the same name, even in anonymous namespaces.

set(halcone_compiled_alone
  # Each of these has a private name that another source of its group has too.
  io/checkpoint_file.cpp
  kernels/cpu/semidefinite_projection.cpp
  solver/core/convexity.cpp
  tests/io/conic.cpp
  tests/kernels/second_order_cone_test.cpp
  tests/kernels/segments/norms_test.cpp)
list(TRANSFORM halcone_compiled_alone PREPEND ${PROJECT_SOURCE_DIR}/)

# Joining sources changes what the optimiser makes of them, so those that hold a solve's inner loops stay apart.
set(halcone_inner_loops "^(kernels/(batch|cpu|dense)|solver/backend|solver/interior_point/linear)/")

# Without these, a group is the same with and without CUDA or MPI, so a compiler cache serves both builds.
set(halcone_optional_parts "^(apps/cli|kernels/[^/]+|solver/[^/]+)/(.*/)?((cuda|mpi)/|no_(cuda|mpi))|^kernels/no_cuda")

# Joins the C++ sources of `target` that share the first two folders of their paths, such as solver/core.
# With CMAKE_UNITY_BUILD, which the sanitizers, the fuzzers and clang-tidy use, it joins all that share the first.
# CMake's own unity files have another path inside a parent project, where a compiler cache would not know them.
function(halcone_join_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  get_target_property(sources ${target} SOURCES)
  set(folders "^([^/]+(/[^/]+)?)/")
  if(CMAKE_UNITY_BUILD)
    set(folders "^([^/]+)/")
  endif()
  set(groups "")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    if(path MATCHES "${halcone_inner_loops}|${halcone_optional_parts}" AND NOT CMAKE_UNITY_BUILD)
      continue()
    endif()
    if(path MATCHES "${folders}.*\\.cpp$" AND NOT source IN_LIST halcone_compiled_alone)
      string(MAKE_C_IDENTIFIER ${CMAKE_MATCH_1} group)
      list(APPEND groups ${group})
      list(APPEND members_of_${group} ${source})
    endif()
  endforeach()

  list(REMOVE_DUPLICATES groups)
  foreach(group ${groups})
    list(LENGTH members_of_${group} count)
    if(count GREATER 1)
      set(joined ${CMAKE_BINARY_DIR}/halcone-unity/${target}-${group}.cpp)
      list(JOIN members_of_${group} "\"\n#include \"" paths)
      file(CONFIGURE OUTPUT ${joined} CONTENT "#include \"@paths@\"\n" @ONLY)
      target_sources(${target} PRIVATE ${joined})
      set_source_files_properties(${members_of_${group}} PROPERTIES HEADER_FILE_ONLY ON)
    endif()
  endforeach()
  # GCC takes a source that a unity file includes for a header, where it warns of members of private types.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endfunction()
