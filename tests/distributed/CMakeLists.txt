if(NOT HALCONE_MPI)
  add_test(NAME "distributed: needs -DHALCONE_MPI=ON" COMMAND sh -c "exit 77")
  set_tests_properties("distributed: needs -DHALCONE_MPI=ON" PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_subdirectory(library)
add_subdirectory(command)

halcone_read_code_blocks(${PROJECT_SOURCE_DIR}/docs/distributed.md code)
file(CONFIGURE OUTPUT guide.cc CONTENT "@code@" @ONLY)
add_executable(halcone-test-ranks-guide ${CMAKE_CURRENT_BINARY_DIR}/guide.cc)
target_link_libraries(halcone-test-ranks-guide PRIVATE halcone::distributed)
add_test(NAME "distributed: the guide" COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:halcone-test-ranks-guide>)
# Every other variable of the 200 is 1, at a cost of 1 + 3 + … + 199.
set_tests_properties("distributed: the guide" PROPERTIES
  ENVIRONMENT "${launcher_environment}" PASS_REGULAR_EXPRESSION "optimal (9999\\.9|10000)")
