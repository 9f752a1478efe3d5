# Runs during `cmake --install`, when the prefix is known at last. `rollcall` is the built client.

# Writes straight to the destination, so that an install by root leaves none of these in the build.
function(install_text path text)
  message(STATUS "Installing: $ENV{DESTDIR}${prefix}/${path}")
  get_filename_component(folder "${path}" DIRECTORY)
  file(INSTALL DESTINATION "${prefix}/${folder}" TYPE DIRECTORY FILES "")
  file(WRITE "$ENV{DESTDIR}${prefix}/${path}" "${text}")
  file(CHMOD "$ENV{DESTDIR}${prefix}/${path}" PERMISSIONS
    OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${prefix}/${path}" PARENT_SCOPE)
endfunction()

macro(install_completion shell path)
  # The home is not touched. It is named because HOME may be unset.
  execute_process(COMMAND "${rollcall}" --home /nonexistent completion ${shell}
    OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
  install_text("${path}" "${script}")
endmacro()

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)

install_completion(bash share/bash-completion/completions/rollcall)
install_completion(fish share/fish/vendor_completions.d/rollcall.fish)
if(prefix STREQUAL /usr AND EXISTS /etc/debian_version)
  install_completion(zsh share/zsh/vendor-completions/_rollcall)
else()
  install_completion(zsh share/zsh/site-functions/_rollcall)
endif()

string(REPLACE % %% bin "${prefix}/bin")
file(READ "${CMAKE_CURRENT_LIST_DIR}/rollcall.service.in" unit)
string(CONFIGURE "${unit}" unit @ONLY)
install_text(share/systemd/user/rollcall.service "${unit}")
