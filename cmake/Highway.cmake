# Only Highway's headers are used (see src/image/instruction_sets.hpp), so programs that link our
# libraries need not have it.

if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_HIGHWAY REQUIRED libhwy)
endif()
set(SPOOL_HIGHWAY_HEADERS "${SPOOL_HIGHWAY_INCLUDE_DIRS}" CACHE INTERNAL "")

# spool_add_kernels(TARGET file...): marks the files that use Highway. They include themselves, so
# they are never joined.
function(spool_add_kernels target)
  target_include_directories(${target} SYSTEM PRIVATE ${SPOOL_HIGHWAY_HEADERS})
  set(options -O2)
  if(MINGW)
    # GCC does not align the stack for AVX on Windows (its bug 54412).
    list(APPEND options -Wa,-muse-unaligned-vector-move)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
      list(APPEND options -mstackrealign) # Callers align it to 4 bytes only.
    endif()
  endif()
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "${options}" COMPILE_DEFINITIONS HWY_IS_DEBUG_BUILD=0)
endfunction()
