# The Debian package: `halograph`, or with CUDA `halograph-cuda`, which takes the other's place.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The halograph developers" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "This package was built with: ${halograph_features}.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3) # For the checks and the scaling study.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "bash-completion, default-jre-headless, libjna-java, python3-matplotlib, slurm-client")

if(halograph_features MATCHES cuda)
  # dpkg-shlibdeps names only libraries that came from a package, and a toolkit often has not.
  # These are the names in NVIDIA's repository.
  if(NOT DEFINED HALOGRAPH_CUDA_DEPENDS)
    file(READ ${NCCL_INCLUDE_DIR}/nccl.h nccl_header)
    string(REGEX MATCH "NCCL_MAJOR +([0-9]+).*define NCCL_MINOR +([0-9]+)" _ "${nccl_header}")
    set(nccl "libnccl${CMAKE_MATCH_1} (>= ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})")
    set(toolkit ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
    # cuSPARSE does not load without nvJitLink.
    set(HALOGRAPH_CUDA_DEPENDS "libcusparse-${toolkit}, libnvjitlink-${toolkit}, ${nccl}")
  endif()
  if(HALOGRAPH_CUDA_DEPENDS)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${HALOGRAPH_CUDA_DEPENDS}")
  endif()
  # A login node has no driver, and the program starts without one.
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", cuda-drivers | nvidia-driver")
  set(CPACK_DEBIAN_PACKAGE_NAME halograph-cuda)
  set(CPACK_DEBIAN_PACKAGE_PROVIDES "halograph (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS halograph)
  set(CPACK_DEBIAN_PACKAGE_REPLACES halograph)
endif()
include(CPack)
