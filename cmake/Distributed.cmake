# The layer `distributed`: stores, process groups and the gradient reducer.
#
# It is a shared library of its own, tensorglass_distributed, so that only programs which use it
# load Gloo. NCCL is loaded later still, by the first group that wants it.
find_path(TENSORGLASS_GLOO_INCLUDE_DIR gloo/allreduce.h)
find_library(TENSORGLASS_GLOO_LIBRARY gloo)
if(NOT TENSORGLASS_GLOO_INCLUDE_DIR OR NOT TENSORGLASS_GLOO_LIBRARY)
  message(WARNING "There is no Gloo (Debian's libgloo-dev), so torch.distributed is left out.")
  return()
endif()

tensorglass_layer(tensorglass_distributed_objects BELOW tensorglass_glass INCLUDE ${root}
                  FOLDERS ${root}/distributed)
target_include_directories(tensorglass_distributed_objects SYSTEM PRIVATE
                           ${TENSORGLASS_GLOO_INCLUDE_DIR})
add_dependencies(tensorglass_distributed_objects tensorglass_codegen)
# Its loops add up what other ranks send.
set_source_files_properties(${root}/distributed/gloo/impl/Reductions.cpp
  PROPERTIES COMPILE_OPTIONS "-fwrapv;$<$<NOT:$<CONFIG:Debug>>:-O3>")

add_library(tensorglass_distributed SHARED $<TARGET_OBJECTS:tensorglass_distributed_objects>)
add_library(TensorGlass::tensorglass_distributed ALIAS tensorglass_distributed)
target_link_libraries(tensorglass_distributed PUBLIC tensorglass
                      PRIVATE ${TENSORGLASS_GLOO_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tensorglass_distributed PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
# It is never unloaded, since its threads may outlive whoever loaded it.
target_link_options(tensorglass_distributed PRIVATE LINKER:-Bsymbolic-functions LINKER:--as-needed
                    LINKER:-z,nodelete)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(tensorglass_distributed PRIVATE LINKER:-z,defs)
endif()
