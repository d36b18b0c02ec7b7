# The book's programs, and the targets `docs` and `docs_refresh`, which run them.
file(GLOB sources CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(book_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(book_${name} PRIVATE tensorglass)
  target_compile_options(book_${name} PRIVATE -Wall -Wextra -g1)  # Traces then show its lines.
  list(APPEND needed book_${name})
endforeach()
# The headers take longer to compile than a program does. Two programs have flags of their own.
target_precompile_headers(book_tutorial PRIVATE <glass/Trace.h> <torch/torch.h>)
foreach(target IN LISTS needed)
  if(NOT target MATCHES "^book_(tutorial|cuda_kernels|roofline)$")
    target_precompile_headers(${target} REUSE_FROM book_tutorial)
  endif()
endforeach()
foreach(name compile deploy fusion loops)
  target_link_libraries(book_${name} PRIVATE tensorglass_compiler)
endforeach()
target_include_directories(book_deploy SYSTEM PRIVATE ${TENSORGLASS_JSON_INCLUDE_DIR})
target_compile_definitions(book_deploy PRIVATE
  COMPILER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/compiler/fixtures")
# The chapter on CUDA kernels runs its own under the tests' emulation.
target_sources(book_cuda_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests/emulation/device/Emulator.cpp)
target_compile_options(book_cuda_kernels PRIVATE -Wno-unknown-pragmas)
# This one is timed. It uses the vectors of the machine that builds it, so no cache may keep it, and
# the compiler must add none of its own.
target_compile_options(book_roofline PRIVATE -O2 -march=native -fno-tree-vectorize)
set_target_properties(book_roofline PROPERTIES CXX_COMPILER_LAUNCHER "")

find_program(TENSORGLASS_DOXYGEN doxygen)
find_program(TENSORGLASS_DOT dot)
find_path(TENSORGLASS_DOXYGEN_THEME doxygen-awesome.css PATH_SUFFIXES share/doxygen-awesome-css)

if(NOT TENSORGLASS_DOXYGEN OR NOT TENSORGLASS_DOT OR NOT TENSORGLASS_DOXYGEN_THEME)
  set(lack "Install doxygen, doxygen-awesome-css and graphviz, and configure again.")
elseif(NOT TENSORGLASS_PYTHON)
  set(lack "The book runs Python programs too: configure with -DTENSORGLASS_PYTHON=ON.")
endif()

if(lack)
  foreach(target docs docs_refresh)
    add_custom_target(${target} COMMAND ${CMAKE_COMMAND} -E echo ${lack}
                      COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
  endforeach()
  return()
endif()

set(build_site Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/docs/site/build_site.py
    --build ${PROJECT_BINARY_DIR} --doxygen ${TENSORGLASS_DOXYGEN}
    --theme ${TENSORGLASS_DOXYGEN_THEME})
set(operator_table ${CMAKE_COMMAND} -E env
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}
    ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/docs/site/operator_table.py)
add_custom_target(docs COMMAND ${operator_table} COMMAND ${build_site}
                  COMMENT "Building the site" USES_TERMINAL VERBATIM)
add_custom_target(docs_refresh COMMAND ${operator_table} --refresh COMMAND ${build_site} --refresh
                  USES_TERMINAL VERBATIM)
add_dependencies(docs tensorglass_python ${needed})
add_dependencies(docs_refresh tensorglass_python ${needed})
