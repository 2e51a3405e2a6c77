file(GLOB runner CONFIGURE_DEPENDS runner/*.cpp)
add_executable(sql_tests ${runner})
target_include_directories(sql_tests PRIVATE .)
target_compile_definitions(sql_tests PRIVATE KONTOR_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
target_link_libraries(sql_tests PRIVATE kontor_server GTest::gtest PkgConfig::pq)
set_target_properties(sql_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
foreach(shard 0 1)
  add_test(NAME sql_${shard} COMMAND sql_tests --gtest_brief=1)
  set_tests_properties(sql_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()

add_custom_target(function_list COMMAND sql_tests --write-function-list
  COMMENT "Writing docs/functions.md and docs/statements.md")

add_subdirectory(fuzz)

find_program(python python REQUIRED)
add_subdirectory(faults)
foreach(folder cli packages projects)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    string(REPLACE test_ ${folder}_ test ${name})
    add_test(NAME ${test} COMMAND ${python} -B -m unittest ${name}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    set_tests_properties(${test} PROPERTIES ENVIRONMENT KONTOR=$<TARGET_FILE:kontor>)
  endforeach()
endforeach()

# `make test` installs these.
foreach(name answers files)
  add_test(NAME originals_${name}
    COMMAND ${PROJECT_SOURCE_DIR}/.toolchain/originals/bin/python -B -m unittest test_${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/originals)
  set_tests_properties(originals_${name} PROPERTIES ENVIRONMENT KONTOR=$<TARGET_FILE:kontor>)
endforeach()

file(GLOB client_tests CONFIGURE_DEPENDS clients/test_*.py)
foreach(file ${client_tests})
  cmake_path(GET file STEM name)
  string(REPLACE test_ served_ test ${name})
  add_test(NAME ${test} COMMAND ${PROJECT_SOURCE_DIR}/.toolchain/clients/bin/python -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/clients)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT KONTOR=$<TARGET_FILE:kontor>)
endforeach()

# One test, so that Spark starts once. It keeps both cores busy.
add_test(NAME cluster COMMAND ${python} -B -m unittest discover
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cluster)
set_tests_properties(cluster PROPERTIES PROCESSORS 2
  ENVIRONMENT "KONTOR=$<TARGET_FILE:kontor>;KONTOR_SQL_TESTS=$<TARGET_FILE:sql_tests>")

add_test(NAME console COMMAND npm test --silent WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
set_tests_properties(console PROPERTIES TIMEOUT 1500 ENVIRONMENT KONTOR=$<TARGET_FILE:kontor>)
