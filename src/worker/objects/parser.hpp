#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <qpdf/QPDFObjectHandle.hh>

#include "worker/file/file_reader.hpp"

namespace spool::worker::objects {

/// An object of the file. It is good until its Parser turns to another page; an ObjectId lasts.
using Object = QPDFObjectHandle;
using ObjectId = QPDFObjGen;

/// A row of a cross-reference table.
struct Place {
  std::uint64_t offset = 0;  ///< Of the object, or of the object stream that holds it.
  int generation = 0;
  int stream = 0;  ///< The number of that stream, or 0.
  int index = 0;
};
using Places = std::map<int, Place>;  ///< By number.

class PageTree;

/// Reads a file's objects, which PDFium's calls reveal only in part. If it cannot read the file,
/// every object is null, and the pages are made from what PDFium alone knows.
class Parser {
 public:
  /// `page_count` is PDFium's, and `rebuilt` says that PDFium found no usable cross-reference
  /// table.
  Parser(FileReader& file, std::string password, int page_count, bool rebuilt = false);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser();

  Object trailer();
  Object catalog();
  Object object(ObjectId id);
  /// The dictionary of the page that PDFium has at this index, or null.
  Object page(int index);

  /// Ends the life of all Objects: it forgets them once they take much memory.
  void turn_to(int index);
  /// Tells it of objects that have been read besides the page's own, which take memory too.
  void count_as_read(std::size_t objects);
  /// The page's /UserUnit, or 1. It may turn to the page.
  float user_unit(int index);

  /// The object as it is written, up to a stream's data, at a small part of the cost of parsing it.
  /// Empty if it is long, damaged or in an object stream.
  std::string glance_at(ObjectId id);
  /// Whether an array's item or a value of getDictAsMap() refers to an object that the file lacks.
  bool is_lost(Object value);
  /// Whether an object that has been read, or the object stream that holds it, has noise or a hole
  /// in it, or is not where PDFium looks for it.
  bool is_garbled(ObjectId id);
  /// Whether damage to the page tree hides this page, or may have put another in its place.
  bool is_displaced(int index);

  /// The lowest number above those of all objects.
  int next_number();
  /// Whether the file's cross-reference table has proved wrong, so that objects were searched for.
  bool has_lost_its_table();
  Places places();

 private:
  struct Session;

  void open();
  void read_warnings();
  /// What follows the keyword `obj`. Nothing if the table leads elsewhere.
  std::optional<std::string> text_at(ObjectId id, std::int64_t offset);
  bool is_damaged_object_stream(int number);

  FileReader& file_;
  std::string password_;
  int page_count_;
  bool rebuilt_;
  std::shared_ptr<const std::string> unpacked_;  // From unpack_large_object_streams(), or null.
  std::map<int, bool> damaged_object_streams_;
  std::optional<bool> has_damaged_object_stream_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<PageTree> pages_;
};

/// A dictionary's or a stream's entry. Null if there is none, or `object` is of another type.
Object entry(Object object, const std::string& key);

/// Likewise for a page or a form field, which may inherit the entry from a /Parent.
Object inherited_entry(Object object, const std::string& key);

/// Empty if the object is no name.
std::string name_of(Object object);

/// 0 if the object is no integer.
std::int64_t integer_of(Object object);

/// Whether qpdf threw this. Its messages quote the file, and are not for users.
bool is_parser_error(const std::exception& error);

/// UTF-8 in PDFDocEncoding. A text that this cannot hold is returned unchanged.
std::string in_pdf_doc_encoding(const std::string& text);

/// An array's items, or any other object alone. Empty for null.
std::vector<Object> as_list(Object object);

}  // namespace spool::worker::objects
