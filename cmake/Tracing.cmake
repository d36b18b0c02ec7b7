# What a trace needs in order to name places: in the kernels, and in the user's program.

set(kernel_places ${TENSORGLASS_GENERATED}/glass/KernelPlaces.cpp)
add_custom_command(
  OUTPUT ${kernel_places}
  COMMAND Python3::Interpreter -B -m codegen.kernel_places ${PROJECT_SOURCE_DIR} ${kernel_places}
  DEPENDS ${PROJECT_SOURCE_DIR}/codegen/kernel_places.py ${kernel_sources}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Finding the kernels' lines"
  VERBATIM)
target_sources(tensorglass_glass PRIVATE ${kernel_places})
set_source_files_properties(${kernel_places} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

set_source_files_properties(${PROJECT_SOURCE_DIR}/frontend/glass/impl/JsonWriter.cpp PROPERTIES
  COMPILE_DEFINITIONS TENSORGLASS_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)

if(TENSORGLASS_BACKTRACE)
  # The header lies among GCC's own, which Clang must not see, so it alone is copied out.
  set(folder ${PROJECT_BINARY_DIR}/backtrace)
  configure_file(${TENSORGLASS_BACKTRACE_HEADER} ${folder}/backtrace.h COPYONLY)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/frontend/glass/impl/Places.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;${folder}" COMPILE_DEFINITIONS TENSORGLASS_HAS_BACKTRACE
    SKIP_PRECOMPILE_HEADERS ON)
endif()
