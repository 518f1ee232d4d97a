#pragma once

#include <memory>
#include <string>

#include <qpdf/QPDFObjectHandle.hh>

#include "worker/file/file_reader.hpp"

namespace spool::worker::objects {

/// An object of the file. It must be destroyed before its Parser.
using Object = QPDFObjectHandle;

/// Reads a file's objects, which PDFium's calls reveal only in part. If it cannot read the file,
/// every object is null, and the pages are made from what PDFium alone knows.
class Parser {
 public:
  /// `page_count` is PDFium's.
  Parser(FileReader& file, const std::string& password, int page_count);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  Object catalog();
  /// The dictionary of the page that PDFium has at this index, or null.
  Object page(int index);

 private:
  std::unique_ptr<QPDF> pdf_;
  int page_count_;
};

/// A dictionary's or a stream's entry. Null if there is none, or `object` is of another type.
Object entry(Object object, const std::string& key);

/// Likewise for a page or a form field, which may inherit the entry from a /Parent.
Object inherited_entry(Object object, const std::string& key);

}  // namespace spool::worker::objects
