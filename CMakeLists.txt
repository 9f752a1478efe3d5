cmake_minimum_required(VERSION 3.22)
project(rollcall VERSION 1.0.0 LANGUAGES CXX)

option(ROLLCALL_TESTS "Build the tests" ON)
option(ROLLCALL_WERROR "Treat warnings in the source as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # For libraries outside the system's folders.

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(RocksDB REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)
find_library(CCTZ cctz REQUIRED)

include_directories(${PROJECT_SOURCE_DIR})
add_link_options(-Wl,--as-needed)
# Our own assertions stay in every build. This library's run at each move of a value.
add_compile_options("-DJSON_ASSERT(x)=")
if(fmt_VERSION VERSION_GREATER_EQUAL 12.2)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)  # Keeps fmt::format in <fmt/core.h>.
endif()

# Warnings for the source. Designated initializers leave fields out on purpose, and g++ 12 sees
# overlaps in string concatenation that are not there (GCC bug 105329). In a unity build it also
# takes every source for a header, in which unnamed namespaces would be suspect.
function(rollcall_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized -Wno-subobject-linkage>
    $<$<BOOL:${ROLLCALL_WERROR}>:-Werror>)
endfunction()

# A library of every .cc file under its FOLDERS, or else this one, linking only what it may use.
function(rollcall_library name)
  cmake_parse_arguments(the "" "" "FOLDERS;PUBLIC;PRIVATE" ${ARGN})
  if(NOT the_FOLDERS)
    set(the_FOLDERS .)
  endif()
  list(TRANSFORM the_FOLDERS APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${the_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${the_PUBLIC} PRIVATE ${the_PRIVATE})
  rollcall_warnings(${name})
endfunction()

# Makes text files of the current folder available as "FILE.inc": a string literal to #include.
function(rollcall_embed target)
  foreach(name IN LISTS ARGN)
    file(READ ${name} content)
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@content@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_subdirectory(core)
add_subdirectory(eventlog)
add_subdirectory(projections)
add_subdirectory(net)
add_subdirectory(tools)

if(ROLLCALL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
