rollcall_library(core FOLDERS base json events audit redaction harness pricing
  PUBLIC Boost::headers fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto simdjson::simdjson PkgConfig::re2 PkgConfig::utf8proc ${CCTZ})
file(GLOB_RECURSE plugins CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} harness/*.js)
rollcall_embed(core pricing/prices.json ${plugins})
# For the low-level SHA-256, which loads no provider.
target_compile_definitions(core PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
set_source_files_properties(base/version.cc PROPERTIES
  COMPILE_DEFINITIONS ROLLCALL_VERSION="${PROJECT_VERSION}")
rollcall_library(os FOLDERS os PUBLIC core)
rollcall_library(home FOLDERS home PUBLIC os)
# Only its headers, since each shared library slows a hook.
target_include_directories(home SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
