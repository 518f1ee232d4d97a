#include <gtest/gtest.h>

#include "worker/text/open_page.hpp"

// Layout's rules on real fonts. expect_text() tries each page turned, and scaled in nested forms.

namespace spool::test {
namespace {

TEST(Placement, AFootnoteMarkIsNoDigitOfThePrice) {
  expect_text({}, "BT /F 12 Tf 72 600 Td (Pay $75) Tj /F 8 Tf 4 Ts (3) Tj ET", "", "Pay $75³");
}

TEST(Placement, ASpaceThatIsSteppedOverIsNone) {
  expect_text({}, "BT /F 12 Tf 72 600 Td [(an of ) 278 (fer)] TJ ET", "", "an offer");
}

TEST(Placement, ADropCapMayBeDrawnLast) {
  expect_text({},
              "BT /F 12 Tf 14 TL 104 600 Td (very day we) Tj (went down to) ' (the sea) ' ET "
              "BT /F 44 Tf 72 572 Td (E) Tj ET",
              "", "Every day we\nwent down to\nthe sea");
}

TEST(Placement, AWatermarkIsABlockOfItsOwn) {
  expect_text({},
              "BT /F 12 Tf 14 TL 72 600 Td (every day we) Tj (went down to) ' (the cold sea) ' ET "
              "0.8 g BT /F 40 Tf 70 575 Td (VOID) Tj ET",
              "", "every day we\nwent down to\nthe cold sea\n\nVOID");
}

}  // namespace
}  // namespace spool::test
