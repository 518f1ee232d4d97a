pkg_check_modules(SPOOL_TEST_ENCODERS REQUIRED IMPORTED_TARGET libdeflate libjpeg libtiff-4)

add_library(image_comparison STATIC comparison.cpp)
spool_target(image_comparison)
target_link_libraries(image_comparison PUBLIC spool_pages spool_test_support)
target_compile_definitions(image_comparison PRIVATE
  SPOOL_TEST_PDFIUM="${SPOOL_BUILD_WORKER_DIR}/libpdfium.so")

spool_add_test(large_images_test SANITIZED SOURCES pictures.cpp placements_test.cpp traps_test.cpp
               LIBRARIES image_comparison PkgConfig::SPOOL_TEST_ENCODERS)
set_target_properties(large_images_test PROPERTIES UNITY_BUILD ON)

# For scripts/compare-images.
add_executable(compare_images EXCLUDE_FROM_ALL compare_files.cpp)
spool_target(compare_images)
target_link_libraries(compare_images PRIVATE image_comparison)
