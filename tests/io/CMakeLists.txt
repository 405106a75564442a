halcone_add_tests(io halcone_io fmt::fmt)
