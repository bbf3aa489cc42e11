if(HALOGRAPH_HAS_CUDA)
  add_subdirectory(emulation)
  set(test_gpu emulated_gpu emulation faults)
else()
  set(test_gpu halograph_gpu faults)
endif()

add_subdirectory(faults)
add_subdirectory(fuzz)
add_subdirectory(java)

# jobs/test.sh provides both; a plain build does without.
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT CMOCKA_FOUND OR NOT Python3_FOUND)
  return()
endif()

function(add_mpi_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-mpi-env.sh ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  set_property(TEST ${name} PROPERTY ENVIRONMENT HALOGRAPH_BUILD=${PROJECT_BINARY_DIR}
    HALOGRAPH_SANITIZE=${HALOGRAPH_SANITIZE} HALOGRAPH_HAS_CUDA=${HALOGRAPH_HAS_CUDA})
endfunction()

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests ${unit_sources})
target_link_libraries(unit-tests PRIVATE halograph_objects ${test_gpu} PkgConfig::CMOCKA)
foreach(ranks 1 3)
  set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  add_mpi_test(unit.cpu.${ranks} ${launch} $<TARGET_FILE:unit-tests> cpu mpi)
  if(HALOGRAPH_HAS_CUDA)
    add_mpi_test(unit.emulated-nccl.${ranks} ${launch} $<TARGET_FILE:unit-tests> cuda nccl)
    add_mpi_test(unit.emulated-mpi.${ranks} ${launch} $<TARGET_FILE:unit-tests> cuda mpi)
  endif()
endforeach()

# configs/COMMAND.ini and configs/COMMAND-WHAT.ini
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.ini)
foreach(example ${examples})
  get_filename_component(name ${example} NAME_WE)
  string(REGEX REPLACE "-.*" "" command ${name})
  add_mpi_test(example.${name} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
    $<TARGET_FILE:halograph_program> ${command} --config ${example})
endforeach()

# The library's examples.
add_executable(example-solvers ${PROJECT_SOURCE_DIR}/docs/examples/solvers.c)
target_link_libraries(example-solvers PRIVATE halograph::halograph halograph_settings)
set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)
set(answers "^steps to 30: 10\nlargest clique: 4\n[a-z]+: 2.000\n$")
add_mpi_test(example.c ${launch} $<TARGET_FILE:example-solvers>)
set_tests_properties(example.c PROPERTIES PASS_REGULAR_EXPRESSION ${answers})
add_executable(example-game ${PROJECT_SOURCE_DIR}/docs/examples/game.c)
target_link_libraries(example-game PRIVATE halograph::halograph halograph_settings)
add_mpi_test(example.game ${launch} $<TARGET_FILE:example-game>)
set_tests_properties(example.game PROPERTIES
  PASS_REGULAR_EXPRESSION "^200 agents got out, and waited [0-9]+ ticks in all\n$")

# One run for all files: each start of pytest and its workers takes seconds.
add_mpi_test(python ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider -n 2
  --dist worksteal ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 14400) # Every launch has a limit of its own.
