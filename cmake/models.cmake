# Plain state machines and codecs. The ARQ variants are a unit of their own, for a quick edit.
faultline_library(protocol
  FOLDERS core phy link switch observe verify faults
  APART arq
  PUBLIC Boost::headers fmt::fmt
  PRIVATE hwy::hwy)

faultline_library(simulation
  FOLDERS workload analysis systemc_models flow runner sweep
  PUBLIC faultline_protocol PkgConfig::SystemC Threads::Threads
  PRIVATE PkgConfig::Minpack)
target_compile_definitions(faultline_simulation PUBLIC SC_CPLUSPLUS=${FAULTLINE_SYSTEMC_STANDARD})
target_link_options(faultline_simulation INTERFACE LINKER:--undefined=sc_main)

# Highway includes the kernels once for each instruction set. The next is an object of its own, so
# that the shared library can export its own sc_main instead. Only the last changes with MPI.
set_source_files_properties(
  phy/codes/gf_kernels.cpp phy/codes/ethernet_batch.cpp phy/inner/syndrome_kernel.cpp
  phy/symbol_kernels.cpp link/crc_kernel.cpp
  systemc_models/unused_main.cpp sweep/mpi_world.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(FAULTLINE_MPI)
  target_link_libraries(faultline_simulation PRIVATE $<LINK_ONLY:MPI::MPI_CXX>)
  set_source_files_properties(sweep/mpi_world.cpp PROPERTIES
    COMPILE_DEFINITIONS "FAULTLINE_HAS_MPI;${MPI_CXX_COMPILE_DEFINITIONS}"
    COMPILE_OPTIONS "-isystem$<JOIN:${MPI_CXX_INCLUDE_DIRS},;-isystem>")
endif()
