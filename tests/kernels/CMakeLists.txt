halcone_add_tests(kernels)
if(HALCONE_CUDA)
  target_link_libraries(halcone-test-kernels PRIVATE CUDA::cudart_static)
endif()
