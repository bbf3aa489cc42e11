# The target `scotch`: PT-Scotch with 64-bit indices, under SCOTCH_ROOT or where Debian puts it.
# Its soname is that of the 32-bit one, so the rpath matters. Where Scotch is left out, the target
# is empty and HALOGRAPH_HAS_SCOTCH is OFF.
set(HALOGRAPH_SCOTCH AUTO CACHE STRING "Partition with PT-Scotch: AUTO, ON or OFF")
include(CheckTypeSize)

# Sets `missing` to the reason why Scotch cannot be used, or to nothing, and sets scotch_libraries.
function(find_scotch)
  set(missing "PT-Scotch was not found; set SCOTCH_ROOT" PARENT_SCOPE)
  find_path(SCOTCH_INCLUDE_DIR ptscotch.h HINTS ${SCOTCH_ROOT} ENV SCOTCH_ROOT
    PATH_SUFFIXES scotch-int64 include)
  foreach(name ptscotch scotch ptscotcherr)
    find_library(SCOTCH_${name}_LIBRARY ${name} HINTS ${SCOTCH_ROOT} ENV SCOTCH_ROOT
      PATH_SUFFIXES scotch-int64 lib64 lib)
    if(NOT SCOTCH_INCLUDE_DIR OR NOT SCOTCH_${name}_LIBRARY)
      return()
    endif()
    list(APPEND libraries ${SCOTCH_${name}_LIBRARY})
  endforeach()

  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${SCOTCH_INCLUDE_DIR})
  set(CMAKE_EXTRA_INCLUDE_FILES stdio.h scotch.h)
  unset(HAVE_SCOTCH_INDEX_BYTES CACHE) # The last run may have measured another Scotch.
  check_type_size(SCOTCH_Num SCOTCH_INDEX_BYTES)
  if(SCOTCH_INDEX_BYTES EQUAL 8)
    set(missing "" PARENT_SCOPE)
    set(scotch_libraries ${libraries} PARENT_SCOPE)
  else()
    set(missing "the Scotch in ${SCOTCH_INCLUDE_DIR} lacks 64-bit indices; set SCOTCH_ROOT"
      PARENT_SCOPE)
    # Forget this one, so that the next run looks under SCOTCH_ROOT.
    foreach(found INCLUDE_DIR ptscotch_LIBRARY scotch_LIBRARY ptscotcherr_LIBRARY)
      unset(SCOTCH_${found} CACHE)
    endforeach()
  endif()
endfunction()

set(missing "HALOGRAPH_SCOTCH is OFF")
if(HALOGRAPH_SCOTCH)
  find_scotch()
endif()

add_library(scotch INTERFACE IMPORTED)
if(missing STREQUAL "")
  set(HALOGRAPH_HAS_SCOTCH ON)
  target_include_directories(scotch INTERFACE ${SCOTCH_INCLUDE_DIR})
  target_link_libraries(scotch INTERFACE ${scotch_libraries})
  set_property(SOURCE partition/scotch.c APPEND PROPERTY COMPILE_DEFINITIONS HAVE_SCOTCH)
  message(STATUS "halograph: with Scotch")
elseif(HALOGRAPH_SCOTCH AND NOT HALOGRAPH_SCOTCH STREQUAL "AUTO")
  message(FATAL_ERROR "Scotch was asked for, but ${missing}")
else()
  set(HALOGRAPH_HAS_SCOTCH OFF)
  message(STATUS "halograph: without Scotch: ${missing}")
endif()
