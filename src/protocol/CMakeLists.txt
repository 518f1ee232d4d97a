add_library(spool_protocol STATIC cancel_list.cpp codec.cpp geometry.cpp ink.cpp payload.cpp
            phrases.cpp span_writers.cpp tiff_joiner.cpp)
spool_target(spool_protocol)
spool_add_kernels(spool_protocol span_writers.cpp)
target_link_libraries(spool_protocol PUBLIC spool_os)
set_target_properties(spool_protocol PROPERTIES EXPORT_NAME protocol)
