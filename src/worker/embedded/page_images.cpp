#include "worker/embedded/page_images.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <string_view>
#include <utility>

#include <qpdf/QPDF.hh>

#include "worker/embedded/allowance.hpp"
#include "worker/file/failure.hpp"
#include "worker/file/tokens.hpp"
#include "worker/pdfium/document.hpp"

namespace spool::worker::embedded {
namespace {

using objects::Object;

using Abbreviation = std::pair<std::string_view, const char*>;
constexpr auto short_keys = std::to_array<Abbreviation>({{"/BPC", "/BitsPerComponent"},
                                                         {"/CS", "/ColorSpace"},
                                                         {"/D", "/Decode"},
                                                         {"/DP", "/DecodeParms"},
                                                         {"/F", "/Filter"},
                                                         {"/H", "/Height"},
                                                         {"/IM", "/ImageMask"},
                                                         {"/W", "/Width"}});
constexpr auto short_spaces = std::to_array<Abbreviation>(
    {{"/G", "/DeviceGray"}, {"/RGB", "/DeviceRGB"}, {"/CMYK", "/DeviceCMYK"}, {"/I", "/Indexed"}});

std::string spelled_out(const std::string& name, const auto& abbreviations) {
  const auto found = std::ranges::find(abbreviations, name, &Abbreviation::first);
  return found == abbreviations.end() ? name : found->second;
}

/// Null if it makes no sense. It may refer to the file's objects.
Object parse_dictionary(objects::Parser& parser, const std::string& text) {
  try {
    return Object::parse(parser.catalog().getOwningQPDF(), text);
  } catch (const std::runtime_error&) {
    return Object::newNull();
  }
}

/// Bare samples, and those in ASCII, may well spell the operator that ends an inline image.
std::size_t least_size_of(const StoredImage& image, std::string_view rest) {
  const std::vector<Object> filters = objects::as_list(image.at("/Filter"));
  if (filters.empty()) {
    const double size = static_cast<double>(row_size_of(image)) * image.height();
    return size < static_cast<double>(rest.size()) ? static_cast<std::size_t>(size) : 0;
  }
  const std::string first = objects::name_of(filters[0]);
  const std::size_t end = first == "/A85" || first == "/ASCII85Decode" ? rest.find('~') : 0;
  return end == rest.npos ? 0 : end;
}

}  // namespace

class PageImages::Search {
 public:
  Search(Document& document, PageImages& found)
      : parser_(document.parser()),
        file_size_(document.reader().size()),
        allowance_(file_size_),
        found_(found) {}

  void run() {
    parser_.turn_to(found_.page_);
    Object page = parser_.page(found_.page_);
    if (!page.isDictionary()) return add_damage();
    page_resources_ = objects::inherited_entry(page, "/Resources");
    read_content(objects::as_list(objects::entry(page, "/Contents")), page_resources_, 0);
    for (const Object& annotation : objects::as_list(objects::entry(page, "/Annots"))) {
      Object shown = objects::entry(objects::entry(annotation, "/AP"), "/N");
      if (!shown.isStream())
        shown = objects::entry(shown, objects::name_of(objects::entry(annotation, "/AS")));
      if (shown.isStream()) visit(shown, page_resources_, 0);
    }
  }

 private:
  [[noreturn]] void refuse(const char* what) const {
    throw Failure(protocol::Code::too_large,
                  "page " + std::to_string(found_.page_ + 1) + " has " + what);
  }

  Object resource(const Object& resources, const char* kind, const std::string& name) const {
    Object all = objects::entry(resources, kind);
    return objects::entry(all.isDictionary() ? all : objects::entry(page_resources_, kind), name);
  }

  /// Takes an XObject, a pattern, the group of a soft mask or an appearance.
  void visit(Object stream, const Object& outer, int depth) {
    constexpr int deepest = 64;  // PDFium draws no deeper.
    if (stream.isIndirect() && !visited_.insert(stream.getObjGen()).second) return;
    if (stream.isIndirect() && parser_.is_lost(stream)) return add_damage();
    const std::string subtype = objects::name_of(objects::entry(stream, "/Subtype"));
    if (subtype == "/Image")
      return add({stream}, id_of(stream.getObjGen()), stored_size_of(stream, file_size_));
    if (!stream.isStream() || subtype == "/PS" || depth >= deepest) return;
    Object own = objects::entry(stream, "/Resources");
    read_content({stream}, own.isDictionary() ? own : outer, depth + 1);
  }

  void read_content(const std::vector<Object>& streams, const Object& resources, int depth) {
    std::string content;
    for (Object stream : streams) {
      if (parser_.is_lost(stream)) add_damage();
      if (!stream.isStream()) continue;
      const objects::Decoded part =
          objects::decode(stream, std::max<std::size_t>(allowance_.claim(stream), 1));
      if (part.too_long) refuse("content that unpacks to more than the limit");
      allowance_.spend(part.data.size());
      if (part.state != objects::Decoded::State::whole) add_damage();
      content.append(part.text()).append("\n");
    }
    read_operators(content, resources, depth);
  }

  void read_operators(std::string_view text, const Object& resources, int depth) {
    Tokenizer tokenizer(text);
    std::string name;
    const char* image_start = nullptr;
    for (Token token; (token = tokenizer.next()).type != Token::Type::end;) {
      if (token.type == Token::Type::name) name = token.value;
      if (token.type != Token::Type::word) continue;
      const std::string_view word = token.value;  // It points into the text.
      if (word == "Do") {
        Object drawn = resource(resources, "/XObject", name);
        drawn.isNull() ? add_damage() : visit(drawn, resources, depth);
      }
      if ((word == "scn" || word == "SCN") && !name.empty())
        visit(resource(resources, "/Pattern", name), resources, depth);
      if (word == "gs") {
        const Object soft_mask = objects::entry(resource(resources, "/ExtGState", name), "/SMask");
        visit(objects::entry(soft_mask, "/G"), resources, depth);
      }
      if (word == "BI") image_start = word.data() + word.size();
      if (word == "ID" && image_start != nullptr) {
        const std::string keys(std::exchange(image_start, nullptr), word.data());
        text.remove_prefix(std::min(
            static_cast<std::size_t>(word.data() - text.data()) + sizeof "ID", text.size()));
        text.remove_prefix(add_inline(keys, text, resources));
        tokenizer = Tokenizer(text);
      }
      name.clear();
    }
  }

  std::string colour_space_text(Object space, const Object& resources) const {
    if (space.isName()) {
      const std::string name = spelled_out(space.getName(), short_spaces);
      Object named = resource(resources, "/ColorSpace", name);
      return (named.isNull() ? Object::newName(name) : named).unparse();
    }
    if (!space.isArray()) return space.unparse();
    std::string text = "[";
    for (Object item : space.getArrayAsVector())
      text += (item.isName() ? colour_space_text(item, resources) : item.unparse()) + ' ';
    return text + ']';
  }

  /// `rest` starts with the image's data. Returns how long that is.
  std::size_t add_inline(const std::string& keys, std::string_view rest, const Object& resources) {
    Inline image{.dictionary = "<<"};
    if (Object written = parse_dictionary(parser_, "<<" + keys + ">>"); written.isDictionary()) {
      for (auto& [key, value] : written.getDictAsMap()) {
        const std::string whole = spelled_out(key, short_keys);
        if (whole != key || std::ranges::none_of(short_keys, [&](const Abbreviation& pair) {
              return pair.second == whole && written.hasKey(std::string(pair.first));
            })) {
          image.dictionary +=
              Object::newName(whole).unparse() + ' ' +
              (whole == "/ColorSpace" ? colour_space_text(value, resources) : value.unparse());
        }
      }
    }
    image.dictionary += ">>";
    const StoredImage stored{parse_dictionary(parser_, image.dictionary)};
    const std::size_t size = end_of_inline_image(rest, least_size_of(stored, rest));
    image.data = rest.substr(0, size);
    if (stored.is_jpeg()) image.data.erase(image.data.find_last_not_of(white_space) + 1);
    const std::uint64_t hash = std::hash<std::string>()(image.dictionary + image.data);
    const std::int64_t id = -1 - static_cast<std::int64_t>(hash >> 1U);
    if (found_.inline_.try_emplace(id, std::move(image)).second)
      add(stored, id, std::min<std::uint64_t>(size, file_size_));
    return size;
  }

  void add(const StoredImage& image, std::int64_t id, std::uint64_t stored_size) {
    if (image.at("/Width").isNumber() && image.at("/Height").isNumber() && image.pixels() == 0)
      return;
    pdf::EmbeddedImage listed{
        .page = found_.page_,
        .width = image.width(),
        .height = image.height(),
        .format = image.is_jpeg() ? pdf::Format::jpeg : pdf::Format::png,
        .stored_size = static_cast<std::int64_t>(std::min(stored_size, protocol::max_export_size)),
        .id = id};
    keep(listed);
    const std::optional<StoredImage> mask = image.mask();
    // A PNG has it as transparency, but that cannot hold one with more detail than the image.
    const bool finer = mask && (mask->width() > image.width() || mask->height() > image.height());
    if (!finer && !(image.is_jpeg() && (mask || image.has_colour_key()))) return;
    listed.format = pdf::Format::png;
    listed.is_mask = true;
    if (mask) {
      listed.width = mask->width();
      listed.height = mask->height();
      listed.stored_size = static_cast<std::int64_t>(
          stored_size_of(mask->dictionary, std::min(file_size_, protocol::max_export_size)));
    }
    keep(listed);
  }

  void add_damage() {
    if (!std::exchange(damaged_, true)) keep({.page = found_.page_});
  }

  void keep(const pdf::EmbeddedImage& image) {
    if (found_.list_.size() == protocol::max_listed) refuse("too many images");
    found_.list_.push_back(image);
  }

  objects::Parser& parser_;
  std::uint64_t file_size_;
  Allowance allowance_;
  PageImages& found_;
  Object page_resources_ = Object::newNull();
  std::set<objects::ObjectId> visited_;
  bool damaged_ = false;
};

PageImages::PageImages(Document& document, int page) : page_(page) {
  Search(document, *this).run();
}

std::optional<StoredImage> PageImages::find_inline(objects::Parser& parser, std::int64_t id) const {
  const auto found = inline_.find(id);
  if (found == inline_.end()) return std::nullopt;
  return StoredImage{parse_dictionary(parser, found->second.dictionary), &found->second.data};
}

}  // namespace spool::worker::embedded
