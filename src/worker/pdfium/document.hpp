#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/fd.hpp"
#include "protocol/messages.hpp"
#include "worker/file/file_reader.hpp"
#include "worker/fonts/code_map.hpp"
#include "worker/pdfium/calls.hpp"

namespace spool::worker {
namespace forms {
struct FieldIndex;
}
namespace layout {
class Profile;
class Spellings;
}  // namespace layout
namespace objects {
class DamageCheck;
class Parser;
class StructureTree;
struct Needs;
}  // namespace objects
struct StandInChoices;

/// An open PDF. Its calls throw Failure.
class Document {
 public:
  Document(os::Fd file, const std::vector<std::string>& passwords);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  ~Document();

  /// Everything but the id, the usage and the page sizes.
  protocol::Opened describe();
  int page_count() const noexcept { return page_count_; }
  /// Of the crop box, without reading the page's content. 0 by 0 if it cannot be read.
  protocol::PageSize page_size(int index);
  /// How many points each unit of the page is. PDFium takes it for 1.
  float user_unit(int index);
  protocol::Warnings warnings() const noexcept { return warnings_; }

  /// Throws if a read has failed, which makes whatever PDFium made of it worthless.
  void check_reads() const { reader_.check(); }

  /// PDFium keeps a document's fonts for as long as that is loaded, so pages that need other
  /// stand-ins are loaded from further copies of it. This turns to a copy whose choices `fit`, or
  /// to a new one. None of its pages may be loaded.
  void use_own_stand_ins(const std::function<bool(const StandInChoices&)>& fit);
  /// Turns back to the first copy. None of its pages may be loaded.
  void use_pdfiums_stand_ins();
  /// Null in the first copy.
  const std::shared_ptr<StandInChoices>& own_stand_ins() const noexcept { return own_stand_ins_; }
  CodeMaps& code_maps() noexcept { return code_maps_; }

  /// Whether it must be reloaded before another page is loaded. PDFium keeps every stream that it
  /// has read, which may be `allowance` bytes.
  bool needs_reload(std::uint64_t allowance) const noexcept;
  /// None of its pages may be loaded.
  void reload();

  objects::Parser& parser() noexcept { return *parser_; }

  /// Whether something that the page needs is missing or damaged. What can be mended is mended by
  /// the next reload(), which has_new_repairs() then asks for.
  bool is_damaged(int index, const objects::Needs& needs);
  bool has_new_repairs() const noexcept { return next_update_.has_value(); }

  /// Where sampled_spellings() keeps its result, also across reload().
  std::shared_ptr<const layout::Spellings>& spellings() noexcept { return spellings_; }
  /// Likewise for read_tags().
  std::shared_ptr<objects::StructureTree>& structure_tree() noexcept { return structure_tree_; }
  /// Likewise for sampled_profile().
  std::shared_ptr<const layout::Profile>& profile() noexcept { return profile_; }

  /// Likewise for read_fields().
  std::shared_ptr<const forms::FieldIndex>& field_index() noexcept { return field_index_; }

  FileReader& reader() noexcept { return reader_; }
  pdfium::Document* handle() const noexcept { return handle_.get(); }
  pdfium::Form* form() const noexcept { return form_.get(); }

 private:
  struct Copy {
    pdfium::Owned<pdfium::Document> handle;
    pdfium::Owned<pdfium::Form> form;
    std::shared_ptr<StandInChoices> own_stand_ins;
  };

  /// Sets the copy in use aside, and takes this one, which may be the end of the list.
  void turn_to(std::list<Copy>::iterator copy);
  static int read_for_pdfium(void* document, unsigned long at, unsigned char* out,
                             unsigned long count);
  /// Returns PDFium's error, or 0.
  unsigned long try_to_load();
  /// False if it needs another password.
  bool load();
  bool load_with(const std::string& password);
  /// Opens the parser, and gives PDFium the pages that a wrong /Count hides.
  void read_objects();
  /// What PDFium needs for a true page count, and for the JPEGs around the page in hand.
  std::string make_update();
  void add_jpegs_around(int index);
  std::string info(const char* key) const;

  FileReader reader_;
  // PDFium sees these bytes after those of the file: what it lacks at its end, and then an update.
  std::string ending_;
  std::size_t update_start_ = 0;
  std::optional<std::string> next_update_;
  pdfium::FileAccess access_;
  pdfium::FormFillInfo form_info_;
  pdfium::Owned<pdfium::Document> handle_;
  pdfium::Owned<pdfium::Form> form_;  // Must be destroyed before the document.
  std::shared_ptr<StandInChoices> own_stand_ins_;
  std::list<Copy> other_copies_;  // The one that was used last comes first.
  CodeMaps code_maps_;

  std::unique_ptr<objects::Parser> parser_;
  std::shared_ptr<const layout::Spellings> spellings_;
  std::shared_ptr<const forms::FieldIndex> field_index_;
  std::shared_ptr<objects::StructureTree> structure_tree_;
  std::shared_ptr<const layout::Profile> profile_;
  std::unique_ptr<objects::DamageCheck> damage_;
  struct Repairs;
  std::unique_ptr<Repairs> repairs_;  // Those of the update.
  std::string password_;
  std::int32_t password_index_ = -1;
  int page_count_ = 0;
  protocol::Warnings warnings_;
  bool rebuilt_ = false;          // Whether PDFium found no usable cross-reference table.
  std::uint64_t bytes_read_ = 0;  // By PDFium.
  std::uint64_t read_by_load_ = 0;
  std::uint64_t read_until_loaded_ = 0;
};

}  // namespace spool::worker
