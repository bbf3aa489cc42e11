# The program with calls that can be made to fail, on the emulated GPU if there is one.
add_library(faults OBJECT faults.c)
target_link_libraries(faults PRIVATE halograph_settings)

add_executable(halograph-faulty ${PROJECT_SOURCE_DIR}/src/cli/main.c failing_memory.c failing_writes.c)
target_link_libraries(halograph-faulty PRIVATE halograph_program_objects halograph_objects ${test_gpu})
foreach(call malloc calloc realloc reallocarray strdup free
    pwrite ftruncate truncate fsync rename png_image_write_to_file)
  target_link_options(halograph-faulty PRIVATE LINKER:--wrap=${call})
endforeach()
set_target_properties(halograph-faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(planted-protocol planted_protocol.c)
target_link_libraries(planted-protocol PRIVATE halograph_objects ${test_gpu})
set_target_properties(planted-protocol PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
