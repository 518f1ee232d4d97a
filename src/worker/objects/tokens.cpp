#include "worker/objects/tokens.hpp"

#include <stdexcept>

#include <qpdf/Pl_QPDFTokenizer.hh>
#include <qpdf/QPDFObjectHandle.hh>

namespace spool::worker::objects {

void for_each_token(std::string data, const std::function<void(const Token&)>& visit) {
  struct Filter final : QPDFObjectHandle::TokenFilter {
    void handleToken(const Token& token) override {
      const auto type = token.getType();
      if (type != QPDFTokenizer::tt_space && type != QPDFTokenizer::tt_comment) (*visit)(token);
    }
    const std::function<void(const Token&)>* visit = nullptr;
  } filter;
  filter.visit = &visit;
  try {
    Pl_QPDFTokenizer tokenizer("tokens", &filter);
    tokenizer.write(reinterpret_cast<unsigned char*>(data.data()), data.size());
    tokenizer.finish();
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace spool::worker::objects
