# The tests of the CUDA backend. The same ones, with all of tests/device, make two programs:
#
#   gpu_test       links the real backend. Without a GPU it skips all that needs one.
#   fake_gpu_test  links the backend's host code against fake/, a stand-in for NVIDIA's libraries.
file(GLOB shared_sources CONFIGURE_DEPENDS *.cpp ../device/*.cpp)
list(FILTER shared_sources EXCLUDE REGEX SimTest)
file(GLOB fake_sources CONFIGURE_DEPENDS fake/*.cpp)
list(FILTER fake_sources EXCLUDE REGEX "Test\\.cpp$")

add_library(fake_gpu OBJECT ${fake_sources} ../emulation/device/AnyKernel.cpp
            ../emulation/device/Emulator.cpp ../compiler/EmulatedCuda.cpp)
set_source_files_properties(../emulation/device/AnyKernel.cpp PROPERTIES COMPILE_OPTIONS "-O0;-fwrapv")
target_compile_options(fake_gpu PRIVATE -Wall -Wextra -Wno-unknown-pragmas)
set_target_properties(fake_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(fake_gpu PUBLIC tensorglass_compiler Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fake_gpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                           ${TENSORGLASS_CUDNN_INCLUDE_DIR})

# The same for Python, which loads it if TENSORGLASS_CUDA_LIBRARY names it.
add_library(fake_gpu_library MODULE $<TARGET_OBJECTS:tensorglass_cuda_host>)
set_target_properties(fake_gpu_library PROPERTIES OUTPUT_NAME fake_gpu LINKER_LANGUAGE CXX)
target_link_libraries(fake_gpu_library PRIVATE fake_gpu fake_nvml)
target_link_options(fake_gpu_library PRIVATE LINKER:-Bsymbolic-functions,-z,defs,--no-as-needed)
# Once this is loaded, Python finds it by the name of the driver's own.
add_library(fake_nvml SHARED fake/nvml/Nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY nvml)
# Likewise NCCL, which calls back into the stand-in runtime that loads it.
find_path(TENSORGLASS_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(TENSORGLASS_NCCL_INCLUDE_DIR)
  add_library(fake_nccl SHARED fake/nccl/Nccl.cpp)
  set_target_properties(fake_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2
                        LIBRARY_OUTPUT_DIRECTORY nccl)
  target_compile_options(fake_nccl PRIVATE ${test_options})
  target_include_directories(fake_nccl SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                             ${TENSORGLASS_NCCL_INCLUDE_DIR})
  target_link_libraries(fake_nccl PRIVATE tensorglass)
  target_link_libraries(fake_gpu_library PRIVATE fake_nccl)
endif()

add_library(gpu_suites OBJECT ${shared_sources})
add_executable(gpu_test real/WithoutGpuTest.cpp $<TARGET_OBJECTS:gpu_suites>)
add_executable(fake_gpu_test fake/FailureTest.cpp $<TARGET_OBJECTS:gpu_suites>
               $<TARGET_OBJECTS:tensorglass_cuda_host>)
target_link_libraries(gpu_test PRIVATE tensorglass_cuda)
target_link_libraries(fake_gpu_test PRIVATE fake_gpu)
foreach(target gpu_suites gpu_test fake_gpu_test)
  target_compile_options(${target} PRIVATE ${test_options})
  target_link_libraries(${target} PRIVATE test_support)
  target_precompile_headers(${target} REUSE_FROM test_support)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                             ${TENSORGLASS_CUDNN_INCLUDE_DIR})
endforeach()

# cuSOLVER and cuFFT are looked up by name, first in the program itself.
set_target_properties(fake_gpu_test PROPERTIES ENABLE_EXPORTS ON)

# The real cuDNN plans our graphs for a GPU that is only described to it.
add_executable(cudnn_graph_test real/CudnnGraphTest.cpp)
find_file(TENSORGLASS_DRIVER_STUB stubs/libcuda.so HINTS ${CUDAToolkit_LIBRARY_DIR})
target_compile_definitions(cudnn_graph_test PRIVATE
                           TENSORGLASS_DRIVER_STUB="${TENSORGLASS_DRIVER_STUB}")
target_include_directories(cudnn_graph_test SYSTEM PRIVATE ${TENSORGLASS_CUDNN_INCLUDE_DIR})
target_link_libraries(cudnn_graph_test PRIVATE tensorglass_cuda GTest::gtest_main
                      ${TENSORGLASS_CUDNN_LIBRARY} ${CMAKE_DL_LIBS})

# The real NVRTC, which needs no GPU, and the cache of what it makes.
set(jit_objects "jit/(Recipe|Source|Compiler|DiskCache)|EmbeddedHeaders")
add_executable(nvrtc_test nvrtc/CompileTest.cpp nvrtc/DiskCacheTest.cpp
               nvrtc/LoopsTest.cpp ../compiler/LoopCases.cpp ../compiler/FusionCases.cpp
               "$<FILTER:$<TARGET_OBJECTS:tensorglass_cuda_host>,INCLUDE,${jit_objects}>")
target_compile_options(nvrtc_test PRIVATE ${test_options})
target_link_libraries(nvrtc_test PRIVATE test_support tensorglass_compiler CUDA::nvrtc)
target_precompile_headers(nvrtc_test REUSE_FROM test_support)
add_test(NAME nvrtc_test COMMAND nvrtc_test --gtest_brief=1)
set_tests_properties(nvrtc_test PROPERTIES TIMEOUT 1200 LABELS cuda)
add_dependencies(tensorglass_tests nvrtc_test)

add_executable(gpu_bench bench/Bench.cpp)
target_compile_options(gpu_bench PRIVATE -Wall -Wextra)
target_link_libraries(gpu_bench PRIVATE tensorglass_cuda)

foreach(program gpu_test fake_gpu_test cudnn_graph_test)
  add_test(NAME ${program} COMMAND ${program} --gtest_brief=1)
  # Loading a kernel at its first use waits for the device, which a test may be holding still.
  set_tests_properties(${program} PROPERTIES TIMEOUT 1200 LABELS cuda
                       ENVIRONMENT CUDA_MODULE_LOADING=EAGER)
  add_dependencies(tensorglass_tests ${program})
endforeach()

add_test(NAME Kernels.HaveFewRegistersAndNoStack COMMAND ${Python3_EXECUTABLE}
         ${CMAKE_CURRENT_SOURCE_DIR}/kernel_resources.py ${PROJECT_BINARY_DIR})
set_tests_properties(Kernels.HaveFewRegistersAndNoStack PROPERTIES LABELS cuda)

# nvrtc_test compiles every kernel that fake_gpu_test leaves in its cache.
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/stand_in_kernels)
add_test(NAME forget_kernels COMMAND ${CMAKE_COMMAND} -E rm -rf ${kernels})
set_tests_properties(forget_kernels PROPERTIES FIXTURES_SETUP no_kernels LABELS cuda)
set_tests_properties(fake_gpu_test PROPERTIES FIXTURES_REQUIRED no_kernels FIXTURES_SETUP kernels)
set_property(TEST fake_gpu_test APPEND PROPERTY ENVIRONMENT TENSORGLASS_KERNEL_CACHE=${kernels})
set_tests_properties(nvrtc_test PROPERTIES FIXTURES_REQUIRED kernels
                     ENVIRONMENT STAND_IN_KERNELS=${kernels})

# The demo, on a GPU and on the stand-in.
add_library(demo_program OBJECT ${PROJECT_SOURCE_DIR}/docs/examples/fashion_mlp.cpp)
target_link_libraries(demo_program PUBLIC tensorglass)
add_executable(gpu_demo)
target_link_libraries(gpu_demo PRIVATE demo_program tensorglass_cuda)
add_executable(fake_gpu_demo $<TARGET_OBJECTS:tensorglass_cuda_host>)
target_link_libraries(fake_gpu_demo PRIVATE demo_program fake_gpu)
add_test(NAME Demo.TrainsOnTheStandIn COMMAND fake_gpu_demo --device cuda --batches 20)
set_tests_properties(Demo.TrainsOnTheStandIn PROPERTIES LABELS cuda
  PASS_REGULAR_EXPRESSION "key CUDA.*Test accuracy: [5-9][0-9]\\..* on cuda:0"
  FAIL_REGULAR_EXPRESSION "ran on the CPU")

# The book runs its teaching kernels under the emulation. This shows that they are CUDA too.
add_library(book_lessons OBJECT ${PROJECT_SOURCE_DIR}/docs/book/programs/lessons.cu)

get_directory_property(everything_above BUILDSYSTEM_TARGETS)
add_custom_target(cuda_tests)
add_dependencies(cuda_tests ${everything_above})

# Python, with the real backend and with the stand-in. Without a GPU, the first skips what needs one.
if(TENSORGLASS_PYTHON)
  set(folder ${PROJECT_SOURCE_DIR}/tests/python)
  set(pytest ${Python3_EXECUTABLE} -m pytest -q -p no:cacheprovider ${folder}/gpu
      ${folder}/test_cuda.py ${folder}/test_devices.py ${folder}/process_groups/test_nccl.py)
  add_test(NAME Python.WithTheBackend COMMAND ${pytest})
  add_test(NAME Python.OnTheStandIn COMMAND ${pytest})
  add_test(NAME Python.BenchmarkRunsOnTheStandIn
           COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/bench/bench.py --tiny)
  set(path PYTHONPATH=${PROJECT_BINARY_DIR}/python:${folder}/gpu)
  set_tests_properties(Python.WithTheBackend PROPERTIES LABELS cuda ENVIRONMENT ${path})
  set_tests_properties(Python.OnTheStandIn Python.BenchmarkRunsOnTheStandIn PROPERTIES LABELS cuda
    ENVIRONMENT "${path};TENSORGLASS_CUDA_LIBRARY=$<TARGET_FILE:fake_gpu_library>")
  add_dependencies(cuda_tests tensorglass_python)
endif()
add_dependencies(tensorglass_tests cuda_tests)
