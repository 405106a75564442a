# Programs written for release 0.1.0, and files that it wrote. README.md has the rules for changing them.
set(data ${CMAKE_CURRENT_SOURCE_DIR}/data)

function(halcone_add_old_program name library)
  set(target halcone-test-compatibility-${name})
  add_executable(${target} ${name}.cpp)
  # A user's program sees only the public headers, so this does not call halcone_configure.
  target_link_libraries(${target} PRIVATE ${library})
  target_compile_options(${target} PRIVATE -O0)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

function(halcone_skip_old_program name reason)
  add_test(NAME "compatibility: ${name}" COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
  set_tests_properties("compatibility: ${name}" PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

halcone_add_old_program(library "halcone::halcone;Eigen3::Eigen")
add_test(NAME "compatibility: C++" COMMAND halcone-test-compatibility-library)

halcone_add_old_program(stored_files halcone::halcone)
add_test(NAME "compatibility: stored files" COMMAND halcone-test-compatibility-stored_files ${data})

if(HALCONE_MPI)
  halcone_add_old_program(ranks halcone::distributed)
  add_test(NAME "compatibility: ranks"
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:halcone-test-compatibility-ranks> ${data})
  set_tests_properties("compatibility: ranks" PROPERTIES ENVIRONMENT "${launcher_environment}" PROCESSORS 2)
else()
  halcone_skip_old_program(ranks "HALCONE_MPI is off")
endif()

find_package(Python 3.9 QUIET COMPONENTS Interpreter)
if(Python_FOUND)
  add_test(NAME "compatibility: command line"
    COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/command_line.py $<TARGET_FILE:halcone-cli>)
else()
  halcone_skip_old_program("command line" "Python is missing")
endif()

if(HALCONE_BUILD_PYTHON)
  add_test(NAME "compatibility: Python" COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/python_api.py)
  set_tests_properties("compatibility: Python" PROPERTIES ENVIRONMENT_MODIFICATION
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;OPENBLAS_NUM_THREADS=set:1;MPLBACKEND=set:agg")
else()
  halcone_skip_old_program(Python "HALCONE_BUILD_PYTHON is off")
endif()
