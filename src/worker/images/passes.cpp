#include "worker/images/passes.hpp"

#include <map>
#include <utility>

#include "worker/images/decoding.hpp"

namespace spool::worker::images {
namespace {

// In bytes of the file. Drawing a soft mask takes three copies of its data.
constexpr std::size_t largest_mask = std::size_t{4} << 20U;

// Lets PDFium draw a page in parts. It leaves all objects on, since the page may be drawn again.
class Passes {
 public:
  Passes(const Outline& outline, const Sheet& sheet) : entries_(outline.entries), sheet_(sheet) {
    set_active(0, entries_.size(), false);
  }
  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;
  ~Passes() { set_active(0, entries_.size(), true); }

  void draw_up_to(std::size_t end) {
    const bool last = end == entries_.size();
    if (set_active(next_, end, true) || last) sheet_.draw_pass(last);
    set_active(next_, end, false);
    next_ = end;
  }

  void skip_one() { ++next_; }

 private:
  // Opened forms stay on. Returns whether there was anything else.
  bool set_active(std::size_t from, std::size_t to, bool active) noexcept {
    bool any = false;
    for (std::size_t at = from; at < to; ++at) {
      if (entries_[at].opened) continue;
      pdfium::FPDFPageObj_SetIsActive(entries_[at].object, active ? 1 : 0);
      any = true;
    }
    return any;
  }

  const std::vector<Outline::Entry>& entries_;
  const Sheet& sheet_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<pdfium::Object*> draw_in_passes(pdfium::Page* page, int page_index, const Sheet& sheet,
                                            const Outline& outline, Twin& twin,
                                            bool only_if_better) {
  const auto facts = twin.examine(
      page_index, outline, inverse_of(sheet.page_to_points) * sheet.page_to_pixels, sheet.poll);
  std::map<std::uint32_t, int> uses;
  for (const std::optional<Twin::Facts>& image : facts) {
    if (image) ++uses[image->tag];
  }
  Passes passes(outline, sheet);
  Scaler scaler;
  std::vector<pdfium::Object*> taken;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const std::optional<Twin::Facts>& found = facts[i];
    if (!found || (found->soft_mask && found->soft_mask->size > largest_mask)) continue;
    const Outline::Candidate& candidate = outline.candidates[i];
    passes.draw_up_to(candidate.entry);
    pdfium::Object* const object = outline.entries[candidate.entry].object;
    PlainImage image{page,
                     object,
                     candidate,
                     found->dictionary,
                     only_if_better,
                     uses[found->tag] > 1,
                     found->maybe_in_pattern};
    if (found->soft_mask) {
      image.soft_mask = {found->soft_mask->dictionary, twin.data_of(*found->soft_mask)};
    }
    if (!draw_image(std::move(image), sheet.bitmap, scaler, sheet.poll)) continue;
    passes.skip_one();
    taken.push_back(object);
  }
  passes.draw_up_to(outline.entries.size());
  return taken;
}

}  // namespace spool::worker::images
