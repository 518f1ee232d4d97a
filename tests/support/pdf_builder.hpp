#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spool::test {

struct PageSpec {
  /// Page operators. /F is Helvetica, and /Half a graphics state that fills at 50% opacity.
  std::string content{};
  double width = 612;
  double height = 792;
  /// More entries for the page's dictionary, such as "/Rotate 90".
  std::string keys{};
  /// More entries for its resources, such as "/XObject<</X 7 0 R>>".
  std::string resources{};
  /// More entries for its fonts.
  std::string fonts{};
};

/// Writes small PDFs, uncompressed. The add calls return a reference to the object, as "7 0 R".
class PdfBuilder {
 public:
  std::string add_object(std::string body);
  std::string add_stream(std::string_view data, const std::string& keys = {});
  /// A Letter-sized form XObject, with the resources that PageSpec describes.
  std::string add_form(std::string_view content, const std::string& resources = {});
  std::string add_page(const PageSpec& page);

  /// More entries for the catalog.
  void add_to_catalog(const std::string& keys) { catalog_ += keys; }
  /// The entries of the Info dictionary, such as "/Title(Hello)".
  void set_info(const std::string& keys);

  std::string bytes() const;

 private:
  std::vector<std::string> objects_;  // From number 3: the catalog and the page tree come first.
  std::vector<std::string> pages_;
  std::string catalog_;
  std::string trailer_;
};

/// A document of just these pages.
std::string make_pdf(const std::vector<PageSpec>& pages);

/// Operators that write a line of Latin text in 24 pt Helvetica.
std::string show_text(std::string_view text, int x = 72, int y = 720);

}  // namespace spool::test
