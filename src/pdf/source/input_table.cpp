#include "pdf/source/input_table.hpp"

#include <utility>

namespace spool::pdf::detail {

void InputTable::put(protocol::DocumentId document, Input input) {
  entries_[document].input = std::move(input);
}

void InputTable::erase(protocol::DocumentId document) {
  const auto found = entries_.find(document);
  if (found == entries_.end()) return;
  if (found->second.recent) recent_.erase(*found->second.recent);
  entries_.erase(found);
}

Input& InputTable::use(protocol::DocumentId document) {
  Entry& entry = entries_.at(document);
  if (entry.recent) recent_.erase(*entry.recent);
  entry.recent = recent_.insert(recent_.end(), &entry);
  if (recent_.size() > max_descriptors_) {
    recent_.front()->input.rest();
    recent_.front()->recent.reset();
    recent_.pop_front();
  }
  return entry.input;
}

}  // namespace spool::pdf::detail
