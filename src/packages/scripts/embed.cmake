# Builds the C# under dotnet/ into the program as text, since only packages with scripts need Mono.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/dotnet/*.cs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${host_sources})
set(embedded_files "")
foreach(source ${host_sources})
  cmake_path(GET source FILENAME name)
  file(READ ${source} text)
  string(APPEND embedded_files "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT host_sources.cpp @ONLY CONTENT [[
#include "packages/scripts/compiler.h"

std::span<const kontor::packages::scripts::EmbeddedFile> kontor::packages::scripts::host_sources() {
  static const std::vector<EmbeddedFile> files{
@embedded_files@  };
  return files;
}
]])
target_sources(kontor_packages PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/host_sources.cpp)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/mono.cpp PROPERTIES
  COMPILE_DEFINITIONS KONTOR_TOOLCHAIN_MONO="${PROJECT_SOURCE_DIR}/.toolchain/mono/bin/mono")
