include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(root ${PROJECT_SOURCE_DIR})
set(share ${CMAKE_INSTALL_DATADIR})

# The program.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
set(man_page ${CMAKE_CURRENT_BINARY_DIR}/weir.1)
add_custom_command(OUTPUT ${man_page}.gz
  COMMAND weir man-page > ${man_page}
  COMMAND gzip -9nf ${man_page}
  DEPENDS weir
)
install(TARGETS weir)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion/weir.bash DESTINATION ${share}/bash-completion/completions RENAME weir)
install(FILES completion/weir.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES completion/_weir DESTINATION ${share}/zsh/vendor-completions)
install(FILES weir.service DESTINATION lib/systemd/system)
install(DIRECTORY ${root}/config/jobs kubernetes DESTINATION ${share}/weir)
install(FILES ${root}/config/alerts.yaml DESTINATION ${share}/weir)
install(PROGRAMS ${root}/scripts/certs DESTINATION ${share}/weir/scripts)
install(FILES ${root}/scripts/common.sh DESTINATION ${share}/weir/scripts)
install(FILES ${root}/README.md ${root}/CHANGELOG.md ${root}/LICENSE debian/copyright TYPE DOC)
install(DIRECTORY ${root}/docs TYPE DOC)

# The operator API.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/weir)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/weir)
set(libraries messages config state actors job_driver job_tests allocator app)
if(TARGET weir_operator_harness)
  list(APPEND libraries operator_harness)
endif()
add_custom_target(weir-installable ALL DEPENDS ${man_page}.gz)
foreach(library ${libraries})
  add_dependencies(weir-installable weir_${library})
  set_target_properties(weir_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS weir_${library} EXPORT weir-targets INCLUDES DESTINATION ${headers})
endforeach()
install(DIRECTORY ${root}/messages ${root}/config ${root}/state ${root}/actors
  DESTINATION ${headers}
  FILES_MATCHING PATTERN *.hpp PATTERN examples EXCLUDE PATTERN jobs EXCLUDE
)
install(FILES ${root}/app/program.hpp DESTINATION ${headers}/app)
install(EXPORT weir-targets NAMESPACE weir:: DESTINATION ${package})
configure_file(weir-config.cmake.in weir-config.cmake @ONLY)
write_basic_package_version_file(weir-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/weir-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/weir-config-version.cmake
  ${root}/cmake/dependencies.cmake
  DESTINATION ${package}
)
install(DIRECTORY ${root}/actors/examples/ DESTINATION ${share}/weir/operator)
install(FILES debian/copyright DESTINATION ${share}/doc/libweir-dev)

include(debian/packages.cmake)
