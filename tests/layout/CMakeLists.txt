spool_add_test(layout_test SANITIZED SOURCES order_test.cpp structure_test.cpp tables_test.cpp
               words_test.cpp writer_test.cpp LIBRARIES spool_layout)
