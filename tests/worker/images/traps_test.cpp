// Each reason to leave an image to PDFium, beside a page that lacks only that reason.

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "support/pdf_builder.hpp"
#include "worker/draw/draw.hpp"
#include "worker/file/failure.hpp"
#include "worker/images/comparison.hpp"
#include "worker/images/kernels.hpp"
#include "worker/images/pictures.hpp"

namespace spool::test {
namespace {

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

class Trap : public testing::Test {
 protected:
  static constexpr const char* draw_it = " q 50 0 0 50 5 5 cm /X Do Q ";

  void SetUp() override {
    if (worker::images::kernels() == nullptr) GTEST_SKIP() << "this processor has no vectors";
    start_.add_to_catalog("/OCProperties<</OCGs[" + shown_ + " " + hidden_ + "]/D<</OFF[" +
                          hidden_ + "]>>>>");
  }

  // /X is the image, and /Form draws it.
  std::string pdf_of(const TestImage& image, PageSpec page = {draw_it},
                     const std::string& form_keys = {}) {
    PdfBuilder pdf = start_;
    const std::string x = "/X " + pdf.add_stream(image.data, image.keys);
    const std::string form = pdf.add_stream(
        draw_it, "/Subtype/Form/BBox[0 0 60 60]/Resources<</XObject<<" + x + ">>>>" + form_keys);
    page.width = page.height = 60;
    page.resources +=
        "/XObject<<" + x + "/Form " + form + ">>/Properties<</Shown " + shown_ + "/Hidden " +
        hidden_ +
        ">>/ExtGState<</Half<</ca .5>>/Multiply<</BM/Multiply>>/Same<</TR/Identity>>"
        "/Squared<</TR<</FunctionType 2/Domain[0 1]/N 2>>>>/Masked<</SMask<</S/Luminosity/G " +
        form + ">>>>>>";
    pdf.add_page(page);
    return pdf.bytes();
  }

  // How many images spool drew, after a check that the result is PDFium's.
  std::size_t taken_in(const std::string& pdf, const View& view = {},
                       Comparison::Use use = Comparison::Use::wherever_possible) {
    const auto outcome = Comparison(folder_.write("trap.pdf", pdf), use).compare(0, view);
    EXPECT_TRUE(outcome.same);
    return outcome.taken;
  }
  std::size_t taken(const TestImage& image) { return taken_in(pdf_of(image)); }
  std::size_t taken_with(TestImage image, const std::string& keys) {
    image.keys += keys;
    return taken(image);
  }
  std::size_t taken_after(const std::string& state) {
    return taken_in(pdf_of(jpeg_, {state + draw_it}));
  }

  ScratchDir folder_;
  std::mt19937 random_{1};
  PdfBuilder start_;
  const std::string shown_ = start_.add_object("<</Type/OCG/Name(a)>>");
  const std::string hidden_ = start_.add_object("<</Type/OCG/Name(b)>>");
  const TestImage jpeg_ = jpeg_image(70, 90, {}, random_);
  const TestImage gray_ = flate_image(70, 90, 8, "/ColorSpace/DeviceGray", random_);
  const TestImage fax_ = fax_image(70, 90, "", random_);
  const TestImage jbig2_ = jbig2_image(70, 90, false, random_);
};

TEST_F(Trap, AHoleInTheImagesDictionary) {
  EXPECT_EQ(taken_with(jpeg_, std::string(64, ' ')), 1);
  EXPECT_EQ(taken_with(jpeg_, std::string(64, '\0')), 0);
}

TEST_F(Trap, Masks) {
  const std::string soft = start_.add_stream(gray_.data, gray_.keys);
  const std::string stencil = as_stencil(fax_).keys;
  const std::string hard = start_.add_stream(fax_.data, stencil);
  EXPECT_EQ(taken_with(jpeg_, "/Intent/Perceptual/ImageMask false/Name(a\\)b)"), 1);
  EXPECT_EQ(taken_with(jpeg_, "/SMask " + soft), 1);
  EXPECT_EQ(taken_in(pdf_of({jpeg_.keys + "/SMask " + soft, jpeg_.data}), {.transparent = true}),
            0);
  const TestImage gray_jpeg = jpeg_image(70, 90, {.channels = 1}, random_);
  const std::vector<TestImage> odd_masks{{gray_.keys + "/Matte[0 0 0]", gray_.data},
                                         {gray_.keys, gray_.data.substr(0, gray_.data.size() / 2)},
                                         {fax_.keys, fax_.data.substr(0, fax_.data.size() / 2)},
                                         {stencil, fax_.data},
                                         {gray_.keys + "/Mask[0 100]", gray_.data},
                                         {gray_jpeg.keys + "/BitsPerComponent 1", gray_jpeg.data},
                                         {fax_.keys + "/BitsPerComponent 8/Decode[1 0]", fax_.data},
                                         flate_image(70, 90, 24, "/ColorSpace/DeviceRGB", random_)};
  const std::string predictor = start_.add_object("<</Predictor 2/Columns 70>>");
  for (const TestImage& mask : {gray_jpeg,
                                wrapped(gray_jpeg),
                                wrapped(gray_),
                                {gray_.keys + "/Decode[1 0]", gray_.data},
                                {gray_.keys + "/Decode[0 .5]", gray_.data},
                                {gray_.keys + "/Height 80", gray_.data},
                                {gray_.keys + "/DecodeParms " + predictor, gray_.data}}) {
    EXPECT_EQ(taken_with(jpeg_, "/SMask " + start_.add_stream(mask.data, mask.keys)), 1);
  }
  for (const TestImage& mask : odd_masks) {
    EXPECT_EQ(taken_with(jpeg_, "/SMask " + start_.add_stream(mask.data, mask.keys)), 0)
        << mask.keys;
  }
  // PDFium decodes a JBIG2 mask of two regions for us.
  const std::string regions =
      start_.add_stream(jbig2_.data + jbig2_.data.substr(30), jbig2_.keys + "/Decode[1 0]");
  EXPECT_EQ(taken_with(jpeg_, "/SMask " + regions), 1);
  EXPECT_EQ(taken_with(jpeg_, "/SMask 999 0 R"), 1);
  EXPECT_EQ(taken({jpeg_.keys + "/SMask " + soft, jpeg_.data.substr(0, 900)}), 0);
  EXPECT_EQ(taken_with(jpeg_, "/Mask " + hard), 1);
  // PDFium decodes these for us, and makes up the lower half.
  const TestImage half = wrapped({stencil, fax_.data.substr(0, fax_.data.size() / 2)});
  for (const char* decode : {"", "/Decode[1 0]"}) {
    EXPECT_EQ(taken_with(jpeg_, "/Mask " + start_.add_stream(half.data, half.keys + decode)), 1);
  }
  EXPECT_EQ(taken_with(jpeg_, "/Mask " + soft), 0);
  EXPECT_EQ(taken({stencil + "/Mask " + hard, fax_.data}), 0);
  EXPECT_EQ(taken_with(gray_, "/Mask[0 128]"), 0);
}

TEST_F(Trap, Stencils) {
  const TestImage stencil = as_stencil(fax_);
  const auto painted = [&](const std::string& content) {
    return taken_in(pdf_of(
        stencil,
        {.content = ".5 g 0 0 30 60 re f " + content,
         .resources =
             "/Pattern<</P<</PatternType 2/Shading<</ShadingType 2/ColorSpace/DeviceGray/Coords[0 "
             "0 60 0]/Function<</FunctionType 2/Domain[0 1]/N 1>>>>>>>>"
             "/ColorSpace<</None[/Separation/None/DeviceGray<</FunctionType 2/Domain[0 1]/N "
             "1>>]>>"}));
  };
  const std::string it = draw_it;
  EXPECT_EQ(taken_with(fax_, "/ImageMask true"), 1);
  EXPECT_EQ(painted("0 g" + it), 1);
  EXPECT_EQ(painted(".1 .7 .2 .1 k" + it), 1);
  EXPECT_EQ(painted("0 g /Form Do"), 1);
  painted("1 0 0 rg /Form Do");  // Builds of PDFium differ in whether they tell its colour.
  EXPECT_EQ(painted("/Pattern cs /P scn" + it), 0);
  EXPECT_EQ(painted("/None cs 1 scn" + it), 0);
  EXPECT_EQ(painted("/Squared gs" + it), 0);
  EXPECT_EQ(taken_in(pdf_of(stencil), {.transparent = true}), 0);
  EXPECT_EQ(taken({stencil.keys, stencil.data.substr(0, stencil.data.size() / 2)}), 0);
}

TEST_F(Trap, Flate) {
  // Several times as much as is inflated at once.
  for (const int bits : {1, 8, 24}) {
    const std::string space = bits == 24 ? "/ColorSpace/DeviceRGB" : "/ColorSpace/DeviceGray";
    EXPECT_EQ(taken(filtered_image(7000 / bits, 900, bits, space, random_)), 1) << bits;
  }
  const auto& [keys, data] = gray_;
  EXPECT_EQ(taken({keys, data.substr(0, data.size() - 4)}), 1);
  EXPECT_EQ(taken({keys, data.substr(0, data.size() - 4) + "oops"}), 0);
  EXPECT_EQ(taken({keys, "\x88\x1C" + data.substr(2)}), 0);
  EXPECT_EQ(taken({replaced(keys, "Height 90", "Height 91"), data}), 0);
  EXPECT_EQ(taken({keys + "/DecodeParms<</Predictor 15/Columns 70>>",
                   deflated(std::string(std::size_t{71} * 90, '\5'))}),
            0);
  // PDFium decodes this for us.
  EXPECT_EQ(taken_with(filtered_image(35, 180, 8, "/ColorSpace/DeviceGray", random_),
                       "/Width 70/Height 90"),
            1);
}

TEST_F(Trap, OddDictionaries) {
  const std::string yes = start_.add_object("true");
  EXPECT_EQ(taken(gray_), 1);
  EXPECT_EQ(taken_with(gray_, "/Unheard 1"), 1);
  EXPECT_EQ(taken_with(gray_, "/SMaskInData 1"), 0);
  EXPECT_EQ(taken_with(gray_, "/M#61sk[0 128]"), 0);
  EXPECT_EQ(taken_with(gray_, "/Interpolate " + yes), 1);
  EXPECT_EQ(taken_with(fax_, "/Decode[0 1]/Decode[1 0]"), 1);
  EXPECT_EQ(taken({"/Mask[0 128]\n% 9 0 obj <<\n" + gray_.keys, gray_.data}), 0);
  EXPECT_EQ(taken({"/Mask[0 128]\n9 0 obj <<\n" + gray_.keys, gray_.data}), 0);
}

TEST_F(Trap, InlineImages) {
  const std::string bytes = blotches(8, 8, 1, random_);
  const TestImage same_bytes{image_keys(8, 8) + "/ColorSpace/DeviceGray/BitsPerComponent 8", bytes};
  EXPECT_EQ(taken_in(pdf_of(same_bytes,
                            {std::string(draw_it) +
                             "20 0 0 20 9 9 cm BI/W 8/H 8/CS/G/BPC 8/D[1 0] ID " + bytes + " EI"})),
            1);
}

TEST_F(Trap, GraphicsStates) {
  EXPECT_EQ(taken_after("/Same gs"), 1);
  EXPECT_EQ(taken_after("q /Squared gs Q"), 1);
  EXPECT_EQ(taken_after("/Squared gs /Same gs"), 1);
  for (const char* state : {"/Half gs", "/Multiply gs", "/Squared gs", "/Masked gs"}) {
    EXPECT_EQ(taken_after(state), 0) << state;
    EXPECT_EQ(taken_in(pdf_of(jpeg_, {state + std::string(" /Form Do")})), 0) << state;
  }
}

TEST_F(Trap, Layers) {
  EXPECT_EQ(taken_after("/OC/Shown BDC"), 1);
  EXPECT_EQ(taken_after("/OC/Hidden BDC"), 0);
  EXPECT_EQ(taken_after("/OC/Hidden BDC /Span BMC EMC"), 0);
  EXPECT_EQ(taken_after("/OC/Hidden BDC /Span<</MCID 1>>BDC EMC EMC"), 1);
  EXPECT_EQ(taken_with(jpeg_, "/OC<</Type/OCMD/OCGs[" + shown_ + "]>>"), 1);
  EXPECT_EQ(taken_with(jpeg_, "/OC<</Type/OCMD/P/AllOff/OCGs " + shown_ + ">>"), 0);
  EXPECT_EQ(taken_with(jpeg_, "/OC<</Type/OCG/Usage<</View<</ViewState/OFF>>>>>>"), 0);
  EXPECT_EQ(taken_with(jpeg_, "/OC " + shown_), 1);
  EXPECT_EQ(taken_with(jpeg_, "/OC " + hidden_), 0);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {"/Form Do"}, "/OC " + shown_)), 1);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {"/Form Do"}, "/OC " + hidden_)), 0);
}

TEST_F(Trap, ClipsAndAngles) {
  EXPECT_EQ(taken_after("9.5 9.5 30 30 re W n"), 1);
  EXPECT_EQ(taken_after("9.5 9.5 m 40 9.5 l 40 40 l 9.5 40 l h W n"), 1);
  EXPECT_EQ(taken_after("9.5 9.5 m 40 9.5 l 40 40 l 9.5 40 l W n"), 0);
  EXPECT_EQ(taken_after("9 9 m 50 9 l 30 50 l W n"), 0);
  EXPECT_EQ(taken_after("9 9 m 50 9 l 50 50 l 9.01 50 l W n"), 0);
  EXPECT_EQ(taken_after("9 9 m 9 50 50 50 50 9 c W n"), 0);
  EXPECT_EQ(taken_after("9 9 10 10 re 30 30 10 10 re W n"), 0);
  EXPECT_EQ(taken_after("9 9 2 30 re W n"), 0);
  EXPECT_EQ(taken_after("BT 3 Tr /F 50 Tf 9 9 Td (M) Tj ET"), 1);
  EXPECT_EQ(taken_after("BT 7 Tr /F 50 Tf 9 9 Td (M) Tj ET"), 0);
  EXPECT_EQ(taken_after("1 .009 0 1 0 0 cm"), 1);
  EXPECT_EQ(taken_after("1 .011 0 1 0 0 cm"), 0);
}

TEST_F(Trap, Blending) {
  const std::string isolated = "/Group<</S/Transparency/I true>>";
  const std::string blend = " q /Multiply gs 1 0 0 rg 0 0 40 40 re f Q ";
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {.content = blend + draw_it, .keys = isolated})), 1);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {.content = draw_it + blend, .keys = isolated})), 0);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {draw_it + replaced(blend, "Multiply", "Half")})), 1);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {draw_it + replaced(blend, "Multiply", "Masked")})), 0);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {"/Form Do"}, isolated)), 0);
  const auto annotated = [&](const std::string& keys) {
    return pdf_of(jpeg_, {.content = draw_it,
                          .keys = isolated + "/Annots[<</Rect[9 9 40 40]" + keys + ">>]"});
  };
  const std::string highlight = "/Subtype/Highlight/C[1 1 0]/QuadPoints[9 40 40 40 9 9 40 9]";
  EXPECT_EQ(taken_in(annotated("/Subtype/Link")), 1);
  EXPECT_EQ(taken_in(annotated(highlight)), 0);
  EXPECT_EQ(taken_in(annotated(highlight), {.annotations = false}), 1);
}

TEST_F(Trap, ColourSpaces) {
  const auto with_spaces = [&](const TestImage& image, const std::string& spaces) {
    return taken_in(
        pdf_of(image, {.content = draw_it, .resources = "/ColorSpace<<" + spaces + ">>"}));
  };
  const std::string lab = "[/Lab<</WhitePoint[1 1 1]>>]";
  const std::string ink = "[/Separation/Ink/DeviceGray<</FunctionType 2/Domain[0 1]/N 2>>]";
  EXPECT_EQ(with_spaces(jpeg_, "/Other" + lab), 1);
  EXPECT_EQ(with_spaces(jpeg_, "/DefaultRGB" + lab), 0);
  EXPECT_EQ(with_spaces(fax_, "/DefaultGray" + ink), 0);
  EXPECT_EQ(with_spaces({replaced(jpeg_.keys, "/DeviceRGB", "/Own"), jpeg_.data}, "/Own" + lab), 0);
  EXPECT_EQ(taken({replaced(gray_.keys, "/DeviceGray", ink), gray_.data}), 0);
  EXPECT_EQ(taken(flate_image(70, 90, 1, "/ColorSpace/DeviceGray/Decode[.2 .9]", random_)), 1);
  EXPECT_EQ(
      taken(flate_image(70, 90, 1, "/ColorSpace[/Indexed/DeviceRGB 1<C01020 1020F0>]", random_)),
      1);
  const std::string table =
      start_.add_stream(deflated(blotches(256, 1, 4, random_)), "/Filter/FlateDecode");
  EXPECT_EQ(taken_with(gray_, "/ColorSpace[/Indexed/DeviceCMYK 255 " + table + "]"), 1);
  EXPECT_EQ(taken_with(gray_, "/ColorSpace[/Indexed/Absent 255 " + table + "]"), 0);
  EXPECT_EQ(taken_with(fax_, "/ColorSpace[/ICCBased " + start_.add_stream("none", "/N 1") + "]"),
            1);
}

TEST_F(Trap, Profiles) {
  const std::string space =
      "/ColorSpace[/ICCBased " + start_.add_stream(odd_profile(), "/N 3") + "]";
  const std::string keys = image_keys(640, 480) + "/Filter/FlateDecode/BitsPerComponent 8" + space;
  // PDFium decodes the last for us.
  for (const unsigned colours : {1U, 8000U, 9000U}) {
    std::string samples;
    for (unsigned pixel = 0; pixel < 640 * 480; ++pixel) {
      const unsigned sample =
          colours == 1 ? pixel / 99 % 256 * 0x010101 : pixel / 7 % colours * 1861;
      samples.append(reinterpret_cast<const char*>(&sample), 3);
    }
    EXPECT_EQ(taken_in(pdf_of({keys, deflated(samples)}), {{.dpi = 300}}), 1) << colours;
  }
}

TEST_F(Trap, JpegsThatPdfiumMustDecode) {
  // Where PDFium might decode them at half size, its call for the pixels does not serve.
  const TestImage large = jpeg_image(128, 128, {}, random_);
  EXPECT_EQ(taken(large), 1);
  for (const char* keys :
       {"/Decode[1 0 1 0 1 0]", "/Decode[0 1]", "/DecodeParms<</ColorTransform 0>>"}) {
    EXPECT_EQ(taken_with(jpeg_, keys), 1) << keys;
    EXPECT_EQ(taken_with(large, keys), 0) << keys;
  }
  std::string profile(3144, ' ');
  profile.replace(16, 4, "RGB ").replace(400, 17, "sRGB IEC61966-2.1");
  const auto with_profile = [&](const std::string& bytes) {
    const std::string space = "[/ICCBased " + start_.add_stream(bytes, "/N 3") + "]";
    return taken({replaced(large.keys, "/DeviceRGB", space), large.data});
  };
  EXPECT_EQ(with_profile(profile), 1);
  EXPECT_EQ(with_profile(profile + ' '), 0);
}

TEST_F(Trap, AJpegThatAPatternDrawsToo) {
  const TestImage large = jpeg_image(96, 96, {}, random_);
  const std::string x = "/XObject<</X " + start_.add_stream(large.data, large.keys) + ">>";
  const std::string pattern = start_.add_stream(
      "9 0 0 9 0 0 cm /X Do",
      "/PatternType 1/PaintType 1/TilingType 1/BBox[0 0 9 9]/XStep 9/YStep 9/Resources<<" + x +
          ">>");
  const std::string resources = x + "/Pattern<</P " + pattern + ">>";
  for (const char* more : {"", "/Pattern cs /P scn 0 0 40 40 re f"}) {
    start_.add_page({draw_it + std::string(more), 60, 60, "", resources});
  }
  Comparison file(folder_.write("pattern.pdf", start_.bytes()));
  EXPECT_EQ(file.compare(0).taken, 1);
  const auto [taken, same] = file.compare(1);
  EXPECT_TRUE(same);
  EXPECT_EQ(taken, 0);
}

TEST_F(Trap, AHugeJpegIsSmoothedOnlyIfItStaysHuge) {
  // Just over 60 MB. PDFium decodes the first at an eighth of its size.
  for (const auto& [width, side] : {std::pair{4480, "2000"}, {4481, "14000"}}) {
    const std::string place = std::string(side) + " 0 0 " + side + " -900 -900 cm /X Do";
    EXPECT_EQ(taken_in(pdf_of(jpeg_image(width, 4480, {}, random_), {place})), 1) << width;
  }
}

TEST_F(Trap, ImagesThatWouldTakeMoreMemory) {
  const std::string padded = gray_.data + std::string(std::size_t{4} << 20U, ' ');
  EXPECT_EQ(taken_with(jpeg_, "/SMask " + start_.add_stream(padded, gray_.keys)), 0);
  // PDFium hands out three bytes for each colour from a palette.
  const auto shrunk = [&](const std::string& space) {
    return taken_in(pdf_of(wrapped(flate_image(1200, 1200, 8, "/ColorSpace" + space, random_))), {},
                    Comparison::Use::where_better);
  };
  EXPECT_EQ(shrunk("/DeviceGray"), 1);
  EXPECT_EQ(shrunk("[/Indexed/DeviceRGB 1<C01020 1020F0>]"), 0);
}

TEST_F(Trap, ImagesArePairedWithTheirOwnDictionaries) {
  // The data is the same, and a string and a comment look like operators.
  std::string names;
  for (const char* keys : {"/A", "/B/Mask[0 128]", "/C/Interpolate true"}) {
    names += std::string(keys, 2) + " " + start_.add_stream(gray_.data, gray_.keys + (keys + 2));
  }
  start_.add_page(
      {"BT /F 9 Tf (/C Do) Tj ET % /A Do\n 300 0 0 300 -99 -99 cm /B Do /Absent Do "
       "1 0 0 1 .4 0 cm /A Do 1 0 0 1 0 .4 cm /#43 Do",
       60, 60, "", "/XObject<<" + names + ">>"});
  EXPECT_EQ(taken_in(start_.bytes()), 2);
}

TEST_F(Trap, ManyPalettesAreFoundOnlyForLargeImages) {
  const auto taken_of_seven = [&](int side) {
    PdfBuilder pdf;
    std::string names;
    std::string content = "30 0 0 30 0 0 cm";
    for (const char digit : std::string("1234561")) {
      const std::string space = std::string("[/Indexed/DeviceRGB 1<C01020 1020F") + digit + ">]";
      const TestImage image = flate_image(side, side, 1, "/ColorSpace" + space, random_);
      const std::string name = "/X" + std::to_string(names.size());
      names.append(name).append(" ").append(pdf.add_stream(image.data, image.keys));
      content.append(" 1 0 0 1 .1 .1 cm ").append(name).append(" Do");
    }
    pdf.add_page({content, 60, 60, "", "/XObject<<" + names + ">>"});
    return taken_in(pdf.bytes());
  };
  EXPECT_EQ(taken_of_seven(50), 5);
  EXPECT_EQ(taken_of_seven(500), 7);
}

TEST_F(Trap, OnlyImagesThatDecodeToTheirEndAreKnownSound) {
  const auto is_known_sound = [&](const TestImage& image) {
    // The lower half is out of view.
    Comparison file(folder_.write("half.pdf", pdf_of(image, {"60 0 0 120 0 -60 cm /X Do"})));
    worker::LoadedPage page(file.document(), 0, protocol::Box::crop);
    std::vector<std::uint32_t> pixels(std::size_t{60} * 60);
    file.large_images().draw(page, {{reinterpret_cast<std::uint8_t*>(pixels.data()), 60, 60},
                                    {1, 0, 0, -1, 0, 60},
                                    true,
                                    [](bool) {},
                                    [] {}});
    EXPECT_EQ(file.large_images().taken(), 1);
    return page.images().at(0).known_sound;
  };
  for (TestImage image : {jpeg_, fax_}) {
    EXPECT_TRUE(is_known_sound(image));
    image.data.erase(image.data.size() * 5 / 6, image.data.size() / 8);
    EXPECT_FALSE(is_known_sound(image));
  }
}

TEST_F(Trap, FaultyJpegs) {
  const std::string& data = jpeg_.data;
  const std::string start = data.substr(0, data.size() * 2 / 3);
  EXPECT_EQ(taken({jpeg_.keys, data + "\r\n"}), 1);
  EXPECT_EQ(taken({jpeg_.keys, data + std::string(200, '\0')}), 1);
  taken({jpeg_.keys, data.substr(0, data.size() - 2) + "ab"});  // The warnings must be the same.
  EXPECT_EQ(taken({jpeg_.keys, start}), 0);
  EXPECT_EQ(taken({jpeg_.keys, start + "\xFF\xD9"}), 0);
  EXPECT_EQ(taken({jpeg_.keys, data.substr(0, data.size() - 2)}), 0);
  EXPECT_EQ(taken({replaced(jpeg_.keys, "Height 90", "Height 80"), data}), 0);
  EXPECT_EQ(taken({replaced(jpeg_.keys, "/DeviceRGB", "/DeviceGray"), data}), 0);
  EXPECT_EQ(taken(jpeg_image(70, 90, {.across = 4, .down = 1}, random_)), 0);
  TestImage unfinished = jpeg_image(70, 90, {.progressive = true}, random_);
  unfinished.data.replace(unfinished.data.rfind("\xFF\xDA"), std::string::npos, "\xFF\xD9");
  EXPECT_EQ(taken(unfinished), 0);
}

TEST_F(Trap, Faxes) {
  EXPECT_EQ(taken(fax_), 1);
  EXPECT_EQ(taken({fax_.keys, fax_.data.substr(0, fax_.data.size() / 2)}), 0);
  for (const char* columns : {"Columns 70/Rows 30", "Columns 70/EndOfLine true"}) {
    EXPECT_EQ(taken({replaced(fax_.keys, "Columns 70", columns), fax_.data}), 1) << columns;
  }
  // The data does not fit these keys, so PDFium draws it.
  EXPECT_EQ(taken({replaced(fax_.keys, "Columns 70", "Columns 72"), fax_.data}), 0);
  EXPECT_EQ(taken({replaced(fax_.keys, "K -1", "K 0"), fax_.data}), 0);
  // Three white and four black, and then 89 rows like that.
  const std::string aligned = replaced(fax_.keys, "K -1", "K -1/EncodedByteAlign true");
  EXPECT_EQ(taken({aligned, "\x30\xE0" + std::string(89, '\xE0')}), 1);
  EXPECT_EQ(taken({aligned, "\x30\xE1" + std::string(89, '\xE0')}), 0);
  EXPECT_EQ(taken({aligned, "\x30\xE1" + std::string(89, '\xFF')}), 1);
}

// PDFium could decode an image for us, but not an inverted one. So these count only if spool did.
TEST_F(Trap, Jbig2) {
  const auto decoded = [&](const TestImage& image) { return taken_with(image, "/Decode[1 0]"); };
  for (int round = 0; round < 40; ++round) {
    EXPECT_EQ(decoded(jbig2_image(1 + 7 * round, 40, round % 2 == 0, random_)), 1) << round;
  }
  const auto& [keys, data] = jbig2_;
  const std::string end_of_page("\0\0\0\2\x31\0\1\0\0\0\0", 11);
  EXPECT_EQ(decoded({keys, data + end_of_page}), 1);
  EXPECT_EQ(decoded({keys, data + data.substr(30)}), 0);
  EXPECT_EQ(decoded({keys, data.substr(0, data.size() - 1)}), 0);
  EXPECT_EQ(decoded({keys, std::string(data).replace(70, 2, "\xFF\xAC")}), 0);
  EXPECT_EQ(decoded({replaced(keys, "Height 90", "Height 80"), data}), 0);
  const std::string globals = "/DecodeParms<</JBIG2Globals " + start_.add_stream(data) + ">>";
  EXPECT_EQ(decoded({keys + globals, data}), 0);
  EXPECT_EQ(taken({keys, data + data.substr(30)}), 1);
  for (std::size_t bit = 0; bit < std::size_t{8} * 67; ++bit) {
    TestImage image = jbig2_;
    image.data[bit / 8] = static_cast<char>(image.data[bit / 8] ^ 1 << bit % 8);
    SCOPED_TRACE(bit);
    // PDFium would take long over a huge region.
    const bool huge = bit / 8 >= 41 && bit / 8 < 49 && (bit / 8 - 41) % 4 < 2;
    if (!huge) decoded(image);
  }
}

TEST_F(Trap, AnyDamagedByte) {
  const TestImage progressive = jpeg_image(40, 40, {.progressive = true}, random_);
  const TestImage group_3 = fax_image(70, 90, "/EndOfLine true", random_, {.k = 1});
  std::size_t still_taken = 0;
  for (int round = 0; round < 300; ++round) {
    TestImage image = *std::array{&fax_, &group_3, &jpeg_, &progressive, &gray_}[random_() % 5];
    image.data[random_() % image.data.size()] = static_cast<char>(random_());
    SCOPED_TRACE(round);
    still_taken += taken(image);
  }
  EXPECT_GT(still_taken, 30);
  EXPECT_LT(still_taken, 270);
}

TEST_F(Trap, AnyDamagedByteInJbig2Pixels) {
  for (int round = 0; round < 100; ++round) {
    TestImage image = jbig2_image(70, 30, round % 2 == 0, random_);
    image.data[67 + random_() % (image.data.size() - 67)] =
        static_cast<char>(round % 4 == 0 ? 0xFF : random_());
    SCOPED_TRACE(round);
    taken(image);
  }
}

TEST_F(Trap, FilesWithoutUsableTables) {
  EXPECT_EQ(taken_in(replaced(pdf_of(jpeg_), "startxref", "nothing")), 0);
}

TEST_F(Trap, TilesAndSmallImagesAndTheSwitch) {
  using Use = Comparison::Use;
  const std::string pdf = pdf_of(jpeg_);
  const View large{{.dpi = 1200}};
  EXPECT_EQ(taken_in(pdf, large, Use::where_better), 1);
  EXPECT_EQ(taken_in(pdf, large, Use::never), 0);
  EXPECT_EQ(taken_in(pdf, {}, Use::where_better), 0);
  EXPECT_EQ(taken_in(pdf_of(jpeg_, {std::string(draw_it) + draw_it}), large, Use::where_better), 0);
  EXPECT_EQ(taken_in(pdf, {{.region = protocol::Rect{9, 9, 50, 50}}}), 0);
}

TEST_F(Trap, PagesThatShareAnImage) {
  const std::string x = "/XObject<</X " + start_.add_stream(jpeg_.data, jpeg_.keys) + ">>";
  for (const char* state : {"", "/Half gs", ""}) {
    start_.add_page({state + std::string(draw_it), 60, 60, "", x});
  }
  Comparison file(folder_.write("shared.pdf", start_.bytes()));
  for (const int index : {0, 1, 2, 0}) {
    const auto [taken, same] = file.compare(index);
    EXPECT_TRUE(same);
    EXPECT_EQ(taken, index == 1 ? 0 : 1);
  }
}

TEST_F(Trap, ACancelledPageStopsBeforeAnImageIsExaminedOrDecoded) {
  Comparison file(folder_.write("page.pdf", pdf_of(wrapped(gray_))));
  worker::LoadedPage page(file.document(), 0, protocol::Box::crop);
  std::vector<std::uint32_t> pixels(std::size_t{60} * 60);
  const worker::pdfium::Matrix flip{1, 0, 0, -1, 0, 60};
  int polls = 0;
  file.large_images().draw(page, {{reinterpret_cast<std::uint8_t*>(pixels.data()), 60, 60},
                                  flip,
                                  true,
                                  [](bool) {},
                                  [&] { ++polls; }});
  EXPECT_EQ(polls, 2 + 3) << "three are for its 90 rows";
}

TEST_F(Trap, ACancelledPageCanBeDrawnAgain) {
  Comparison file(
      folder_.write("page.pdf", pdf_of(fax_image(70, 900, "", random_),
                                       {show_text("a", 0, 0) + draw_it + show_text("b", 20, 20)})));
  worker::LoadedPage page(file.document(), 0, protocol::Box::crop);
  const auto draw = [&](int polls, worker::LargeImages* large_images) {
    std::vector<std::uint32_t> pixels(std::size_t{60} * 60, 0xFFFFFFFF);
    protocol::Warnings warnings;
    worker::draw(page,
                 {.layout = lay_out(page.size(), {.dpi = 72}),
                  .cancelled = [&] { return --polls < 0; },
                  .large_images = large_images},
                 {reinterpret_cast<std::uint8_t*>(pixels.data()), 60, 60}, warnings);
    return pixels;
  };
  const auto wanted = draw(1000, nullptr);
  int polls = 0;
  for (; file.large_images().taken() == 0 && polls < 100; ++polls) {
    try {
      EXPECT_TRUE(draw(polls, &file.large_images()) == wanted);
    } catch (const worker::Failure&) {
      EXPECT_TRUE(draw(1000, nullptr) == wanted) << polls;
    }
  }
  EXPECT_EQ(file.large_images().taken(), 1);
  EXPECT_GT(polls, 900 / 32) << "it must stop within the image too";
}

}  // namespace
}  // namespace spool::test
