include(Catch)

add_library(halcone_test_main STATIC support/main.cpp)
halcone_configure(halcone_test_main)
# This is mostly Catch2 itself, which takes long to instrument.
target_compile_options(halcone_test_main PRIVATE -O0 $<$<CONFIG:Sanitize>:-fno-sanitize=all>)
target_link_libraries(halcone_test_main PUBLIC Catch2::Catch2 halcone_kernels)
target_compile_definitions(halcone_test_main PUBLIC HALCONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program, halcone-test-NAME, from the current folder's sources and the libraries named after NAME.
function(halcone_add_tests name)
  halcone_find_sources(sources)
  add_executable(halcone-test-${name} ${sources})
  halcone_configure(halcone-test-${name})
  # Catch2's macros take far longer to optimise than the tests take to run.
  target_compile_options(halcone-test-${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${halcone_light_optimisation}>)
  target_link_libraries(halcone-test-${name} PRIVATE halcone_test_main ${ARGN})
  set_target_properties(halcone-test-${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  catch_discover_tests(halcone-test-${name} TEST_SPEC "~[fills-gpu]" TEST_PREFIX "${name}: " PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Sets `variable` to the C++ code blocks of a Markdown page, one after another.
function(halcone_read_code_blocks page variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} rest)
  set(code "")
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND code "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  set(${variable} "${code}" PARENT_SCOPE)
endfunction()

# Open MPI's settings for more ranks than cores, in a container.
set(launcher_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
