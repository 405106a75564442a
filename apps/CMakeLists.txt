find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(common)
add_subdirectory(cli)
add_subdirectory(bench)
