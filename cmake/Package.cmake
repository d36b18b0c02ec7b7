# `cpack` packs what Install.cmake installs, as an archive or, with `-G DEB`, for apt.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME tensorglass)
set(CPACK_PACKAGE_VENDOR "The TensorGlass authors")
set(CPACK_PACKAGE_FILE_NAME
    tensorglass-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${CPACK_PACKAGE_VENDOR})
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The shared and static libraries, and their headers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # It depends on whatever the shared library links.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-openmp)  # This it loads at first use.

include(CPack)
