# Installs the libraries, the headers, a pkg-config file, and two CMake packages.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tensorglass)
if(SKBUILD)
  set(headers ${CMAKE_INSTALL_INCLUDEDIR})  # The prefix is ours alone.
endif()
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/TensorGlass)
# Internal headers that no public one includes are left out. CUDA's public ones are added below.
set(left_out
    "c10/(cuda|device|sim)" "c10/core/impl/(Deferred|HostGuardImpl|PerDeviceType|PrivateUse1|PyInterpreter|Strides).h"
    "c10/trace/(CallSite|Listener|Wire).h" "c10/util/(ForkSafeMutex|HeapTrim|Teardown).h"
    "ATen/(autocast|cuda|native|templates)" "ATen/core/(Detach|RandomSource|dispatch/Registry).h"
    "ATen/(CheckStreams|CpuQuota|DeviceCall|OutsideBackend|Startup|ThreadTeam|TraceCopy|TracePlan|TypePromotion).h"
    "ATen/transforms/(BatchedCall|Fallbacks|Functionalize).h"
    "autograd/derivatives" "autograd/(Engine|Hooks|Recording|Startup|Streams|Tracing|Views).h"
    "autograd/forward/(Kernel|Memory|Rules|Tangents).h"
    "torch/detail/Idx.h" "torch/serialize/impl" "glass/(answers|impl|viewer)"
    "compiler/(graph|export|loops|emit|fusion|lazy)")
list(TRANSFORM left_out REPLACE "^.+$" "REGEX;/\\0$;EXCLUDE")
install(DIRECTORY c10 aten/ATen autograd frontend/torch frontend/glass compiler DESTINATION ${headers}
        FILES_MATCHING PATTERN *.h ${left_out})
install(FILES aten/ATen/native/CPUFallback.h DESTINATION ${headers}/ATen/native)
install(DIRECTORY ${TENSORGLASS_GENERATED}/c10 ${TENSORGLASS_GENERATED}/ATen
                  ${TENSORGLASS_GENERATED}/torch DESTINATION ${headers} FILES_MATCHING PATTERN *.h
        PATTERN *_native.h EXCLUDE)

set_target_properties(tensorglass PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tensorglass tensorglass_compiler EXPORT shared INCLUDES DESTINATION ${headers})
add_custom_target(tensorglass_installed)  # What `./dev install` builds.
add_dependencies(tensorglass_installed tensorglass tensorglass_compiler tensorglass_static)
if(TARGET tensorglass_distributed)
  add_dependencies(tensorglass_installed tensorglass_distributed)
  set(pc_distributed -ltensorglass_distributed)
  install(TARGETS tensorglass_distributed EXPORT shared)
  install(DIRECTORY distributed DESTINATION ${headers} FILES_MATCHING PATTERN *.h
          PATTERN impl EXCLUDE)
  install(DIRECTORY ${TENSORGLASS_GENERATED}/torch/csrc/distributed DESTINATION ${headers}/torch/csrc)
endif()
install(EXPORT shared NAMESPACE TensorGlass:: DESTINATION ${package} FILE TensorGlassShared.cmake)
install(TARGETS ${TENSORGLASS_FFT_LIBRARIES} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
# Only users of the static library need our dependencies, so it has an export of its own.
if(NOT SKBUILD)
  install(TARGETS tensorglass_static EXPORT static INCLUDES DESTINATION ${headers})
  install(EXPORT static NAMESPACE TensorGlass:: DESTINATION ${package} FILE TensorGlassStatic.cmake)
endif()

configure_package_config_file(cmake/TensorGlassConfig.cmake.in TensorGlassConfig.cmake
                              INSTALL_DESTINATION ${package})
write_basic_package_version_file(TensorGlassConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TensorGlassConfig.cmake
              ${PROJECT_BINARY_DIR}/TensorGlassConfigVersion.cmake DESTINATION ${package})

# `find_package(Torch)` answers with the version of libtorch whose API we follow.
set(libtorch_version 2.14.1)
# It stands beside our own package, and where libtorch has it, since scripts spell that path out.
foreach(home ${CMAKE_INSTALL_LIBDIR} share)
  set(written ${PROJECT_BINARY_DIR}/package/${home}/TorchConfig)
  file(RELATIVE_PATH torch_to_prefix /${home}/cmake/Torch /)
  configure_file(cmake/TorchConfigVersion.cmake.in ${written}Version.cmake @ONLY)
  configure_package_config_file(cmake/TorchConfig.cmake.in ${written}.cmake
                                INSTALL_DESTINATION ${home}/cmake/Torch)
  install(FILES ${written}.cmake ${written}Version.cmake DESTINATION ${home}/cmake/Torch)
endforeach()

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(JOIN OpenMP_CXX_LIBRARIES " " pc_openmp)
# These are spelled out, and not required as packages, so that users of the shared library need none.
pkg_check_modules(AbseilMap QUIET absl_flat_hash_map)
list(JOIN AbseilMap_LDFLAGS " " pc_abseil)
configure_file(cmake/tensorglass.pc.in tensorglass.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tensorglass.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(TENSORGLASS_CUDA)
  foreach(folder c10/cuda aten/ATen/cuda)
    file(GLOB public_headers CONFIGURE_DEPENDS ${folder}/CUDA*.h ${folder}/Exceptions.h)
    string(REPLACE aten/ "" folder ${folder})
    install(FILES ${public_headers} DESTINATION ${headers}/${folder})
  endforeach()
  set_target_properties(tensorglass_cuda PROPERTIES INSTALL_RPATH $ORIGIN
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tensorglass_cuda EXPORT shared)
  if(NOT SKBUILD)
    install(TARGETS tensorglass_cuda_static EXPORT static)
  endif()
  list(GET CUDAToolkit_INCLUDE_DIRS 0 pc_cuda_headers)
  configure_file(cmake/tensorglass-cuda.pc.in tensorglass-cuda.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/tensorglass-cuda.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
install(FILES tools/gdb_printers.py DESTINATION ${CMAKE_INSTALL_DATADIR}/tensorglass)
install(FILES LICENSE ${PROJECT_BINARY_DIR}/LICENSE.ducc
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/tensorglass)
