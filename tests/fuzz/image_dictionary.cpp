// Any text before a stream's data.

#include <array>
#include <string>

#include "fuzzing.hpp"
#include "worker/images/parse/dictionary.hpp"

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  static const std::array<std::string, 2> samples{
      "%PDF-1.4\n%x\n1 0 obj<</Subtype/Image/ColorSpace/DeviceGray/BitsPerComponent 1/Decode[1.0 0]"
      "/Filter[/CCITTFaxDecode]/DecodeParms[<</K -1/Columns 9/BlackIs1 true>>]>>stream\n",
      "endobj 7 0 obj<</Subtype/Image/ColorSpace[/Indexed/DeviceRGB 1<00 ff>]/Name(a\\(b(c))"
      "/Interpolate true/Length 8 0 R/SMask 9 0 R>>\nstream\r\n"};
  return spool::fuzz::mutate(samples, data, size, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using spool::fuzz::require;
  using spool::worker::images::read_dictionary;
  std::string text(reinterpret_cast<const char*>(data), size);
  if (!read_dictionary({reinterpret_cast<const char*>(data), size})) return 0;
  require(text.find("/Image") != std::string::npos, "only images are read");
  text.insert(text.rfind(">>"), "/Mask 1 0 R");
  require(!read_dictionary(text), "a mask is never overlooked");
  return 0;
}
