# The sanitizers cannot see into real kernels, so that build has only the emulated ones.
if(NOT HALOGRAPH_HAS_CUDA OR HALOGRAPH_SANITIZE)
  add_library(halograph_gpu OBJECT absent.c)
  target_link_libraries(halograph_gpu PRIVATE halograph_settings)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(halograph_gpu OBJECT ${sources})
target_include_directories(halograph_gpu SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
# The static runtime lets the program start where there is no driver.
target_link_libraries(halograph_gpu
  PRIVATE halograph_settings
  PUBLIC CUDA::cudart_static CUDA::cusparse ${NCCL_LIBRARY})
# The dialect is named here because CMake before 3.25.2 ignores CUDA_STANDARD 20 without a word.
target_compile_options(halograph_gpu PRIVATE -std=c++20 -lineinfo -Xptxas=--warn-on-spills
  -Xfatbin=-compress-all -Xcompiler=-Wall,-Wextra $<$<BOOL:${HALOGRAPH_WERROR}>:--Werror=all-warnings>)
