#include "protocol/codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <utility>

// A packet is the index of its message in the variant, and then the fields in order. Numbers are
// in the machine's byte order; a string or a list starts with its length.

#include "base/text.hpp"

namespace spool::protocol {
namespace {

// Each list of fields serves both directions. T is const for the writer.
template <class T, class Message>
concept Is = std::is_same_v<std::remove_const_t<T>, Message>;

struct Version {};

void fields(auto& io, Is<PageSize> auto& m) { io(m.width, m.height); }
void fields(auto& io, Is<Rect> auto& m) { io(m.x, m.y, m.width, m.height); }
void fields(auto& io, Is<Area> auto& m) { io(m.left, m.top, m.right, m.bottom); }
void fields(auto& io, Is<Geometry> auto& m) {
  io(m.dpi, m.width, m.height, m.max_side, m.quarter_turns, m.region, m.max_pixels, m.crop);
}
void fields(auto& io, Is<Appearance> auto& m) { io(m.box, m.colour, m.transparent, m.annotations); }
void fields(auto& io, Is<Encoding> auto& m) { io(m.format, m.quality, m.compression, m.rgb); }
void fields(auto& io, Is<Warnings> auto& m) {
  io(m.missing_font, m.xfa, m.portfolio, m.unmapped_letters, m.broken_image, m.missing_annotation,
     m.truncated_file);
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
void fields(auto& io, Is<OutlineEntry> auto& m) { io(m.title, m.page, m.depth); }
void fields(auto& io, Is<Outline> auto& m) { io(m.entries, m.truncated); }
void fields(auto& io, Is<Link> auto& m) { io(m.box, m.page, m.uri); }
void fields(auto& io, Is<PageInfo> auto& m) { io(m.label, m.quarter_turns, m.links, m.truncated); }
void fields(auto& io, Is<Word> auto& m) { io(m.text, m.box, m.line, m.block); }
void fields(auto& io, Is<Facts> auto& m) {
  io(m.needs_ocr, m.image_coverage, m.image_dpi, m.invisible_chars, m.unmapped_chars);
}
void fields(auto& io, Is<Start> auto& m) { io(Version{}, m.sandbox, m.max_memory, m.font_dirs); }
void fields(auto& io, Is<Open> auto& m) {
  io(m.id, m.document, m.passwords, m.page_sizes, m.outline);
}
void fields(auto& io, Is<Close> auto& m) { io(m.document); }
void fields(auto& io, Is<Page> auto& m) {
  io(m.id, m.document, m.index, m.geometry, m.appearance, m.encoding, m.text, m.order, m.words,
     m.only_needs_ocr, m.info);
}
void fields(auto& io, Is<Hello> auto& m) {
  io(Version{}, m.error, m.pdfium_version, m.sandbox_gap);
}
void fields(auto& io, Is<Opened> auto& m) {
  io(m.id, m.usage, m.page_count, m.pdf_version, m.encrypted, m.password_index, m.warnings,
     m.metadata, m.page_sizes, m.outline_size);
}
void fields(auto& io, Is<PageDone> auto& m) {
  io(m.id, m.usage, m.size, m.warnings, m.image_size, m.payload, m.details_size, m.facts, m.stages);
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
    packet_.resize(packet_.size() + size);
    if (size > 0) std::memcpy(&packet_[packet_.size() - size], data, size);
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      append(&value, sizeof value);
    } else if constexpr (Bytes<T>) {
      put(static_cast<std::uint32_t>(value.size()));
      append(value.data(), value.size());
    } else {
      fields(*this, value);
    }
  }
  void put(Version) { put(version); }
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
  enum class Strings { bytes, utf8 };
  Reader(std::span<const std::byte> packet, Strings strings) : rest_(packet), strings_(strings) {}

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
    if constexpr (std::is_enum_v<T>) {
      value = up_to(T::last);
    } else if constexpr (std::is_arithmetic_v<T>) {
      value = number<T>();
    } else {
      fields(*this, value);
    }
  }
  void get(bool& flag) { flag = up_to(true); }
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
    require(strings_ == Strings::bytes || base::valid_utf8(text));
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (auto left = number<std::uint32_t>(); left > 0 && sound_; --left) get(list.emplace_back());
  }

  std::span<const std::byte> rest_;
  Strings strings_;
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
  return m.id != 0 && valid(m.geometry) && m.encoding.quality >= 1 && m.encoding.quality <= 100 &&
         (m.text || !(m.words || m.only_needs_ocr)) &&
         (!m.info || (!m.text && m.encoding.format == Format::none));
}
bool in_range(const Hello&) { return true; }
bool in_range(const Opened& m) {
  return m.page_count >= 1 && m.page_count <= max_page_count && m.pdf_version >= 0 &&
         m.pdf_version < 100 && m.password_index >= -1 && in_range(m.page_sizes) &&
         m.outline_size <= m.page_sizes.size &&
         (m.page_sizes.size == 0 || m.page_sizes.size - m.outline_size ==
                                        static_cast<std::size_t>(m.page_count) * sizeof(PageSize));
}
bool in_range(const Facts& m) {
  const float dpi = m.image_dpi.value_or(1);
  return m.image_coverage >= 0 && m.image_coverage <= 1 && std::isfinite(dpi) && dpi > 0 &&
         std::in_range<std::int32_t>(std::max(m.invisible_chars, m.unmapped_chars));
}
bool in_range(const PageDone& m) {
  return in_range(m.size) && in_range(m.payload) && m.image_size <= m.payload.size &&
         m.details_size <= m.payload.size - m.image_size && in_range(m.facts);
}
bool in_range(const Failed&) { return true; }
bool in_range(const Outline& m) {
  std::size_t deepest = 0;
  for (const OutlineEntry& entry : m.entries) {
    if (entry.page < -1 || entry.depth > deepest || entry.depth >= max_outline_depth) return false;
    deepest = entry.depth + 1U;
  }
  return m.entries.size() <= max_outline_entries;
}
bool in_range(const PageInfo& m) {
  return m.label.size() <= max_label_size && m.quarter_turns < 4 && m.links.size() <= max_links &&
         std::all_of(m.links.begin(), m.links.end(), [](const Link& link) {
           return valid(link.box) && (link.uri.empty() ? link.page >= 0 : link.page == -1);
         });
}
bool in_range(const std::vector<Word>& words) {
  const Word* last = words.data();
  for (const Word& word : words) {
    if (word.text.empty() || !valid(word.box) || word.line < last->line ||
        word.block < last->block || !std::in_range<std::int32_t>(std::max(word.line, word.block))) {
      return false;
    }
    last = &word;
  }
  return true;
}

std::vector<std::byte> write_details(const auto& details) {
  Writer writer(std::numeric_limits<std::size_t>::max());
  writer(details);
  return writer.take();
}

template <class Message>
std::optional<Message> read_message(std::span<const std::byte> bytes,
                                    Reader::Strings strings = Reader::Strings::utf8) {
  Message message;
  Reader reader(bytes, strings);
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
std::optional<Variant> decode_variant(std::span<const std::byte> packet, Reader::Strings strings) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    return std::nullopt;
  } else {
    if (packet.empty() || packet.size() > max_packet_size) return std::nullopt;
    if (packet[0] != std::byte{Index}) return decode_variant<Variant, Index + 1>(packet, strings);
    return read_message<std::variant_alternative_t<Index, Variant>>(packet.subspan(1), strings);
  }
}

}  // namespace

std::vector<std::byte> encode(const Request& request) { return encode_variant(request); }

std::vector<std::byte> encode(const Reply& reply) { return encode_variant(reply); }

std::optional<Request> decode_request(std::span<const std::byte> packet) {
  return decode_variant<Request>(packet, Reader::Strings::bytes);
}

std::optional<Reply> decode_reply(std::span<const std::byte> packet) {
  return decode_variant<Reply>(packet, Reader::Strings::utf8);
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

std::vector<std::byte> encode_details(const PageInfo& info) { return write_details(info); }

std::vector<std::byte> encode_details(const std::vector<Word>& words) {
  return write_details(words);
}

std::optional<Outline> decode_outline(std::span<const std::byte> bytes) {
  return read_message<Outline>(bytes);
}

std::optional<PageInfo> decode_page_info(std::span<const std::byte> bytes) {
  return read_message<PageInfo>(bytes);
}

std::optional<std::vector<Word>> decode_words(std::span<const std::byte> bytes) {
  return read_message<std::vector<Word>>(bytes);
}

}  // namespace spool::protocol
