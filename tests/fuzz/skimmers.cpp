// Any bytes as a page's content, as an XMP packet, as rich text and as JPEG 2000 or JBIG2 data.

#include <array>
#include <string>

#include "base/text.hpp"
#include "fuzzing.hpp"
#include "image/damage/codecs.hpp"
#include "worker/file/resource_names.hpp"
#include "worker/file/tokens.hpp"
#include "worker/file/xml.hpp"
#include "worker/file/xmp.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  using namespace std::string_literals;
  static const std::array samples{
      "/F#31 9 Tf(a\\)(b))Tj %c\n/X Do BI/W 1 ID a EI /P scn[<4 1>(\\101\\\n)]TJ"s,
      "\0\0\0\1\x26\0\1\0\0\0\x50"s + std::string(78, '\x10') + "\xFF\xAC",
      "<RDF xmlns='http://www.w3.org/1999/02/22-rdf-syntax-ns#' xmlns:d='http://purl.org/dc/"
      "elements/1.1/'><D d:creator='a'><d:title><li>&#x41;&lt;<![CDATA[b]]></li></d:title></D>"s,
      "\xFF\x4F\xFF\x51\0\2\xFF\x90\0\n\0\0\0\0\0\x12\0\1\xFF\x93\xFF\x7F\3\4\xFF\xD9"s};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using spool::fuzz::require;
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const auto& name : spool::worker::survey_content(text, size % 2 == 0).names) {
    require(name.key().starts_with('/'), "a name has its slash");
  }
  // Unlike `text`, these bytes have nothing after them that a stray read could pass for.
  const std::string_view exact(reinterpret_cast<const char*>(data), size);
  std::size_t total = 0;
  spool::worker::for_each_token(exact, [&](const auto& token) { total += token.value.size(); });
  require(total <= size, "tokens do not overlap");
  spool::worker::fonts_that_show(exact);
  const spool::protocol::Metadata found = spool::worker::read_xmp(exact);
  for (const std::string* value : {&found.title, &found.author, &found.creation_date}) {
    require(spool::base::valid_utf8(*value), "metadata is UTF-8");
  }
  require(spool::worker::without_markup(exact).size() <= 3 * size, "rich text stays small");
  spool::image::is_damaged_jpeg_2000({data, size});
  spool::image::jpeg_2000_halvings({data, size});
  spool::image::is_damaged_jbig2({data, size});
  return 0;
}
