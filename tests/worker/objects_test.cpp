// What the worker learns from a file's objects: damage, sizes, page counts and metadata.

#include <gtest/gtest.h>

#include <random>
#include <span>
#include <string>
#include <vector>

#include "protocol/codec.hpp"
#include "support/files.hpp"
#include "support/pdfs.hpp"
#include "worker/replies.hpp"
#include "worker/shell.hpp"

namespace spool::test {
namespace {

using namespace protocol;
using namespace std::string_literals;

// zlib data with one stored block, so that changed bytes still inflate.
std::string stored(const std::string& data) {
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char c : data) {
    low = (low + static_cast<unsigned char>(c)) % 65521;
    high = (high + low) % 65521;
  }
  const auto byte = [](std::size_t value) { return static_cast<char>(value); };
  const std::size_t size = data.size();
  return "\x78\1\1"s + byte(size) + byte(size >> 8U) + byte(~size) + byte(~size >> 8U) + data +
         byte(high >> 8U) + byte(high) + byte(low >> 8U) + byte(low);
}

std::string add_deflated(PdfBuilder& pdf, const std::string& data, bool damaged,
                         const std::string& keys = {}) {
  std::string bytes = stored(data);
  if (damaged) bytes[bytes.size() - 5] ^= 1;
  return pdf.add_stream(bytes, "/Filter/FlateDecode" + keys);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string rewritten(const std::string& pdf, std::vector<std::string> options) {
  const ScratchDir scratch;
  options.insert(options.begin(), "qpdf");
  options.insert(options.end(), {scratch.write("in.pdf", pdf), scratch / "out.pdf"});
  EXPECT_EQ(run_program(options).status, 0);
  return read_file(scratch / "out.pdf");
}

bool is_damaged(WorkerClient& worker, const PageRequest& request, int index = 0) {
  return as<PageDone>(worker.page({.index = index, .request = request}))
      .warnings.contains(Warning::damaged_content);
}

const PageRequest small_picture{.dpi = 10};
const PageRequest text_alone{.image = false, .text = true};
const std::string grey_pixels =
    "/Subtype/Image/Width 4/Height 4/BitsPerComponent 8/ColorSpace/DeviceGray";

// Resources with one of each kind, all sound or all damaged, and operators that use each.
struct EachKind {
  explicit EachKind(bool damaged) {
    const auto stream = [&](const std::string& data, const std::string& keys = {}) {
      return add_deflated(pdf, data, damaged, keys);
    };
    const std::string pixels(16, 'a');
    const std::string form = stream("0 0 9 9 re f  ", "/Subtype/Form/BBox[0 0 9 9]");
    const std::string image = stream(pixels, grey_pixels);
    const std::string masked = pdf.add_stream(pixels, grey_pixels + "/SMask " + image);
    const std::string outer = pdf.add_form("/In Do", "/XObject<</In " + form + ">>");
    const std::string tile = stream("0 0 4 4 re f  ",
                                    "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 9 9]"
                                    "/XStep 9/YStep 9/Resources<<>>");
    page.resources = "/XObject<</A#20form " + form + "/Image " + image + "/Masked " + masked +
                     "/Outer " + outer + ">>/Pattern<</Tile " + tile + ">>";
    page.fonts = "/Own " + pdf.add_object(
                               "<</Type/Font/Subtype/TrueType/BaseFont/Own"
                               "/FontDescriptor<</Flags 32/FontFile2 " +
                               stream("a font") + ">>>>");
  }
  void add_page(const std::string& content) {
    page.content = content;
    pdf.add_page(page);
  }

  PdfBuilder pdf;
  PageSpec page;
};

TEST(WorkerDamage, IsReportedOnThePagesThatUseIt) {
  const std::vector<std::string> uses{"/Image Do",
                                      "/Masked Do",
                                      "/A#20form Do",
                                      "/Outer Do",
                                      "/Pattern cs/Tile scn 0 0 50 50 re f",
                                      "BT/Own 9 Tf(a)Tj ET",
                                      "BT/Own 9 Tf<61>Tj ET"};
  for (const bool damaged : {false, true}) {
    EachKind file(damaged);
    for (const std::string& content : uses) file.add_page(content);
    file.add_page(
        "BT/Own 9 Tf/F 9 Tf(\\) /Image Do)Tj ET % /Outer Do\n"
        "BI/W 10/H 1/BPC 8/CS/G ID /Outer Do \nEI");
    const std::string plain = file.pdf.bytes();
    for (const std::string& pdf :
         {plain, rewritten(plain, {"--stream-data=preserve", "--object-streams=generate",
                                   "--encrypt", "", "owner", "256", "--"})}) {
      WorkerClient worker;
      worker.open(pdf);
      for (int index = 0; index < 7; ++index) {
        EXPECT_EQ(is_damaged(worker, text_alone, index), damaged && index >= 2) << index;
        EXPECT_EQ(is_damaged(worker, small_picture, index), damaged) << index;
      }
      EXPECT_FALSE(is_damaged(worker, small_picture, 7));
    }
  }
}

TEST(WorkerDamage, IsWhatTheFileLacksButNotWhatItLeavesEmpty) {
  const auto warns = [](const PageSpec& page) {
    return draw_first_page(make_pdf({page})).warnings.contains(Warning::damaged_content);
  };
  EXPECT_TRUE(warns({.keys = "/Contents 90 0 R"}));
  EXPECT_TRUE(warns({.keys = "/Contents[90 0 R]"}));
  EXPECT_TRUE(warns({.content = "/X Do"}));
  EXPECT_TRUE(warns({.content = "/X Do", .resources = "/XObject<</X 90 0 R>>"}));
  EXPECT_TRUE(warns({.content = "0 0 m" + std::string(300, '\0') + "9 9 l S"}));
  EXPECT_FALSE(warns({.keys = "/Contents null"}));
  EXPECT_FALSE(warns({.keys = "/Contents[]/Thumb 90 0 R"}));
  EXPECT_FALSE(warns({.content = "0 0 m 9 9 l S" + std::string(300, '\0')}));
}

TEST(WorkerDamage, IsAnyLostValueThatShapesThePage) {
  const auto warns = [](const std::string& lost, std::size_t place) {
    std::vector<std::string> values{"[0 0 9 9]", "[0 0 9 9]", "[0 0 9 9]", "", "", ""};
    PdfBuilder pdf;
    values[3] = pdf.add_form("");
    values[4] = "<</N " + values[3] + ">>";
    values[5] = pdf.add_stream(std::string(16, 'a'), grey_pixels);
    if (!lost.empty()) values.at(place) = lost;
    const std::string form = pdf.add_stream("", "/Subtype/Form/BBox " + values[0]);
    const std::string glyph = pdf.add_stream("9 0 d0/I Do");
    pdf.add_page(
        {.content = "/X Do/S sh BT/T 9 Tf(a)Tj ET",
         .keys = "/CropBox " + values[1] +
                 "/Annots[<</Subtype/Stamp/Rect[0 0 9 9]/AS/On/AP<</N<</On " + values[3] +
                 ">>>>>><</Subtype/Stamp/Rect[0 0 9 9]/AP " + values[4] + ">>]",
         .resources = "/XObject<</X " + form +
                      ">>/Shading<</S<</ShadingType 2/ColorSpace/DeviceGray"
                      "/Function<</FunctionType 2/Domain[0 1]/N 1>>/Coords " +
                      values[2] + ">>>>",
         .fonts = "/T " +
                  pdf.add_object("<</Subtype/Type3/FontMatrix[1 0 0 1 0 0]/CharProcs<</a " + glyph +
                                 ">>/Encoding<</Differences[97/a]>>/Resources<</XObject<</I " +
                                 values[5] + ">>>>>>")});
    return draw_first_page(pdf.bytes()).warnings.contains(Warning::damaged_content);
  };
  EXPECT_FALSE(warns("", 0));
  for (std::size_t place = 0; place < 6; ++place) EXPECT_TRUE(warns("90 0 R", place)) << place;
}

TEST(WorkerDamage, IsNoAbsentFontThatShowsNothing) {
  const auto warns = [](const std::string& content) {
    return draw_first_page(make_pdf({{.content = content}}))
        .warnings.contains(Warning::damaged_content);
  };
  EXPECT_FALSE(warns("BT/X 9 Tf ET q Q/P<</Lang(en)>>BDC EMC"));
  EXPECT_FALSE(warns("/F 9 Tf q/X 9 Tf Q BT(a)Tj ET"));
  EXPECT_TRUE(warns("/X 9 Tf q/F 9 Tf Q BT(a)Tj ET"));
}

TEST(WorkerDamage, IsNothingThatAnUnusedGlyphWouldBorrowFromThePage) {
  for (const char* resources : {"", "/Resources<</ProcSet[/PDF]>>"}) {
    PdfBuilder pdf;
    const std::string glyphs =
        "/a " + pdf.add_stream("9 0 d0") + "/b " + pdf.add_stream("9 0 d0/I Do");
    pdf.add_page({.content = "BT/T 9 Tf(a)Tj ET",
                  .fonts = "/T<</Subtype/Type3/Encoding<</Differences[97/a/b]>>/CharProcs<<" +
                           glyphs + ">>" + resources + ">>"});
    EXPECT_FALSE(draw_first_page(pdf.bytes()).warnings.contains(Warning::damaged_content));
  }
}

TEST(WorkerDamage, IsAWrongOffsetOrAHoleWhateverPageCameBefore) {
  const std::string widths = "[500 500 500 500 500 500 500 500 500 500 500 500]";
  PdfBuilder pdf;
  const std::string moved = pdf.add_stream("0 0 9 9 re f");
  const auto font = [&](const std::string& keys) {
    return "/T<</Subtype/Type1/BaseFont/Helvetica/FirstChar 97" + keys + ">>";
  };
  pdf.add_page({.keys = "/Contents " + moved});
  for (const std::string& keys :
       {"/Widths " + pdf.add_object(widths), "/Widths " + pdf.add_object(widths),
        "/ToUnicode " + pdf.add_object("null")}) {
    pdf.add_page({.content = "BT/T 9 Tf(a)Tj ET", .fonts = font(keys)});
  }
  std::string bytes = replaced(pdf.bytes(), widths.substr(1, 40), std::string(40, '\0'));
  bytes = replaced(bytes, "\n3 0 obj", "\n9 9 obj");
  bytes = replaced(bytes, "\nxref", "\n3 0 obj<</Length 1>>stream\nq\nendstream endobj\nxref");
  bytes.resize(bytes.rfind("startxref"));
  bytes += "startxref\n" + std::to_string(bytes.find("\nxref") + 1) + "\n%%EOF\n";
  for (const std::vector<int>& order : {std::vector{0, 1, 2, 3}, std::vector{3, 2, 1, 0}}) {
    WorkerClient worker;
    worker.open(bytes);
    for (const int index : order)
      EXPECT_EQ(is_damaged(worker, text_alone, index), index < 2) << index;
  }
}

TEST(WorkerDamage, IsAPageThatOnlyPdfiumMakesSomethingOf) {
  const std::string whole = make_pdf({{.keys = "/Own(a)"}});
  EXPECT_TRUE(draw_first_page(replaced(whole, "/Own(a)", "/O 1 ( "))
                  .warnings.contains(Warning::damaged_content));
}

TEST(WorkerDamage, InAShadingCountsOnlyWithAPicture) {
  PdfBuilder pdf;
  pdf.add_page(
      {.content = "/Pattern cs/P scn 0 0 9 9 re f",
       .resources = "/Pattern<</P " + pdf.add_object("<</PatternType 2/Shading 90 0 R>>") + ">>"});
  WorkerClient worker;
  worker.open(pdf.bytes());
  EXPECT_FALSE(is_damaged(worker, text_alone));
  EXPECT_TRUE(is_damaged(worker, small_picture));
}

TEST(WorkerDamage, InAnAppearanceCountsIfThatIsShown) {
  PdfBuilder pdf;
  const std::string look = add_deflated(pdf, "0 0 9 9 re f  ", true, "/Subtype/Form/BBox[0 0 9 9]");
  for (const char* flags : {"/F 4", "/F 2"}) {
    pdf.add_page(
        {.keys = "/Annots[<</Subtype/Stamp/Rect[0 0 9 9]/AP<</N " + look + ">>" + flags + ">>]"});
  }
  WorkerClient worker;
  worker.open(pdf.bytes());
  EXPECT_TRUE(is_damaged(worker, small_picture));
  EXPECT_FALSE(is_damaged(worker, {.dpi = 10, .no_annotations = true}));
  EXPECT_FALSE(is_damaged(worker, small_picture, 1));
}

TEST(WorkerDamage, IsNoLoopOfFormsOrMasks) {
  PdfBuilder pdf;
  ASSERT_EQ(pdf.add_form("/X Do", "/XObject<</X 3 0 R>>"), "3 0 R");
  pdf.add_stream(std::string(16, 'a'), grey_pixels + "/SMask 4 0 R");
  pdf.add_page({.content = "/X Do/Y Do", .resources = "/XObject<</X 3 0 R/Y 4 0 R>>"});
  EXPECT_FALSE(draw_first_page(pdf.bytes()).warnings.contains(Warning::damaged_content));
}

// Objects from number 2 on, of which the first is the root of the page tree.
std::string file_of_tree(const std::vector<std::string>& objects) {
  std::string pdf = "%PDF-1.7\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n";
  int number = 1;
  for (const std::string& body : objects) {
    pdf.append(std::to_string(++number)).append(" 0 obj\n").append(body).append("\nendobj\n");
  }
  return pdf + "trailer\n<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n";
}

std::string leaf(int unit) {
  return "<</Type/Page/MediaBox[0 0 10 20]/UserUnit " + std::to_string(unit) + ">>";
}

TEST(WorkerPageTree, IsReadInPdfiumsOrderWhateverItsCountsSay) {
  WorkerClient worker;
  const Received reply =
      worker.open(file_of_tree({"<</Type/Pages/Count 2/Kids[3 0 R 4 0 R " + leaf(3) + " 5 0 R]>>",
                                "<</Type/Pages/Count 7/Kids[]>>", "<</Count 1/Kids[5 0 R 6 0 R]>>",
                                leaf(1), leaf(2)}),
                  {.page_sizes = true});
  const std::vector<PageSize> sizes{{10, 20}, {20, 40}, {30, 60}, {10, 20}};
  EXPECT_TRUE(decode_page_sizes(std::as_bytes(std::span(reply.payload)), 4) == sizes);
}

TEST(WorkerPageTree, CountsABranchAmongPagesForAllThatItHolds) {
  const std::string pdf = file_of_tree({"<</Type/Pages/Count 3/Kids[3 0 R 4 0 R 3 0 R]>>", leaf(1),
                                        "<</Count 2/Kids[3 0 R 3 0 R]>>"});
  EXPECT_EQ(as<Opened>(WorkerClient().open(pdf)).page_count, 4);
}

TEST(WorkerPageTree, ThatHasLostABranchWarnsOnThePagesThatMoveUp) {
  for (const int count : {3, 4}) {
    WorkerClient worker;
    worker.open(file_of_tree(
        {"<</Type/Pages/Count " + std::to_string(count) + "/Kids[3 0 R 90 0 R 4 0 R]>>", leaf(1),
         leaf(1)}));
    EXPECT_FALSE(is_damaged(worker, small_picture, 0));
    EXPECT_EQ(is_damaged(worker, small_picture, 2), count == 4);
  }
}

TEST(WorkerPageTree, GivesThePagesThatALowCountHides) {
  const std::string whole = pdfs::numbered(3);
  const std::vector<std::string> encrypt{"--encrypt", "", "owner", "256", "--"};
  for (const std::string& pdf :
       {whole, "junk\n" + whole, rewritten(whole, encrypt), rewritten(whole, {"--linearize"}),
        rewritten(whole, {"--object-streams=generate", "--qdf"})}) {
    WorkerClient worker;
    worker.open(whole);
    const Pixels wanted = draw_pixels(worker, {.index = 2, .request = {.dpi = 72}});
    EXPECT_EQ(as<Opened>(worker.open(replaced(pdf, "/Count 3", "/Count 1"))).page_count, 3);
    const Pixels pixels = draw_pixels(worker, {.index = 2, .request = {.dpi = 72}});
    EXPECT_TRUE(pixels.bytes == wanted.bytes);
    EXPECT_TRUE(pixels.warnings == Warnings{});
  }
}

TEST(WorkerPageTree, OutlivesTheParsersForgetting) {
  std::vector<PageSpec> pages(1200);
  pages.back() = {.content = "/X Do", .keys = "/UserUnit 2"};
  WorkerClient worker;
  worker.open(make_pdf(pages));
  const auto last = as<PageDone>(worker.page({.index = 1199, .request = text_alone}));
  EXPECT_TRUE(last.size == (PageSize{1224, 1584}));
  EXPECT_TRUE(last.warnings == Warning::damaged_content);
  EXPECT_FALSE(is_damaged(worker, text_alone, 3));
}

TEST(WorkerUserUnit, ScalesPixelsBoxesAndLimits) {
  const auto file = [](const std::string& unit) {
    return make_pdf({{.content = show_text("Wide"),
                      .keys = "/Rotate 90/Annots[<</Subtype/Link/Rect[10 20 30 40]/Border[0 0 0]"
                              "/A<</S/URI/URI(a:b)>>>>]/UserUnit " +
                              unit}});
  };
  WorkerClient worker;
  const auto content = [&] {
    const Received reply =
        worker.page({.request = {.image = false, .parts = pdf::Part::words | pdf::Part::links}});
    return reply.content;
  };
  worker.open(file("-1"));
  const pdf::PageContent plain = content();
  const Pixels wanted = draw_pixels(worker, {.request = {.dpi = 90}});
  worker.open(file("2.5"));
  const pdf::PageContent scaled = content();
  EXPECT_EQ(scaled.size, (pdf::PageSize{1980, 1530}));
  EXPECT_NEAR(scaled.words->at(0).box.x1, 2.5 * plain.words->at(0).box.x1, 0.1);
  EXPECT_NEAR(scaled.links->at(0).box.y1, 2.5 * plain.links->at(0).box.y1, 0.1);
  EXPECT_TRUE(draw_pixels(worker, {.request = {.dpi = 36}}).bytes == wanted.bytes);
  worker.open(file("75000"));
  EXPECT_EQ(failure_of(worker.page({.request = {.dpi = 72}})), Code::too_large);
}

// A CMS envelope with no signer. Lengths are indefinite, but for those of the pieces.
std::string enveloped(const std::string& data, std::size_t piece) {
  const std::string type = "\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07";
  std::string out =
      "\x30\x80" + type + "\2\xA0\x80\x30\x80\2\1\1\x31\0\x30\x80"s + type + "\1\xA0\x80\x24\x80";
  for (std::size_t at = 0; at < data.size(); at += piece) {
    const std::string part = data.substr(at, piece);
    out.append(
        {'\4', '\x82', static_cast<char>(part.size() >> 8U), static_cast<char>(part.size())});
    out += part;
  }
  return out + std::string(6, '\0') + "\x31\0"s + std::string(6, '\0');
}

TEST(WorkerFiles, AreFoundInEnvelopesAndBeforeAppendedData) {
  const std::string whole = pdfs::numbered(2);
  const Pixels wanted = draw_first_page(whole);
  std::string page;
  while (page.size() < 20'000) page += "<p>An object of art</p>\n";
  for (const std::string& pdf : {enveloped(whole, 7), enveloped(whole, 60'000),
                                 enveloped(enveloped(whole, 100), 33), whole + page}) {
    const Pixels pixels = draw_first_page(pdf);
    EXPECT_TRUE(pixels.bytes == wanted.bytes);
    EXPECT_TRUE(pixels.warnings == Warnings{});
  }
  EXPECT_TRUE(draw_first_page(whole + "9 0 obj\n<</Length 90000>>stream\n" + page).warnings ==
              Warning::truncated_file);
}

TEST(WorkerFiles, WithNoiseAnywhereNeverEndTheWorker) {
  EachKind file(false);
  file.add_page("/Masked Do/Outer Do BT/Own 9 Tf(a)Tj ET");
  const std::string whole =
      rewritten(file.pdf.bytes(), {"--object-streams=generate", "--static-id"});
  std::minstd_rand random(1);
  WorkerClient worker;
  for (int round = 0; round < 200; ++round) {
    std::string pdf = round % 2 == 0 ? whole : enveloped(whole, 200);
    pdf.resize(pdf.size() - random() % 200);
    for (int change = 0; change < 3; ++change)
      pdf[random() % pdf.size()] = static_cast<char>(random());
    auto failure = failure_of(worker.open(pdf));
    if (!failure) failure = failure_of(worker.page({.request = small_picture}));
    ASSERT_TRUE(!failure || failure == Code::damaged || failure == Code::not_pdf) << round;
  }
}

TEST(WorkerFiles, WithObjectStreamsAreReadWithoutTheirTable) {
  const std::string whole = rewritten(pdfs::numbered(2), {"--object-streams=generate"});
  const Pixels pixels = draw_first_page(whole.substr(0, whole.rfind("/XRef")));
  EXPECT_TRUE(pixels.bytes == draw_first_page(whole).bytes);
  EXPECT_TRUE(pixels.warnings == Warning::truncated_file);
}

TEST(WorkerFiles, WithOneHugeObjectStreamAreReadInLittleMemory) {
  std::vector<std::string> members{"<</Type/Catalog/Pages 2 0 R>>", "<</Count 1/Kids[3 0 R]>>",
                                   leaf(2)};
  std::string numbers = "[";
  while (numbers.size() < 200) numbers += "1 ";
  members.resize(12'000, numbers + "]");  // Parsed, they take 200 MB.
  std::string list;
  std::string data;
  std::string rows;
  const auto add_row = [&](char type, std::size_t place, std::size_t index) {
    rows += type;
    for (const std::size_t value : {place, index}) {
      rows.append({static_cast<char>(value >> 8U), static_cast<char>(value)});
    }
  };
  add_row(0, 0, 0);
  for (std::size_t index = 0; index < members.size(); ++index) {
    list.append(std::to_string(index + 1))
        .append(" ")
        .append(std::to_string(data.size()))
        .append(" ");
    data += members[index];
    add_row(2, 12'001, index);
  }
  std::string pdf = "%PDF-1.7\n";
  add_row(1, pdf.size(), 0);
  pdf += "12001 0 obj<</Type/ObjStm/N 12000/First " + std::to_string(list.size()) + "/Length " +
         std::to_string(list.size() + data.size()) + ">>stream\n" + list + data +
         "\nendstream endobj\n";
  pdf += "12002 0 obj<</Type/XRef/Size 12002/W[1 2 2]/Root 1 0 R/Length " +
         std::to_string(rows.size()) + ">>stream\n" + rows + "\nendstream endobj\nstartxref\n" +
         std::to_string(pdf.size()) + "\n%%EOF\n";
  WorkerClient worker;
  worker.open(pdf);
  const auto page = as<PageDone>(worker.page({.request = text_alone}));
  EXPECT_TRUE(page.size == (PageSize{20, 40}));
  EXPECT_TRUE(page.warnings == Warnings{});
  if (SPOOL_TEST_LIMITS_MEMORY) {
    EXPECT_LT(page.usage.resident_bytes, 100U << 20U);
  }
}

TEST(WorkerFiles, AreParsedWhateverEncodingTheirPasswordHas) {
  const std::string plain = make_pdf({{.keys = "/UserUnit 2"}});
  for (const std::string bits : {"128", "256"}) {
    std::vector<std::string> options{"--password-mode=unicode", "--encrypt", "päss", "owner", bits};
    if (bits == "128") options.emplace_back("--use-aes=y");
    options.emplace_back("--");
    const std::string pdf = rewritten(plain, options);
    for (const char* password : {"päss", "p\xE4ss"}) {
      WorkerClient worker;
      as<Opened>(worker.open(pdf, {.passwords = {password}}));
      EXPECT_TRUE(as<PageDone>(worker.page({.request = text_alone})).size == (PageSize{1224, 1584}))
          << bits;
    }
  }
}

TEST(WorkerFiles, ThatNeedRenderingAreXfa) {
  for (const std::string value : {"true", "false"}) {
    PdfBuilder pdf;
    pdf.add_page({});
    pdf.add_to_catalog("/NeedsRendering " + value);
    EXPECT_EQ(draw_first_page(pdf.bytes()).warnings.contains(Warning::xfa), value == "true");
  }
}

TEST(WorkerMetadata, ComesFromXmpWhereInfoHasNone) {
  const std::string packet = R"(<?xpacket begin=""?><x:xmpmeta xmlns:x="adobe:ns:meta/">
    <r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>
    <r:Description xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:p="http://ns.adobe.com/pdf/1.3/"
      xmlns:a="http://ns.adobe.com/xap/1.0/" p:Keywords = "a > b" p:Producer="XMP's">
    <a:Placed><r:Description><d:description>Of a picture</d:description></r:Description></a:Placed>
    <!-- <d:title>No</d:title> --><a:CreateDate>2024-03-09T14:05:00.5-01:30</a:CreateDate>
    <d:title><r:Alt><r:li xml:lang="de">Ebbe</r:li>
      <r:li xml:lang="x-default">Ebb &amp; &#x6F6E;<![CDATA[ <1>]]></r:li></r:Alt></d:title>
    <d:creator><r:Seq><r:li>Åsa</r:li><r:li/><r:li>Bo</r:li></r:Seq></d:creator>
    </r:Description></r:RDF></x:xmpmeta>)";
  PdfBuilder pdf;
  pdf.add_page({});
  pdf.set_info("/Producer(Info's)");
  pdf.add_to_catalog("/Metadata " + add_deflated(pdf, packet, false));
  const Metadata found = as<Opened>(WorkerClient().open(pdf.bytes())).metadata;
  EXPECT_EQ(found.title, "Ebb & 潮 <1>");
  EXPECT_EQ(found.author, "Åsa; Bo");
  EXPECT_EQ(found.subject, "");
  EXPECT_EQ(found.keywords, "a > b");
  EXPECT_EQ(found.producer, "Info's");
  EXPECT_EQ(found.creation_date, "D:20240309140500-01'30'");
}

TEST(WorkerMetadata, MayBeInUtf16) {
  const std::u16string_view packet =
      u"\uFEFF<RDF xmlns='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
      u"<Description xmlns:d='http://purl.org/dc/elements/1.1/' d:title='潮𝄞'/></RDF>";
  for (const unsigned first : {0U, 8U}) {
    std::string bytes;
    for (const char16_t unit : packet) {
      bytes.append({static_cast<char>(unit >> first), static_cast<char>(unit >> (8 - first))});
    }
    PdfBuilder pdf;
    pdf.add_page({});
    pdf.add_to_catalog("/Metadata " + pdf.add_stream(bytes));
    EXPECT_EQ(as<Opened>(WorkerClient().open(pdf.bytes())).metadata.title, "潮𝄞");
  }
}

TEST(WorkerImages, AJpegWithoutItsHeightIsMendedUnderOtherFiltersAndInObjectStreams) {
  WorkerClient worker;
  worker.open(pdfs::quadrants());
  const std::string sound = worker.page({.request = {.dpi = 9, .format = Format::jpeg}}).payload;
  const auto file = [](const std::string& jpeg) {
    PdfBuilder pdf;
    for (int page = 0; page < 9; ++page) {
      const std::string image =
          pdf.add_stream(stored(jpeg),
                         "/Subtype/Image/Width 77/ColorSpace/DeviceRGB/BitsPerComponent 8"
                         "/Filter[/FlateDecode/DCTDecode]/Height " +
                             pdf.add_object("99"));
      pdf.add_page(
          {.content = "600 0 0 700 0 0 cm/X Do", .resources = "/XObject<</X " + image + ">>"});
    }
    return pdf.bytes();
  };
  const Pixels wanted = draw_first_page(file(sound));
  ASSERT_FALSE(wanted.blank());
  const std::string plain =
      file(std::string(sound).replace(sound.find("\xFF\xC0") + 5, 2, 2, '\0'));
  for (const std::string& pdf :
       {plain, rewritten(plain, {"--stream-data=preserve", "--object-streams=generate"}),
        replaced(plain, "startxref\n", "startxref\n1")}) {
    worker.open(pdf);
    for (const int index : {0, 1, 2, 8, 7, 4, 0}) {
      const Pixels pixels = draw_pixels(worker, {.index = index, .request = {.dpi = 72}});
      EXPECT_TRUE(pixels.bytes == wanted.bytes) << index;
      EXPECT_TRUE(pixels.warnings == Warnings{}) << index;
    }
  }
}

}  // namespace
}  // namespace spool::test
