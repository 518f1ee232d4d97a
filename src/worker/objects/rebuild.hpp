#pragma once

#include <functional>
#include <memory>
#include <string>

#include "worker/file/file_reader.hpp"

class QPDF;

namespace spool::worker::objects {

/// Opens the file as if these bytes followed it. Null if qpdf refuses.
using OpenWithEnding = std::function<std::unique_ptr<QPDF>(std::string ending)>;

/// Opens a file whose cross-reference table is lost, by reading all of it and writing a new one.
/// The trailer has no /Root with a number if there is no catalog. Null if the file is encrypted.
std::unique_ptr<QPDF> open_without_table(FileReader& file, const OpenWithEnding& open);

/// qpdf parses all of an object stream to give one member, and cairo puts all objects in one.
/// This gives an ending that repeats the members of such streams, each by itself. Empty if there
/// are none, or the file is encrypted.
std::string unpack_large_object_streams(FileReader& file, const OpenWithEnding& open);

}  // namespace spool::worker::objects
