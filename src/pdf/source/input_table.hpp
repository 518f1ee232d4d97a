#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>

#include "pdf/source/input.hpp"
#include "protocol/messages.hpp"

namespace spool::pdf::detail {

/// The inputs of all open documents, of which only the latest used keep a descriptor.
class InputTable {
 public:
  explicit InputTable(std::size_t max_descriptors) : max_descriptors_(max_descriptors) {}

  /// Adds or replaces.
  void put(protocol::DocumentId document, Input input);
  void erase(protocol::DocumentId document);
  /// An input that is about to be asked for its descriptor. Another may lose its own.
  Input& use(protocol::DocumentId document);

 private:
  struct Entry {
    Input input;
    std::optional<std::list<Entry*>::iterator> recent{};
  };

  std::size_t max_descriptors_;
  std::unordered_map<protocol::DocumentId, Entry> entries_;
  std::list<Entry*> recent_;  // Least recently used first.
};

}  // namespace spool::pdf::detail
