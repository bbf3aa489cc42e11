# What `cmake --install` and `cpack` deliver. The installed tree may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# CMake pads the RUNPATH of a file that it will rewrite on installing with empty entries, and the
# loader takes those for the current folder. So what is installed is linked with its final RUNPATH,
# and the program is linked a second time for that. Scotch, CUDA and a site's MPI are in it too.
add_executable(installed_program src/cli/main.c)
target_link_libraries(installed_program PRIVATE halograph_program_objects halograph)
set_target_properties(installed_program PROPERTIES OUTPUT_NAME halograph
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/for-install)
set_property(TARGET installed_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_target_properties(halograph installed_program PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS installed_program)
install(TARGETS halograph EXPORT halograph INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/include/halograph.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs configs TYPE DOC PATTERN __pycache__ EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halograph)
install(EXPORT halograph NAMESPACE halograph:: FILE halograph-config.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(halograph-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/halograph-config-version.cmake DESTINATION ${package_folder})
configure_file(src/package/halograph.pc.in halograph.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/halograph.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The halograph developers" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
include(CPack)
