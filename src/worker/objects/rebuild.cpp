#include "worker/objects/rebuild.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <qpdf/QPDF.hh>
#include <qpdf/QPDFXRefEntry.hh>

#include "worker/file/file_structure.hpp"
#include "worker/objects/parser.hpp"
#include "worker/objects/streams.hpp"
#include "worker/objects/update.hpp"

namespace spool::worker::objects {
namespace {

constexpr int largest_object_number = 4 << 20;  // As in PDFium.

struct Survey {
  Places places{};  // The last in the file counts.
  std::vector<int> object_streams{};
  std::vector<int> catalogs{};  // Objects that may be one.
  std::vector<int> roots{};     // What the remaining trailers name.
  bool encrypted = false;
};

// Takes a number, and the white space before it, off the start of the text. -1 if there is none.
int take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  int number = -1;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

class Surveyor {
 public:
  Survey read(FileReader& file) {
    // Each part is read with a margin, for what stands before and after a keyword.
    constexpr std::uint64_t step = std::uint64_t{1} << 20U;
    constexpr std::uint64_t margin = 256;
    const std::uint64_t header = header_offset(file);
    for (std::uint64_t start = header; start < file.size(); start += step) {
      const auto before = static_cast<std::size_t>(std::min(margin, start - header));
      const std::string part = read_part(file, start - before, before + step + margin);
      std::vector<std::pair<std::size_t, std::string_view>> marks;
      for (const std::string_view keyword : keywords) {
        for (auto at = part.find(keyword, before); at < before + step;
             at = part.find(keyword, at + 1)) {
          marks.emplace_back(at, keyword);
        }
      }
      std::ranges::sort(marks);
      for (const auto& [at, keyword] : marks) note(part, at, keyword, start - before - header);
    }
    return std::move(survey_);
  }

 private:
  static constexpr std::array<std::string_view, 8> keywords{
      "obj", "/ObjStm", "/Catalog", "/Root", "/Encrypt", "/Standard", "%PDF-", "%%EOF"};

  void note(std::string_view part, std::size_t at, std::string_view keyword, std::uint64_t base) {
    const std::string_view before =
        part.substr(0, at == 0 ? 0 : part.find_last_not_of(white_space, at - 1) + 1);
    std::string_view after = part.substr(at + keyword.size());
    after.remove_prefix(std::min(after.find_first_not_of(white_space), after.size()));
    // An attached PDF that is not compressed has objects of its own.
    if (keyword == "%PDF-" && before.ends_with("stream")) ++attached_;
    if (keyword == "%%EOF" && after.starts_with("endstream") && attached_ > 0) --attached_;
    if (attached_ > 0) return;
    if (keyword == "obj") {
      const auto header = object_header_before(part.substr(0, at));
      if (!header || header->number > largest_object_number) return;
      current_ = header->number;
      survey_.places[current_] = {base + header->start, header->generation};
    }
    if (keyword == "/ObjStm") survey_.object_streams.push_back(current_);
    if (keyword == "/Catalog") survey_.catalogs.push_back(current_);
    if (keyword == "/Root") survey_.roots.push_back(take_number(after));
    if (keyword == "/Encrypt" || (keyword == "/Standard" && before.ends_with("/Filter"))) {
      survey_.encrypted = true;
    }
  }

  Survey survey_;
  int current_ = 0;
  int attached_ = 0;
};

struct ObjectStream {
  struct Member {
    int number = 0;
    std::size_t start = 0;  // In the data.
  };

  explicit ObjectStream(const Object& stream) {
    constexpr std::size_t largest = std::size_t{64} << 20U;
    if (name_of(entry(stream, "/Type")) != "/ObjStm") return;
    // The list of members comes first, so it may outlive damage.
    decoded = decode(stream, largest);
    const std::string_view text = decoded.text();
    const auto first = static_cast<std::size_t>(
        std::clamp<std::int64_t>(integer_of(entry(stream, "/First")), 0, std::ssize(text)));
    for (std::string_view list = text.substr(0, first);;) {
      const int number = take_number(list);
      const int start = take_number(list);
      if (number <= 0 || number > largest_object_number || start < 0) break;
      members.push_back({number, first + static_cast<std::size_t>(start)});
    }
  }

  Decoded decoded;
  std::vector<Member> members;
};

void add_members(const Object& stream, Survey& survey) {
  const ObjectStream packed(stream);
  if (packed.members.empty()) return;
  const int number = stream.getObjectID();
  const std::uint64_t offset = survey.places[number].offset;
  std::map<std::size_t, int> members;  // By their start.
  for (int index = 0; const auto& [member, start] : packed.members) {
    members[start] = member;
    Place& place = survey.places[member];
    if (member != number && place.offset <= offset) place = {offset, 0, number, index};
    ++index;
  }
  const std::string_view text = packed.decoded.text();
  for (auto at = text.find("/Catalog"); at != text.npos; at = text.find("/Catalog", at + 1)) {
    const auto next = members.upper_bound(at);
    if (next != members.begin()) survey.catalogs.push_back(std::prev(next)->second);
  }
}

// Adds those members that the table still takes from this stream.
void unpack(const Object& stream, const std::map<ObjectId, QPDFXRefEntry>& table,
            std::vector<Replacement>& out) {
  const ObjectStream packed(stream);
  const std::string_view text = packed.decoded.text();
  const auto& members = packed.members;
  if (packed.decoded.state != Decoded::State::whole || members.empty() ||
      !std::ranges::is_sorted(members, {}, &ObjectStream::Member::start) ||
      members.back().start > text.size()) {
    return;
  }
  for (std::size_t at = 0; at < members.size(); ++at) {
    const auto place = table.find(ObjectId(members[at].number, 0));
    if (place == table.end() || place->second.getType() != 2 ||
        place->second.getObjStreamNumber() != stream.getObjectID()) {
      continue;
    }
    const std::size_t end = at + 1 < members.size() ? members[at + 1].start : text.size();
    out.push_back(
        {place->first, std::string(text.substr(members[at].start, end - members[at].start))});
  }
}

// What follows a key in the text of a dictionary.
std::string_view after_key(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(key);
  return at == dictionary.npos ? std::string_view() : dictionary.substr(at + key.size());
}

// A cross-reference stream, with a root that stands in until the catalog is found.
std::string table_of(const Survey& survey, std::uint64_t at) {
  return std::string(end_of_cut_stream) +
         write_update({}, at + end_of_cut_stream.size(), "/Root<</Type/Catalog/Pages<<>>>>",
                      {survey.places, survey.places.rbegin()->first + 1});
}

}  // namespace

std::unique_ptr<QPDF> open_without_table(FileReader& file, const OpenWithEnding& open) {
  Survey survey = Surveyor().read(file);
  if (survey.encrypted || survey.places.empty()) return nullptr;
  const std::uint64_t end = file.size() - header_offset(file);
  std::unique_ptr<QPDF> pdf = open(table_of(survey, end));
  const auto object = [&](int number) {
    const auto found = survey.places.find(number);
    return found == survey.places.end() ? Object::newNull()
                                        : pdf->getObjectByID(number, found->second.generation);
  };
  if (pdf && !survey.object_streams.empty()) {
    std::ranges::sort(survey.object_streams);
    survey.object_streams.erase(
        std::unique(survey.object_streams.begin(), survey.object_streams.end()),
        survey.object_streams.end());
    for (const int number : survey.object_streams) add_members(object(number), survey);
    pdf = open(table_of(survey, end));
  }
  if (!pdf) return nullptr;
  std::vector<int> candidates = std::move(survey.catalogs);
  candidates.insert(candidates.end(), survey.roots.begin(), survey.roots.end());
  for (; !candidates.empty(); candidates.pop_back()) {
    const Object catalog = object(candidates.back());
    if (!entry(catalog, "/Pages").isDictionary()) continue;
    pdf->getTrailer().replaceKey("/Root", catalog);
    break;
  }
  return pdf;
}

std::string unpack_large_object_streams(FileReader& file, const OpenWithEnding& open) {
  constexpr int many_members = 10'000;     // They take qpdf 80 ms. Most writers stop at 200.
  constexpr std::uint64_t longest = 4096;  // In bytes, of a cross-reference stream's dictionary.
  const std::uint64_t header = header_offset(file);
  const std::optional<std::uint64_t> previous = last_table_offset(file);
  if (!previous || *previous >= file.size() - header) return {};
  std::string stated = read_part(file, header + *previous, longest);
  const std::size_t data = stated.find("stream");
  if (data == stated.npos) return {};
  stated.resize(data);
  std::string_view rest = after_key(stated, "/Size");
  const int size = take_number(rest);
  if (size < many_members || stated.find("/XRef") == stated.npos ||
      stated.find("/Encrypt") != stated.npos) {
    return {};
  }
  const std::uint64_t end = file.size() - header;
  std::string trailer = "/Size " + std::to_string(size) + "/Prev " + std::to_string(*previous);
  // Newer versions of qpdf read the root at once, so another stands in.
  const auto pdf = open(write_update({}, end, trailer + "/Root<</Type/Catalog/Pages<<>>>>"));
  if (!pdf || pdf->anyWarnings()) return {};
  const auto table = pdf->getXRefTable();
  std::map<int, int> counts;
  for (const auto& [id, place] : table) {
    if (place.getType() == 2) ++counts[place.getObjStreamNumber()];
  }
  std::vector<Replacement> members;
  for (const auto& [number, count] : counts) {
    if (count >= many_members) unpack(pdf->getObjectByID(number, 0), table, members);
  }
  if (members.empty()) return {};
  for (const char* key : {"/Root", "/Info"}) {
    rest = after_key(stated, key);
    const int number = take_number(rest);
    const int generation = take_number(rest);
    if (number <= 0 || generation < 0) continue;
    trailer += key + (" " + std::to_string(number)) + " " + std::to_string(generation) + " R";
  }
  return write_update(members, end, trailer);
}

}  // namespace spool::worker::objects
