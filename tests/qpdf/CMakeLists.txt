add_executable(decrypt decrypt.cpp)
spool_target(decrypt)
target_compile_options(decrypt PRIVATE -O0)
target_link_libraries(decrypt PRIVATE spool_qpdf spool_os_sandbox)

add_test(NAME decrypting COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/decrypt_test.py
         ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:decrypt>)
set_tests_properties(decrypting PROPERTIES LABELS plain TIMEOUT 300)
