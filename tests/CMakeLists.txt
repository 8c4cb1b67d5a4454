find_package(GTest REQUIRED)
find_library(LIBFEC fec REQUIRED)
include(GoogleTest)

set(test_seconds 300)
if(FAULTLINE_SANITIZE)
  set(test_seconds 1800)
endif()

function(faultline_test_program target)
  add_executable(${target} main.cpp ${ARGN})
  target_link_libraries(${target} PRIVATE GTest::gmock)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Og>)
  faultline_unite(${target} BY_FOLDER)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT ${test_seconds})
endfunction()

# These need only the protocol library, so they answer within seconds of an edit.
file(GLOB unit_sources CONFIGURE_DEPENDS
  core/*.cpp phy/*.cpp link/*.cpp switch/*.cpp observe/*.cpp support/plain_codec.cpp)
faultline_test_program(faultline_unit_tests ${unit_sources})
target_link_libraries(faultline_unit_tests PRIVATE faultline_protocol hwy::hwy ${LIBFEC})

file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM test_sources ${unit_sources})
list(FILTER test_sources EXCLUDE REGEX "_fuzzer.cpp$")
faultline_test_program(faultline_tests ${test_sources})
target_link_libraries(faultline_tests PRIVATE faultline_harness faultline::tlm ${LIBFEC})
target_compile_definitions(faultline_tests PRIVATE
  FAULTLINE_HAS_MPI=$<BOOL:${FAULTLINE_MPI}> FAULTLINE_SANITIZES=$<BOOL:${FAULTLINE_SANITIZE}>
  FAULTLINE_BUILD_DIR="${PROJECT_BINARY_DIR}" FAULTLINE_CMAKE="${CMAKE_COMMAND}"
  FAULTLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FAULTLINE_PROGRAM="$<TARGET_FILE:faultline>"
  FAULTLINE_LAYERS="${layers}")
add_dependencies(faultline_tests
  faultline faultline_unit_tests c_link custom_hook tlm_platform systemc_link rtl_bench)

# These drive the program from outside: a browser, a shell, and the commands of the manual.
find_program(FAULTLINE_TEST_PYTHON python3 HINTS /usr/bin REQUIRED
             DOC "The Python that has Selenium")
file(GLOB scripted_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  browser/test_*.py manual/test_*.py terminal/test_*.py)
foreach(script IN LISTS scripted_tests)
  string(REGEX REPLACE "/test_(.*)\\.py$" ".\\1" name ${script})
  add_test(NAME ${name} COMMAND ${FAULTLINE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT FAULTLINE=$<TARGET_FILE:faultline> TIMEOUT ${test_seconds})
endforeach()

add_subdirectory(fuzz)
