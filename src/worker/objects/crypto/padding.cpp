// To check an AES-256 file's /Perms, qpdf makes the entry afresh with random padding, which it then
// ignores. The sandbox forbids its sources of randomness, so it gets zeros. spool makes no
// keys, and its own encryption needs no random numbers.

#include <algorithm>
#include <cstddef>

#include <qpdf/QUtil.hh>
#include <qpdf/RandomDataProvider.hh>

namespace spool::worker::objects {
namespace {

class ZeroPadding final : public RandomDataProvider {
 public:
  ZeroPadding() { QUtil::setRandomDataProvider(this); }
  void provideRandomData(unsigned char* out, std::size_t size) override {
    std::fill_n(out, size, 0);
  }
};

ZeroPadding zero_padding;

}  // namespace
}  // namespace spool::worker::objects
