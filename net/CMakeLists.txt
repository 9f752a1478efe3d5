rollcall_library(api FOLDERS api privacy PUBLIC projections home)
rollcall_library(client FOLDERS client PUBLIC core)
rollcall_library(engine FOLDERS engine PUBLIC api eventlog history home spdlog::spdlog Threads::Threads)
rollcall_library(repository FOLDERS repository PUBLIC core os PkgConfig::libgit2)
rollcall_library(web FOLDERS web PUBLIC os PRIVATE PkgConfig::libcurl)
rollcall_library(handlers FOLDERS handlers PUBLIC engine
  PRIVATE repository web prometheus-cpp::core PkgConfig::md4c PkgConfig::re2)
rollcall_library(observers FOLDERS observers PUBLIC engine PRIVATE repository)
rollcall_library(transcripts FOLDERS transcripts PUBLIC handlers observers PRIVATE PkgConfig::libzstd)
rollcall_library(notify FOLDERS notify PUBLIC engine)
rollcall_library(wake FOLDERS wake PUBLIC handlers PRIVATE web)

rollcall_library(http FOLDERS http PUBLIC handlers PRIVATE Boost::url)

# Every file of dashboard/ is built in, as a row of the table in dashboard_files.cc.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  dashboard/*.html dashboard/*.css dashboard/*.js dashboard/*.svg)
rollcall_embed(http ${pages})
list(TRANSFORM pages REPLACE ".+" "{\"/\\0\",\n#include \"\\0.inc\"\n}," OUTPUT_VARIABLE rows)
list(JOIN rows "\n" rows)
file(CONFIGURE OUTPUT dashboard_table.inc CONTENT "@rows@\n" @ONLY)

rollcall_library(fleet FOLDERS fleet PUBLIC handlers PRIVATE Boost::url)

# Debian's CMake package for libnats is broken, so the library is looked for directly.
option(ROLLCALL_NATS "Build NATS support, if libnats is found" ON)
find_library(NATS nats)
if(ROLLCALL_NATS AND NATS)
  target_link_libraries(fleet PRIVATE ${NATS})
  set_source_files_properties(fleet/jetstream.cc PROPERTIES COMPILE_DEFINITIONS ROLLCALL_HAS_NATS)
else()
  message(STATUS "Building without NATS: rollcalld will refuse --nats")
endif()
