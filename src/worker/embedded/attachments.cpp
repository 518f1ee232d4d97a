#include "worker/embedded/attachments.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/quote.hpp"
#include "worker/embedded/allowance.hpp"
#include "worker/file/failure.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/text_string.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker::embedded {
namespace {

using objects::as_list;
using objects::Decoded;
using objects::entry;
using objects::integer_of;
using objects::Object;
using protocol::Code;

std::string label_of(const Object& text) {
  constexpr std::size_t longest = 1024;  // In bytes, for a name or a description.
  return base::shortened(objects::text_of(text), longest);
}

/// A file that was cut, or has lost a part, may hold a stream that qpdf reads without complaint.
bool lacks_bytes(const Object& stream, const Decoded& file, bool encrypted) {
  if (file.checksummed) return false;
  const auto size = static_cast<std::int64_t>(file.data.size());
  Object stated = entry(entry(stream, "/Params"), "/Size");
  if (stated.isInteger() && integer_of(stated) == size) return false;
  // In bytes: AES adds a block at each end, and some writers count the line end.
  const std::int64_t slack = encrypted ? 32 : 2;
  const bool is_as_stored = size == 0 || as_list(entry(stream, "/Filter")).empty();
  return file.shortened || integer_of(stated) > size ||
         (is_as_stored && integer_of(entry(stream, "/Length")) > size + slack);
}

/// Its state is `unknown` only if it is over the allowance.
Decoded decode_attachment(objects::Parser& parser, const Object& stream, Allowance& allowance) {
  using enum Decoded::State;
  const std::size_t most = allowance.claim(stream);
  if (most == 0) return {.state = unknown};
  Decoded file = objects::decode(stream, most);
  if (file.state == unknown && !file.too_long) file.state = damaged;
  if (file.state == whole && file.data.size() > most) file.state = unknown;
  allowance.spend(file.state == unknown ? most : file.data.size());
  const bool encrypted = !entry(parser.trailer(), "/Encrypt").isNull();
  if (file.state == whole && lacks_bytes(stream, file, encrypted)) file.state = damaged;
  return file;
}

class AttachmentFinder {
 public:
  AttachmentFinder(Document& document, const std::function<void()>& check_cancel)
      : parser_(document.parser()),
        allowance_(document.reader().size()),
        check_cancel_(check_cancel) {}

  std::vector<pdf::Attachment> run(int page_count) {
    read_catalog();
    for (page_ = 0; *page_ < page_count; ++*page_) {
      check_cancel_();
      parser_.turn_to(*page_);
      const Object page = parser_.page(*page_);
      add_associated(page);
      const Object annotations = entry(page, "/Annots");
      if (!is_new(annotations)) continue;
      for (const Object& annotation : as_list(annotations)) {
        if (objects::name_of(entry(annotation, "/Subtype")) == "/FileAttachment") {
          add(entry(annotation, "/FS"));
        }
        add_associated(annotation);
      }
    }
    return std::move(found_);
  }

 private:
  struct Folder {
    std::string name{};
    std::optional<std::int64_t> parent{};
  };

  void read_catalog() {
    Object catalog = parser_.catalog();
    if (!catalog.isDictionary())
      throw Failure(Code::damaged, "the file is too damaged to find its attachments");
    read_folders(entry(entry(catalog, "/Collection"), "/Folders"));
    read_name_tree(entry(entry(catalog, "/Names"), "/EmbeddedFiles"));
    add_associated(catalog);
  }

  // Trees may have loops, and any depth.
  bool is_new(const Object& node) {
    return node.getObjectID() == 0 || nodes_.insert(node.getObjGen()).second;
  }

  void read_folders(const Object& root) {
    std::vector<std::pair<Object, std::optional<std::int64_t>>> left{{root, std::nullopt}};
    while (!left.empty()) {
      auto [folder, parent] = left.back();
      left.pop_back();
      if (!folder.isDictionary() || !is_new(folder)) continue;
      const std::int64_t id = integer_of(entry(folder, "/ID"));
      folders_.try_emplace(id, Folder{label_of(entry(folder, "/Name")), parent});
      left.emplace_back(entry(folder, "/Next"), parent);
      left.emplace_back(entry(folder, "/Child"), id);
    }
  }

  void read_name_tree(const Object& root) {
    for (std::vector<Object> left{root}; !left.empty();) {
      Object node = left.back();
      left.pop_back();
      if (!is_new(node)) continue;
      const std::vector<Object> kids = as_list(entry(node, "/Kids"));
      for (const Object& kid : kids) {
        if (parser_.is_lost(kid)) add_lost("");
      }
      left.insert(left.end(), kids.rbegin(), kids.rend());
      const std::vector<Object> pairs = as_list(entry(node, "/Names"));
      for (std::size_t at = 0; at + 1 < pairs.size(); at += 2) {
        if (parser_.is_lost(pairs[at + 1])) add_lost(label_of(pairs[at]));
        add(pairs[at + 1], label_of(pairs[at]));
      }
    }
  }

  /// In a portfolio, "<3>a.txt" is the key of a file in folder 3. This takes that start off.
  std::vector<std::string> take_folders(std::string& key) const {
    constexpr std::size_t deepest = 32;  // Paths have limits too.
    std::int64_t id = 0;
    if (folders_.empty() || !key.starts_with('<')) return {};
    const char* const end = std::from_chars(key.data() + 1, key.data() + key.size(), id).ptr;
    if (*end != '>') return {};
    key.erase(0, static_cast<std::size_t>(end + 1 - key.data()));
    std::vector<std::string> names;
    // The root stands for the portfolio itself.
    for (auto folder = folders_.find(id);
         folder != folders_.end() && folder->second.parent && names.size() < deepest;
         folder = folders_.find(*folder->second.parent)) {
      names.insert(names.begin(), folder->second.name);
    }
    return names;
  }

  void add_associated(const Object& owner) {
    for (const Object& specification : as_list(entry(owner, "/AF"))) add(specification);
  }

  void add(const Object& specification, std::string key = {}) {
    Object streams = entry(specification, "/EF");
    if (!streams.isDictionary()) return;  // It only names a file elsewhere.
    check_cancel_();
    pdf::Attachment file{.folders = take_folders(key),
                         .description = label_of(entry(specification, "/Desc")),
                         .page = page_};
    Object stream = Object::newNull();
    for (const char* variant : {"/UF", "/F", "/Unix", "/Mac", "/DOS"}) {
      if (file.name.empty()) file.name = label_of(entry(specification, variant));
      if (!stream.isStream()) stream = entry(streams, variant);
    }
    if (file.name.empty()) file.name = std::move(key);
    if (stream.isStream()) file.id = id_of(stream.getObjGen());
    // Equal files may share a stream, and a portfolio may have one in several folders.
    std::set<std::vector<std::string>>& places = listed_[{file.id, file.name}];
    if ((!places.empty() && file.folders.empty()) || !places.insert(file.folders).second) return;
    if (stream.isStream()) {
      file.media_type = label_of(entry(stream, "/Subtype"));
      const Decoded decoded = decode_attachment(parser_, stream, allowance_);
      file.too_large = decoded.state == Decoded::State::unknown;
      if (decoded.state == Decoded::State::whole) file.size = std::ssize(decoded.text());
    }
    keep(std::move(file));
  }

  void add_lost(std::string name) { keep({.name = std::move(name)}); }

  void keep(pdf::Attachment file) {
    constexpr std::size_t for_numbers = 64;  // In bytes, on the wire.
    list_size_ += for_numbers + file.name.size() + file.description.size() + file.media_type.size();
    for (const std::string& folder : file.folders) list_size_ += for_numbers + folder.size();
    if (found_.size() == protocol::max_listed || list_size_ > protocol::max_list_size) {
      throw Failure(Code::too_large, "it has too many attachments");
    }
    found_.push_back(std::move(file));
  }

  objects::Parser& parser_;
  Allowance allowance_;
  const std::function<void()>& check_cancel_;
  std::optional<int> page_;
  std::set<objects::ObjectId> nodes_;
  std::map<std::int64_t, Folder> folders_;
  std::map<std::pair<std::int64_t, std::string>, std::set<std::vector<std::string>>> listed_;
  std::vector<pdf::Attachment> found_;
  std::size_t list_size_ = 0;
};

}  // namespace

std::vector<pdf::Attachment> list_attachments(Document& document,
                                              const std::function<void()>& check_cancel) {
  return AttachmentFinder(document, check_cancel).run(document.page_count());
}

image::Buffer read_attachment(Document& document, const pdf::Attachment& attachment) {
  using enum Decoded::State;
  objects::Parser& parser = document.parser();
  Allowance allowance(document.reader().size());
  Decoded file{.state = attachment.too_large ? unknown : damaged};
  if (attachment.size)
    file = decode_attachment(parser, parser.object(object_with(attachment.id)), allowance);
  if (file.state == whole && std::ssize(file.text()) == attachment.size)
    return std::move(file.data);
  const std::string subject = "the attachment " + base::in_quotes(attachment.name);
  if (file.state == unknown)
    throw Failure(Code::too_large, subject + " unpacks to more than the limit");
  throw Failure(Code::damaged, subject + " is damaged");
}

}  // namespace spool::worker::embedded
