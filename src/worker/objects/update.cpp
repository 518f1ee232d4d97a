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

// The file's header lies there.
bool is_free(const Place& place) { return place.offset == 0 && place.stream == 0; }

// The first number and the length of the run of numbers that starts at this row. Empty within one.
std::string head_of_run(const Places& places, Places::const_iterator row) {
  if (row != places.begin() && std::prev(row)->first + 1 == row->first) return {};
  const int first = row->first;
  int count = 0;
  for (; row != places.end() && row->first - count == first; ++row) ++count;
  return std::to_string(first) + " " + std::to_string(count) + "\n";
}

std::string table_as_text(const Places& places) {
  std::string table = places.contains(0) ? "xref\n" : "xref\n0 1\n0000000000 65535 f \n";
  for (auto row = places.begin(); row != places.end(); ++row) {
    table.append(head_of_run(places, row)).append(padded(row->second.offset, 10)).append(" ");
    table.append(padded(static_cast<std::uint64_t>(row->second.generation), 5));
    table.append(is_free(row->second) ? " f \n" : " n \n");
  }
  return table;
}

std::string table_as_stream(const Places& places, const std::string& trailer) {
  std::string index;
  std::string rows;
  const auto put = [&](std::uint64_t value, int bytes) {
    while (bytes-- > 0) rows += static_cast<char>(value >> (8 * bytes));
  };
  for (auto row = places.begin(); row != places.end(); ++row) {
    const Place& place = row->second;
    const bool packed = place.stream != 0;
    index += head_of_run(places, row);
    put(packed ? 2 : std::uint64_t{!is_free(place)}, 1);
    put(packed ? static_cast<std::uint64_t>(place.stream) : place.offset, 6);
    put(static_cast<std::uint64_t>(packed ? place.index : place.generation), 3);
  }
  return "<</Type/XRef" + trailer + "/W[1 6 3]/Size " + std::to_string(places.rbegin()->first + 1) +
         "/Index[" + index + "]/Length " + std::to_string(rows.size()) + ">>\nstream\n" + rows +
         "\nendstream";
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
                         const std::string& trailer, Table table) {
  Places& places = table.older;
  std::string update = "\n";
  const auto add = [&](ObjectId id, const auto& make_body) {
    places[id.getObj()] = {at + update.size(), id.getGen()};
    update.append(std::to_string(id.getObj())).append(" ").append(std::to_string(id.getGen()));
    update.append(" obj\n").append(make_body()).append("\nendobj\n");
  };
  for (const Replacement& one : replacements) {
    add(one.id, [&]() -> const std::string& { return one.body; });
  }
  const std::string table_offset = std::to_string(at + update.size());
  if (table.stream != 0) {
    add(ObjectId(table.stream, 0), [&] { return table_as_stream(places, trailer); });
  } else {
    update.append(table_as_text(places)).append("trailer\n<<").append(trailer).append(">>\n");
  }
  return update.append("startxref\n").append(table_offset).append("\n%%EOF\n");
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
