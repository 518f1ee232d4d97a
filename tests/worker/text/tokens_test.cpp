#include "worker/file/tokens.hpp"

#include <gtest/gtest.h>

#include <string>

namespace spool::worker {
namespace {

// Each token is a letter for its type, its value and a bar.
std::string listed_tokens(std::string_view text) {
  std::string all;
  for_each_token(text, [&](const Token& token) {
    all.append(1, "-wdnsao"[static_cast<int>(token.type)]).append(token.value).append("|");
  });
  return all;
}

TEST(Tokens, NeedNoSpaceBetweenThem) {
  EXPECT_EQ(listed_tokens("/F#31 -.5 Tf[(a)2<62>]TJ%(\r<</A null>>T*'"),
            "n/F1|d-.5|wTf|a[|sa|d2|sb|o]|wTJ|o<<|n/A|onull|o>>|wT*'|");
}

TEST(Tokens, HaveTheirEscapesUndone) {
  EXPECT_EQ(listed_tokens("(a(b)\\)\\n\\1011\\\r\n\\8\\\\)<4 1\n5>"), "sa(b))\nA18\\|sAP|");
}

TEST(Tokens, AreNotSoughtInInlineImages) {
  EXPECT_EQ(listed_tokens("BI/W 1 ID (EI \xFF Tj\nEI Q"), "wBI|n/W|d1|wID|wEI|wQ|");
}

TEST(Tokens, EndWithTheText) {
  EXPECT_EQ(listed_tokens("(a\\"), "sa|");
  EXPECT_EQ(listed_tokens("<61"), "sa|");
  EXPECT_EQ(listed_tokens("BI ID a"), "wBI|wID|");
}

}  // namespace
}  // namespace spool::worker
