# A project of its own: cmake -S examples -B build-examples, with Faultline installed, or with
# -DFAULTLINE_GIT=URL to fetch and build it.
cmake_minimum_required(VERSION 3.25)
project(faultline_examples LANGUAGES CXX)
enable_language(C)

if(FAULTLINE_GIT)
  include(FetchContent)
  FetchContent_Declare(faultline GIT_REPOSITORY ${FAULTLINE_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(faultline)
elseif(NOT TARGET faultline::faultline)
  find_package(faultline REQUIRED)
endif()

add_executable(custom_hook hook/custom_hook.cpp)
target_link_libraries(custom_hook PRIVATE faultline::faultline)

add_executable(c_link c/link.c)
target_link_libraries(c_link PRIVATE faultline::faultline)

add_executable(tlm_platform tlm/platform.cpp)
target_link_libraries(tlm_platform PRIVATE faultline::tlm)

add_executable(systemc_link systemc/link.cpp)
target_link_libraries(systemc_link PRIVATE faultline::systemc)

find_package(verilator QUIET HINTS $ENV{VERILATOR_ROOT})
if(verilator_FOUND)
  add_library(replay_buffer_rtl STATIC)
  verilate(replay_buffer_rtl SOURCES rtl/replay_buffer.sv PREFIX SoundBuffer VERILATOR_ARGS -Wall)
  verilate(replay_buffer_rtl SOURCES rtl/replay_buffer.sv PREFIX BuggyBuffer
           VERILATOR_ARGS -GPLANTED_BUG=1'b1)
  # What Verilator writes is not held to this project's warnings.
  set_target_properties(replay_buffer_rtl PROPERTIES
    SYSTEM ON COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)
  add_executable(rtl_bench rtl/bench.cpp)
  target_link_libraries(rtl_bench PRIVATE faultline::faultline replay_buffer_rtl)

  # For --device. port/check builds the same with Verilator alone.
  add_library(ualink_port_rtl STATIC)
  verilate(ualink_port_rtl SOURCES port/ualink_port.sv PREFIX Device VERILATOR_ARGS -Wall)
  set_target_properties(ualink_port_rtl PROPERTIES POSITION_INDEPENDENT_CODE ON
    SYSTEM ON COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)
  add_library(ualink_port MODULE port/device.cpp)
  target_link_libraries(ualink_port PRIVATE faultline::faultline ualink_port_rtl)
endif()
