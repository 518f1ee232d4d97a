#pragma once

#include <functional>
#include <string>

#include <qpdf/QPDFTokenizer.hh>

namespace spool::worker::objects {

using Token = QPDFTokenizer::Token;

/// Visits the tokens of a content stream, a CMap or other PostScript, without white space and
/// comments. It stops without complaint where it cannot go on.
void for_each_token(std::string data, const std::function<void(const Token&)>& visit);

}  // namespace spool::worker::objects
