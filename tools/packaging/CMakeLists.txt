# What `cmake --install` installs, and the .deb made of it. docs/install.md is the user's side.

# One folder for both, since that is where the client looks for the daemon.
install(TARGETS rollcall rollcalld DESTINATION bin)

set(manual share/doc/rollcall)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE copyright
  DESTINATION ${manual})
foreach(linked_in libssl libre2 libutf8proc)
  install(FILES /usr/share/doc/${linked_in}-dev/copyright DESTINATION ${manual}
    RENAME copyright.${linked_in} OPTIONAL)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual})
install(FILES prometheus/prometheus.yml prometheus/alerts.yml DESTINATION share/rollcall/prometheus)

install(CODE "set(rollcall \"$<TARGET_FILE:rollcall>\")")
install(SCRIPT install_generated.cmake)

# What make-archive puts in the archive's bin/.
foreach(program rollcall rollcalld)
  add_executable(${program}_launcher EXCLUDE_FROM_ALL launcher.cc)
  target_compile_definitions(${program}_launcher PRIVATE ROLLCALL_PROGRAM="${program}")
  # It uses only the C library, and must not be built with a sanitizer.
  target_compile_options(${program}_launcher PRIVATE -fno-sanitize=all)
  target_link_options(${program}_launcher PRIVATE -static -fno-sanitize=all)
  rollcall_warnings(${program}_launcher)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "durable record of the AI coding agents on a machine")
set(CPACK_PACKAGE_DESCRIPTION
  "Shows which agents are working, waiting or dead, keeps a tamper-evident log of
what they did, and brings them back after a crash.")
# Debian requires an address. This one reaches nobody: whoever publishes a package gives their own.
set(CPACK_PACKAGE_CONTACT "The rollcall project <nobody@rollcall.invalid>"
  CACHE STRING "The maintainer of the .deb")
set(CPACK_STRIP_FILES ON)
# With DESTDIR, the unit names /usr/bin and not the folder where the package is put together.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, tmux, xdg-utils")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
