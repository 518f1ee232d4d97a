#include "pdf/source/input_table.hpp"

#include <iterator>

#include "base/assert.hpp"

namespace spool::pdf::detail {

void InputTable::put(protocol::DocumentId document, Input input) {
  entries_[document].input = std::move(input);
}

void InputTable::erase(protocol::DocumentId document) {
  const auto found = entries_.find(document);
  if (found == entries_.end()) return;
  if (found->second.place) recent_.erase(*found->second.place);
  entries_.erase(found);
}

Input& InputTable::use(protocol::DocumentId document) {
  SPOOL_ASSERT(entries_.contains(document));
  Entry& entry = entries_.at(document);
  if (entry.place) {
    recent_.splice(recent_.end(), recent_, *entry.place);
  } else {
    entry.place = recent_.insert(recent_.end(), document);
    release_surplus();
  }
  return entry.input;
}

// The newest input is never asked, since its caller is about to use it.
void InputTable::release_surplus() {
  auto place = recent_.begin();
  while (recent_.size() > max_descriptors_ && std::next(place) != recent_.end()) {
    Entry& entry = entries_.at(*place);
    const Input::Release release = entry.input.release_descriptor(readers_.is_in_use(*place));
    if (release == Input::Release::detached) readers_.close(*place);
    // A stream's descriptor is not counted: nothing can be done about it until it has been read.
    if (release == Input::Release::kept && !entry.input.is_stream()) {
      ++place;
    } else {
      entry.place.reset();
      place = recent_.erase(place);
    }
  }
}

}  // namespace spool::pdf::detail
