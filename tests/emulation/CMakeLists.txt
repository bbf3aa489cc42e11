# The emulation, and the real cuda/*.cu compiled for it as C++.
add_library(emulation OBJECT
  counts.cpp cub.cpp cusparse.cpp device.cpp fibers.cpp mapped.cpp memory.cpp nccl.cpp
  streams.cpp watch.cpp)
target_include_directories(emulation PUBLIC .)
target_include_directories(emulation SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS} ${NCCL_INCLUDE_DIR})
target_link_libraries(emulation PUBLIC halograph_settings)
# Fibers change stacks behind the back of these two protections.
target_compile_options(emulation PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Wno-unknown-pragmas>
  PRIVATE -U_FORTIFY_SOURCE -fcf-protection=none)

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/*.cu)
list(FILTER sources EXCLUDE REGEX "device_wide.cu$")
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
add_library(emulated_gpu OBJECT ${sources})
target_link_libraries(emulated_gpu PRIVATE emulation)
target_compile_options(emulated_gpu PRIVATE -fno-strict-aliasing
  "SHELL:-include ${PROJECT_SOURCE_DIR}/tests/faults/failing_gpu.h")

add_executable(halograph-emulated ${PROJECT_SOURCE_DIR}/src/cli/main.c report.cpp)
target_link_options(halograph-emulated PRIVATE LINKER:--wrap=hlg_context_measure)
target_link_libraries(halograph-emulated PRIVATE
  halograph_program_objects halograph_objects emulated_gpu emulation faults)

add_executable(planted-faults planted_faults.cpp)
target_link_libraries(planted-faults PRIVATE emulation)

# watch.cpp stands in for ThreadSanitizer's library, so these are for compiling only.
option(HALOGRAPH_WATCH_KERNELS "Check each load and store of the emulated kernels" OFF)
set(watching -g1 -fsanitize=thread -fno-threadsafe-statics
  --param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 11
   AND NOT HALOGRAPH_SANITIZE)
  target_compile_options(planted-faults PRIVATE ${watching})
  target_compile_options(emulated_gpu PRIVATE "$<$<BOOL:${HALOGRAPH_WATCH_KERNELS}>:${watching}>")
  # NVTX uses atomics on the host, for which there is no stand-in.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/cuda/device.cu PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread)
elseif(HALOGRAPH_WATCH_KERNELS)
  message(FATAL_ERROR "HALOGRAPH_WATCH_KERNELS needs g++ 11 or later, and no HALOGRAPH_SANITIZE")
endif()

set_target_properties(halograph-emulated planted-faults PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
