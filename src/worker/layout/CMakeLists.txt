if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_UNICODE REQUIRED IMPORTED_TARGET GLOBAL fribidi libutf8proc)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp order/*.cpp page/*.cpp)
add_library(spool_layout STATIC ${sources})
spool_target(spool_layout)
target_link_libraries(spool_layout PRIVATE PkgConfig::SPOOL_UNICODE)
