# qpdf, the worker's object parser, as the target spool_qpdf.

find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_QPDF REQUIRED IMPORTED_TARGET libqpdf)
add_library(spool_qpdf INTERFACE)
target_link_libraries(spool_qpdf INTERFACE PkgConfig::SPOOL_QPDF)
target_compile_definitions(spool_qpdf INTERFACE POINTERHOLDER_TRANSITION=4)
