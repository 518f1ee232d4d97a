# Finds the event loops that we have adapters for. SPOOL_LOOPS lists those that are installed, and
# each has a target spool_loop_NAME. Only tests and examples use them, and the tests need them all.

if(SPOOL_TESTS)
  set(required REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
find_package(Qt6 QUIET ${required} COMPONENTS Core)
pkg_check_modules(SPOOL_GLIB QUIET ${required} IMPORTED_TARGET glib-2.0)
pkg_check_modules(SPOOL_UV QUIET ${required} IMPORTED_TARGET libuv)
find_path(SPOOL_ASIO_INCLUDE_DIR asio/io_context.hpp ${required})

set(SPOOL_LOOPS "")
macro(spool_add_loop name found)
  if(${found})
    list(APPEND SPOOL_LOOPS ${name})
    add_library(spool_loop_${name} INTERFACE IMPORTED)
    set_target_properties(spool_loop_${name} PROPERTIES ${ARGN})
  endif()
endmacro()
spool_add_loop(qt Qt6_FOUND INTERFACE_LINK_LIBRARIES Qt6::Core)
spool_add_loop(glib SPOOL_GLIB_FOUND INTERFACE_LINK_LIBRARIES PkgConfig::SPOOL_GLIB)
spool_add_loop(uv SPOOL_UV_FOUND INTERFACE_LINK_LIBRARIES PkgConfig::SPOOL_UV)
spool_add_loop(asio SPOOL_ASIO_INCLUDE_DIR INTERFACE_INCLUDE_DIRECTORIES ${SPOOL_ASIO_INCLUDE_DIR})
