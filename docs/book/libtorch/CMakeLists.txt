# Builds the book's programs that use only libtorch's API twice: as a part of TensorGlass, and as a
# project of its own against the libtorch in TENSORGLASS_LIBTORCH. The target
# `compare_with_libtorch` runs both and compares what they print. The other programs use what
# libtorch lacks, or print internals that differ, such as key sets.
cmake_minimum_required(VERSION 3.21)
set(programs dataloader tutorial tensorimpl storage scalar iterator kernels tensorbody)

if(TARGET TensorGlass::tensorglass)
  set(library TensorGlass::tensorglass)
else()
  project(TensorGlassBook CXX)
  find_package(Torch REQUIRED)
  set(library ${TORCH_LIBRARIES})
  # One from conda needs the newer C++ library that lies beside it.
  link_directories(${TORCH_INSTALL_PREFIX}/lib)
endif()

set(targets "")
foreach(name IN LISTS programs)
  # A copy finds the book.h of this folder, and not the one beside the original.
  configure_file(../programs/${name}.cpp ${name}.cpp COPYONLY)
  add_executable(values_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_include_directories(values_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(values_${name} PRIVATE cxx_std_20)
  target_compile_options(values_${name} PRIVATE -O0)  # Compiling them takes longer than any run.
  target_link_libraries(values_${name} PRIVATE ${library})
  if(targets)
    list(GET targets 0 first)
    target_precompile_headers(values_${name} REUSE_FROM ${first})
  else()
    target_precompile_headers(values_${name} PRIVATE <torch/torch.h>)
  endif()
  list(APPEND targets values_${name})
endforeach()

if(TARGET TensorGlass::tensorglass)
  file(GLOB_RECURSE config ${TENSORGLASS_LIBTORCH}/TorchConfig.cmake)
  if(NOT config)
    message(FATAL_ERROR "${TENSORGLASS_LIBTORCH} is not a libtorch: it holds no TorchConfig.cmake")
  endif()
  list(GET config 0 config)
  cmake_path(GET config PARENT_PATH torch_dir)
  string(MD5 which ${torch_dir})  # CMake's cache would remember an earlier libtorch.
  set(theirs ${CMAKE_CURRENT_BINARY_DIR}/${which})
  add_custom_target(compare_with_libtorch
    COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR} -B ${theirs} -G ${CMAKE_GENERATOR}
            --log-level=ERROR -DCMAKE_PREFIX_PATH=${TENSORGLASS_LIBTORCH} -DTorch_DIR=${torch_dir}
    COMMAND ${CMAKE_COMMAND} --build ${theirs}
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/docs/site/compare_values.py
            ${CMAKE_CURRENT_BINARY_DIR} ${theirs} ${targets}
    USES_TERMINAL VERBATIM)
  add_dependencies(compare_with_libtorch ${targets})
endif()
