# What a wheel holds besides the Python sources: the library, the program, and the declarations of
# halograph.h for cffi. All go into the package's folder.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(header ${PROJECT_SOURCE_DIR}/src/include/halograph.h)
set(declarations ${PROJECT_BINARY_DIR}/_declarations.py)
add_custom_command(OUTPUT ${declarations}
  COMMAND Python::Interpreter ${CMAKE_CURRENT_LIST_DIR}/declare.py ${header} ${declarations}
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/declare.py ${header} VERBATIM)
add_custom_target(python_declarations ALL DEPENDS ${declarations})

# A wheel cannot hold links, so the library has a single name.
set_property(TARGET halograph PROPERTY VERSION)
set_property(TARGET halograph PROPERTY SOVERSION)
set_property(TARGET halograph_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/..")
set_target_properties(halograph halograph_program PROPERTIES
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS halograph LIBRARY DESTINATION halograph)
install(TARGETS halograph_program RUNTIME DESTINATION halograph/bin)
install(FILES ${declarations} DESTINATION halograph)
