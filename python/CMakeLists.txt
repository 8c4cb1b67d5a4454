# The package finds the library by a link beside its own files. With build/python on PYTHONPATH it
# works from the build tree.
file(GLOB package_files CONFIGURE_DEPENDS faultline/*.py faultline/py.typed)
set(package ${CMAKE_CURRENT_BINARY_DIR}/faultline)
file(MAKE_DIRECTORY ${package} ${CMAKE_CURRENT_BINARY_DIR}/installed)
foreach(file IN LISTS package_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../api/libfaultline.so ${package}/libfaultline.so SYMBOLIC)

set(destination lib/python3/dist-packages/faultline)
file(RELATIVE_PATH library ${CMAKE_INSTALL_PREFIX}/${destination}
     ${CMAKE_INSTALL_FULL_LIBDIR}/libfaultline.so.0)
file(CREATE_LINK ${library} ${CMAKE_CURRENT_BINARY_DIR}/installed/libfaultline.so SYMBOLIC)
install(FILES ${package_files} ${CMAKE_CURRENT_BINARY_DIR}/installed/libfaultline.so
        DESTINATION ${destination})
