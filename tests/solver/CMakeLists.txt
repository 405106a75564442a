halcone_add_tests(solver halcone_solver)
if(HALCONE_CUDA)
  target_link_libraries(halcone-test-solver PRIVATE CUDA::cudart_static)
endif()
