# Builds web/dist, which the Makefile makes, into the program. The assembler takes in the files'
# bytes, since a compiler would be slow over them.
set(console_folder ${PROJECT_SOURCE_DIR}/web/dist)
file(GLOB_RECURSE console_files CONFIGURE_DEPENDS ${console_folder}/*)
set(embedded_bytes "")
set(embedded_files "")
set(count 0)
foreach(file ${console_files})
  cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${console_folder} OUTPUT_VARIABLE path)
  set(name kontor_console_${count})
  math(EXPR count "${count} + 1")
  string(APPEND embedded_bytes "asm(R\"(.pushsection .rodata
.globl ${name}, ${name}_end
.hidden ${name}, ${name}_end
${name}: .incbin \"${file}\"
${name}_end: .byte 0
.popsection)\");
extern \"C\" const char ${name}[], ${name}_end[];\n")
  string(APPEND embedded_files "      {\"${path}\", {${name}, ${name}_end}},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_console.cpp @ONLY CONTENT [[
#include "server/http/console_files.h"

@embedded_bytes@
std::span<const kontor::server::http::ConsoleFile> kontor::server::http::console_files() {
  static const std::vector<ConsoleFile> files{
@embedded_files@  };
  return files;
}
]])
target_sources(kontor_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_console.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_console.cpp PROPERTIES
  OBJECT_DEPENDS "${console_files}")
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/api/sign_in.cpp PROPERTIES
  COMPILE_DEFINITIONS KONTOR_VERSION="${PROJECT_VERSION}")
