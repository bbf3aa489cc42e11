# The tests of the Java binding and of its example, where the binding is built.
if(NOT TARGET halograph_jar)
  return()
endif()
find_package(Java 17 QUIET COMPONENTS Runtime)
include(UseJava)

file(GLOB sources CONFIGURE_DEPENDS *.java)
add_halograph_jar(java_tests SOURCES ${sources} ${PROJECT_SOURCE_DIR}/docs/examples/Game.java
  INCLUDE_JARS halograph_jar ${HALOGRAPH_JNA_JAR})

# JNA is left to the manifest of halograph.jar, as it is for a user. The optimising compiler would
# only take processor time from runs this short.
set(java ${Java_JAVA_EXECUTABLE} -XX:TieredStopAtLevel=1
  -cp $<TARGET_PROPERTY:halograph_jar,JAR_FILE>:$<TARGET_PROPERTY:java_tests,JAR_FILE>)
set(with_mpi_env ${PROJECT_SOURCE_DIR}/tests/with-mpi-env.sh)
set(launch ${with_mpi_env} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3)

# This one runs without the tests' settings for Open MPI, which would keep its plugins unloaded.
add_test(NAME java.1 COMMAND ${CMAKE_COMMAND} -E env OMP_WAIT_POLICY=passive ${java} BindingTest 1)
add_test(NAME java.3 COMMAND ${launch} ${java} BindingTest 3)
add_test(NAME java.installed COMMAND ${with_mpi_env} ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh
  ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${Java_JAVA_EXECUTABLE})
add_test(NAME example.java COMMAND ${launch} ${java} Game)
set_tests_properties(example.java PROPERTIES
  PASS_REGULAR_EXPRESSION "^200 agents got out in 328 ticks\n$")
set_tests_properties(java.1 java.3 java.installed example.java PROPERTIES TIMEOUT 300)
