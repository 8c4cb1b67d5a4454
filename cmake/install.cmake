include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/faultline)
set_target_properties(faultline PROPERTIES EXPORT_NAME program)
install(TARGETS faultline faultline_api faultline_tlm faultline_systemc EXPORT faultline)
install(EXPORT faultline NAMESPACE faultline:: FILE faultline-config.cmake
        DESTINATION ${package_folder})
# Later versions keep the installed headers working.
write_basic_package_version_file(faultline-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/faultline-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY include/faultline TYPE INCLUDE)
install(DIRECTORY scenarios examples DESTINATION ${CMAKE_INSTALL_DATADIR}/faultline
        USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# The program itself writes its man page and its completion scripts.
function(faultline_install_printed file destination)
  set(path ${PROJECT_BINARY_DIR}/printed/${file})
  list(JOIN ARGN " " arguments)
  install(CODE "
    file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/printed]])
    execute_process(COMMAND [[$<TARGET_FILE:faultline>]] ${arguments} OUTPUT_FILE [[${path}]]
                    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${path} DESTINATION ${destination})
endfunction()
faultline_install_printed(faultline.1 ${CMAKE_INSTALL_MANDIR}/man1 man)
faultline_install_printed(faultline ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
                          completion bash)
faultline_install_printed(_faultline ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions completion zsh)
faultline_install_printed(faultline.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d
                          completion fish)

install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Faultline project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS python3-numpy)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libsystemc-dev, verilator, iverilog")
  include(CPack)
endif()
