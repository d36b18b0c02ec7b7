# Finds the libraries that TensorGlass uses. None of them appears in a public header.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python3_EXECUTABLE} -c "import yaml" RESULT_VARIABLE no_yaml ERROR_QUIET)
if(no_yaml)
  message(FATAL_ERROR "The generator needs PyYAML, which ${Python3_EXECUTABLE} cannot import. "
          "Install it there (pip install pyyaml), or name another Python with -DPython3_EXECUTABLE.")
endif()
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(absl REQUIRED CONFIG)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)
find_library(TENSORGLASS_SLEEF_LIBRARY sleef REQUIRED)
find_path(TENSORGLASS_JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)

# Debian keeps several builds of OpenBLAS side by side. The OpenMP one shares our thread pool.
# It is not linked: ATen/native/cpu/Blas.cpp loads it at first use, by the name that a link would
# have recorded, which a machine has even without the development package.
find_library(TENSORGLASS_BLAS_LIBRARY NAMES openblaso openblas PATH_SUFFIXES openblas-openmp
             REQUIRED DOC "A shared library with the BLAS and LAPACK")
if(TENSORGLASS_BLAS_LIBRARY MATCHES "\\.a$")
  message(FATAL_ERROR "TENSORGLASS_BLAS_LIBRARY is loaded at run time, so it must be a shared "
          "library, and not ${TENSORGLASS_BLAS_LIBRARY}.")
endif()
cmake_path(GET TENSORGLASS_BLAS_LIBRARY PARENT_PATH TENSORGLASS_BLAS_FOLDER)
cmake_path(GET TENSORGLASS_BLAS_LIBRARY FILENAME TENSORGLASS_BLAS_NAME)
execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${TENSORGLASS_BLAS_LIBRARY}
                OUTPUT_VARIABLE blas_headers ERROR_QUIET)
if(blas_headers MATCHES "SONAME +([^ \n]+)")
  set(TENSORGLASS_BLAS_NAME ${CMAKE_MATCH_1})
endif()

set(TENSORGLASS_PRIVATE_LIBRARIES
    absl::flat_hash_map PkgConfig::Highway ${TENSORGLASS_SLEEF_LIBRARY}
    OpenMP::OpenMP_CXX ZLIB::ZLIB Threads::Threads ${CMAKE_DL_LIBS})

# GCC comes with libbacktrace, which reads a program's debug information. Without it, a trace names
# the functions of C++ call sites, and not their lines.
find_library(TENSORGLASS_BACKTRACE_LIBRARY backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_file(TENSORGLASS_BACKTRACE_HEADER backtrace.h HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}
          PATH_SUFFIXES include)
if(TENSORGLASS_BACKTRACE_LIBRARY AND TENSORGLASS_BACKTRACE_HEADER)
  set(TENSORGLASS_BACKTRACE ${TENSORGLASS_BACKTRACE_LIBRARY})
  list(APPEND TENSORGLASS_PRIVATE_LIBRARIES ${TENSORGLASS_BACKTRACE})
endif()
