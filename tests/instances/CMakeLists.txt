halcone_add_tests(instances halcone_instances halcone::halcone)
