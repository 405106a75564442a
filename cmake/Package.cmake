# Installs the command and the CMake package, and describes the archive. Each library installs itself.
# The component `runtime` is what it takes to run the command, and `development` is the rest.
include(CMakePackageConfigHelpers)

if(HALCONE_BUILD_APPS)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(halcone-cli PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries};$ORIGIN/${libraries}/halcone")
  endif()
  install(TARGETS halcone-cli RUNTIME COMPONENT runtime)
endif()

if(HALCONE_CUDA)
  set(component development)
  if(BUILD_SHARED_LIBS)
    set(component runtime)
  endif()
  file(REAL_PATH ${halcone_cuda_runtime_file} runtime)
  install(FILES ${runtime} DESTINATION ${CMAKE_INSTALL_LIBDIR}/halcone RENAME ${halcone_cuda_runtime_name}
    COMPONENT ${component})
endif()

# Each major release of fmt has its own symbols.
if(fmt_VERSION)
  math(EXPR next_fmt "${fmt_VERSION_MAJOR} + 1")
  set(fmt_releases "${fmt_VERSION}...<${next_fmt}")
endif()
set(package ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/halcone-config.cmake.in ${package}/halcone-config.cmake @ONLY)
write_basic_package_version_file(${package}/halcone-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${package}/halcone-config.cmake ${package}/halcone-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/halcone COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME halcone-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  if(HALCONE_CUDA)
    string(APPEND CPACK_PACKAGE_FILE_NAME -cuda${CUDAToolkit_VERSION_MAJOR})
  endif()
  include(CPack)
endif()
