#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "pdf/source/input.hpp"
#include "protocol/messages.hpp"

namespace spool::pdf::detail {

/// The inputs of all open documents, of which only the most recently used keep a descriptor.
class InputTable {
 public:
  /// What the table needs from those who read its inputs. See Input::release_descriptor().
  struct Readers {
    std::function<bool(protocol::DocumentId)> is_in_use;
    std::function<void(protocol::DocumentId)> close;
  };

  InputTable(std::size_t max_descriptors, Readers readers)
      : max_descriptors_(max_descriptors), readers_(std::move(readers)) {}

  /// Adds or replaces.
  void put(protocol::DocumentId document, Input input);
  void erase(protocol::DocumentId document);
  /// An input that is about to need its descriptor. Others may lose theirs.
  Input& use(protocol::DocumentId document);

 private:
  using UseOrder = std::list<protocol::DocumentId>;

  struct Entry {
    Input input;
    std::optional<UseOrder::iterator> place{};  // Set while the input may have a descriptor.
  };

  void release_surplus();

  const std::size_t max_descriptors_;
  const Readers readers_;
  std::unordered_map<protocol::DocumentId, Entry> entries_;
  UseOrder recent_;  // Least recently used first.
};

}  // namespace spool::pdf::detail
