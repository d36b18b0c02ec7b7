# The extension `tensorglass._C`, and a copy of the package around it in <build>/python.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

set(bindings ${TENSORGLASS_GENERATED}/python/Bindings.cpp)
set(stubs ${TENSORGLASS_GENERATED}/python/_operators.pyi)
set_source_files_properties(${bindings} PROPERTIES GENERATED ON)
file(GLOB sources CONFIGURE_DEPENDS csrc/*.cpp)
Python3_add_library(tensorglass_python MODULE WITH_SOABI ${sources} ${bindings})
# It loads the compiler at the first call of a compiled function, and does not link it.
add_dependencies(tensorglass_python tensorglass_codegen tensorglass_compiler)
if(TARGET tensorglass_distributed)  # Likewise, for the first store.
  add_dependencies(tensorglass_python tensorglass_distributed)
endif()

set(package ${PROJECT_BINARY_DIR}/python/tensorglass)
set_target_properties(tensorglass_python PROPERTIES OUTPUT_NAME _C CXX_EXTENSIONS OFF
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
target_compile_options(tensorglass_python PRIVATE ${TENSORGLASS_COMPILE_OPTIONS} -fno-plt)
target_compile_definitions(tensorglass_python PRIVATE AT_PER_FAMILY_HEADERS)
# A call passes through several small files, and is measurably quicker if they are optimised as one.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_link_as_one LANGUAGES CXX)
set_target_properties(tensorglass_python PROPERTIES
                      INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_link_as_one})
# The shared library, so that the package and users' extensions have one dispatcher between them.
target_link_libraries(tensorglass_python PRIVATE tensorglass)
# libtorch exports symbols with our names, so only the module's entry point may be seen from outside.
target_link_options(tensorglass_python PRIVATE LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# With a RUNPATH, the loader would ignore the interpreter's own library folder. In a conda environment
# we would then bring in the system's older libstdc++, and PyTorch could not be imported after us.
target_link_options(tensorglass_python PRIVATE LINKER:--disable-new-dtags)
if(TENSORGLASS_PRECOMPILE)
  target_precompile_headers(tensorglass_python PRIVATE <python/csrc/Convert.h>)
endif()

# Links, so that an edit to the Python source needs no build.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tensorglass tensorglass/*)
list(REMOVE_ITEM entries __pycache__)
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tensorglass/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${stubs} ${package}/_operators.pyi SYMBOLIC)

# The package loads the CUDA backend from its folder `lib`, at first use, if it is there.
if(TENSORGLASS_CUDA AND SKBUILD)
  add_dependencies(tensorglass_python tensorglass_cuda)
elseif(TENSORGLASS_CUDA)
  file(MAKE_DIRECTORY ${package}/lib)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/libtensorglass_cuda.so ${package}/lib/libtensorglass_cuda.so
       SYMBOLIC)
else()
  file(REMOVE ${package}/lib/libtensorglass_cuda.so)
endif()

# In a wheel the package's folder is the prefix of an install. See cmake/Wheel.cmake.
if(SKBUILD)
  install(TARGETS tensorglass_python LIBRARY DESTINATION .)
  install(FILES ${stubs} DESTINATION .)
  install(DIRECTORY include DESTINATION .)
endif()
