#include "worker/objects/streams.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include <qpdf/Pipeline.hh>
#include <qpdf/QPDF.hh>

#include "image/damage/inflate.hpp"

namespace spool::worker::objects {
namespace {

using State = Decoded::State;

// In bytes. A check holds a second copy of the stored data, beside PDFium's.
constexpr std::size_t largest_checked = std::size_t{64} << 20U;
constexpr std::size_t longest_inflated = 1'000'000'000;  // PDFium stops there too.
constexpr std::size_t most_filters = 8;

class BoundedSink final : public Pipeline {
 public:
  BoundedSink(image::Buffer& out, std::size_t most)
      : Pipeline("data", nullptr), out_(out), most_(most) {}

#if QPDF_MAJOR_VERSION >= 11
  void write(const unsigned char* bytes, std::size_t count) override {
#else
  void write(unsigned char* bytes, std::size_t count) override {
#endif
    overflowed_ = overflowed_ || count > most_ - out_.size();
    if (overflowed_) throw std::runtime_error("too long");
    if (count > 0) out_.append(bytes, count);
  }
  void finish() override {}
  bool overflowed() const noexcept { return overflowed_; }

 private:
  image::Buffer& out_;
  std::size_t most_;
  bool overflowed_ = false;
};

State pipe_out(Object stream, qpdf_stream_decode_level_e level, image::Buffer& out,
               std::size_t most) {
  BoundedSink sink(out, most);
  bool filtered = false;
  bool done = false;
  try {
    done = stream.pipeStreamData(&sink, &filtered, 0, level, true, false);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {
    done = false;
  }
  if (sink.overflowed()) return State::unknown;
  if (!done) return State::damaged;
  return filtered || level == qpdf_dl_none ? State::whole : State::unknown;
}

State read_stored(Object stream, image::Buffer& out, std::size_t most) {
  if (!stream.isStream()) return State::damaged;
  const std::int64_t length = integer_of(entry(stream, "/Length"));
  if (std::cmp_greater(length, most)) return State::unknown;
  if (length > 0) out.room(static_cast<std::size_t>(length));
  return pipe_out(stream, qpdf_dl_none, out, most);
}

// qpdf offers its filters only on a stream, so the data becomes one, of an empty document.
State apply_filter(const std::string& filter, const Object& parameters, const Decoded& in,
                   image::Buffer& out, std::size_t most) {
  QPDF scratch;
  scratch.setSuppressWarnings(true);
  scratch.emptyPDF();
  Object own = Object::newDictionary();
  for (const char* key :
       {"/Predictor", "/Colors", "/BitsPerComponent", "/Columns", "/EarlyChange"}) {
    if (!entry(parameters, key).isInteger()) continue;
    constexpr std::int64_t largest = 1 << 20;  // qpdf allocates a row before it sees any data.
    const std::int64_t value = integer_of(entry(parameters, key));
    if (value > (std::string_view(key) == "/Columns" ? largest : 32)) return State::unknown;
    own.replaceKey(key, Object::newInteger(value));
  }
  Object stream = Object::newStream(&scratch);
  stream.replaceStreamData(std::string(in.text()), Object::newName(filter),
                           own.getKeys().empty() ? Object::newNull() : own);
  return pipe_out(stream, qpdf_dl_specialized, out, most);
}

State inflate_into(const Decoded& in, image::Buffer* out, std::size_t most) {
  switch (image::inflate(in.data.bytes(), out, most)) {
    case image::Inflation::whole: return State::whole;
    case image::Inflation::too_long: return State::unknown;
    default: return State::damaged;
  }
}

}  // namespace

std::string full_filter_name(const std::string& filter) {
  constexpr std::array<std::pair<std::string_view, const char*>, 3> short_names{
      {{"/Fl", "/FlateDecode"}, {"/DCT", "/DCTDecode"}, {"/CCF", "/CCITTFaxDecode"}}};
  for (const auto& [abbreviation, name] : short_names) {
    if (filter == abbreviation) return name;
  }
  return filter;
}

bool is_general_filter(std::string_view filter) {
  constexpr auto all =
      std::to_array<std::string_view>({"/FlateDecode", "/LZWDecode", "/LZW", "/RunLengthDecode",
                                       "/RL", "/ASCII85Decode", "/A85", "/ASCIIHexDecode", "/AHx"});
  return std::ranges::find(all, filter) != all.end();
}

bool is_image_codec(std::string_view filter) {
  return filter == "/DCTDecode" || filter == "/JPXDecode" || filter == "/JBIG2Decode" ||
         filter == "/CCITTFaxDecode";
}

Decoded decode(Object stream, std::size_t most_bytes) {
  const std::vector<Object> filters = as_list(entry(stream, "/Filter"));
  const std::vector<Object> parameters = as_list(entry(stream, "/DecodeParms"));
  if (filters.size() > most_filters) return {.state = State::unknown};
  if (filters.empty() && most_bytes == 0 && stream.isStream()) return {};
  const std::size_t most_between = std::max(most_bytes, largest_checked);
  Decoded result;
  result.state = read_stored(stream, result.data, filters.empty() ? most_bytes : most_between);
  result.too_long = result.state == State::unknown;
  constexpr std::int64_t sector = 512;  // In bytes. Writers get lengths wrong by less.
  result.shortened = result.state == State::whole &&
                     integer_of(entry(stream, "/Length")) >= std::ssize(result.text()) + sector;
  for (std::size_t i = 0; i < filters.size() && result.state == State::whole; ++i) {
    const std::string filter = full_filter_name(name_of(filters[i]));
    if (is_image_codec(filter)) {
      result.codec = filter;
      break;
    }
    if (filter == "/Crypt" || result.data.size() == 0) continue;
    if (filter.empty()) return {.state = State::unknown};
    const Object own = i < parameters.size() ? parameters[i] : Object::newNull();
    const bool kept = i + 1 < filters.size() || most_bytes > 0;
    const std::size_t most = i + 1 == filters.size() && kept ? most_bytes : most_between;
    const bool deflated = filter == "/FlateDecode";
    const bool predicted = kept && integer_of(entry(own, "/Predictor")) > 1;
    image::Buffer out;
    // qpdf's own inflating is slower, and ignores the checksum.
    if (deflated) {
      result.checksummed = true;
      result.state = kept && !predicted ? inflate_into(result, &out, most)
                                        : inflate_into(result, nullptr, longest_inflated);
    }
    if (result.state == State::whole && (!deflated || predicted)) {
      result.state = apply_filter(filter, own, result, out, most);
    }
    result.too_long = result.state == State::unknown && is_general_filter(filter);
    result.data = std::move(out);
  }
  return result;
}

std::optional<std::string> data_of(const Object& stream, std::size_t most_bytes) {
  const Decoded decoded = decode(stream, std::max<std::size_t>(most_bytes, 1));
  if (decoded.state != State::whole || !decoded.codec.empty() || decoded.data.size() > most_bytes) {
    return std::nullopt;
  }
  return std::string(decoded.text());
}

std::optional<std::string> content_of(Object owner, std::size_t most_bytes) {
  if (owner.isStream()) return data_of(owner, most_bytes);
  std::string content;
  for (Object& stream : as_list(entry(owner, "/Contents"))) {
    if (!stream.isStream()) continue;
    if (content.size() >= most_bytes) return std::nullopt;
    const std::optional<std::string> part = data_of(stream, most_bytes - content.size());
    if (!part) return std::nullopt;
    content.append(*part).append("\n");
  }
  return content;
}

std::optional<std::string> raw_data_of(const Object& stream, std::size_t most_bytes) {
  Decoded stored;
  if (read_stored(stream, stored.data, most_bytes) != State::whole) return std::nullopt;
  return std::string(stored.text());
}

}  // namespace spool::worker::objects
