#include "worker/objects/update.hpp"

#include "image/damage/codecs.hpp"
#include "worker/file/file_structure.hpp"
#include "worker/objects/page_tree.hpp"
#include "worker/objects/streams.hpp"

namespace spool::worker::objects {
namespace {

std::string padded(std::uint64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

}  // namespace

std::string make_trailer(Parser& parser) {
  // qpdf 12 makes up a trailer with only a root, also for an encrypted file whose key is lost.
  if (entry(parser.trailer(), "/Size").isNull()) return {};
  Object catalog = parser.catalog();
  // PDFium would take the stump of a page tree for one blank page.
  if (!catalog.isIndirect() || !entry(entry(catalog, "/Pages"), "/Kids").isArray()) return {};
  return std::string(end_of_cut_stream) + "trailer\n<</Root " + catalog.unparse() + ">>\n";
}

std::optional<Replacement> mend_page_count(Parser& parser, int counted) {
  Object root = entry(parser.catalog(), "/Pages");
  if (!root.isIndirect() || !root.isDictionary()) return std::nullopt;
  const int count = count_pages(root);
  if (count <= counted) return std::nullopt;
  Object copy = Object::newDictionary(root.getDictAsMap());
  copy.replaceKey("/Count", Object::newInteger(count));
  return Replacement{root.getObjGen(), copy.unparse()};
}

std::optional<Replacement> mend_jpeg(Parser& parser, ObjectId id) {
  if (!entry(parser.trailer(), "/Encrypt").isNull()) return std::nullopt;
  Object stream = parser.object(id);
  const Decoded jpeg = decode(stream, 0);
  if (jpeg.state != Decoded::State::whole ||
      !image::mend_jpeg_height({jpeg.data.data(), jpeg.data.size()},
                               static_cast<std::size_t>(integer_of(entry(stream, "/Height"))))) {
    return std::nullopt;
  }
  auto keys = stream.getDict().getDictAsMap();
  keys["/Filter"] = Object::newName("/DCTDecode");
  keys["/Length"] = Object::newInteger(std::ssize(jpeg.text()));
  if (Object all = entry(stream, "/DecodeParms"); all.isArray() && all.getArrayNItems() > 0) {
    keys["/DecodeParms"] = all.getArrayItem(all.getArrayNItems() - 1);
  }
  std::string body = Object::newDictionary(keys).unparse();
  body.append("\nstream\n").append(jpeg.text()).append("\nendstream");
  return Replacement{id, std::move(body)};
}

std::string write_update(std::span<const Replacement> replacements, std::uint64_t at,
                         const std::string& trailer) {
  std::string update = "\n";
  std::string table = replacements.empty() ? "xref\n0 0\n" : "xref\n";
  for (const auto& [id, body] : replacements) {
    const std::string number = std::to_string(id.getObj());
    table.append(number).append(" 1\n").append(padded(at + update.size(), 10)).append(" ");
    table.append(padded(static_cast<std::uint64_t>(id.getGen()), 5)).append(" n \n");
    update.append(number).append(" ").append(std::to_string(id.getGen())).append(" obj\n");
    update.append(body).append("\nendobj\n");
  }
  const std::string table_offset = std::to_string(at + update.size());
  update.append(table).append("trailer\n<<").append(trailer);
  update.append(">>\nstartxref\n").append(table_offset).append("\n%%EOF\n");
  return update;
}

std::string make_update(Parser& parser, std::span<const Replacement> replacements, std::uint64_t at,
                        std::optional<std::uint64_t> previous) {
  if (!previous) {
    const std::string update = write_update(replacements, at, {});
    return update.substr(0, update.rfind("\nxref\n")) + "\nstartxref\n0\n";
  }
  std::string trailer = "/Prev " + std::to_string(*previous);
  for (const char* key : {"/Size", "/Root", "/Info", "/Encrypt", "/ID"}) {
    Object value = entry(parser.trailer(), key);
    if (!value.isNull()) trailer.append(key).append(" ").append(value.unparse());
  }
  return write_update(replacements, at, trailer);
}

}  // namespace spool::worker::objects
