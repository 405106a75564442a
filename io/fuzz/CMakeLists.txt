# The readers, instrumented, with the few files of the solver that they call. Compiling the whole solver with
# sanitizers would take many times longer than the short run in CI.
get_target_property(sources halcone_io SOURCES)
list(FILTER sources EXCLUDE REGEX "halcone-unity/")
list(TRANSFORM sources PREPEND io/)
list(APPEND sources kernels/cpu/machine.cpp kernels/cpu/threads.cpp kernels/layout.cpp
  solver/core/problem.cpp solver/core/solution.cpp solver/core/sparse_matrices.cpp solver/core/validate.cpp)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(halcone_fuzzed STATIC ${sources})
halcone_configure(halcone_fuzzed)
target_include_directories(halcone_fuzzed PUBLIC $<TARGET_PROPERTY:halcone_io,INCLUDE_DIRECTORIES>)
target_compile_definitions(halcone_fuzzed PUBLIC _GLIBCXX_ASSERTIONS)
target_compile_options(halcone_fuzzed PUBLIC ${sanitizers} -O1 -gline-tables-only)
target_link_options(halcone_fuzzed PUBLIC ${sanitizers})
target_link_libraries(halcone_fuzzed PUBLIC ${io_dependencies} Eigen3::Eigen)

add_executable(halcone-fuzz fuzz.cpp)
halcone_configure(halcone-fuzz)
target_compile_definitions(halcone-fuzz PRIVATE HALCONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(halcone-fuzz PRIVATE halcone_fuzzed)
