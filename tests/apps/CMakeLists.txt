halcone_add_tests(apps halcone_apps_common)
add_dependencies(halcone-test-apps halcone-cli halcone-bench)
target_compile_definitions(halcone-test-apps PRIVATE HALCONE_PROGRAMS_DIR="${PROJECT_BINARY_DIR}")
