add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)

# The C++ guide's code blocks, in order, are the body of one program. Its assertions check the page's claims.
set(page ${PROJECT_SOURCE_DIR}/docs/cpp.md)
halcone_read_code_blocks(${page} code)
if(NOT code MATCHES "assert")
  message(FATAL_ERROR "${page} has no code to test")
endif()
string(REGEX MATCHALL "#include [^\n]*" includes "${code}")
list(JOIN includes "\n" includes)
string(REGEX REPLACE "#include [^\n]*" "" code "${code}")
# Its suffix keeps the generated file out of clang-tidy's list.
file(CONFIGURE OUTPUT guide.cc CONTENT "#undef NDEBUG\n@includes@\nint main() {\n@code@}\n" @ONLY)

add_executable(halcone-test-guide ${CMAKE_CURRENT_BINARY_DIR}/guide.cc)
target_link_libraries(halcone-test-guide PRIVATE halcone::halcone Eigen3::Eigen)
target_compile_options(halcone-test-guide PRIVATE -O0)
add_test(NAME "example: the C++ guide" COMMAND halcone-test-guide WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/instances/examples)
