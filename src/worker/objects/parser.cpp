#include "worker/objects/parser.hpp"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <utility>

#include <qpdf/InputSource.hh>
#include <qpdf/QPDF.hh>

namespace spool::worker::objects {
namespace {

class Source final : public InputSource {
 public:
  explicit Source(FileReader& file) : file_(file), size_(static_cast<qpdf_offset_t>(file.size())) {}

  const std::string& getName() const override { return name_; }
  qpdf_offset_t tell() override { return at_; }
  void rewind() override { at_ = 0; }
  void unreadCh(char /*unused*/) override { seek(-1, SEEK_CUR); }

  void seek(qpdf_offset_t offset, int whence) override {
    const qpdf_offset_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? at_ : size_;
    at_ = from + std::clamp(offset, -from, size_ - from);
  }

  std::size_t read(char* out, std::size_t wanted) override {
    const auto count = static_cast<std::size_t>(
        std::min<std::uint64_t>(wanted, static_cast<std::uint64_t>(size_ - at_)));
    file_.read(static_cast<std::uint64_t>(at_), {reinterpret_cast<std::uint8_t*>(out), count});
    last_offset = std::exchange(at_, at_ + static_cast<qpdf_offset_t>(count));
    return count;
  }

  qpdf_offset_t findAndSkipNextEOL() override {
    qpdf_offset_t found = size_;
    for (char c = 0; read(&c, 1) == 1;) {
      if (c == '\r' || c == '\n') {
        found = std::min(found, at_ - 1);
      } else if (found < size_) {
        --at_;
        break;
      }
    }
    return found;
  }

 private:
  FileReader& file_;
  std::string name_ = "input";
  qpdf_offset_t size_;
  qpdf_offset_t at_ = 0;
};

}  // namespace

Parser::Parser(FileReader& file, const std::string& password, int page_count)
    : pdf_(std::make_unique<QPDF>()), page_count_(page_count) {
  pdf_->setSuppressWarnings(true);
  try {
    pdf_->processInputSource(std::make_shared<Source>(file), password.c_str());
  } catch (const std::exception&) {
    pdf_.reset();
  }
}

Parser::~Parser() = default;

Object Parser::catalog() { return pdf_ ? entry(pdf_->getTrailer(), "/Root") : Object::newNull(); }

Object Parser::page(int index) {
  try {
    if (pdf_ && std::cmp_equal(pdf_->getAllPages().size(), page_count_)) {
      return pdf_->getAllPages().at(static_cast<std::size_t>(index));
    }
  } catch (const std::exception&) {
    page_count_ = -1;
  }
  return Object::newNull();
}

Object entry(Object object, const std::string& key) {
  if (object.isStream()) object = object.getDict();
  return object.isDictionary() ? object.getKey(key) : Object::newNull();
}

Object inherited_entry(Object object, const std::string& key) {
  constexpr int deepest = 64;  // The parents may form a loop.
  for (int depth = 0; depth < deepest && object.isDictionary(); ++depth) {
    if (Object found = entry(object, key); !found.isNull()) return found;
    object = entry(object, "/Parent");
  }
  return Object::newNull();
}

}  // namespace spool::worker::objects
