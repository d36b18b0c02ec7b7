# This folder is also a project of its own, so that the same source can be built against libtorch:
#   cmake -S tests/bench -B build/bench-libtorch -DCMAKE_PREFIX_PATH=/path/to/libtorch
cmake_minimum_required(VERSION 3.21)
if(TARGET TensorGlass::tensorglass)
  set(library TensorGlass::tensorglass)
else()
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
  project(TensorGlassBench CXX)
  find_package(Torch REQUIRED)
  set(library ${TORCH_LIBRARIES})
  # One from conda needs the newer C++ library that lies beside it.
  link_directories(${TORCH_INSTALL_PREFIX}/lib)
endif()

find_package(benchmark REQUIRED)
find_package(ZLIB REQUIRED)
add_executable(loader_bench DataLoader.cpp)
target_compile_features(loader_bench PRIVATE cxx_std_20)
target_compile_options(loader_bench PRIVATE -Wall -Wextra)
target_link_libraries(loader_bench PRIVATE ${library} benchmark::benchmark ZLIB::ZLIB)

add_executable(tensorglass_bench Limits.cpp Main.cpp Models.cpp Operators.cpp)
set_source_files_properties(Limits.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
target_compile_features(tensorglass_bench PRIVATE cxx_std_20)
target_compile_options(tensorglass_bench PRIVATE -Wall -Wextra)
target_link_libraries(tensorglass_bench PRIVATE ${library} benchmark::benchmark)

if(TARGET TensorGlass::tensorglass)
  add_executable(trace_overhead TraceOverhead.cpp)
  target_compile_options(trace_overhead PRIVATE -Wall -Wextra)
  target_link_libraries(trace_overhead PRIVATE ${library})
endif()
