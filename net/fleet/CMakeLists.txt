rollcall_library(fleet PUBLIC service)

# Debian's CMake package for libnats is broken, so the library is looked for directly.
option(ROLLCALL_NATS "Build NATS support, if libnats is found" ON)
find_library(NATS nats)
if(ROLLCALL_NATS AND NATS)
  target_link_libraries(fleet PRIVATE ${NATS})
  set_source_files_properties(jetstream.cc PROPERTIES COMPILE_DEFINITIONS ROLLCALL_HAS_NATS)
else()
  message(STATUS "Building without NATS: rollcalld will refuse --nats")
endif()
