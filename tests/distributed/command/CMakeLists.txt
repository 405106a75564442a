halcone_add_tests(mpirun halcone_apps_common)
target_sources(halcone-test-mpirun PRIVATE ${PROJECT_SOURCE_DIR}/tests/apps/shell.cpp)
add_dependencies(halcone-test-mpirun halcone-cli halcone-bench)
list(JOIN launcher_environment " " settings)
target_compile_definitions(halcone-test-mpirun PRIVATE HALCONE_PROGRAMS_DIR="${PROJECT_BINARY_DIR}"
  HALCONE_LAUNCHER="env ${settings} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
