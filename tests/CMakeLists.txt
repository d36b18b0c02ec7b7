# The C++ suites. Each folder is one program and one CTest test; `--gtest_filter` picks within it.
find_package(GTest REQUIRED)

# The library is what is under test, so the tests themselves are built to compile quickly.
set(test_options -O0 -Wall -Wextra)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_compile_options(test_support PRIVATE ${test_options})
target_link_libraries(test_support PUBLIC tensorglass GTest::gtest_main Threads::Threads)
target_precompile_headers(test_support PRIVATE <tests/support/Support.h>)

function(tensorglass_suite name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE ${test_options})
  target_link_libraries(${name} PRIVATE test_support)
  target_precompile_headers(${name} REUSE_FROM test_support)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
  add_dependencies(tensorglass_tests ${name})
endfunction()

add_custom_target(tensorglass_tests)
tensorglass_suite(c10_test c10)
tensorglass_suite(aten_test aten)
target_link_libraries(aten_test PRIVATE ${OpenMP_CXX_LIBRARIES})  # It opens a region of its own.
tensorglass_suite(operator_test aten/operators)
tensorglass_suite(property_test aten/properties)
tensorglass_suite(autograd_test autograd)
tensorglass_suite(device_test device)
# The CUDA kernels, run on the host. A misaligned load, which x86 would forgive, stops the program.
tensorglass_suite(emulation_test emulation)
file(GLOB emulated_sources CONFIGURE_DEPENDS emulation/device/*.cpp)
add_library(emulated_kernels OBJECT ${emulated_sources})
target_link_libraries(emulated_kernels PUBLIC tensorglass)
target_compile_options(emulated_kernels PRIVATE
  ${test_options} -Wno-unknown-pragmas -fwrapv -fsanitize=alignment
  -fsanitize-undefined-trap-on-error)
target_compile_options(emulation_test PRIVATE -Wno-unknown-pragmas)
target_link_libraries(emulation_test PRIVATE emulated_kernels)
tensorglass_suite(formats_test formats)
target_compile_definitions(formats_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/fixtures")
tensorglass_suite(compiler_test compiler)
target_sources(compiler_test PRIVATE emulation/device/Emulator.cpp)  # It runs emitted CUDA.
target_link_libraries(compiler_test PRIVATE tensorglass_compiler)
target_include_directories(compiler_test SYSTEM PRIVATE ${TENSORGLASS_JSON_INCLUDE_DIR})
target_compile_definitions(compiler_test PRIVATE
  COMPILER_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/compiler/fixtures")
if(TARGET tensorglass_distributed)
  tensorglass_suite(distributed_test distributed)
  target_link_libraries(distributed_test PRIVATE tensorglass_distributed)
endif()
add_subdirectory(fuzz)
tensorglass_suite(optim_test optim)
target_compile_definitions(optim_test PRIVATE OPTIM_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/optim/fixtures")
tensorglass_suite(data_test data)
# It replaces operator new, so that allocations can be made to fail.
tensorglass_suite(faults_test faults)
tensorglass_suite(threads_test threads)
tensorglass_suite(nn_test nn)
set_source_files_properties(nn/CatalogueTest.cpp PROPERTIES COMPILE_DEFINITIONS
                            TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
tensorglass_suite(frontend_test frontend)

set_source_files_properties(aten/operators/Table.cpp PROPERTIES COMPILE_DEFINITIONS
                            OPERATOR_TABLE="${CMAKE_CURRENT_SOURCE_DIR}/aten/operators/table.txt")

# The frontend's suite writes gzipped files, and starts a program to see what the environment does.
add_executable(small_program frontend/programs/SmallProgram.cpp)
target_compile_options(small_program PRIVATE ${test_options})
target_link_libraries(small_program PRIVATE tensorglass)
add_dependencies(frontend_test small_program)
target_link_libraries(frontend_test PRIVATE ZLIB::ZLIB)

# Programs that were written for libtorch, and the suite that runs them.
tensorglass_suite(programs_test programs)
target_compile_definitions(programs_test PRIVATE
  RECORDED="${CMAKE_CURRENT_SOURCE_DIR}/programs/libtorch/" BUILT="$<TARGET_FILE_DIR:programs_test>/")
foreach(program Autoencoder Idioms PolicyGradient Solver)
  add_executable(libtorch_${program} programs/libtorch/${program}.cpp)
  target_compile_options(libtorch_${program} PRIVATE ${test_options})
  target_link_libraries(libtorch_${program} PRIVATE tensorglass)
  add_dependencies(programs_test libtorch_${program})
endforeach()

if(TENSORGLASS_CUDA)
  add_subdirectory(gpu)
endif()

add_subdirectory(gdb)

# The trace's suite starts a program that has debug information, and ends it in several ways.
tensorglass_suite(trace_test trace)
add_executable(traced_program trace/programs/Traced.cpp)
target_compile_options(traced_program PRIVATE ${test_options} -g1)
target_link_libraries(traced_program PRIVATE tensorglass)
add_dependencies(trace_test traced_program)
if(TENSORGLASS_BACKTRACE)
  set_source_files_properties(trace/FilesTest.cpp trace/TrainingTest.cpp PROPERTIES
                              COMPILE_DEFINITIONS TENSORGLASS_HAS_BACKTRACE)
endif()

if(TENSORGLASS_INSTALL)
  add_subdirectory(install)
endif()
