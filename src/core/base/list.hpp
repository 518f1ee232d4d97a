#pragma once

#include <utility>

#include <spool/detail/job.hpp>

#include "base/assert.hpp"

namespace spool::detail {

/// An intrusive list of T, which derives from Link. It owns nothing and never allocates.
template <class T>
class List {
 public:
  /// A loop may remove the item that it is at, and no other.
  class Iterator {
   public:
    explicit Iterator(T* item) noexcept : item_(item), next_(item ? after(*item) : nullptr) {}
    T& operator*() const noexcept { return *item_; }
    void operator++() noexcept { *this = Iterator(next_); }
    bool operator==(const Iterator& other) const noexcept { return item_ == other.item_; }

   private:
    T* item_;
    T* next_;
  };

  List() noexcept = default;
  List(List&& other) noexcept
      : first_(std::exchange(other.first_, nullptr)), last_(std::exchange(other.last_, nullptr)) {}

  Iterator begin() const noexcept { return Iterator(front()); }
  Iterator end() const noexcept { return Iterator(nullptr); }
  bool empty() const noexcept { return first_ == nullptr; }
  T* front() const noexcept { return static_cast<T*>(first_); }
  T* back() const noexcept { return static_cast<T*>(last_); }
  static T* after(const T& item) noexcept { return static_cast<T*>(link(item).next); }
  static T* before(const T& item) noexcept { return static_cast<T*>(link(item).previous); }
  /// For an item that is in this list or in none.
  bool contains(const T& item) const noexcept {
    return link(item).previous != nullptr || first_ == &link(item);
  }

  void push_back(T& item) noexcept {
    SPOOL_ASSERT(!contains(item));
    Link& added = item;
    added = {.previous = last_, .next = nullptr};
    (last_ != nullptr ? last_->next : first_) = &added;
    last_ = &added;
  }
  void push_front(T& item) noexcept {
    Link& added = item;
    added = {.previous = nullptr, .next = first_};
    (first_ != nullptr ? first_->previous : last_) = &added;
    first_ = &added;
  }
  /// To the front if `ahead` is null.
  void insert_after(T* ahead, T& item) noexcept {
    if (ahead == nullptr) return push_front(item);
    Link& added = item;
    Link& previous = *ahead;
    added = {.previous = &previous, .next = previous.next};
    (previous.next != nullptr ? previous.next->previous : last_) = &added;
    previous.next = &added;
  }
  /// Leaves `other` empty.
  void append(List& other) noexcept {
    if (other.empty()) return;
    other.first_->previous = last_;
    (last_ != nullptr ? last_->next : first_) = std::exchange(other.first_, nullptr);
    last_ = std::exchange(other.last_, nullptr);
  }
  /// Makes `item` the first, and moves those before it to the back.
  void rotate_to(T& item) noexcept {
    Link& head = item;
    if (first_ == &head) return;
    last_->next = first_;
    first_->previous = last_;
    first_ = &head;
    last_ = std::exchange(head.previous, nullptr);
    last_->next = nullptr;
  }
  void remove(T& item) noexcept {
    SPOOL_ASSERT(contains(item));
    Link& gone = item;
    (gone.previous != nullptr ? gone.previous->next : first_) = gone.next;
    (gone.next != nullptr ? gone.next->previous : last_) = gone.previous;
    gone = {};
  }
  /// False if it was in no list.
  bool remove_if_present(T& item) noexcept {
    if (!contains(item)) return false;
    remove(item);
    return true;
  }
  T* pop_front() noexcept {
    T* item = front();
    if (item != nullptr) remove(*item);
    return item;
  }

 private:
  static const Link& link(const T& item) noexcept { return item; }

  Link* first_ = nullptr;
  Link* last_ = nullptr;
};

}  // namespace spool::detail
