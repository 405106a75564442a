find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "Halcone cannot find Python 3.11 or later with its headers. On Debian or Ubuntu:\n"
                      "  sudo apt install python3-dev\n")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_DIRECTORY "${nanobind_ROOT}")
  # pip installs nanobind in a new folder for every build. A copy has a steady path, which a compiler cache needs.
  file(COPY ${nanobind_ROOT}/../ DESTINATION nanobind PATTERN __pycache__ EXCLUDE)
  set(nanobind_DIR ${CMAKE_CURRENT_BINARY_DIR}/nanobind/cmake)
endif()
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(halcone-python STABLE_ABI NB_SUPPRESS_WARNINGS native/module.cpp native/monitor.cpp
  native/tables.cpp)
halcone_configure(halcone-python)
target_link_libraries(halcone-python PRIVATE halcone_report Threads::Threads)
# The process may hold another CUDA runtime, or another Halcone, whose symbols must not replace ours.
target_link_options(halcone-python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(halcone-python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY halcone)
# The other targets here are nanobind's. Tools that read compile_commands.json should see only our own sources.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets halcone-python)
set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

if(SKBUILD)
  # Libraries that were found outside the system's folders, as in a Conda environment, are used from there.
  # NVIDIA's packages put cuBLAS and the rest beside this one.
  set_target_properties(halcone-python halcone-cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH $ORIGIN/../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib)
  install(TARGETS halcone-python LIBRARY DESTINATION halcone COMPONENT python)
  install(TARGETS halcone-cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  # With these links, this folder of the build is a PYTHONPATH.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/halcone)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} halcone/*.py)
  foreach(source ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
  endforeach()
endif()
