find_package(PkgConfig REQUIRED)
pkg_check_modules(SPOOL_DECODERS REQUIRED IMPORTED_TARGET libpng libjpeg libwebp libtiff-4)

spool_add_test(image_test SANITIZED
               SOURCES damage_test.cpp decoders.cpp encoder_test.cpp ink_test.cpp jpeg_test.cpp
                       row_kernels_test.cpp
               LIBRARIES spool_image spool_protocol PkgConfig::SPOOL_DECODERS)
set_target_properties(image_test PROPERTIES UNITY_BUILD ON)
