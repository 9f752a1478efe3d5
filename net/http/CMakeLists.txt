rollcall_library(http PUBLIC service PRIVATE Boost::url)

# Every file of dashboard/ is built in, as a row of the table in dashboard_files.cc.
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  dashboard/*.html dashboard/*.css dashboard/*.js dashboard/*.svg)
rollcall_embed(http ${pages})
list(TRANSFORM pages REPLACE ".+" "{\"/\\0\",\n#include \"\\0.inc\"\n}," OUTPUT_VARIABLE rows)
list(JOIN rows "\n" rows)
file(CONFIGURE OUTPUT dashboard_table.inc CONTENT "@rows@\n" @ONLY)
