rollcall_library(commands PUBLIC api home client Threads::Threads)
rollcall_embed(commands export_guide/README.txt export_guide/check.py)
add_executable(rollcall main.cc)
target_link_libraries(rollcall PRIVATE commands CLI11::CLI11)
rollcall_warnings(rollcall)

# Most of a hook's time goes to loading shared libraries, so three of the slowest are linked in.
# The client does no TLS: it takes only SHA-256, base64 and Ed25519's check from OpenSSL.
option(ROLLCALL_QUICK_CLIENT "Link OpenSSL, RE2 and utf8proc into the client, if they allow" ON)
if(ROLLCALL_QUICK_CLIENT)
  # The loader looks for each symbol in this order, and most are the C++ library's.
  target_link_options(rollcall PRIVATE
    "SHELL:-Wl,--push-state,--no-as-needed -lstdc++ -Wl,--pop-state")
  # At a fixed address, the loader need not write to a hundred pages of it at each start.
  target_link_options(rollcall PRIVATE -no-pie)
  target_link_libraries(rollcall PRIVATE api projections home os client core)
  foreach(name crypto re2 utf8proc)
    find_library(STATIC_${name} lib${name}.a)
    if(STATIC_${name})
      target_link_libraries(rollcall PRIVATE ${STATIC_${name}})
    endif()
  endforeach()
endif()
