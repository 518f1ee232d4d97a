if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(SPOOL_UNICODE REQUIRED IMPORTED_TARGET fribidi libutf8proc)
endif()

add_library(spool_layout STATIC glyphs.cpp gutters.cpp layout.cpp reading_order.cpp sections.cpp
            spans.cpp unicode.cpp words.cpp)
spool_target(spool_layout)
target_link_libraries(spool_layout PRIVATE PkgConfig::SPOOL_UNICODE)
