#pragma once

#include "worker/file/file_reader.hpp"

namespace spool::worker {

/// If the file is a signed CMS envelope (.p7m), narrows it to the document inside, which may lie
/// there in pieces, or in further envelopes. The signature is not checked.
void open_envelopes(FileReader& file);

}  // namespace spool::worker
