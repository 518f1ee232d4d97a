if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_CODECS REQUIRED IMPORTED_TARGET libisal libdeflate libjpeg libwebp libtiff-4)
  pkg_check_modules(SPOOL_HIGHWAY REQUIRED libhwy)
endif()

add_library(spool_image STATIC buffer.cpp damage/codecs.cpp damage/inflate.cpp damage/jpeg.cpp
            deflater.cpp encoder.cpp jpeg/jpeg.cpp
            jpeg/reader.cpp jpeg/scan.cpp pack.cpp png.cpp pnm.cpp row_kernels.cpp tiff.cpp webp.cpp)
spool_target(spool_image)
target_link_libraries(spool_image PRIVATE PkgConfig::SPOOL_CODECS)

# spool_add_kernels(TARGET file...): marks the files that use Highway. They need only its headers
# (see instruction_sets.hpp), and include themselves, so they are never joined.
set(SPOOL_HIGHWAY_HEADERS "${SPOOL_HIGHWAY_INCLUDE_DIRS}" CACHE INTERNAL "")
function(spool_add_kernels target)
  target_include_directories(${target} SYSTEM PRIVATE ${SPOOL_HIGHWAY_HEADERS})
  set(options -O2)
  if(MINGW)
    # GCC does not align the stack for AVX on Windows (its bug 54412).
    list(APPEND options -Wa,-muse-unaligned-vector-move)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS "${options}" COMPILE_DEFINITIONS HWY_IS_DEBUG_BUILD=0)
endfunction()
spool_add_kernels(spool_image jpeg/scan.cpp row_kernels.cpp)
