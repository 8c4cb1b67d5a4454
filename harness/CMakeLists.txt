# The presets are built in, so that the program runs from anywhere.
file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/presets/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(preset_entries "")
list(TRANSFORM preset_files REPLACE ".*/(.*)\\.yaml$" "\\1" OUTPUT_VARIABLE preset_names)
list(SORT preset_names)
foreach(name IN LISTS preset_names)
  file(READ ${PROJECT_SOURCE_DIR}/scenarios/presets/${name}.yaml yaml)
  string(APPEND preset_entries "{\"${name}\", R\"yaml(${yaml})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@preset_entries@" @ONLY)

# So is the scenario that `faultline init` writes.
set(starter_file ${PROJECT_SOURCE_DIR}/scenarios/starter.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${starter_file})
file(READ ${starter_file} starter)
file(CONFIGURE OUTPUT starter.inc CONTENT "R\"yaml(@starter@)yaml\"" @ONLY)

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS html/page/*)
set(d3_file "")
if(EXISTS "${FAULTLINE_D3_JS}")
  set(d3_file ${FAULTLINE_D3_JS})
else()
  message(WARNING "--html will not work: install node-d3, or set FAULTLINE_D3_JS to a d3.min.js")
endif()
add_custom_command(OUTPUT page_files.cpp
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/html/page -DD3=${d3_file}
          -DOUTPUT=page_files.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${page_files} ${d3_file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)

faultline_library(harness
  FOLDERS chaos commands design dumps gates html input keys pictures report scenario server text
          traces
  PUBLIC faultline_simulation nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp ICU::uc ICU::i18n PkgConfig::Re2 ${CMAKE_DL_LIBS})
target_sources(faultline_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_include_directories(faultline_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(faultline_harness PUBLIC FAULTLINE_VERSION="${PROJECT_VERSION}")

set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB command_line_sources CONFIGURE_DEPENDS command_line/*.cpp)
add_executable(faultline main.cpp ${command_line_sources})
if(FAULTLINE_UNITY)
  set_target_properties(faultline PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_link_libraries(faultline PRIVATE faultline_harness CLI11::CLI11)
set_target_properties(faultline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Nothing here is hot, and full optimisation doubles the time of a first build.
target_compile_options(faultline_harness PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(faultline PRIVATE $<$<CONFIG:Release>:-O0>)

# The fuzzers are steered by what they reach here, and the models below stay fast.
if(FAULTLINE_SANITIZE)
  target_compile_options(faultline_harness PRIVATE -fsanitize=fuzzer-no-link)
endif()
