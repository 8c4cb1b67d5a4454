find_package(benchmark REQUIRED)
find_library(LIBFEC fec REQUIRED)
foreach(module core network point-to-point)
  find_library(NS3_${module} ns3-${module} REQUIRED)
  list(APPEND ns3_libraries ${NS3_${module}})
endforeach()

file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(faultline_bench ${bench_sources})
target_link_libraries(faultline_bench
  PRIVATE faultline_harness hwy::hwy benchmark::benchmark ${LIBFEC} ${ns3_libraries})
target_compile_definitions(faultline_bench PRIVATE
  FAULTLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FAULTLINE_PROGRAM="$<TARGET_FILE:faultline>"
  FAULTLINE_PYTHON_PATH="${PROJECT_BINARY_DIR}/python")
add_dependencies(faultline_bench faultline faultline_api)
faultline_unite(faultline_bench)
