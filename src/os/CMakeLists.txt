# Each file wraps one group of system calls. A static library, so a program links only those it uses.
if(WIN32)
  file(GLOB sources CONFIGURE_DEPENDS windows/*.cpp)
else()
  file(GLOB sources CONFIGURE_DEPENDS posix/*.cpp linux/*.cpp)
endif()
list(FILTER sources EXCLUDE REGEX "/(sandbox|worker_[a-z_]+)\\.cpp$")
add_library(spool_os STATIC ${sources})
spool_target(spool_os)
target_link_libraries(spool_os PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(spool_os PROPERTIES EXPORT_NAME os)
if(WIN32)
  target_link_libraries(spool_os PRIVATE synchronization ntdll)
  # These need USER32, which other programs should not have to load.
  set_source_files_properties(windows/child_process.cpp windows/message_window.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_options(spool_os INTERFACE LINKER:${SPOOL_WINDOWS_WRAPS})
endif()

if(NOT SPOOL_PROGRAMS)
  return()
endif()

# What only the worker links: these need libseccomp, or replace parts of the C library.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
add_library(spool_os_sandbox STATIC ${system}/sandbox.cpp)
target_link_libraries(spool_os_sandbox PUBLIC spool_os)
if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_SECCOMP REQUIRED IMPORTED_TARGET libseccomp)
  target_link_libraries(spool_os_sandbox PRIVATE PkgConfig::SPOOL_SECCOMP)
endif()

# An object library, because nothing refers to some of the replacements.
file(GLOB sources CONFIGURE_DEPENDS ${system}/worker_*.cpp)
add_library(spool_os_worker OBJECT ${sources})
target_link_libraries(spool_os_worker PUBLIC spool_os PRIVATE ${CMAKE_DL_LIBS})

foreach(target spool_os_sandbox spool_os_worker)
  spool_target(${target})
  if(SPOOL_SANITIZE)
    target_compile_definitions(${target} PRIVATE SPOOL_SANITIZED)
  endif()
endforeach()
