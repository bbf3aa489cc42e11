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

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/halograph)
install(EXPORT halograph NAMESPACE halograph:: FILE halograph-config.cmake
  DESTINATION ${package_folder})
write_basic_package_version_file(halograph-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/halograph-config-version.cmake DESTINATION ${package_folder})
configure_file(src/package/halograph.pc.in halograph.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/halograph.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The scripts that run the program keep the places that they have in the source. The GPU check runs
# some of the tests, and those read configs/ and jobs/benchmarks/.
set(data_folder ${CMAKE_INSTALL_DATADIR}/halograph)
set(full_data_folder ${CMAKE_INSTALL_FULL_DATADIR}/halograph)
file(GLOB batch_scripts CONFIGURE_DEPENDS jobs/*.sbatch)
install(PROGRAMS ${batch_scripts} jobs/gpu-check.sh jobs/scaling.sh DESTINATION ${data_folder}/jobs)
install(FILES jobs/mpi-env.sh jobs/packages.sh jobs/plot-requirements.txt jobs/program.sh
  jobs/site.sh jobs/slurm.sh DESTINATION ${data_folder}/jobs)
install(DIRECTORY jobs/benchmarks jobs/gpu_check DESTINATION ${data_folder}/jobs
  PATTERN __pycache__ EXCLUDE)
file(GLOB python_tests CONFIGURE_DEPENDS tests/*.py)
install(FILES ${python_tests} DESTINATION ${data_folder}/tests)
install(DIRECTORY configs DESTINATION ${data_folder})

# Installs a relative symbolic link called `name` in `folder`. `target` is a full path.
function(install_link folder name target)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE start)
  file(RELATIVE_PATH way ${start} ${target})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/for-install/links)
  file(CREATE_LINK ${way} ${PROJECT_BINARY_DIR}/for-install/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/for-install/links/${name} DESTINATION ${folder})
endfunction()
install_link(${data_folder}/bin halograph ${CMAKE_INSTALL_FULL_BINDIR}/halograph) # For program.sh.

install(DIRECTORY docs configs TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN *.md EXCLUDE)
install_link(${CMAKE_INSTALL_DOCDIR} jobs ${full_data_folder}/jobs)
file(RELATIVE_PATH manual_to_lib ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(src/package/documents.cmake.in for-install/documents.cmake @ONLY)
install(CODE "set(program [[$<TARGET_FILE:halograph_program>]])")
install(SCRIPT ${PROJECT_BINARY_DIR}/for-install/documents.cmake)

set(module_folder ${CMAKE_INSTALL_DATADIR}/modulefiles/halograph)
file(RELATIVE_PATH module_to_prefix ${CMAKE_INSTALL_FULL_DATADIR}/modulefiles/halograph
  ${CMAKE_INSTALL_PREFIX})
configure_file(src/package/modulefile.in for-install/modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/for-install/modulefile DESTINATION ${module_folder}
  RENAME ${PROJECT_VERSION})

include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
