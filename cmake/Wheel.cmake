# What differs in a wheel. The package's folder is the prefix of an install, laid out as PyTorch's is:
# lib, include and share/cmake. It has the shared libraries alone.
set(CMAKE_INSTALL_LIBDIR lib)

# A wheel cannot hold the links that a versioned library comes with.
foreach(library tensorglass tensorglass_compiler tensorglass_distributed tensorglass_cuda)
  if(TARGET ${library})
    set_property(TARGET ${library} PROPERTY VERSION)
    set_property(TARGET ${library} PROPERTY SOVERSION)
  endif()
endforeach()

# auditwheel copies into a wheel whatever its libraries link, and the core does not link the BLAS.
# So the core opens this empty library, which does.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.cpp CONTENT "")
add_library(tensorglass_blas MODULE ${PROJECT_BINARY_DIR}/Empty.cpp)
target_link_options(tensorglass_blas PRIVATE LINKER:--no-as-needed)
target_link_libraries(tensorglass_blas PRIVATE ${TENSORGLASS_BLAS_LIBRARY})
set_target_properties(tensorglass_blas PROPERTIES INSTALL_RPATH ${TENSORGLASS_BLAS_FOLDER})
add_dependencies(tensorglass tensorglass_blas)
install(TARGETS tensorglass_blas LIBRARY DESTINATION lib)
set_source_files_properties(${root}/aten/ATen/native/cpu/Blas.cpp PROPERTIES COMPILE_DEFINITIONS
  "AT_BLAS_FOLDER=\"$ORIGIN\";AT_BLAS_NAME=\"libtensorglass_blas.so\"")
