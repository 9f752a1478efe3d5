rollcall_library(core
  PUBLIC Boost::headers fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto simdjson::simdjson PkgConfig::re2 PkgConfig::utf8proc ${CCTZ})
set_source_files_properties(version.cc PROPERTIES
  COMPILE_DEFINITIONS ROLLCALL_VERSION="${PROJECT_VERSION}")
