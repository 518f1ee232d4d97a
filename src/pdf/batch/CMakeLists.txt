find_path(SPOOL_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(spool_pdf SYSTEM PRIVATE ${SPOOL_XXHASH_INCLUDE_DIR})
target_sources(spool_pdf PRIVATE
  batch.cpp destination.cpp extensions.cpp fingerprint.cpp hash.cpp input_feed.cpp input_files.cpp
  input_walker.cpp joined_file.cpp line_reader.cpp name_template.cpp opener.cpp output_folder.cpp page_files.cpp
  page_joiner.cpp page_ranges.cpp page_run.cpp page_sequence.cpp page_slot.cpp reporter.cpp resume_log.cpp
  resume_record.cpp shard_dealer.cpp taken_names.cpp)
