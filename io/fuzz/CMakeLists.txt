# The preset `fuzz` builds everything with the sanitizers. Only the readers also report their coverage, which is slow.
target_compile_options(halcone_io PRIVATE -fsanitize=fuzzer-no-link)
target_compile_definitions(halcone_io PRIVATE _GLIBCXX_ASSERTIONS)

add_executable(halcone-fuzz fuzz.cpp)
halcone_configure(halcone-fuzz)
target_compile_definitions(halcone-fuzz PRIVATE _GLIBCXX_ASSERTIONS HALCONE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(halcone-fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(halcone-fuzz PRIVATE halcone_io ${io_dependencies})
