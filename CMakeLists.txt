cmake_minimum_required(VERSION 3.25)
project(faultline VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Shows which layer of an interconnect absorbs each fault")

option(FAULTLINE_TESTS "Build the tests" OFF)
option(FAULTLINE_BENCH "Build the benchmarks" OFF)
option(FAULTLINE_MPI "Let sweeps spread over MPI ranks" OFF)
option(FAULTLINE_SANITIZE "With Clang: ASan, UBSan and the fuzz targets" OFF)
set(FAULTLINE_UNITY ON CACHE STRING
  "ON compiles each library as one unit. FOLDER and OFF rebuild less after an edit")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A parent that chose no build type would get a model ten times slower. Its own flags still win.
  string(PREPEND CMAKE_CXX_FLAGS "-O2 ")
endif()
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

if(FAULTLINE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only -O1)
  # Clang finds a deprecated call within libstdc++ 12.
  add_compile_options(-Wno-deprecated-declarations)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Lowest first. A folder includes only folders before it; cmake/check_layers.cmake holds them to it.
set(FAULTLINE_LAYERS core phy link switch observe verify faults workload analysis systemc_models flow runner
  sweep harness api)
include(cmake/models.cmake)
add_subdirectory(harness)
add_subdirectory(api)
add_subdirectory(python)

include(cmake/install.cmake)

list(JOIN FAULTLINE_LAYERS "," layers)
add_custom_target(faultline_check_layers
  COMMAND ${CMAKE_COMMAND} -DLAYERS=${layers} -DROOT=${PROJECT_SOURCE_DIR}
          -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  VERBATIM)

if(FAULTLINE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(FAULTLINE_BENCH)
  add_subdirectory(bench)
endif()
