cmake_minimum_required(VERSION 3.22)
project(halograph VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Shortest paths, cliques and sparse assembly on many GPUs or CPUs over MPI")

set(HALOGRAPH_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO, ON or OFF")
option(HALOGRAPH_TESTS "Build the tests" ON)
option(HALOGRAPH_WERROR "Treat compiler warnings as errors" OFF)
option(HALOGRAPH_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(HALOGRAPH_FUZZ "With Clang and HALOGRAPH_SANITIZE, build the parsers' fuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Ends with a message that says what to install, unless `found` is true.
function(require_dependency found name debian fedora variable)
  if(NOT found)
    message(FATAL_ERROR "halograph needs ${name}, which was not found. Install it:\n"
      "  Debian, Ubuntu: apt install ${debian}\n"
      "  Fedora, RHEL:   dnf install ${fedora}\n"
      "On a cluster, load its module or set ${variable}. docs/building.md lists all dependencies.")
  endif()
endfunction()

find_package(MPI COMPONENTS C)
require_dependency("${MPI_C_FOUND}" MPI "libopenmpi-dev openmpi-bin" openmpi-devel MPI_HOME)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(PNG REQUIRED)
set(HDF5_PREFER_PARALLEL ON) # Either will do, and a caller that uses MPI likely links that one.
find_package(HDF5 COMPONENTS C)
require_dependency("${HDF5_FOUND}" HDF5 libhdf5-openmpi-dev hdf5-openmpi-devel HDF5_ROOT)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)
pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)
include(partition/scotch.cmake)

# Flags and headers for all of the project's own code.
add_library(halograph_settings INTERFACE)
target_include_directories(halograph_settings INTERFACE . src src/include)
target_compile_definitions(halograph_settings INTERFACE
  $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE> OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX
  HALOGRAPH_VERSION="${PROJECT_VERSION}")
target_compile_options(halograph_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wconversion;-Wvla>"
  "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes;-Wstrict-prototypes;-fno-math-errno>"
  $<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<BOOL:${HALOGRAPH_WERROR}>>:-Werror>)
target_link_libraries(halograph_settings INTERFACE MPI::MPI_C m)
if(HALOGRAPH_FUZZ)
  target_compile_options(halograph_settings INTERFACE -fsanitize=fuzzer-no-link -Wno-pass-failed)
endif()
if(HALOGRAPH_SANITIZE)
  set(sanitizers -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(halograph_settings INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizers}>")
  target_link_options(halograph_settings INTERFACE ${sanitizers})
  add_library(keep_plugins OBJECT tests/keep_plugins.c)
  target_link_libraries(halograph_settings INTERFACE $<TARGET_OBJECTS:keep_plugins>)
endif()

# The library but for its GPU back end, which is real, absent or, in tests, emulated.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c partition/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
file(GLOB_RECURSE binding_sources src/python/*.c src/java/*.c)
list(REMOVE_ITEM library_sources ${binding_sources})
add_library(halograph_objects OBJECT ${library_sources})
target_link_libraries(halograph_objects PUBLIC
  halograph_settings OpenMP::OpenMP_C HDF5::HDF5 ZLIB::ZLIB PNG::PNG PkgConfig::JANSSON
  scotch)

include(cuda/toolkit.cmake)
include(src/package/build_facts.cmake)
add_subdirectory(cuda)

add_library(halograph SHARED)
target_link_libraries(halograph PRIVATE halograph_objects halograph_gpu)
target_include_directories(halograph INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/include>)
target_link_options(halograph PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/package/exports.map
  LINKER:-z,nodelete) # It may have left a handler to run at exit.
add_library(halograph::halograph ALIAS halograph)
set_target_properties(halograph PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER program_sources EXCLUDE REGEX "/main.c$")
add_library(halograph_program_objects OBJECT ${program_sources})
target_link_libraries(halograph_program_objects PUBLIC
  halograph_settings PkgConfig::JANSSON PkgConfig::INIH)
# Debian's inih lets a program lift its limit of 200 bytes a line.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::INIH)
check_symbol_exists(ini_max_line ini.h HAVE_INI_SETTINGS)
if(HAVE_INI_SETTINGS)
  target_compile_definitions(halograph_program_objects PRIVATE HAVE_INI_SETTINGS)
endif()

add_executable(halograph_program src/cli/main.c)
target_link_libraries(halograph_program PRIVATE halograph_program_objects halograph)
set_target_properties(halograph_program PROPERTIES OUTPUT_NAME halograph)

if(SKBUILD)
  include(src/python/wheel.cmake)
else()
  include(src/package/install.cmake)
endif()
add_subdirectory(src/java)

if(HALOGRAPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
