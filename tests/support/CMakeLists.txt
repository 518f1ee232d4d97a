# What several test programs share. Include its headers as "support/NAME.hpp".
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
add_library(spool_test_support STATIC files.cpp pdf_builder.cpp pdfs.cpp processes.cpp
            ${system}_processes.cpp)
spool_target(spool_test_support)
target_include_directories(spool_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(spool_test_support PUBLIC spool_os)
if(NOT SPOOL_SANITIZE)
  target_compile_options(spool_test_support PRIVATE -O0)
endif()
