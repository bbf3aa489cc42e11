# Gives src/api/build_facts.c the commit and the features, and sets halograph_features.
set(halograph_features cpu)
if(HALOGRAPH_HAS_CUDA AND NOT HALOGRAPH_SANITIZE)
  string(APPEND halograph_features " cuda nccl")
endif()
if(HALOGRAPH_HAS_SCOTCH)
  string(APPEND halograph_features " scotch")
endif()

# Every build asks git again. The header is also written now, for linters that build nothing.
set(commit_header ${PROJECT_BINARY_DIR}/generated/halograph_commit.h)
set(write_commit ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dheader=${commit_header}
  -P ${CMAKE_CURRENT_LIST_DIR}/commit.cmake)
execute_process(COMMAND ${write_commit} COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(halograph_commit COMMAND ${write_commit} BYPRODUCTS ${commit_header}
  COMMENT "Looking up the commit" VERBATIM)
add_dependencies(halograph_objects halograph_commit)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/api/build_facts.c PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
  COMPILE_DEFINITIONS HALOGRAPH_FEATURES="${halograph_features}")
