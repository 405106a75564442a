halcone_add_tests(derivative halcone_io)
target_sources(halcone-test-derivative PRIVATE ../solver/planted.cpp)
