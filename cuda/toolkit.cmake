# Looks for CUDA, NCCL and cuSPARSE, and sets HALOGRAPH_HAS_CUDA.
set(HALOGRAPH_HAS_CUDA OFF)
set(missing "HALOGRAPH_CUDA is OFF")
if(HALOGRAPH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  find_library(NCCL_LIBRARY nccl HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_LIBRARY_DIR}
    PATH_SUFFIXES lib lib64)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${NCCL_ROOT} ENV NCCL_ROOT ${CUDAToolkit_INCLUDE_DIRS}
    PATH_SUFFIXES include)
  if(NOT CUDAToolkit_FOUND OR NOT TARGET CUDA::cusparse)
    set(missing "no CUDA toolkit, 12 or later with cuSPARSE, was found; set CUDAToolkit_ROOT")
  elseif(NOT NCCL_LIBRARY OR NOT NCCL_INCLUDE_DIR)
    set(missing "NCCL was not found; set NCCL_ROOT")
  else()
    set(HALOGRAPH_HAS_CUDA ON)
  endif()
endif()

if(HALOGRAPH_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # The last also as PTX, for later GPUs.
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  enable_language(CXX CUDA)
  set(halograph_build "CPU and CUDA ${CUDAToolkit_VERSION} (${CMAKE_CUDA_ARCHITECTURES})")
elseif(HALOGRAPH_CUDA AND NOT HALOGRAPH_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "CUDA was asked for, but ${missing}")
else()
  set(halograph_build "CPU only: ${missing}")
endif()
if(HALOGRAPH_SANITIZE)
  set(halograph_build "sanitized, with no real GPU back end")
endif()
message(STATUS "halograph: ${halograph_build}")

# The library's parts are now all known, so it can be told what it is built from.
include(${PROJECT_SOURCE_DIR}/src/package/build_facts.cmake)
