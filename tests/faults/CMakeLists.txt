add_library(faults MODULE library.cpp)
target_compile_options(faults PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  cmake_path(GET file STEM name)
  string(REPLACE test_ faults_ test ${name})
  add_test(NAME ${test} COMMAND ${python} -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "KONTOR=$<TARGET_FILE:kontor>;KONTOR_FAULTS=$<TARGET_FILE:faults>")
endforeach()
