#include "protocol/codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <type_traits>
#include <utility>

// A packet is the index of its message in the variant, and then the fields in order. Numbers are
// in the machine's byte order; a string or a list starts with its length.

#include "base/text.hpp"
#include "protocol/request_options.hpp"

namespace spool::protocol {
namespace {

// Each list of fields serves both directions. T is const for the writer.
template <class T, class Message>
concept Is = std::is_same_v<std::remove_const_t<T>, Message>;

struct Version {};

void fields(auto& io, Is<PageSize> auto& m) { io(m.width, m.height); }
void fields(auto& io, Is<pdf::PageSize> auto& m) { io(m.width, m.height); }
void fields(auto& io, Is<pdf::Bounds> auto& m) { io(m.x0, m.y0, m.x1, m.y1); }
void fields(auto& io, Is<pdf::Region> auto& m) { io(m.x, m.y, m.width, m.height); }
void fields(auto& io, Is<pdf::Crop> auto& m) { io(m.x, m.y, m.width, m.height); }
void fields(auto& io, Is<pdf::PageRequest> auto& m) {
  std::apply([&](const auto&... option) { io(m.*option.member...); }, request_options);
}
void fields(auto& io, pdf::detail::HasFields auto& m) {
  pdf::detail::for_each_field(m, [&](const auto& /*field*/, auto& value) { io(value); });
}
void fields(auto& io, Is<Usage> auto& m) {
  io(m.resident_bytes, m.microseconds, m.began, m.cpu_microseconds);
}
void fields(auto& io, Is<Stages> auto& m) { io(m.load, m.text, m.draw, m.encode); }
void fields(auto& io, Is<Payload> auto& m) { io(m.size, m.bytes); }
void fields(auto& io, Is<Metadata> auto& m) {
  io(m.title, m.author, m.subject, m.keywords, m.creator, m.producer, m.creation_date,
     m.modification_date);
}
void fields(auto& io, Is<OutlineEntry> auto& m) { io(m.title, m.link, m.depth); }
void fields(auto& io, Is<Outline> auto& m) { io(m.entries, m.truncated); }
void fields(auto& io, Is<Start> auto& m) { io(Version{}, m.sandbox, m.max_memory, m.font_dirs); }
void fields(auto& io, Is<Open> auto& m) {
  io(m.id, m.document, m.passwords, m.page_sizes, m.outline);
}
void fields(auto& io, Is<Close> auto& m) { io(m.document); }
void fields(auto& io, Is<Page> auto& m) { io(m.id, m.document, m.index, m.request, m.max_pixels); }
void fields(auto& io, Is<Export> auto& m) { io(m.id, m.document, m.what, m.max_pixels); }
void fields(auto& /*io*/, Is<pdf::AttachmentList> auto& /*m*/) {}
void fields(auto& io, Is<pdf::ImageList> auto& m) { io(m.page); }
void fields(auto& io, Is<pdf::FieldValues::value_type> auto& m) { io(m.first, m.second); }
void fields(auto& io, Is<pdf::FilledCopy> auto& m) { io(m.values, m.options.flatten); }
void fields(auto& io, Is<Exported> auto& m) { io(m.id, m.usage, m.payload); }
void fields(auto& io, Is<Hello> auto& m) {
  io(Version{}, m.error, m.pdfium_version, m.sandbox_gap);
}
void fields(auto& io, Is<Opened> auto& m) {
  io(m.id, m.usage, m.page_count, m.pdf_version, m.encrypted, m.password_index, m.warnings,
     m.metadata, m.page_sizes, m.outline_size);
}
void fields(auto& io, Is<PageDone> auto& m) {
  io(m.id, m.usage, m.size, m.warnings, m.image_size, m.payload, m.stages);
}
void fields(auto& io, Is<Failed> auto& m) { io(m.id, m.usage, m.code, m.exiting, m.message); }

template <class T>
concept Bytes = std::is_same_v<T, std::string> || std::is_same_v<T, std::vector<std::byte>>;

class Writer {
 public:
  explicit Writer(std::size_t limit) : limit_(limit) {}

  void operator()(const auto&... values) { (put(values), ...); }
  std::vector<std::byte> take() { return std::move(packet_); }

 private:
  // Inlined, this makes GCC 12 report a write out of bounds that cannot happen.
  [[gnu::noinline]] void append(const void* data, std::size_t size) {
    if (size > limit_ - packet_.size()) {
      throw std::length_error("spool: a message is over the limit of 64 KiB");
    }
    const auto* const first = static_cast<const std::byte*>(data);
    packet_.insert(packet_.end(), first, first + size);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      put(static_cast<std::uint8_t>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      append(&value, sizeof value);
    } else if constexpr (Bytes<T>) {
      put(static_cast<std::uint32_t>(value.size()));
      append(value.data(), value.size());
    } else {
      fields(*this, value);
    }
  }
  void put(const pdf::Phrases& phrases) {
    const std::vector<std::string_view> list = phrases.list();
    put(std::vector<std::string>(list.begin(), list.end()));
  }
  template <class... Kinds>
  void put(const std::variant<Kinds...>& value) {
    put(static_cast<std::uint8_t>(value.index()));
    std::visit(*this, value);
  }
  void put(Version) { put(version); }
  template <class Enum>
  void put(pdf::EnumSet<Enum> set) {
    std::uint32_t bits = 0;
    set.for_each([&](Enum value) { bits |= 1U << static_cast<unsigned>(value); });
    put(bits);
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  requires(!Bytes<std::vector<T>>) void put(const std::vector<T>& list) {
    put(static_cast<std::uint32_t>(list.size()));
    for (const T& item : list) put(item);
  }

  std::size_t limit_;
  std::vector<std::byte> packet_;
};

// After a fault it reads nothing more, and leaves the remaining fields as they were.
class Reader {
 public:
  /// A worker's strings must be UTF-8. The parent's may be paths.
  enum class From { parent, worker };
  Reader(std::span<const std::byte> packet, From from) : rest_(packet), from_(from) {}

  void operator()(auto&&... values) { (get(values), ...); }
  bool read_exactly() const { return sound_ && rest_.empty(); }

 private:
  void require(bool condition) { sound_ = sound_ && condition; }

  std::span<const std::byte> next(std::size_t size) {
    require(size <= rest_.size());
    if (!sound_) return {};
    return std::exchange(rest_, rest_.subspan(size)).first(size);
  }

  template <class T>
  T number() {
    T value{};
    const auto bytes = next(sizeof value);
    if (sound_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  template <class T>
  T up_to(T last) {
    const auto value = number<std::uint8_t>();
    require(value <= static_cast<std::uint8_t>(last));
    return sound_ ? static_cast<T>(value) : T{};
  }

  template <class T>
  void get(T& value) {
    if constexpr (pdf::NamedEnum<T>) {
      value = up_to(static_cast<T>(names(value).size() - 1));
    } else if constexpr (std::is_enum_v<T>) {
      value = up_to(T::last);
    } else if constexpr (std::is_arithmetic_v<T>) {
      value = number<T>();
      // A crop may reach to infinity. No result may, as JSON could not hold it.
      if constexpr (std::is_floating_point_v<T>)
        require(from_ == From::parent || std::isfinite(value));
    } else {
      fields(*this, value);
    }
  }
  void get(bool& flag) { flag = up_to(true); }
  template <class Enum>
  void get(pdf::EnumSet<Enum>& set) {
    auto bits = number<std::uint32_t>();
    for (std::size_t index = 0; index < names(Enum()).size(); ++index, bits >>= 1U) {
      set.set(static_cast<Enum>(index), (bits & 1U) != 0);
    }
    require(bits == 0);
  }
  void get(pdf::Phrases& phrases) {
    std::vector<std::string> list;
    get(list);
    for (const std::string& phrase : list) require(phrases.try_add(phrase));
  }
  template <class... Kinds>
  void get(std::variant<Kinds...>& value) {
    const std::size_t index = up_to(sizeof...(Kinds) - 1);
    std::size_t at = 0;
    ((at++ == index ? get(value.template emplace<Kinds>()) : void()), ...);
  }
  void get(Version) { require(number<std::uint32_t>() == version); }
  template <class T>
  void get(std::optional<T>& value) {
    if (up_to(true)) get(value.emplace());
  }
  void get(std::vector<std::byte>& value) {
    const auto bytes = next(number<std::uint32_t>());
    value.assign(bytes.begin(), bytes.end());
  }
  void get(std::string& text) {
    const auto bytes = next(number<std::uint32_t>());
    if (!bytes.empty()) text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    require(from_ == From::parent || base::valid_utf8(text));
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (auto left = number<std::uint32_t>(); left > 0 && sound_; --left) get(list.emplace_back());
  }

  std::span<const std::byte> rest_;
  From from_;
  bool sound_ = true;
};

bool in_range(PageSize size) {
  return std::isfinite(size.width) && std::isfinite(size.height) && size.width > 0 &&
         size.height > 0;
}
bool in_range(const Payload& m) { return m.bytes.empty() || m.bytes.size() == m.size; }
bool in_range(const Start&) { return true; }
bool in_range(const Open& m) { return m.id != 0; }
bool in_range(const Close&) { return true; }
bool in_range(const Page& m) {
  return m.id != 0 && valid(m.geometry()) && m.request.quality >= 1 && m.request.quality <= 100;
}
bool in_range(const Export& m) { return m.id != 0 && in_range(m.what) && m.max_pixels > 0; }
bool in_range(const pdf::detail::Export&) { return true; }
bool in_range(const Exported& m) {
  return in_range(m.payload) && m.payload.size <= max_export_size;
}
bool in_range(const std::vector<pdf::Attachment>& list) {
  return list.size() <= max_listed && std::all_of(list.begin(), list.end(), [](const auto& file) {
           return !file.size ||
                  (!file.too_large && static_cast<std::uint64_t>(*file.size) <= max_export_size);
         });
}
bool in_range(const std::vector<pdf::EmbeddedImage>& list) {
  return list.size() <= max_listed && std::all_of(list.begin(), list.end(), [](const auto& image) {
           return image.width >= 0 && image.height >= 0 &&
                  static_cast<std::uint64_t>(image.stored_size) <= max_export_size &&
                  (image.format == pdf::Format::png ||
                   (image.format == pdf::Format::jpeg && !image.is_mask));
         });
}
bool in_range(const Hello&) { return true; }
bool in_range(const Opened& m) {
  return m.page_count >= 1 && m.page_count <= max_page_count && m.pdf_version >= 0 &&
         m.pdf_version < 100 && m.password_index >= -1 && in_range(m.page_sizes) &&
         m.outline_size <= m.page_sizes.size &&
         (m.page_sizes.size == 0 || m.page_sizes.size - m.outline_size ==
                                        static_cast<std::size_t>(m.page_count) * sizeof(PageSize));
}
bool in_range(const PageDone& m) {
  return in_range(m.size) && in_range(m.payload) && m.image_size <= m.payload.size;
}
bool in_range(const Failed&) { return true; }
bool in_range(const pdf::Link& m) {
  using enum pdf::LinkKind;
  return m.uri.empty() == (m.kind != uri) &&
         m.target.empty() == (m.kind == page || m.kind == uri) &&
         (m.kind == named || m.page.has_value() == (m.kind == page)) && m.page.value_or(0) >= 0 &&
         m.left.value_or(0) >= 0 && m.top.value_or(0) >= 0 && m.zoom.value_or(1) > 0;
}
bool in_range(const pdf::FormField& m) {
  using enum pdf::FieldKind;
  return std::holds_alternative<bool>(m.value) == (m.kind == check_box) &&
         (m.kind == choice || !std::holds_alternative<std::vector<std::string>>(m.value)) &&
         (m.kind == choice || m.kind == radio || m.options.empty());
}
bool in_range(const pdf::Annotation& m) { return !m.kind.empty(); }
bool in_range(const pdf::PlacedImage& m) { return m.width > 0 && m.height > 0 && m.dpi >= 0; }
bool in_range(const Outline& m) {
  std::size_t deepest = 0;
  for (const OutlineEntry& entry : m.entries) {
    if (entry.link && !in_range(*entry.link)) return false;
    if (entry.depth > deepest || entry.depth >= max_outline_depth) return false;
    deepest = entry.depth + 1U;
  }
  return m.entries.size() <= max_outline_entries;
}
bool in_range(const pdf::PageFacts& m) {
  return m.image_coverage >= 0 && m.image_coverage <= 1 && m.image_dpi.value_or(1) > 0 &&
         m.invisible_chars >= 0 && m.unmapped_chars >= 0 && m.hidden_chars >= 0;
}
bool in_range(const std::vector<pdf::Word>& words) {
  int line = 0;
  int block = 0;
  return std::all_of(words.begin(), words.end(), [&](const pdf::Word& word) {
    return !word.text.empty() && std::exchange(line, word.line) <= word.line &&
           std::exchange(block, word.block) <= word.block;
  });
}
bool in_range(const pdf::Block& block) {
  // The grid's area bounds what a caller may allocate for it.
  constexpr std::int64_t most_slots = std::int64_t{1} << 26U;
  constexpr int deepest_heading = 6;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  for (const pdf::Cell& cell : block.cells) {
    if (cell.row < 0 || cell.column < 0 || cell.row_span < 1 || cell.column_span < 1) return false;
    rows = std::max(rows, std::int64_t{cell.row} + cell.row_span);
    columns = std::max(columns, std::int64_t{cell.column} + cell.column_span);
  }
  const int level = block.level.value_or(1);
  return (rows == 0 || columns <= most_slots / rows) && level >= 1 &&
         (block.kind != pdf::BlockKind::heading || level <= deepest_heading);
}
// A caller may index the text with any place.
bool has_places_in_text(const pdf::PageContent& m) {
  using pdf::detail::or_empty;
  if (!m.words && !m.characters && !m.blocks && !m.matches) return true;
  const auto length = base::count_characters(or_empty(m.text));
  const auto within = [&](const auto& item) {
    return item.start >= 0 && item.start <= item.end && item.end <= length;
  };
  return std::ranges::all_of(or_empty(m.words), within) &&
         std::ranges::all_of(or_empty(m.blocks), within) &&
         std::ranges::all_of(or_empty(m.matches), within) &&
         std::ranges::all_of(or_empty(m.characters), [&](const pdf::Character& each) {
           return !each.text.empty() && each.start >= 0 && each.start < length;
         });
}
template <class Item>
bool each_in_range(const std::optional<std::vector<Item>>& part) {
  return !part || std::ranges::all_of(*part, [](const Item& item) { return in_range(item); });
}
// Every box and page number is checked against its document, in pdf/wire. These are the other
// rules.
bool in_range(const pdf::PageContent& m) {
  using pdf::detail::or_empty;
  return or_empty(m.label).size() <= max_label_size && m.rotation >= 0 && m.rotation < 360 &&
         m.rotation % 90 == 0 && in_range(or_empty(m.facts)) && in_range(or_empty(m.words)) &&
         has_places_in_text(m) && each_in_range(m.blocks) &&
         or_empty(m.links).size() <= max_links && each_in_range(m.links) &&
         each_in_range(m.images) && each_in_range(m.form_fields) && each_in_range(m.annotations);
}

std::vector<std::byte> write_details(const auto& details) {
  Writer writer(std::numeric_limits<std::size_t>::max());
  writer(details);
  return writer.take();
}

template <class Message>
std::optional<Message> read_message(std::span<const std::byte> bytes,
                                    Reader::From from = Reader::From::worker) {
  Message message;
  Reader reader(bytes, from);
  reader(message);
  if (!reader.read_exactly() || !in_range(message)) return std::nullopt;
  return message;
}

template <class Variant>
std::vector<std::byte> encode_variant(const Variant& message) {
  Writer writer(max_packet_size);
  writer(static_cast<std::uint8_t>(message.index()));
  std::visit(writer, message);
  return writer.take();
}

template <class Variant, std::size_t Index = 0>
std::optional<Variant> decode_variant(std::span<const std::byte> packet, Reader::From from) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    return std::nullopt;
  } else {
    if (packet.empty() || packet.size() > max_packet_size) return std::nullopt;
    if (packet[0] != std::byte{Index}) return decode_variant<Variant, Index + 1>(packet, from);
    return read_message<std::variant_alternative_t<Index, Variant>>(packet.subspan(1), from);
  }
}

}  // namespace

std::vector<std::byte> encode(const Request& request) { return encode_variant(request); }

std::vector<std::byte> encode(const Reply& reply) { return encode_variant(reply); }

std::optional<Request> decode_request(std::span<const std::byte> packet) {
  return decode_variant<Request>(packet, Reader::From::parent);
}

std::optional<Reply> decode_reply(std::span<const std::byte> packet) {
  return decode_variant<Reply>(packet, Reader::From::worker);
}

Heading heading_of(const Reply& reply) {
  const auto of = []([[maybe_unused]] const auto& message) -> Heading {
    if constexpr (requires { message.id; }) {
      return {message.id, message.usage};
    } else {
      return {};
    }
  };
  return std::visit(of, reply);
}

std::vector<std::byte> encode_page_sizes(std::span<const PageSize> sizes) {
  const auto bytes = std::as_bytes(sizes);
  return {bytes.begin(), bytes.end()};
}

std::optional<std::vector<PageSize>> decode_page_sizes(std::span<const std::byte> bytes,
                                                       std::int32_t page_count) {
  const auto count = static_cast<std::size_t>(page_count);
  if (page_count < 1 || bytes.size() != count * sizeof(PageSize)) return std::nullopt;
  std::vector<PageSize> sizes(count);
  std::memcpy(sizes.data(), bytes.data(), bytes.size());
  const auto allowed = [](PageSize size) { return in_range(size) || size == PageSize{}; };
  if (!std::all_of(sizes.begin(), sizes.end(), allowed)) return std::nullopt;
  return sizes;
}

std::vector<std::byte> encode_details(const Outline& outline) { return write_details(outline); }

std::vector<std::byte> encode_details(const pdf::PageContent& content) {
  return write_details(content);
}

std::vector<std::byte> encode_details(const pdf::detail::Export& what) {
  return write_details(what);
}

std::vector<std::byte> encode_details(const std::vector<pdf::Attachment>& list) {
  return write_details(list);
}

std::vector<std::byte> encode_details(const std::vector<pdf::EmbeddedImage>& list) {
  return write_details(list);
}

std::optional<pdf::detail::Export> decode_export(std::span<const std::byte> bytes) {
  return read_message<pdf::detail::Export>(bytes);
}

std::optional<std::vector<pdf::Attachment>> decode_attachments(std::span<const std::byte> bytes) {
  return read_message<std::vector<pdf::Attachment>>(bytes);
}

std::optional<std::vector<pdf::EmbeddedImage>> decode_images(std::span<const std::byte> bytes) {
  return read_message<std::vector<pdf::EmbeddedImage>>(bytes);
}

std::optional<Outline> decode_outline(std::span<const std::byte> bytes) {
  return read_message<Outline>(bytes);
}

std::optional<pdf::PageContent> decode_content(std::span<const std::byte> bytes) {
  return read_message<pdf::PageContent>(bytes);
}

}  // namespace spool::protocol
