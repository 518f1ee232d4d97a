# What is installed, how other projects find it, and the binary packages.

include(CMakePackageConfigHelpers)
option(SPOOL_INSTALL "Install all of spool, and not only what a program needs to run"
       ${PROJECT_IS_TOP_LEVEL})

set(libraries "")
foreach(name os core protocol pdf c)
  if(TARGET spool_${name})
    list(APPEND libraries spool_${name})
    set_target_properties(spool_${name} PROPERTIES EXPORT_NAME ${name})
    target_include_directories(spool_${name} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  endif()
endforeach()

# A program that links spool::pdf is told where the worker is. What we install finds it relative to
# itself instead, and must not remember the build tree.
if(TARGET spool_pdf)
  set(build_worker ${SPOOL_BUILD_WORKER_DIR}/spool-worker${CMAKE_EXECUTABLE_SUFFIX})
  set(installed_worker $<INSTALL_PREFIX>/${SPOOL_WORKER_SUBDIR}/spool-worker${CMAKE_EXECUTABLE_SUFFIX})
  set(remembers $<NOT:$<BOOL:$<TARGET_PROPERTY:SPOOL_RELOCATABLE>>>)
  target_compile_definitions(spool_pdf INTERFACE
    "$<BUILD_INTERFACE:SPOOL_PACKAGE_WORKER=\"$<${remembers}:${build_worker}>\">"
    "$<INSTALL_INTERFACE:SPOOL_PACKAGE_WORKER=\"${installed_worker}\">")
  foreach(target spool_cli spool_c)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES SPOOL_RELOCATABLE ON)
    endif()
  endforeach()
  # Header-only libraries leave nothing to link, so a user of the build tree need not find them.
  get_target_property(links spool_pdf INTERFACE_LINK_LIBRARIES)
  list(FILTER links EXCLUDE REGEX "LINK_ONLY:\\$<BUILD_INTERFACE:")
  set_target_properties(spool_pdf PROPERTIES INTERFACE_LINK_LIBRARIES "${links}")
endif()

if(SPOOL_PROGRAMS)
  install(TARGETS spool_worker DESTINATION ${SPOOL_WORKER_SUBDIR})
  install(FILES ${SPOOL_BUILD_WORKER_DIR}/${SPOOL_PDFIUM_FILE} ${SPOOL_BUILD_WORKER_DIR}/pdfium-version
          DESTINATION ${SPOOL_WORKER_SUBDIR})
  install(DIRECTORY ${SPOOL_BUILD_WORKER_DIR}/licenses DESTINATION ${SPOOL_WORKER_SUBDIR})
endif()
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/spool)

if(NOT SPOOL_INSTALL)
  # Inside another project, these are built only if it uses them.
  foreach(target spool_cli spool_c)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
  endforeach()
  if(TARGET spool_c)
    install(FILES $<TARGET_FILE:spool_c> TYPE LIB OPTIONAL)
  endif()
  return()
endif()

install(TARGETS ${libraries} EXPORT spool)
if(WIN32)
  install(FILES ${PROJECT_BINARY_DIR}/src/capi/spool.def TYPE LIB)  # For: lib /def:spool.def
endif()
if(SPOOL_PDF)
  install(DIRECTORY include/spool TYPE INCLUDE)
else()
  install(DIRECTORY include/spool TYPE INCLUDE PATTERN pdf EXCLUDE PATTERN pdf.hpp EXCLUDE
          PATTERN gdi.hpp EXCLUDE)
endif()
install(DIRECTORY bindings/pascal DESTINATION ${CMAKE_INSTALL_DATADIR}/spool OPTIONAL
        PATTERN lib EXCLUDE PATTERN spool_lcl.lpk EXCLUDE)
# The Lazarus package finds the library from its own folder.
set(lpk ${PROJECT_SOURCE_DIR}/bindings/pascal/spool_lcl.lpk)
if(EXISTS ${lpk})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lpk})
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/spool/pascal
       ${CMAKE_INSTALL_FULL_LIBDIR})
  file(READ ${lpk} package)
  string(REPLACE ../../build/release/lib ${to_library} package "${package}")
  file(WRITE ${PROJECT_BINARY_DIR}/spool_lcl.lpk "${package}")
  install(FILES ${PROJECT_BINARY_DIR}/spool_lcl.lpk
          DESTINATION ${CMAKE_INSTALL_DATADIR}/spool/pascal)
endif()
if(TARGET spool_cli)
  install(TARGETS spool_cli)
  # The manual page and the completions.
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR} OPTIONAL)
endif()

# find_package(spool), for an install and for this build tree.
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spool)
configure_file(cmake/spool-config.cmake spool-config.cmake COPYONLY)
write_basic_package_version_file(spool-config-version.cmake COMPATIBILITY AnyNewerVersion)
export(EXPORT spool NAMESPACE spool:: FILE spool-targets.cmake)
install(EXPORT spool NAMESPACE spool:: FILE spool-targets.cmake DESTINATION ${config_dir})
install(FILES ${PROJECT_BINARY_DIR}/spool-config.cmake
              ${PROJECT_BINARY_DIR}/spool-config-version.cmake DESTINATION ${config_dir})

# Paths count from the .pc file's own folder, so that an install can be moved.
function(spool_install_pkgconfig name description libs)
  set(here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH prefix ${here} ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH includedir ${here} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  string(REGEX REPLACE "/$" "" prefix ${prefix})
  configure_file(cmake/spool.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(run_path "")
set(system_libs "-pthread -ldl")
if(WIN32)
  set(system_libs "-pthread -lsynchronization -lntdll -Wl,${SPOOL_WINDOWS_WRAPS}")
elseif(NOT CMAKE_INSTALL_PREFIX STREQUAL /usr)
  set(run_path [[ -Wl,-rpath,${libdir}]])
endif()
spool_install_pkgconfig(spool "The C interface of spool" "-lspool${run_path}")
spool_install_pkgconfig(spool-core "spool's executor, for C++20" "-lspool_core -lspool_os ${system_libs}")
if(SPOOL_PDF)
  spool_install_pkgconfig(spool-pdf "spool's executor and PDF renderer, for C++20"
    "-lspool_pdf -lspool_protocol -lspool_core -lspool_os ${system_libs}")
endif()

# scripts/build-windows makes the zip, which holds two builds.
if(PROJECT_IS_TOP_LEVEL AND WIN32)
  add_custom_target(shipped)
  add_dependencies(shipped ${libraries})
  if(TARGET spool_cli)
    add_dependencies(shipped spool_cli)
  endif()
elseif(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The spool maintainers")
  set(CPACK_PACKAGE_VENDOR "The spool maintainers")
  set(CPACK_PACKAGE_DESCRIPTION
      "The spool command, its sandboxed worker with PDFium, and libraries for C++, C and Pascal.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME spool-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS fonts-noto-cjk)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
