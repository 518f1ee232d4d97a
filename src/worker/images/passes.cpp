#include "worker/images/passes.hpp"

#include "worker/images/decoding.hpp"

namespace spool::worker::images {
namespace {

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

std::vector<Taken> draw_in_passes(pdfium::Page* page, const Sheet& sheet, const Outline& outline,
                                  const std::vector<std::optional<Facts>>& facts,
                                  bool only_if_better) {
  Passes passes(outline, sheet);
  Scaler scaler;
  std::vector<Taken> taken;
  for (std::size_t i = 0; i < facts.size(); ++i) {
    const std::optional<Facts>& found = facts[i];
    if (!found) continue;
    const Outline::Candidate& candidate = outline.candidates[i];
    passes.draw_up_to(candidate.entry);
    const Drawn drawn = draw_image(
        {page, outline.entries[candidate.entry].object, candidate, *found, only_if_better},
        sheet.bitmap, scaler, sheet.poll);
    if (drawn == Drawn::no) continue;
    passes.skip_one();
    taken.push_back({candidate.ordinal, drawn == Drawn::and_found_sound});
  }
  passes.draw_up_to(outline.entries.size());
  return taken;
}

}  // namespace spool::worker::images
