halcone_add_tests(solver halcone_solver)
if(HALCONE_CUDA)
  target_link_libraries(halcone-test-solver PRIVATE CUDA::cudart_static)
  # This test takes nearly all of the GPU's memory, so no other may run beside it.
  catch_discover_tests(halcone-test-solver TEST_SPEC "[fills-gpu]" TEST_PREFIX "solver: " PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endif()
