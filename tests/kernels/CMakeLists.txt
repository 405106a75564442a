halcone_add_tests(kernels)
