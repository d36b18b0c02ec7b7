cmake_minimum_required(VERSION 3.21)
project(TensorGlass VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "PyTorch's tensor core, written afresh: small enough to read, and traceable")

option(TENSORGLASS_TESTS "Build the tests" OFF)
option(TENSORGLASS_BENCHMARKS "Build the benchmarks" OFF)
option(TENSORGLASS_EXAMPLES "Build the examples" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Codegen.cmake)
include(cmake/Layers.cmake)
include(cmake/Install.cmake)
