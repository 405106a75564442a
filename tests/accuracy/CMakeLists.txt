halcone_add_tests(accuracy halcone_io halcone_instances)
target_sources(halcone-test-accuracy PRIVATE ../solver/planted.cpp)
