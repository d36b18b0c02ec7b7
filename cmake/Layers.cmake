# One object library for each layer, joined into a shared and a static library.
#
# A layer is given the include folders of those below it only. `c10` and `autograd` both sit at the
# root, though, and `torch` and `glass` in `frontend`, so `./dev lint` also checks the direction of
# every include.

# Exact IEEE arithmetic, but with neither errno nor traps to keep a loop from being vectorised.
# Integers wrap round, as they do in PyTorch's kernels.
set(TENSORGLASS_COMPILE_OPTIONS -Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math
    -fno-semantic-interposition -fvisibility-inlines-hidden
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # Kernels join conditions with `|` and `&` so as not to branch, take abs() of any dtype, and ask
  # for every pointwise loop to be vectorised, though some cannot be.
  list(APPEND TENSORGLASS_COMPILE_OPTIONS -Wno-bitwise-instead-of-logical -Wno-absolute-value
       -Wno-pass-failed)
else()
  # Nearly every function has a path that throws. GCC would make each a function of its own, with a
  # long symbol and an unwind table. Those and the padding before jumps are a tenth of the library.
  list(APPEND TENSORGLASS_COMPILE_OPTIONS -fno-reorder-blocks-and-partition -fno-align-jumps)
endif()

# With a base_dir, ccache hands the compiler relative paths. Build folders that lie equally deep, such
# as those of the wheel and of CUDA, then share the library's objects.
set(launcher ${CMAKE_CXX_COMPILER_LAUNCHER})
if(launcher MATCHES "ccache$")
  list(PREPEND launcher env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
  file(RELATIVE_PATH to_source ${CMAKE_BINARY_DIR} ${PROJECT_SOURCE_DIR}/)
  list(APPEND TENSORGLASS_COMPILE_OPTIONS -ffile-prefix-map=${to_source}=)
endif()

function(tensorglass_layer name)
  cmake_parse_arguments(ARG "" "BELOW;INCLUDE" "FOLDERS;GENERATED" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARG_FOLDERS})
  # These belong to cmake/Cuda.cmake.
  list(FILTER sources EXCLUDE REGEX "/(c10|aten/ATen|aten/ATen/native)/cuda/")
  list(FILTER sources EXCLUDE REGEX "/native/cpu/fft/")  # And these to cmake/Fft.cmake.
  add_library(${name} OBJECT ${sources} ${ARG_GENERATED})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                        CXX_COMPILER_LAUNCHER "${launcher}")
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_compile_options(${name} PRIVATE ${TENSORGLASS_COMPILE_OPTIONS})
  target_compile_definitions(${name} PRIVATE TENSORGLASS_BUILDING_LIBRARY AT_PER_FAMILY_HEADERS)
  target_include_directories(${name} PUBLIC ${ARG_INCLUDE})
  target_link_libraries(${name} PUBLIC ${ARG_BELOW} PRIVATE ${TENSORGLASS_PRIVATE_LIBRARIES})
  if(ARG_GENERATED)
    target_include_directories(${name} PUBLIC ${TENSORGLASS_GENERATED})
    add_dependencies(${name} tensorglass_codegen)
  endif()
endfunction()

set(root ${PROJECT_SOURCE_DIR})
tensorglass_layer(tensorglass_c10 INCLUDE ${root} FOLDERS ${root}/c10)
tensorglass_layer(tensorglass_aten BELOW tensorglass_c10 INCLUDE ${root}/aten FOLDERS ${root}/aten
                  GENERATED ${TENSORGLASS_GENERATED_ATEN})
tensorglass_layer(tensorglass_autograd BELOW tensorglass_aten INCLUDE ${root}
                  FOLDERS ${root}/autograd GENERATED ${TENSORGLASS_GENERATED_AUTOGRAD})
tensorglass_layer(tensorglass_torch BELOW tensorglass_autograd INCLUDE ${root}/frontend
                  FOLDERS ${root}/frontend/torch GENERATED ${TENSORGLASS_GENERATED_FRONTEND})
tensorglass_layer(tensorglass_glass BELOW tensorglass_torch INCLUDE ${root}/frontend
                  FOLDERS ${root}/frontend/glass GENERATED ${TENSORGLASS_GENERATED_GLASS})
# Modules only call operators, and a trace is read once, so size matters more than speed here.
foreach(layer torch glass)
  target_compile_options(tensorglass_${layer} PRIVATE $<$<CONFIG:Release>:-Os>)
endforeach()
target_include_directories(tensorglass_torch SYSTEM PRIVATE ${TENSORGLASS_JSON_INCLUDE_DIR})
target_include_directories(tensorglass_glass SYSTEM PRIVATE ${TENSORGLASS_JSON_INCLUDE_DIR})

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS ${root}/aten/ATen/native/cpu/*.cpp)
list(FILTER kernel_sources EXCLUDE REGEX "/native/cpu/fft/")
list(APPEND kernel_sources ${root}/aten/ATen/core/MersenneTwister.cpp)
set_source_files_properties(${kernel_sources}
  PROPERTIES COMPILE_OPTIONS "-fwrapv;$<$<NOT:$<CONFIG:Debug>>:-O3>")
# A short loop that straddles two cache lines runs a quarter slower on some processors. Without this,
# which loops do would change with every edit.
file(GLOB simd_sources CONFIGURE_DEPENDS ${root}/aten/ATen/native/cpu/simd/*.cpp)
set_property(SOURCE ${simd_sources} APPEND PROPERTY COMPILE_OPTIONS -falign-loops=64)
# They are built for AVX-512, AVX2, SSE4 and the baseline on x86, and for NEON on Arm.
set_property(SOURCE ${simd_sources} APPEND PROPERTY COMPILE_DEFINITIONS
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
set_source_files_properties(${root}/aten/ATen/native/cpu/Blas.cpp PROPERTIES COMPILE_DEFINITIONS
  "AT_BLAS_FOLDER=\"${TENSORGLASS_BLAS_FOLDER}\";AT_BLAS_NAME=\"${TENSORGLASS_BLAS_NAME}\"")

if(TENSORGLASS_PRECOMPILE)
  target_precompile_headers(tensorglass_aten PRIVATE <ATen/core/TensorBody.h>)
  target_precompile_headers(tensorglass_autograd PRIVATE <ATen/core/TensorBody.h> <mutex>)
  target_precompile_headers(tensorglass_torch PRIVATE <ATen/core/TensorBody.h> <mutex>)
  target_precompile_headers(tensorglass_glass PRIVATE <ATen/core/TensorBody.h> <mutex>)
  # Kernels see no Tensor, so they need no rebuild when an operator is added.
  set_source_files_properties(${kernel_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

set(TENSORGLASS_INCLUDE_FOLDERS ${root} ${root}/aten ${root}/frontend ${TENSORGLASS_GENERATED})
foreach(layer c10 aten autograd torch glass)
  list(APPEND layer_objects $<TARGET_OBJECTS:tensorglass_${layer}>)
endforeach()

add_library(tensorglass SHARED ${layer_objects})
add_library(tensorglass_static STATIC ${layer_objects})
foreach(library tensorglass tensorglass_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME tensorglass)
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_include_directories(${library} PUBLIC "$<BUILD_INTERFACE:${TENSORGLASS_INCLUDE_FOLDERS}>")
  target_link_libraries(${library} PRIVATE ${TENSORGLASS_PRIVATE_LIBRARIES})
  add_library(TensorGlass::${library} ALIAS ${library})
endforeach()
set_target_properties(tensorglass PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Calls inside the library go straight to their targets, and start-up has fewer symbols to look up.
target_link_options(tensorglass PRIVATE LINKER:-Bsymbolic-functions LINKER:--as-needed
                    LINKER:--gc-sections LINKER:--version-script=${root}/cmake/exports.map)
# The operators' tables hold 30,000 pointers, whose relocations pack into a bitmap. The library then
# needs the glibc that it was built with or a later one, so wheels and CUDA's bundles do without.
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--fatal-warnings,-z,pack-relative-relocs TENSORGLASS_PACKS_RELOCATIONS)
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
if(TENSORGLASS_PACKS_RELOCATIONS AND libc VERSION_GREATER_EQUAL 2.36 AND NOT SKBUILD
   AND NOT TENSORGLASS_CUDA)
  target_link_options(tensorglass PRIVATE LINKER:-z,pack-relative-relocs)
endif()
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")  # Clang leaves a sanitizer's runtime to the program.
  target_link_options(tensorglass PRIVATE LINKER:-z,defs)
endif()
