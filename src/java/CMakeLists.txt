# The Java binding, halograph.jar. It is left out where a JDK or JNA is missing, from a Python
# wheel, and from a sanitized build, whose library a JVM cannot load.
if(SKBUILD OR HALOGRAPH_SANITIZE)
  return()
endif()
find_package(Java 17 QUIET COMPONENTS Development)
if(NOT Java_FOUND)
  return()
endif()
include(UseJava)
find_jar(HALOGRAPH_JNA_JAR jna DOC "The jar of Java Native Access")
if(NOT HALOGRAPH_JNA_JAR)
  return()
endif()

# Works as add_jar() does, with the project's compiler flags.
function(add_halograph_jar)
  set(CMAKE_JAVA_COMPILE_FLAGS --release 17 -encoding UTF-8 -Xlint:all)
  if(HALOGRAPH_WERROR)
    list(APPEND CMAKE_JAVA_COMPILE_FLAGS -Werror)
  endif()
  add_jar(${ARGN})
endfunction()

# The manifest puts JNA on the class path, and leads Loader.java to the installed library.
include(GNUInstallDirs)
file(RELATIVE_PATH jar_to_lib ${CMAKE_INSTALL_FULL_DATADIR}/java ${CMAKE_INSTALL_FULL_LIBDIR})
string(REPLACE " " "%20" jna_url ${HALOGRAPH_JNA_JAR})
configure_file(MANIFEST.MF.in MANIFEST.MF @ONLY)

file(GLOB sources CONFIGURE_DEPENDS halograph/*.java)
add_halograph_jar(halograph_jar SOURCES ${sources} INCLUDE_JARS ${HALOGRAPH_JNA_JAR}
  MANIFEST ${CMAKE_CURRENT_BINARY_DIR}/MANIFEST.MF
  OUTPUT_NAME halograph OUTPUT_DIR ${PROJECT_BINARY_DIR})
add_dependencies(halograph_jar halograph)
install_jar(halograph_jar DESTINATION ${CMAKE_INSTALL_DATADIR}/java)
